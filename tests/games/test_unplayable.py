"""What azero cannot play rightly is named, by `check` and by `train`. Honest games still pass."""

import json
from pathlib import Path

import numpy as np
import pytest
import tiny
from hypothesis import given
from hypothesis import strategies as st
from own_games import NIM, line_of, write_game
from paths import FIXTURES

import azero
from azero.games.from_file.bridge import _copy_planes

CASES = FIXTURES / "unplayable"
COIN = (CASES / "hidden_coin.py").read_text()
START, TAKE = "np.array([12], np.int8)", "state[0] -= move + 1"
# Tic-tac-toe, with a count of moves in the state that the observation leaves out.
NOUGHTS = """
import numpy as np
MOVES = list("abcdefghi")
def start():
    return np.zeros(11, np.int8)
def legal_moves(state, player):
    return np.flatnonzero(state[:9] == 0)
def play(state, move, player):
    state[move] = 1 + player
    state[9] += 1
def outcome(state, player):
    for a, step in ((0, 1), (3, 1), (6, 1), (0, 3), (1, 3), (2, 3), (0, 4), (2, 2)):
        if state[a] != 0 and state[a] == state[a + step] == state[a + 2 * step]:
            return -1
    return 0 if state[9] == 9 else None
def observe(state, player):
    planes = np.zeros((1, 9, 2), np.uint8)
    planes[0, :, 0] = state[:9] == 1 + player
    planes[0, :, 1] = state[:9] == 2 - player
    return planes
"""
# Each turn adds 1 or 2 to a count that is shown. Two ways to a count take different numbers of
# moves, and the limit on those is not shown.
RACE = """
import numpy as np
MOVES = ["1", "2"]
def start():
    return np.zeros(2, np.int8)
def legal_moves(state, player):
    return np.arange(2)
def play(state, move, player):
    state[0] += move + 1
    state[1] += 1
def outcome(state, player):
    if state[0] >= 10:
        return -1
    return 0 if state[1] == 8 else None
def observe(state, player):
    return np.full((1, 1, 1), state[0], np.uint8)
"""


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def with_a_header(header, *changes):
    return write_game(".", NIM, "MOVES =", f"{header}\nMOVES =", *changes)


def assert_named(cli, file, *phrases):
    checked = cli("check", file)
    trained = tiny.attempt("run", f"game={file}", "iterations=1", without=tiny.GOMOKU_KEYS)
    assert (checked[0] in (1, 2), trained.status, Path("run").exists()) == (True, 2, False)
    for _, out, err in (checked, trained):
        said = " ".join((out + err).split())
        assert all(phrase in said for phrase in phrases), said


def mistakes(cli, file):
    _, out, err = cli("check", file, "--depth", 1, "--json")
    assert out, err
    return [each["kind"] for each in json.loads(out)["mistakes"]]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("signed_planes", "observe returned -1.0, and must return only whole numbers from 0 to"),
        ("shuffled_start", "start() gives two answers"),
        ("hidden_coin", "the search sees what observe hides"),
        ("three_players", "PLAYERS says 3, and azero plays only games for two players"),
        ("die_in_play", "in play: this draws a random number"),
        ("mask_of_ones", "np.flatnonzero makes them from a mask"),
        ("numba_no_line", "outcome returned 'lost'"),
    ],
)
def test_check_and_train_name_the_cause(cli, name, cause):
    assert_named(cli, CASES / f"{name}.py", cause)


@given(
    st.floats() | st.integers(-300, 600).map(float),
    st.sampled_from([np.float32, np.float64]),
)
def test_a_plane_is_carried_faithfully_or_refused(number, dtype):
    with np.errstate(over="ignore"):
        planes, out = np.full((1, 1, 1), number, dtype), np.zeros((1, 1, 1), np.uint8)
    if planes.item() in range(256):
        _copy_planes(planes, out)
        assert out.item() == planes.item()
    else:
        with pytest.raises(AssertionError):
            _copy_planes(planes, out)


@pytest.mark.parametrize(
    ("header", "draw"),
    [
        ("import random", "random.randint(0, 1)"),
        ("import random as luck", "luck.getrandbits(1)"),
        ("from random import randrange", "randrange(2)"),
        ("from numpy.random import randint", "randint(2)"),
        ("from numpy import random", "random.randint(2)"),
        ("RNG = np.random.default_rng(0)", "RNG.integers(2)"),
        ("def coin(): return np.random.randint(2)", "coin()"),
        ("", "sum([np.random.randint(2) for _ in range(1)])"),
    ],
)
def test_chance_in_the_rules_is_refused_however_rare(header, draw):
    file = with_a_header(header, TAKE, f"{TAKE}\n    if state[0] == 99:\n        state[0] = {draw}")
    line = line_of(file, "def coin" if "coin" in draw else f"state[0] = {draw}")
    with pytest.raises(azero.InputError, match=f"line {line}, in .*a game with chance"):
        azero.make_game(file)


def test_chance_beside_a_seed_is_found_by_playing(cli):
    source = (CASES / "die_in_play.py").read_text()
    file = write_game(".", source, "    die =", "    if move > 1: np.random.seed(0)\n    die =")
    assert_named(cli, file, "a game with chance")


