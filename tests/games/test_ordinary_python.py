"""Games that are not compiled, their neighbours and options: see docs/own-game.md."""

import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import tiny
from hypothesis import given
from hypothesis import strategies as st
from own_games import BOXES, NIM, SMALL_HEX, line_of, write_game
from paths import ROOT
from searches import analyse, visits
from small_nets import random_checkpoint

import azero
from azero.games.checking.sight import perft
from azero.games.from_file import python_rules
from azero.games.from_file.board import GameFault
from azero.games.options import join_options, split_options
from azero.games.snapshots import encode, snapshots_of
from azero.nets.loading import open_evaluator
from azero.nets.shape import Shape
from azero.search.forest import Settings
from azero.search.neural import NeuralSearch
from azero.search.rollout import RolloutSearch
from azero.search.uct import Ucb1

PIG = (ROOT / "azero/games/pig.py").read_text().replace("GOAL = 100", "GOAL = 12")
EINSTEIN = (ROOT / "docs/examples/einstein.py").read_text(encoding="utf-8")
LOGIC = """
class Noughts:
    def __init__(self):
        self.cells, self.turn = {}, 0

    def place(self, cell):
        self.cells[cell] = self.turn
        self.turn = 1 - self.turn

    def winner(self):
        for line in ("012", "345", "678", "036", "147", "258", "048", "246"):
            owners = {self.cells.get(int(cell)) for cell in line}
            if owners in ({0}, {1}):
                return owners.pop()
"""
NOUGHTS = """
from logic import Noughts as start

MOVES = [column + row for row in "123" for column in "abc"]
CALLS = []

def legal_moves(state, player):
    return [cell for cell in range(9) if cell not in state.cells]

def play(state, move, player):
    CALLS.append(move)
    state.place(move)

def outcome(state, player):
    if state.winner() is not None:
        return 1 if state.winner() == player else -1
    return 0 if len(state.cells) == 9 else None

def observe(state, player):
    owners = [[state.cells.get(3 * y + x) for x in range(3)] for y in range(3)]
    return [[[owner == state.turn, owner == 1 - state.turn] for owner in row] for row in owners]
"""


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def noughts(*changes, logic=(), folder="game"):
    Path(folder).mkdir(exist_ok=True)
    write_game(folder, LOGIC, *logic, name="logic.py")
    return str(Path(write_game(folder, NOUGHTS, *changes)).resolve())


def searches(game):
    net = open_evaluator(random_checkpoint(game, Shape(1, 8, True)))
    return RolloutSearch(game, Ucb1(1.4), True), NeuralSearch(net, Settings(tactics=True))


@pytest.mark.parametrize("source", [SMALL_HEX, BOXES, PIG, EINSTEIN], ids=range(4))
def test_the_same_file_gives_the_same_visits_compiled_or_not(source):
    one = azero.make_game(write_game(".", source, name="one.py"))
    other = azero.make_game(write_game(".", source + "\nCOMPILE = False\n", name="other.py"))
    assert (one.backend.is_compiled, other.backend.is_compiled) == (True, False)
    assert one.facts() | {"file": ""} == other.facts() | {"file": ""}
    for compiled, plain in zip(searches(one), searches(other), strict=True):
        first = analyse(compiled, azero.Position(one, one.legal_moves(())[:1]), 300)
        second = analyse(plain, azero.Position(other, one.legal_moves(())[:1]), 300)
        assert (visits(first), first.value) == (visits(second), second.value)
        assert sum(visits(first).values()) > 250


def test_a_class_runs_with_one_line_that_says_why(cli):
    status, out, err = cli("check", noughts("MOVES =", "# 1\nMOVES ="), "--depth", 6, "--json")
    assert (status, json.loads(out)["perft"]) == (0, [9, 72, 504, 3024, 15120, 54720])
    [line] = [line for line in err.splitlines() if "compiling" not in line]
    assert "ordinary Python" in line and "of type Noughts" in line and "slower" in line


def test_compile_false_is_silent_and_prints_reach_standard_error(cli):
    file = noughts("CALLS = []", "COMPILE = False", "CALLS.append(move)", "print('placing')")
    _, out, err = cli("analyze", "rollout:sims=5", "-", "--game", file, "--json")
    assert json.loads(out) and "placing" in err and "ordinary" not in err


@pytest.mark.parametrize("remembered", [8192, 5])
def test_a_simulation_costs_one_move_and_forgetting_changes_nothing(monkeypatch, remembered):
    game = azero.make_game(noughts())
    search, calls = searches(game)[1], game.definition.module.CALLS
    expected = visits(analyse(search, azero.Position(game, "b2"), 200))
    monkeypatch.setattr(python_rules, "_REMEMBERED", remembered)
    game.backend.forget()
    calls.clear()
    assert visits(analyse(searches(game)[1], azero.Position(game, "b2"), 200)) == expected
    assert (len(calls) <= 1.3 * 200) == (remembered > 5)


