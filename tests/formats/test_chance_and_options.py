"""Records of games with chance, with options, and with names that depend on the position."""

import json
import random

import pytest
from paths import ROOT
from plain_games import write_race
from records import notes, only

import azero
from azero.formats.reading import RecordFile
from azero.formats.recognising import Expected
from azero.formats.record import Record
from azero.formats.variations import Node, Review
from azero.formats.writing import edit_file, format_records

VERDICT = "Missed win: Black could have won by force."
GAMES = [
    "pig:GOAL=20",
    "kalah:SEEDS=2",
    "othello:SIDE=4",
    "openspiel:tic_tac_toe",
    "openspiel:backgammon",
    "openspiel:chess",
    "openspiel:breakthrough:columns=6,rows=6",
    f"{ROOT}/docs/examples/einstein.py",
    f"{ROOT}/docs/examples/chess_game.py",
]


def random_line(position, plies, rng):
    while not position.finished and (plies := plies - 1) >= 0:
        position = position.play(rng.choice(position.legal_moves()))
    return position


@pytest.mark.parametrize("name", GAMES, ids=lambda name: name.rpartition("/")[2])
def test_a_game_comes_back_with_its_variations_and_marks(name):
    game, rng, root = azero.make_game(name), random.Random(0), Node()
    end = random_line(azero.Position(game), 40, rng)
    other = random_line(azero.Position(game, end.moves[:3]), 5, rng)
    root.reach(end.moves[:4]).review = Review(VERDICT, other.moves[3:])
    root.reach(other.moves).comment = "Better"
    record = Record.of(end, black="a", white="b", variations=root, set_up=2)
    for suffix in game.notation.records.suffixes:
        saved = format_records([record], suffix)
        again = RecordFile(saved, "", Expected(game if ".py" in name else None)).read(1).whole()
        assert (again.game, again.moves, again.set_up) == (game, end.moves, 2)
        assert notes(again) | {(): None} == notes(record) | {(): None}
        assert edit_file(again.source.file, [again], suffix) == saved


def test_show_has_the_options_the_picture_and_the_last_roll(cli, tmp_path):
    (path := tmp_path / "g.txt").write_text("roll 6 roll 4  # Game: pig:GOAL=20.\n")
    status, out, _ = cli("show", path)
    assert (status, out.endswith("of 20\nThis turn: 10\nJust rolled: 4\n")) == (0, True)
    row = json.loads(cli("show", path, "--json")[1])
    assert (row["game"], row["moves"], row["winner"]) == ("pig:GOAL=20", "roll 6 roll 4", None)


def test_a_record_of_a_file_needs_that_file_with_the_same_options(cli, tmp_path):
    race, path = write_race(tmp_path), tmp_path / "g.txt"
    path.write_text("two two  # Game: race.py:GOAL=4.\n")
    assert "name that file, with --game" in cli("show", path)[2]
    assert "the same options" in cli("show", path, "--game", f"{race}:GOAL=5")[2]
    assert "White wins" in cli("show", path, "--game", f"{race}:GOAL=4")[1]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("roll 7  # Game: pig.", "cannot read '7'"),
        ("roll hold  # Game: pig.", "hold is not legal here"),
        ("roll  # Game: pig:SIDES=8.", "no option SIDES"),
        ("x  # Game: openspiel:kuhn_poker.", "hidden information"),
        ("o(0_0)  # Game: openspiel:tic_tac_toe.", r"the legal moves are x\(0_0\)"),
    ],
)
def test_a_bad_record_is_refused_with_its_cause(line, cause):
    with pytest.raises(azero.InputError, match=cause):
        only(line)
