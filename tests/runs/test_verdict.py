"""Whether to train on, and what has gone wrong. Each fault is planted in a real run."""

import shlex

import pytest
import tiny

from azero.arena.results import GameResult, MatchResult
from azero.games.catalog import make_game
from azero.games.game import BLACK, WHITE
from azero.games.position import Position
from azero.runs.verdict import judge, net_at_half, trouble
from azero.store.run_file import read_run_file

GAME = make_game("gomoku15")


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    tiny.train(folder := tmp_path_factory.mktemp("healthy"), "iterations=12", "learner.window=5000")
    return folder


def match(won, split, lost):
    """Of so many pairs, which all differ."""
    winners = [("black", "white")] * won + [("black", "black")] * split
    winners += [("white", "black")] * lost
    pairs = []
    for number, (first, second) in enumerate(winners):
        end = Position(GAME, (1, 20, *divmod(number, GAME.cells)))
        pairs.append((GameResult(end, end, BLACK, first), GameResult(end, end, WHITE, second)))
    return MatchResult(pairs)


def verdict_on(run, result):
    return judge(run, GAME, read_run_file(run), tiny.metrics(run), result)


@pytest.mark.parametrize(
    ("pairs", "gain", "finding"),
    [
        ((60, 30, 10), "gained +191 Elo (95% interval", "It is still improving."),
        ((20, 0, 0), "gained at least +", "It is still improving."),
        ((100, 300, 100), "gained +0 Elo", "It has stopped improving, or nearly."),
        ((10, 30, 60), "gained -191 Elo", "It has got weaker."),
        ((0, 0, 20), "gained at most -", "It has got weaker."),
        ((6, 10, 4), "gained +35 Elo", "That cannot tell whether it is still improving."),
    ],
)
def test_the_verdict_follows_the_interval(run, pairs, gain, finding):
    verdict = verdict_on(run, match(*pairs))
    assert (gain in verdict.gain, verdict.finding) == (True, finding)


def test_its_commands_work(cli, tmp_path, workers_here):
    tiny.train(tmp_path, "iterations=6")
    longer_match = shlex.split(verdict_on(tmp_path, match(6, 10, 4)).command)
    assert cli(*longer_match[1:-1], 2, "--workers", 1)[0] == 0
    assert cli(*shlex.split(verdict_on(tmp_path, match(20, 0, 0)).command)[1:])[0] == 0
    assert tiny.saved(tmp_path) == 12


def test_the_earlier_net_has_half_the_positions_however_slow_the_first_cycle_was(run):
    rows = [
        {"cycle": cycle, "total/positions": 100 * cycle, "total/seconds": 60 + cycle}
        for cycle in range(1, 13)
    ]
    assert net_at_half(run, rows) == (run / "nets/cycle-000006.safetensors", 6)
    assert net_at_half(run, rows[:1]) is None
    assert "too short" in judge(run, GAME, read_run_file(run), rows[:1], None).finding


def test_a_healthy_run_has_no_trouble(run):
    assert trouble(tiny.metrics(run)) is None


@pytest.mark.parametrize(
    ("fault", "finding"),
    [
        ("learner.reuse=30 learner.window=100 recipe.value_blend=0", "The net is overfitting"),
        (
            "recipe.search=puct recipe.noise=0 selfplay.opening_stones=0 selfplay.games=32 "
            "selfplay.temperature=0.001 selfplay.final_temperature=0.001 selfplay.sims=1",
            "Self-play has collapsed",
        ),
        ("learner.rate=3 recipe.optimiser=adamw learner.weight_decay=0", "The loss has diverged"),
    ],
)
def test_a_planted_fault_is_named(fault, finding, tmp_path):
    tiny.train(tmp_path, "iterations=16", *fault.split())
    assert verdict_on(tmp_path, match(20, 0, 0)).finding.startswith(finding)