def test_a_position_is_found_again_from_its_moves_alone():
    game = azero.make_game(noughts())
    reached = game.backend.after((4, 0, 8))
    game.backend.forget()
    assert game.backend.python.state(reached.data, reached.to_move).cells == {4: 0, 0: 1, 8: 0}


def test_the_replay_holds_what_the_net_saw():
    game, positions = azero.make_game(noughts()), [(), (4,), (0, 3, 1, 4, 2)]
    found = encode(game, snapshots_of(game, positions), 2)
    built_in = azero.make_game("tictactoe")
    expected = encode(built_in, snapshots_of(built_in, positions), 2)
    assert all(map(np.array_equal, found, expected))


def test_a_state_that_is_handed_out_is_a_copy():
    position = azero.Position(azero.make_game(noughts()), "b2")
    position.state.place(0)
    assert position.state.cells == {4: 0}
    with pytest.raises(azero.InputError, match="is no array"):
        azero.Position.from_state(position.game, position.state, 0)


TAKE, START = "state[0] -= move + 1", "np.array([12], np.int8)"


@pytest.mark.parametrize(
    ("changes", "is_compiled"),
    [
        ((TAKE, "return state - (move + 1)"), True),
        (
            (TAKE, "return state - (move + 1), False", "MOVES =", "EXTRA_TURNS = True\nMOVES ="),
            True,
        ),
        ((TAKE, "return (state[0] - move - 1,)", START, "(12,)"), False),
        ((START, "[12, lambda: 'which pickle refuses']"), False),
        ((TAKE, "state[0] -= int(MOVES[move])"), False),
    ],
)
def test_ways_to_play(changes, is_compiled):
    game = azero.make_game(write_game(".", NIM, *changes))
    assert (perft(game, 5), game.backend.is_compiled) == ([3, 9, 27, 81, 222], is_compiled)


def test_a_state_may_be_a_number():
    source = NIM.replace(TAKE, "return state - move - 1").replace("state[0]", "state")
    assert perft(azero.make_game(write_game(".", source, START, "12")), 5)[-1] == 222


def test_an_error_names_its_line_in_a_neighbour_and_shows_the_state():
    place = "self.cells[cell] = self.turn"
    game = azero.make_game(noughts(logic=(place, f"{place} + 0 // (len(self.cells) - 2)")))
    line = line_of("game/logic.py", place)
    with pytest.raises(
        GameFault, match=rf"logic.py, line {line}, in Noughts.place: Zero.*\n.*\ncells"
    ):
        analyse(searches(game)[0], azero.Position(game), 10)


def test_ctrl_c_passes_through_the_compiled_search():
    game = azero.make_game(noughts("CALLS.append(move)", "if CALLS: raise KeyboardInterrupt"))
    search, stdout = searches(game)[0], sys.stdout
    game.definition.module.CALLS.append(0)
    with pytest.raises(KeyboardInterrupt):
        analyse(search, azero.Position(game), 10)
    game.definition.module.CALLS.clear()
    assert (analyse(search, azero.Position(game), 10).simulations, sys.stdout) == (10, stdout)


@pytest.mark.parametrize(
    "logic",
    [
        ("= 1 - self.turn", "= __import__('random').randrange(2)"),
        ("self.turn = {}, 0", "self.turn = {__import__('random').randrange(9): 0}, 0"),
    ],
)  # fmt: skip
def test_a_method_that_draws_is_refused(logic):
    with pytest.raises(azero.InputError, match="gave two different games"):
        azero.make_game(noughts(logic=logic))


@pytest.mark.parametrize(
    ("logic", "is_noticed"),
    [
        (("def place", "def __str__(self): return 'a board'\n    def place"), False),
        (("class Noughts:", "class Noughts:  # the rules\n    'Three in a row.'"), False),
        (("self.turn = 1 - self.turn", "self.turn = 1 - self.turn + (cell == 99)"), True),
    ],
)
def test_an_edit_to_a_neighbour_is_noticed(logic, is_noticed):
    before, after = (azero.make_game(noughts(logic=each)).facts() for each in ((), logic))
    assert (before != after) == is_noticed


def test_a_game_travels_with_its_neighbours():
    sent = pickle.dumps(azero.make_game(noughts(logic=("= {}, 0", "= {}, 0  # sent"))))
    shutil.rmtree("game")
    script = "import pickle, sys; print(pickle.load(sys.stdin.buffer).winner((0, 3, 1, 4, 2)))"
    done = subprocess.run([sys.executable, "-c", script], input=sent, capture_output=True)
    assert done.stdout.split() == [b"black"], done.stderr


