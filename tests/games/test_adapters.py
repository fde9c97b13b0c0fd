"""Games that were written for alpha-zero-general and OpenSpiel: see docs/other-games.md."""

import json
import random
import re
from pathlib import Path

import numpy as np
import pyspiel
import pytest
import tiny
from own_games import write_game
from paths import ROOT

import azero
from azero.games.checking.sight import perft
from azero.games.facts import read_outline
from azero.games.from_file.adapters.levels import Levels

PAGE = (ROOT / "docs/other-games.md").read_text(encoding="utf-8")
LISTED = re.findall(r"`(\w+)`", "".join(re.findall(r"\| With(?:out)? chance .*", PAGE)))
ROWS = """
import sys
sys.path.append('..')
import numpy as np
from Game import Game
from .lines import has_line

class RowsGame(Game):
    def __init__(self, n):
        self.n = n
    def getInitBoard(self):
        return np.zeros((self.n, self.n), int)
    def getActionSize(self):
        return self.n * self.n + 1
    def getNextState(self, board, player, action):
        after = board.copy()
        after.flat[action] = player
        return after, -player
    def getValidMoves(self, board, player):
        return np.append(board.ravel() == 0, 0)
    def getGameEnded(self, board, player):
        for side in (1, -1):
            if has_line(board == side):
                return side * player
        return 0 if (board == 0).any() else 1e-4
    def getCanonicalForm(self, board, player):
        return board * player
    def getSymmetries(self, board, pi):
        grid = np.reshape(pi[:-1], board.shape)
        turns = [lambda a: a, np.rot90, np.fliplr, lambda a: np.roll(a, 1)]
        return [(turn(board), [*turn(grid).ravel(), pi[-1]]) for turn in turns]
"""
LINES = """
def has_line(stones):
    lines = (*stones, *stones.T, stones.diagonal(), stones[::-1].diagonal())
    return any(line.all() for line in lines)
"""


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def rows(*changes):
    Path("general/rows").mkdir(parents=True, exist_ok=True)
    write_game("general", "class Game:\n    def getInitBoard(self): pass", name="Game.py")
    write_game("general/rows", LINES, name="lines.py")
    return write_game("general/rows", ROWS, *changes)


def random_games(game, count):
    rng = random.Random(0)
    for _ in range(count):
        position = azero.Position(game)
        while legal := position.legal_moves():
            position = position.play(rng.choice(legal))
        yield position


@pytest.mark.parametrize("result", ["side * player", "side"], ids=["for the player", "for 1 only"])
def test_a_class_plays_by_its_own_rules(result):
    game = azero.make_game(rows("side * player", result) + ":n=3")
    ends = list(random_games(game, 60))
    assert [end.winner for end in ends] == [
        azero.Position("tictactoe", str(e)).winner for e in ends
    ]
    assert {end.winner for end in ends} == {"black", "white", "draw"}
    assert game.view.picture((4, 0)) == [2, 0, 0, 0, 1, 0, 0, 0, 0]


def test_only_true_symmetries_are_kept():
    symmetries = azero.make_game(rows() + ":n=3").symmetries()
    grid = np.arange(9).reshape(3, 3)
    expected = [turned.ravel().tolist() for turned in (grid, np.rot90(grid), np.fliplr(grid))]
    assert symmetries.cells.tolist() == symmetries.moves[:, :9].tolist() == expected


def test_a_random_start_is_drawn_once_and_leaves_the_callers_random_numbers_alone():
    start = "np.zeros((self.n, self.n), int)"
    file = rows(start, f"{start} - (np.arange(9).reshape(3, 3) == np.random.randint(9))")
    np.random.seed(1)
    game = azero.make_game(file + ":n=3")
    assert np.random.random() == np.random.RandomState(1).random()
    taken = np.random.RandomState(0).randint(9)
    assert azero.Position(game).legal_moves() == [cell for cell in range(9) if cell != taken]


def test_openspiels_states_are_copied_without_loading_the_game_again(capfd):
    game = azero.make_game("openspiel:quoridor")  # OpenSpiel warns each time that it loads this.
    capfd.readouterr()
    assert next(random_games(game, 1)).finished and not capfd.readouterr().err


def test_the_net_sees_a_die_that_openspiels_observation_leaves_out():
    before = azero.Position("openspiel:einstein_wurfelt_nicht", (0, 0))
    seen = {azero.encode(before.play(face)).tobytes() for face in before.chances}
    assert len(seen) == len(before.chances) == 6