@pytest.mark.parametrize(
    ("header", "old", "new", "name"),
    [
        ("N = np.random.randint(5, 13)", START, "np.array([N], np.int8)", "start()"),
        ("import os; N = os.getpid()", TAKE, f"{TAKE} + N * 0", "N"),
        ("import time; N = int(time.time())", TAKE, f"{TAKE} + N * 0", "N"),
        ("N = hash('sticks') % 2", "return -1", "return -N", "N"),
        ("", '["1", "2", "3"]', '[*{"one", "two"}, "3"]', "MOVES"),
    ],
)
def test_a_game_that_differs_between_processes_is_refused(cli, header, old, new, name):
    assert_named(cli, with_a_header(header, old, new), f": {name} differs from one process")


@pytest.mark.parametrize(
    ("header", "old", "new"),
    [
        ("KEYS = np.random.default_rng(1).random(3)", TAKE, f"{TAKE} + int(KEYS[move])"),
        ("", START, "np.random.default_rng(1).integers(11, 13, 1)"),
        ("", TAKE, f"np.random.seed(state[0])\n    {TAKE} + np.random.randint(1)"),
        ("import random, time\nBEGAN = time.time() + random.random()", START, START),
        ("PLAYERS = 2", START, START),
    ],
)
def test_what_only_looks_like_chance_passes(cli, header, old, new):
    assert mistakes(cli, with_a_header(header, old, new)) == []


@pytest.mark.parametrize(
    ("header", "cause"),
    [
        ("PLAYERS = 1", "PLAYERS says 1"),
        ("NUM_PLAYERS = 4", "NUM_PLAYERS says 4"),
        ("n_players = np.int8(3)", "n_players says 3"),
        ("PLAYERS = ['red', 'green', 'blue']", "PLAYERS says 3"),
    ],
)
def test_another_kind_of_game_is_refused_by_name(header, cause):
    with pytest.raises(azero.InputError, match=cause):
        azero.make_game(with_a_header(header))


@pytest.mark.parametrize("players", ["('X', 'O')", "'.XO'", "[' ', 'X', 'O']", "(None, 'X', 'O')"])
def test_the_names_of_two_players_are_no_count(players):
    assert azero.make_game(with_a_header(f"PLAYERS = {players}")).actions == 3


def test_a_puzzle_for_one_player_is_refused(cli):
    file = with_a_header("EXTRA_TURNS = True", TAKE, f"{TAKE}\n    return state[0] > 0")
    assert_named(cli, file, "White never had a move")


@pytest.mark.parametrize(
    ("source", "changes"),
    [
        (NOUGHTS, ("state[:9] == 2 - player", "0")),
        (NOUGHTS, ("state[:9] == 2 - player", "(state[:9] == 2 - player) * (state[9] != 6)")),
        (
            COIN,
            (
                "def start():\n    return np.array([-1, -1], np.int8)",
                "EXTRA_TURNS = True\ndef start():\n    return np.array([-1, -1, 0], np.int8)",
                "state[player] = move",
                "state[2] += 1\n    if state[2] != 2:\n        state[player] = move\n"
                "    return state[2] == 1",
            ),
        ),
    ],
    ids=["in the dark", "only late", "before an extra turn"],
)
def test_hidden_information_is_found(cli, source, changes):
    assert "hidden information" in mistakes(cli, write_game(".", source, *changes))


@pytest.mark.parametrize(
    ("source", "changes"),
    [
        (RACE, ()),
        (NOUGHTS, ()),
        (COIN, ("player == 0 and ", "")),
        # Two moves do the same, and the state notes which was played.
        (RACE, ('"2"]', '"2", "two"]', "arange(2)", "arange(3)", "zeros(2", "zeros(3",
                "state[0] += move + 1", "state[0] += min(move, 1) + 1\n    state[2] = move")),
    ],
    ids=["a limit on moves", "a count", "the coin is shown", "a note of no consequence"],
)  # fmt: skip
def test_what_follows_from_the_moves_seen_is_not_hidden(cli, source, changes):
    assert mistakes(cli, write_game(".", source, *changes)) == []


@pytest.mark.parametrize(
    ("old", "new", "function"),
    [
        ("return -1", "return (-1, 1)", "outcome"),
        ("MOVES =", "def tactics(state, player): return 0\nMOVES =", "tactics"),
    ],
)
def test_code_that_does_not_compile_is_named(cli, old, new, function):
    status, _, err = cli("check", write_game(".", NIM, old, new))
    assert (status, f"the function {function}" in err) == (1, True), err


def test_a_game_imports_its_neighbour_and_prints_to_standard_error(cli, tmp_path):
    (folder := tmp_path / "mine").mkdir()
    (folder / "sizes.py").write_text("MOST = 2")
    changes = ("MOVES =", "import sizes\nprint('loaded')\nMOVES =", "min(3,", "min(sizes.MOST,")
    _, out, err = cli("check", write_game(folder, NIM, *changes), "--depth", 2, "--json")
    assert (json.loads(out)["perft"], err.count("loaded")) == ([2, 4], 1)


def test_a_mistake_that_may_be_meant_is_only_a_warning():
    file = write_game(".", NIM, "return -1", "return 1")
    done = tiny.train("run", f"game={file}", "iterations=1", without=tiny.GOMOKU_KEYS)
    assert "seems to have mistakes (wrong sign)" in done.err
