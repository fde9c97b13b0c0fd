"""Analyses, reviews and traces of games with chance."""

import functools
import json
import re

import pytest
from records import read_records

import azero
from azero.search.analysis import Analysis, Candidate
from azero.search.plain import result, seen_from
from azero.study.review import SMALL_LOSS, Reviewer, worst_moves

PIG = ("--game", "pig:GOAL=10")
# With 9 of 10 points in hand, Black rolls on, as it should, and loses to the die.
UNLUCKY = "roll 5 roll 4 roll 1 roll 6 roll 4"
# Black holds on 2 points, with White on 9, and still wins.
LUCKY = "roll 1 roll 5 roll 4 hold roll 2 hold roll 1 roll 6 roll 2"


@pytest.fixture
def analyze(cli):
    def run(*args):
        status, out, err = cli("analyze", *args)
        assert status == 0, err
        return [json.loads(line) for line in out.splitlines()] if "--json" in args else out

    return run


def expectimax():
    """A search of Pig that is exact, but for taking a game as drawn after 30 more plies."""
    known = {}

    def value(position, depth):
        if position.finished or not depth:
            return result(position) if position.finished else 0
        if (key := (position.state.tobytes(), position.to_move, depth)) not in known:
            values = [worth(position, move, depth) for move in position.legal_moves()]
            known[key] = sum(values) / 6 if position.chances else max(values)
        return known[key]

    def worth(position, move, depth=30):
        return seen_from(position, after := position.play(move), value(after, depth - 1))

    @functools.cache
    def search(position, _):
        moves = [Candidate(move, None, 1, worth(position, move)) for move in position.legal_moves()]
        moves.sort(key=lambda each: -each.value)
        return Analysis(position, moves[0].move, value=value(position, 30), moves=tuple(moves))

    return search


def test_a_move_is_judged_alike_whatever_was_then_rolled():
    reviewer = Reviewer(expectimax(), True)
    ends = [azero.Position("pig:GOAL=6", f"roll 4 roll {rest}") for rest in ("1 roll 6", "2")]
    unlucky, lucky = map(reviewer.review, ends)
    assert [end.winner for end in ends] == ["white", "black"]
    assert [each.played for each in unlucky[:2]] == [each.played for each in lucky]
    assert [each.mark for each in unlucky] == [None] * 3


def test_a_review_lists_rolls_and_marks_only_choices(analyze, tmp_path):
    text = analyze("rollout:sims=2000", UNLUCKY, *PIG, "--review")
    assert re.findall(r"^ +\d+  [XO]  \[(\d)\]$", text, re.MULTILINE) == list("54164")
    assert "better" not in text
    path = tmp_path / "marked.txt"
    rows = analyze("rollout:sims=2000", LUCKY, *PIG, "--save", path, "--json")
    assert [row["played"] for row in rows] == re.findall("[a-z]+", LUCKY)
    [bad] = [row for row in rows if row["mark"] and row["to_move"] == "black"]
    assert (bad["played"], bad["better"][0], bad["better_chances"][0]) == ("hold", "roll", None)
    [record] = read_records(path)
    marked = [moves[-1] for moves, node in record.tree().walk() if node.review]
    assert (str(record.position()), set(record.game.notation.line(marked))) == (LUCKY, {"hold"})


def test_small_losses_count_by_their_sum_and_not_by_who_won():
    end = azero.Position("pig:GOAL=10", UNLUCKY)
    swing = {0: (0.5, 0.5), 2: (0.6, 0.6 - 2 * SMALL_LOSS), 4: (-0.8, -0.8)}
    assert list(worst_moves(end, swing)) == []
    assert list(worst_moves(end, {0: (0.9, 0.7), 2: (0.9, 0.75), 4: (0.9, 0.9)})) == [0, 2]


@pytest.mark.parametrize("player", ["rollout:sims=3000", "pig:sims=300"])
def test_before_a_roll_the_value_is_the_expectation(analyze, player):
    [row] = analyze(player, "roll", "--game", "pig", "--json")
    assert (row["move"], row["chances"]) == (None, dict.fromkeys("123456", 0.166667))
    mean = sum(each["chance"] * each["value"] for each in row["moves"])
    assert row["value"] == pytest.approx(mean, abs=0.02)
    text = analyze(player, "roll", "--game", "pig")
    assert "Black (X) to roll" in text and text.count("16.7%") == 6 and "Move:" not in text


def test_a_player_that_only_moves_cannot_value_a_roll_but_can_go_through_a_game(cli, analyze):
    status, _, err = cli("analyze", "random", "roll", *PIG)
    assert (status, "add the outcome" in err) == (2, True)
    assert "no move is judged" in analyze("random", UNLUCKY, *PIG, "--review")


@pytest.mark.parametrize("player", ["rollout", "pig"])
def test_a_trace_from_a_roll_visits_each_outcome_by_its_share(analyze, player):
    trace = analyze(player, "roll", "--game", "pig", "--trace", 12, "--top", 6)
    taken = re.findall(r"root: chance gives X \[(\d)\], P = 0.167", trace)
    assert sorted(taken) == sorted("123456" * 2) and "root is judged" not in trace
    assert "the roll would be worth" in trace


def test_a_traces_playouts_with_rolls_are_real_games(analyze):
    trace = analyze("rollout", "roll 2", *PIG, "--trace", 30)
    pattern = r"gains root (.*)\n.*random playout: ((?s:.*?))won by (\w+)"
    playouts = re.findall(pattern, trace)
    for path, playout, winner in playouts:
        moves = re.findall(r"\w+", f"roll 2 {path} {playout}")
        assert azero.Position(PIG[1], moves).winner == winner.lower()
    assert len(playouts) > 15


def test_names_that_depend_on_the_position(analyze):
    game = ("--game", "openspiel:tic_tac_toe")
    [row] = analyze("rollout:sims=500", "x(0,0) o(1,1) x(0,1)", *game, "--json")
    assert (row["move"], row["line"][1][0]) == ("o(0_2)", "x")
    assert {reply["move"][0] for reply in row["moves"][0]["replies"]} == {"x"}
    trace = analyze("rollout", row["position"], *game, "--trace", 20)
    assert set(re.findall(r"([XO]) (?:takes )?([xo])\(", trace)) == {("X", "x"), ("O", "o")}
    assert "@" not in trace
