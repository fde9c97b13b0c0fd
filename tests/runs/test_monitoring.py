"""What a run measures as it trains, and what TensorBoard shows of it."""

import itertools
from dataclasses import replace
from types import SimpleNamespace

import pytest
import tiny
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator

import azero
from azero.arena.games import play_pair
from azero.arena.openings import random_openings
from azero.nets.checkpoint import Progress
from azero.nets.loading import open_evaluator
from azero.runs.monitoring import strength
from azero.runs.monitoring.descriptions import CURVE
from azero.runs.monitoring.nets_alone import play_alone
from azero.runs.monitoring.rival import Estimate


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """It was resumed once."""
    folder = tmp_path_factory.mktemp("monitored")
    for cycles in (2, 4):
        tiny.train(folder, f"iterations={cycles}", "monitor.share=0.1")
    return folder


@pytest.fixture(scope="module")
def events(run):
    return EventAccumulator(str(run), tensor_size_guidance={"scalars": 0}).Reload()


def test_every_chart_has_a_description_and_strength_comes_first(events):
    charts = sorted([*events.PluginTagToContent("scalars"), *events.PluginTagToContent("images")])
    assert len(charts) > 50
    assert all(events.SummaryMetadata(chart).summary_description for chart in charts)
    assert charts[0] == CURVE
    groups = list(dict.fromkeys(chart.partition("/")[0] for chart in charts))
    assert groups[:2] == ["1 strength", "2 health"]


def test_a_resumed_run_keeps_its_ratings_by_positions(run, events):
    rated = [row for row in tiny.metrics(run) if "strength/elo" in row]
    assert {2, 4} <= {row["cycle"] for row in rated}
    points = events.Tensors("1 strength/elo by positions")
    assert [point.step for point in points] == [0, *(row["total/positions"] for row in rated)]
    for row in rated:
        assert row["strength/elo_low"] < row["strength/elo"] < row["strength/elo_high"]


@pytest.mark.parametrize(
    ("game", "names"),
    [
        ("gomoku8", ["gomoku8", "gomoku8-resnet"]),
        ("renju15", ["renju15", "gomoku15"]),
        ("othello6", ["othello6", "othello6"]),
    ],
)
def test_games_side_by_side_are_those_that_players_would_play(game, names):
    openings = random_openings(game := azero.make_game(game), 4, 0)
    nets = [open_evaluator(tiny.net(name), game=game) for name in names]
    players = [azero.load_player(f"{name}:sims=0,tactics=off", game) for name in names]
    expected = [play_pair(*players, opening, 0) for opening in openings]
    found = play_alone(*nets, openings, lambda: None).results
    assert found == [replace(each, seconds=(0, 0)) for each in itertools.chain(*expected)]


@pytest.mark.parametrize("seconds_a_pair", [0.001, 0.01, 0.04])
def test_a_minute_has_ten_ratings_within_its_share_on_any_machine(seconds_a_pair, monkeypatch):
    """A simulated clock, and a cycle every two seconds."""
    clock = SimpleNamespace(spent=0.0)

    def rate(net, pairs):
        clock.spent += 0.03 + pairs * seconds_a_pair
        return Estimate()

    monkeypatch.setattr(strength, "time", SimpleNamespace(perf_counter=lambda: clock.spent))
    monkeypatch.setattr(strength, "open_evaluator", lambda net: net)
    monkeypatch.setattr(strength, "Rival", lambda *_: SimpleNamespace(rate=rate))
    meter = strength.Strength(Progress(), [], 0.035, lambda: None)
    ratings = [meter.rate(None, 60) for second in range(2, 61, 2) if meter.is_due(second)]
    assert len(ratings) >= 10
    assert clock.spent < 0.04 * 60
