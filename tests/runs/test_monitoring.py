"""What a run measures as it trains, and what TensorBoard shows of it."""

import io
import itertools
import re
import shutil
from contextlib import closing
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import tiny
from paths import FIXTURES
from PIL import Image
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator
from tensorboard.plugins.hparams import metadata as hparams

import azero
from azero.arena.games import play_pair
from azero.arena.openings import random_openings
from azero.nets.checkpoint import Progress
from azero.nets.loading import open_evaluator
from azero.runs.monitoring import monitor, strength
from azero.runs.monitoring.charts import Charts
from azero.runs.monitoring.descriptions import CURVE, VERDICT, Yardstick
from azero.runs.monitoring.matches import play_alone
from azero.runs.monitoring.pictures import verdict_picture
from azero.runs.monitoring.strength import Estimate
from azero.runs.verdict import Verdict


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """It was resumed once."""
    folder = tmp_path_factory.mktemp("monitored")
    for cycles in (2, 4):
        tiny.train(folder, f"iterations={cycles}", "monitor.share=0.1")
    return folder


@pytest.fixture(scope="module")
def events(run):
    return events_of(run)


def events_of(run):
    return EventAccumulator(str(run), tensor_size_guidance={"scalars": 0}).Reload()


def elo_charts(run):
    charts = events_of(run).PluginTagToContent("scalars")
    return {chart for chart in charts if "elo" in chart.lower()}


def test_every_chart_has_a_description_and_strength_comes_first(events):
    charts = sorted([*events.PluginTagToContent("scalars"), *events.PluginTagToContent("images")])
    assert len(charts) > 50
    assert all(events.SummaryMetadata(chart).summary_description for chart in charts)
    assert charts[0] == "1 strength/Elo by cycle on 5x5x4"
    assert {CURVE, VERDICT} < set(charts)
    groups = list(dict.fromkeys(chart.partition("/")[0] for chart in charts))
    assert groups[:2] == ["1 strength", "2 health"]


def test_a_resumed_run_keeps_its_ratings_by_positions(run, events):
    rated = [row for row in tiny.metrics(run) if "strength/elo" in row]
    assert {2, 4} <= {row["cycle"] for row in rated}
    for step in ("cycle", "positions"):
        points = events.Tensors(f"1 strength/Elo by {step} on 5x5x4")
        shown = {point.step: point.tensor_proto.float_val[0] for point in points}
        assert [point.step for point in points] == sorted({0, *shown})
    for row in rated:
        assert shown[row["total/positions"]] == pytest.approx(row["strength/elo"])
        assert row["strength/elo_low"] <= row["strength/elo"] < row["strength/elo_high"]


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
    expected = [play_pair(*players, opening, seed) for seed, opening in enumerate(openings)]
    found = play_alone(*nets, openings, lambda: None).results
    untimed = {"seconds": (0, 0), "moves_made": (0, 0)}
    assert found == [replace(each, **untimed) for each in itertools.chain(*expected)]


@pytest.mark.parametrize("seconds_a_pair", [0.001, 0.01, 0.04])
def test_a_minute_has_ten_ratings_by_a_rival_within_its_share_on_any_machine(
    seconds_a_pair, monkeypatch
):
    """A simulated clock, and a cycle every two seconds."""
    clock = SimpleNamespace(spent=0.0)

    def rate(net, pairs):
        clock.spent += 0.03 + pairs * seconds_a_pair
        return Estimate()

    monkeypatch.setattr(strength, "time", SimpleNamespace(perf_counter=lambda: clock.spent))
    monkeypatch.setattr(strength, "open_evaluator", lambda net: net)
    monkeypatch.setattr(strength, "Rival", lambda *_: SimpleNamespace(rate=rate))
    meter = strength.Strength(Progress(), None, [], 0.035, lambda: None)
    ratings = [meter.rate(None, 60) for second in range(2, 61, 2) if meter.is_due(second)]
    assert len(ratings) >= 10
    assert clock.spent < 0.04 * 60


def test_a_net_has_one_rating_whichever_run_it_is_in(run, tmp_path):
    """A second run starts from the first one's last net."""
    tiny.train(tmp_path, f"init={run}", "iterations=1", "seed=7", "monitor.share=0.1")
    chart = "1 strength/Elo by cycle on 5x5x4"
    ending, starting = events_of(run).Tensors(chart)[-1], events_of(tmp_path).Tensors(chart)[0]
    assert starting.tensor_proto.float_val == ending.tensor_proto.float_val != [0]


@pytest.mark.parametrize("ratings", [3, 10, 100])
def test_default_smoothing_keeps_a_curves_end_however_often_it_was_rated(ratings, tmp_path):
    with closing(Charts(tmp_path, 0)) as charts:
        charts.compare_by(Yardstick(strength.ELO, "Elo", "here"))
        for cycle, share in enumerate(np.linspace(0, 1, ratings + 1).tolist()):
            totals = {"total/positions": 50_000 * share, "total/seconds": 60 * share}
            charts.add(cycle, totals | {strength.ELO: -1000 + 950 * share, strength.VS_SHIPPED: 0})
    for step in ("positions", "seconds"):
        smoothed = -1000
        for point in events_of(tmp_path).Tensors(f"1 strength/Elo by {step} here"):
            smoothed = 0.6 * smoothed + 0.4 * point.tensor_proto.float_val[0]
        assert smoothed == pytest.approx(-50, abs=25)