def test_a_missing_argument_is_named():
    with pytest.raises(azero.InputError, match=r"RowsGame\(n\): missing .*FILE.py:n=VALUE"):
        azero.make_game(rows())


@pytest.mark.parametrize("name", ["rows", "openspiel:pig:winscore=10", "openspiel:tic_tac_toe"])
def test_a_run_trains_and_its_net_remembers_the_options(cli, name):
    flags = ["--game", rows()] if name == "rows" else []
    game = f"{rows()}:n=3" if name == "rows" else name
    tiny.train("run", f"game={game}", "iterations=2", without=tiny.GOMOKU_KEYS)
    status, out, err = cli("eval", "run", *flags, "--vs", "random", "--games", 4, "--json")
    assert (status, json.loads(out)["games"]) == (0, 4), err


def test_levels_keep_every_value_apart():
    values = [-2, -1, 0, 0.25, 1, 7]
    samples = [np.array([[[value, 1]]]) for value in values]
    assert [int(Levels(samples)(each).sum()) for each in samples] == [1, 2, 3, 4, 5, 6]


def qualifies(kind):
    kinds = pyspiel.GameType
    return (
        kind.default_loadable
        and kind.short_name != "efg_game"
        and (kind.dynamics, kind.utility) == (kinds.Dynamics.SEQUENTIAL, kinds.Utility.ZERO_SUM)
        and kind.information == kinds.Information.PERFECT_INFORMATION
        and kind.min_num_players <= 2 <= kind.max_num_players
    )


@pytest.mark.parametrize("name", LISTED)
def test_each_listed_game_agrees_with_openspiel(name):
    game, state = azero.make_game(f"openspiel:{name}"), pyspiel.load_game(name).new_initial_state()
    assert qualifies(state.get_game().get_type())
    position, rng, colours = azero.Position(game), random.Random(0), {}
    while not position.finished:
        assert position.legal_moves() == sorted(state.legal_actions())
        if state.is_chance_node():
            assert position.chances == pytest.approx(dict(state.chance_outcomes()), rel=1e-4)
        else:
            assert colours.setdefault(state.current_player(), position.to_move) == position.to_move
        move = rng.choice(position.legal_moves())
        if len(position.moves) < 20:
            assert position.notation.read(position.move_name(move)) == move
        position = azero.Position(game, (*position.moves, move))
        state.apply_action(move)
    if state.is_terminal():
        player, colour = next(iter(colours.items()))
        results = {("black", "white")[colour]: 1, "draw": 0}
        assert results.get(position.winner, -1) == np.sign(state.returns()[player])
    else:
        assert (position.winner, len(position.moves)) == ("draw", game.max_plies)


def test_moves_have_openspiels_names():
    end = azero.Position("openspiel:chess", "1. f3 e5 2. g4 Qh4#")
    assert (str(end), end.winner) == ("f3 e5 g4 Qh4", "white")
    noughts = azero.Position("openspiel:tic_tac_toe", "x(1,1), O(0_0) @8")
    assert (noughts.moves, str(noughts)) == ((4, 0, 8), "x(1_1) o(0_0) x(2_2)")
    assert perft(noughts.game, 3) == [9, 72, 504]
    with pytest.raises(azero.InputError, match="cannot read 'e5' as a move: the legal moves are"):
        azero.Position("openspiel:chess", "e5")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("kuhn_poker", "it has hidden information"),
        ("2048", "it is for 1 player"),
        ("pig:players=3", "it is for 3 players"),
        ("oshi_zumo", "its players do not take turns"),
        ("efg_game:filename=secret", "made from a file"),
        ("breakthru", "no such game: try breakthrough"),
        ("breakthrough:size=6", "no option size: it has columns, rows"),
        ("breakthrough:rows=many", "not of the same kind"),
        ("hex:board_size=999999", "beyond the limit"),
        ("hex:board_size=300", "the limits are"),
    ],
)
def test_any_other_is_refused_by_what_it_lacks(name, cause):
    with pytest.raises(azero.InputError, match=cause):
        azero.make_game(f"openspiel:{name}")


def test_a_checkpoint_names_the_game_and_its_parameters():
    game = azero.make_game("openspiel:breakthrough:rows=6,columns=5")
    assert read_outline(game.facts()) == game != azero.make_game("openspiel:breakthrough")
    assert (game.height, game.width) == (6, 5)
