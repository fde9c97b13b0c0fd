"""The swap2 opening: its rule, a searching player's decisions, and matches that start with it."""

import json
import random
import shlex
import sys

import pytest
from records import read_records

import azero
from azero.games.game import BLACK, WHITE
from azero.players import swap2
from azero.search.analysis import Analysis, Limits

GAME = azero.make_game("standard15")


def scripted(*decisions):
    remaining = iter(decisions)
    return lambda _: tuple(GAME.notation.parse(next(remaining)))


@pytest.mark.parametrize(
    ("opener", "other", "stones", "colour"),
    [
        (["h8i9j10"], ["-"], 3, WHITE),
        (["h8i9j10"], ["a1"], 4, BLACK),
        (["h8i9j10", "-"], ["a1a2"], 5, BLACK),
        (["h8i9j10", "a3"], ["a1a2"], 6, WHITE),
    ],
)
def test_who_gets_which_colour(opener, other, stones, colour):
    position, openers = swap2.open_game(GAME, scripted(*opener), scripted(*other))
    assert (len(position.moves), openers) == (stones, colour)


@pytest.mark.parametrize(
    ("opener", "other", "cause"),
    [
        (["h8i9"], [], "place 3 stones, not 2"),
        (["h8i9j10"], ["h8"], "taken"),
        (["h8i9j10"], ["pass"], "forbidden"),
        (["h8i9j10", "b1b2"], ["a1a2"], "place 0 or 1 stones"),
    ],
)
def test_a_decision_against_the_rule_is_refused(opener, other, cause):
    with pytest.raises(azero.InputError, match=cause):
        swap2.open_game(GAME, scripted(*opener), scripted(*other))


@pytest.mark.parametrize(("value", "decision"), [(0.2, (0,)), (-0.2, ())])
def test_the_side_is_chosen_by_the_search(value, decision):
    position = azero.Position.parse(GAME, "h8i9j10")
    found = swap2.decide(lambda p, _: Analysis(p, 0, value), position, Limits(9), random.Random())
    assert found == decision


def test_openings_are_balanced_and_varied():
    with azero.load_player("gomoku15:sims=400", GAME) as player:
        empty = azero.Position(GAME)
        openings = {player.swap2(empty, random.Random(seed)) for seed in range(8)}
        values = [player.analyse(azero.Position(GAME, moves)).value for moves in openings]
    assert len(openings) == 8 and max(map(abs, values)) < 0.2


def test_a_match_against_azero_as_an_outside_engine(cli, tmp_path):
    engine = f"engine:{shlex.quote(sys.executable)} -m azero brain rollout:max_node=3000"
    words = ["--game", "gomoku8", "--swap2", "--games", 4, "--workers", 1, "--json"]
    status, out, err = cli("eval", "random", "--vs", engine, *words, "--save", tmp_path / "g.sgf")
    row = json.loads(out)
    assert (status, row["games"], row["forfeits"]) == (0, 4, 0), err
    assert (row["score"], row["opener_score"]) == (0, 0.5)
    games = read_records(tmp_path / "g.sgf")
    assert all(getattr(game, game.winner).startswith("engine:") for game in games)


def test_swap2_needs_a_game_with_room_for_it(cli):
    status, _, err = cli("eval", "random", "--vs", "random", "--game", "tictactoe", "--swap2")
    assert status == 2 and "four or more" in err