def test_the_shipped_net_is_rated_0_and_only_runs_of_its_game_share_its_charts(run, cli, tmp_path):
    words = ("init=tictactoe", "iterations=1", "selfplay.games=8", "device=cpu", "device.workers=1")
    with tiny.workers_here():
        azero.train(*words, run=tmp_path, progress=False)
    (start, _) = events_of(tmp_path).Tensors("1 strength/Elo by cycle on tictactoe")
    assert start.tensor_proto.float_val == [0]
    assert len(elo_charts(run)) == 3 and not elo_charts(run) & elo_charts(tmp_path)


def test_without_a_shipped_net_runs_share_a_score_and_no_rating(tmp_path):
    tiny.train(tmp_path, "game.connect=2", "iterations=2", "monitor.share=0.1")
    last, events = tiny.metrics(tmp_path)[-1], events_of(tmp_path)
    assert "strength/elo" in last and not elo_charts(tmp_path)
    assert events.Tensors(CURVE)[-1].step == 2
    point = events.Tensors("1 strength/Score by positions on 5x5x2 against rollout:sims=5")[-1]
    assert point.step == last["total/positions"]
    assert point.tensor_proto.float_val == [last["strength/vs_rollout_5"]]


def test_an_old_runs_ratings_stay_off_the_anchored_curve(cli, tmp_path, workers_here):
    run = shutil.copytree(FIXTURES / "format-3/run", tmp_path / "run")
    assert cli("train", f"run={run}", "iterations=3", "learner.rate=0.002")[0] == 0
    assert all("strength/elo" in row for row in tiny.metrics(run)[1:])
    points = events_of(run).Tensors("1 strength/Elo by cycle on gomoku9")
    assert [point.step for point in points] == [3]
    assert shown_settings(run)["learner.rate"].number_value == 0.002


def shown_settings(run):
    content = events_of(run).PluginTagToContent("hparams")[hparams.SESSION_START_INFO_TAG]
    return hparams.parse_session_start_info_plugin_data(content).hparams


def test_hparams_are_those_of_the_last_cycle(tmp_path, monkeypatch):
    for cycles, rate in enumerate([0.005, 0.002, 0.001], 1):
        tiny.train(tmp_path, f"iterations={cycles}", f"learner.rate={rate}")
        shown = shown_settings(tmp_path)
        assert [shown[key].number_value for key in ("iterations", "learner.rate")] == [cycles, rate]
    assert tiny.attempt(tmp_path, "iterations=4", "learner.rate=1e20").status == 1
    assert shown_settings(tmp_path)["learner.rate"].number_value == 0.001


def test_the_progress_bar_gives_the_age_of_a_score(tmp_path, monkeypatch):
    """There is no time to measure the net between the first cycle and the last."""
    shown = []
    monkeypatch.setattr(monitor, "EVALUATION_PART", 0)
    monkeypatch.setattr(monitor.ProgressBar, "set_postfix_str", lambda _, s, **__: shown.append(s))
    tiny.train(tmp_path, "iterations=4", "monitor.share=0.1")
    first, *_, last = (row.get("strength/vs_rollout_5") for row in tiny.metrics(tmp_path))
    assert [text.partition(", net alone")[2] for text in shown] == [
        f": {first:.2f} vs rollout:sims=5",
        f" 1 cycle ago: {first:.2f} vs rollout:sims=5",
        f" 2 cycles ago: {first:.2f} vs rollout:sims=5",
        f": {last:.2f} vs rollout:sims=5",
    ]


def test_tensorboard_has_the_verdict_with_its_command(tmp_path):
    out = tiny.train(tmp_path, "iterations=1", "monitor.share=0.1").out
    finding, command = re.search(r"(The run is too short.*)\n  (azero train .*)", out).groups()
    events = events_of(tmp_path)
    (text,) = events.Tensors("verdict/text_summary")[-1].tensor_proto.string_val
    assert finding in text.decode() and command in text.decode()
    picture = Image.open(io.BytesIO(events.Tensors(VERDICT)[-1].tensor_proto.string_val[2]))
    assert np.array_equal(picture, verdict_picture(Verdict(finding, command=command)))


def test_a_long_verdict_fits_a_card_in_letters_that_can_be_read():
    """A card has room for about 310 by 200 pixels, and drops pixels to make a picture fit."""
    verdict = Verdict(
        "That cannot tell whether it is still improving.",
        "Play a longer match:",
        "azero eval runs/gomoku8-20310102-100000:sims=50,tactics=on --vs runs/gomoku8-20310102-"
        "100000/nets/cycle-000123.safetensors:sims=50,tactics=on --games 2000",
        "Training from cycle 123 to 246 gained +12 Elo (95% interval -10 to +34, 1000 games).",
    )
    picture = verdict_picture(verdict)
    scale = min(200 / picture.shape[0], 310 / picture.shape[1])
    assert (picture[:, -2:] == 255).all()  # Nothing is cut off.
    assert len(picture) > len(verdict_picture(verdict._replace(command="")))
    letter, plus = ((verdict_picture(Verdict(text)) < 128).any(axis=2) for text in "H+")
    assert scale * letter.any(axis=1).sum() >= 10
    assert scale * plus[plus.any(axis=1)][0].sum() >= 1  # Its upright stroke stays.