def test_two_games_keep_their_own_neighbours_of_one_name():
    one = azero.make_game(noughts(folder="one"))
    other = azero.make_game(noughts(logic=('"012", ', ""), folder="other"))
    assert [game.winner((0, 3, 1, 4, 2)) for game in (one, other, one)] == ["black", None, "black"]
    assert "logic" not in sys.modules


def test_it_trains_resumes_and_plays_with_workers(cli):
    words = (f"game={noughts()}", "selfplay.opening_stones=2")
    for cycles in (2, 3):
        options = {"without": tiny.GOMOKU_KEYS, "processes": cycles == 2}
        done = tiny.attempt("run", *words, f"iterations={cycles}", **options)
        assert done.status == 0, done.err
    samples = azero.load_samples("run", noughts())
    assert (samples["stones"].sum((1, 2, 3)) == samples["ply"]).all()
    status, out, _ = cli(
        "eval", "run", "--game", noughts(), "--vs", "random", "--games", 4, "--json"
    )
    assert (status, json.loads(out)["games"]) == (0, 4)


@pytest.mark.parametrize(
    ("line", "options", "sticks"),
    [
        ("N = 12", "N=5", 5),
        ("N: int = 12", "N=5", 5),
        ("M = N = 12", "M=5", 5),
        ("M, K = 3, 4\nN = M * K", "K=2", 6),
        ("M, BIG = 3, False\nN = M + 4 * BIG", "BIG=true,M=1", 5),
        ("WORD = 'a'\nN = len(WORD)", "WORD=three", 5),
    ],
)
def test_an_option_is_as_if_its_line_said_so(line, options, sticks):
    file = write_game(".", NIM, "MOVES =", f"{line}\nMOVES =", "[12]", "[N]")
    game = azero.make_game(f"{file}:{options}")
    assert (game.state(())[0], game.name) == (sticks, f"mine.py:{options}")
    assert game != azero.make_game(file)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("mine.py:SIZE=5", "no constant SIZE to set: it has SIDE"),
        ("mine.py:9", "write each once, as NAME=VALUE"),
        ("mine.py:SIDE=3,SIDE=4", "write each once"),
        ("pig:GOAL=100000", "use a whole number from 2 to 200"),
        ("othello:SIDE=5", "use an even number from 4 to 8"),
        ("pig:MOVES=1", "pig has no option MOVES: it has GOAL"),
        ("gomoku8:SIDE=5", "has no option SIDE"),
    ],
)
def test_a_wrong_option_is_named(name, cause):
    write_game(".", SMALL_HEX)
    with pytest.raises(azero.InputError, match=cause):
        azero.make_game(name)


def test_an_option_that_changes_nothing_is_the_same_game():
    assert azero.make_game("pig:GOAL=100").facts() == {"kind": "pig"}
    assert azero.make_game("othello6").facts() == {"kind": "othello6"}


@given(
    st.sampled_from(["pig", "a/b.py", r"C:\\games\\b.py", "openspiel:hex"]),
    st.dictionaries(
        st.from_regex(r"[A-Za-z_]\w{0,5}", fullmatch=True).filter(str.isascii),
        st.booleans() | st.integers() | st.floats(-1e9, 1e9) | st.sampled_from(["Tablut", "1;3"]),
    ),
)
def test_options_come_back_from_their_text(name, options):
    assert split_options(join_options(name, options)) == (name, options)


@pytest.mark.parametrize(
    ("odds", "cause"),
    [
        ("np.full(5, 1 / 5)", "a list of 6 probabilities"),
        ("np.full(6, 1 / 5)", "with a sum of 1.2"),
        ("np.arange(6) / 15", "each must be above 0"),
    ],
)
def test_wrong_odds_are_a_broken_rule(cli, odds, cause):
    status, out, _ = cli("check", write_game(".", PIG, "np.full(6, 1 / 6)", odds), "--depth", 1)
    assert (status, "BROKEN RULE" in out, cause in out) == (1, True, True), out


def test_a_game_with_chance_is_a_draw_at_its_limit():
    game = azero.make_game(write_game(".", PIG, "MAX_PLIES = 1000", "MAX_PLIES = 4"))
    assert azero.Position(game, "roll 1 roll").chances == pytest.approx(
        dict.fromkeys(range(2, 8), 1 / 6)
    )
    assert azero.Position(game, "roll 1 roll 1").winner == "draw"


@pytest.mark.parametrize(
    ("game", "counts"),
    [
        ("pig", [1, 6, 11]),
        (ROOT / "docs/examples/einstein.py", [6, 18, 108]),
        (ROOT / "docs/examples/chess_game.py", [20, 400, 8902]),
    ],
)
def test_the_examples_pass_the_check(cli, game, counts):
    status, out, _ = cli("check", game, "--depth", 3, "--json")
    assert (status, json.loads(out)["perft"]) == (0, counts), out
