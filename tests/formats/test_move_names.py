"""Whatever a user's game calls its moves, a saved game comes back whole."""

import copy
import json

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from own_games import write_game
from records import notes

import azero
from azero.formats.reading import RecordFile
from azero.formats.recognising import Expected
from azero.formats.record import Record
from azero.formats.variations import Node, Review
from azero.formats.writing import edit_file, format_records
from azero.games.from_file.names import Names

STICKS = """
import numpy as np

MOVES = ["9-13", "10-14", "11-15"]

def start():
    return np.array([12], np.int8)

def legal_moves(state, player):
    return np.arange(min(3, state[0]))

def play(state, move, player):
    state[0] -= move + 1

def outcome(state, player):
    return -1 if state[0] == 0 else None

def observe(state, player):
    return np.full((1, 1, 1), state[0], np.uint8)
"""
# Names that look like a result, a move's number, a note, or the start of another format.
LOOKALIKES = [
    *("11-15", "1-0", "0-1", "1/2-1/2", "*", "2.", "3)", "12", "1", "a1", "a1-b2", "a1b2", "pa"),
    *("pass", "--", "{", "{}", '{"bad":', "1}", ">", "(;", "(;B[aa])", "Piskvorky", "{[C5]"),
    *("<game", "<?xml", "[a", '"b"]', "Game:", "+/v8", "BZh", "Σ", "Λ", "İ", "ß", "Ā"),
]
NAMES = st.sampled_from(LOOKALIKES) | st.text(
    st.characters(categories="LMNPS"), min_size=1, max_size=4
)
VERDICT = "Missed win: White could have won by force."


@pytest.fixture(scope="module")
def sticks(tmp_path_factory):
    return write_game(tmp_path_factory.mktemp("sticks"), STICKS)


def renamed(path, names):
    """As if the file had those names. A file for each example would have to be compiled."""
    real, notation = azero.make_game(path), Names(names)
    assert real.legal_moves(())
    vars(game := object.__new__(type(real))).update(vars(real))  # `copy` would give the same game
    game.definition = copy.copy(real.definition)
    game.definition.notation = notation
    return game


def assert_comes_back(game, lines):
    root = Node()
    for line in lines:
        root.reach(line).review = Review(VERDICT, line) if line else None
    records = [Record(game, line, "a", "b", variations=root) for line in lines]
    saved = format_records(records, ".txt")
    file = RecordFile(saved, "", Expected(game))
    again = [file.read(number).whole() for number in file.numbers()]
    assert again == records
    assert [notes(each) for each in again] == [notes(each) for each in records]
    assert edit_file(again[0].source.file, again, ".txt") == saved


@settings(max_examples=300)
@given(
    st.lists(NAMES, min_size=3, max_size=3, unique=True),
    st.lists(st.lists(st.integers(0, 2), max_size=4).map(tuple), min_size=1, max_size=3),
)
def test_any_names_that_a_game_may_have(sticks, names, lines):
    try:
        game = renamed(sticks, names)
    except azero.InputError:
        assume(False)
    assert_comes_back(game, lines)


@pytest.mark.parametrize("name", LOOKALIKES)
def test_each_lookalike_first_and_last(sticks, name):
    for others in ["x", "Ω"], ["long", "longer"]:
        assert_comes_back(renamed(sticks, [name, *others]), [(0, 2, 0), (0,), (1, 0)])


def test_a_last_move_that_looks_like_a_score_is_shown_and_reviewed(cli, sticks, tmp_path):
    path, game = tmp_path / "g.txt", ("--game", sticks)
    cli("eval", "random", "--vs", "random", "--games", 2, *game, "--save", path)
    lines = path.read_text().splitlines()
    shown = [json.loads(row) for row in cli("show", path, *game, "--json")[1].splitlines()]
    assert [row["moves"] for row in shown] == [line.partition("  #")[0] for line in lines]
    assert all(row["winner"] == row["result"] is not None for row in shown)
    assert cli("analyze", "rollout:sims=200", path, *game, "--save", path)[0] == 0
    assert [line for line in path.read_text().splitlines() if line[:2] != "#>"] == lines


def test_a_result_may_still_follow_but_a_wrong_move_is_no_result(sticks):
    expected = Expected(azero.make_game(sticks))
    record = RecordFile(b"9-13 11-15 0-1", "", expected).read(1)
    assert (record.moves, record.result) == ((0, 2), "white")
    with pytest.raises(azero.InputError, match="cannot read '11-16'"):
        RecordFile(b"9-13 11-16", "", expected).read(1)
