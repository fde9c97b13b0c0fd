"""A run survives being stopped, killed, damaged and extended, and stays within bounds."""

import errno
import gc
import itertools
import json
import os
import shutil
import signal
import tracemalloc
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
import tiny
from tensorboard.backend.event_processing.plugin_event_accumulator import EventAccumulator

from azero import Game, load_samples
from azero.runs.folder.saves import KEPT_NETS, spread
from azero.store.tensorfile import FORMAT_VERSION
from azero.training.learner import Learner

SIX = "iterations=6"  # enough for the replay window to fill and drop its oldest positions


def stop_after(last, folder, *words, **options):
    with tiny.after_save(lambda cycle: cycle == last and signal.raise_signal(signal.SIGINT)):
        assert tiny.attempt(folder, *words, **options).status == 130
    assert tiny.saved(folder) == last


def losses(run):
    return [(row["cycle"], row["loss/policy"], row["total/positions"]) for row in tiny.metrics(run)]


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    tiny.train(folder, SIX)
    assert tiny.cycles(folder / "replay")[0] > 1
    return folder


@pytest.fixture
def copy(whole, tmp_path):
    return shutil.copytree(whole, tmp_path / "copy")


@pytest.mark.parametrize("recipe", ["recipe=fast", "recipe=alphazero"])
def test_a_run_stopped_after_every_cycle_ends_as_one_left_alone(tmp_path, recipe):
    alone, stopped = tmp_path / "alone", tmp_path / "stopped"
    tiny.train(alone, SIX, recipe)
    for cycle in range(1, 6):
        stop_after(cycle, stopped, SIX, recipe)
    assert "Resuming after cycle 5" in tiny.train(stopped, SIX, recipe).out
    assert tiny.weights(stopped) == tiny.weights(alone)
    assert losses(stopped) == losses(alone)


def test_two_workers_play_different_games_and_a_seed_repeats_them(tmp_path):
    words = ("iterations=4", "device.workers=2", "learner.window=10000")
    stop_after(2, tmp_path / "a", *words, processes=True)
    tiny.train(tmp_path / "a", *words, processes=True)
    with mock.patch("tiny.run_job", wraps=tiny.run_job) as run_job:
        tiny.train(tmp_path / "b", *words)
    tiny.train(tmp_path / "c", *words, "seed=1")
    assert tiny.weights(tmp_path / "a") == tiny.weights(tmp_path / "b")
    assert tiny.weights(tmp_path / "a") != tiny.weights(tmp_path / "c")
    jobs = [tiny.run_job(*call.args) for call in run_job.call_args_list]
    games = [final.moves for job in jobs for final in job.finals]
    assert (len(jobs), len(games)) == (8, 64)
    assert len(set(games)) > 56  # workers or cycles that shared a seed would repeat a job's eight


def test_a_kill_before_any_step_of_a_save_loses_nothing(whole, tmp_path):
    """The folder is copied just before each rename and deletion, as a kill would leave it."""
    run, moments = tmp_path / "run", []

    def copying(operation):
        def copy_first(path, *args, **options):
            if path.is_relative_to(run) and tiny.saved(run) in (0, 4, 5):
                moments.append(shutil.copytree(run, tmp_path / str(len(moments))))
            return operation(path, *args, **options)

        return mock.patch.object(Path, operation.__name__, copy_first)

    with copying(Path.replace), copying(Path.unlink):
        tiny.train(run, SIX)
    assert len(moments) >= 15
    for moment in moments:
        assert "warning" not in tiny.train(moment, SIX).err
        assert (tiny.weights(moment), losses(moment)) == (tiny.weights(whole), losses(whole))
        assert not list(moment.rglob(".*.partial"))


def test_a_larger_budget_extends_a_finished_run_on_a_new_schedule(copy):
    before = tiny.contents(copy)
    for budget in (SIX, "iterations=3"):
        assert "spent its budget" in tiny.train(copy, budget).out
        assert tiny.contents(copy) == before
    with mock.patch.object(Learner, "fit", autospec=True, side_effect=Learner.fit) as fit:
        tiny.train(copy, "iterations=8", "learner.rate=0.001")
    assert [call.args[2] for call in fit.call_args_list] == [6 / 8, 7 / 8]
    assert [row["cycle"] for row in tiny.metrics(copy)] == list(range(1, 9))
    was = {"iterations": 6, "learner.rate": 0.005}
    earlier = {"until_cycle": 6, "config": was, "overrides": tiny.settings(SIX)}
    assert tiny.record(copy)["earlier"] == [earlier]


def test_minutes_count_the_time_already_spent(copy):
    spent = tiny.net(copy).progress.seconds
    assert "spent its budget" in tiny.train(copy, f"minutes={spent / 60:f}").out
    tiny.train(copy, f"minutes={2 * spent / 60:f}")
    assert tiny.net(copy).progress.cycle > 6
    assert tiny.net(copy).progress.seconds > spent


@pytest.mark.parametrize(
    "change",
    [
        "game.width=6",
        "game.connect=3",
        "game.rule=standard",
        "net.blocks=2",
        "net.channels=16",
        "recipe.threat_planes=false",
        "init=other",
    ],
)
def test_a_change_that_cannot_apply_is_refused_by_its_key(copy, change):
    before = tiny.contents(copy)
    status, _, err = tiny.attempt(copy, "iterations=8", change)
    assert (status, f"with {change.partition('=')[0]}=" in err) == (2, True)
    assert tiny.contents(copy) == before


def flip_a_byte(data):
    return data[:-100] + bytes([data[-100] ^ 1]) + data[-99:]


@pytest.mark.parametrize("damage", [lambda data: b"", lambda data: data[:-1], flip_a_byte])
def test_a_damaged_newest_save_falls_back_to_the_one_before(whole, copy, damage):
    newest = copy / "saves/cycle-000006.safetensors"
    newest.write_bytes(damage(newest.read_bytes()))
    _, out, err = tiny.train(copy, SIX)
    assert f"warning: {newest} is damaged" in err
    assert "Resuming after cycle 5" in out
    assert (tiny.weights(copy), losses(copy)) == (tiny.weights(whole), losses(whole))


def test_damaged_positions_are_done_without(copy):
    (copy / "replay/cycle-000006.safetensors").write_bytes(b"")
    assert "without those positions" in tiny.train(copy, "iterations=7").err
    assert tiny.saved(copy) == 7


@pytest.mark.parametrize(
    ("files", "damage", "advice"),
    [
        ("saves/*", lambda path: path.write_bytes(b""), "init="),
        ("saves/*", Path.unlink, "init="),
        ("run.json", lambda path: path.write_text("{"), "restore it"),
        ("run.json", Path.unlink, "no run.json"),
        (
            "run.json",
            lambda path: path.write_text(json.dumps({"format_version": FORMAT_VERSION + 1})),
            "upgrade azero",
        ),
    ],
)
def test_a_run_that_cannot_resume_is_never_started_again(copy, files, damage, advice):
    for path in list(copy.glob(files)):
        damage(path)
    before = tiny.contents(copy)
    status, _, err = tiny.attempt(copy, "iterations=8")
    assert (status, advice in err) == (2, True)
    assert tiny.contents(copy) == before


def test_a_disk_that_fills_at_any_write_stops_the_run_with_its_last_state(whole, tmp_path):
    stop_after(3, tmp_path / "start", SIX)
    fsync = os.fsync
    for room in range(0, 12, 2):  # a write syncs its file and then its folder
        run, calls = shutil.copytree(tmp_path / "start", tmp_path / str(room)), itertools.count()

        def filling(descriptor, room=room, calls=calls):
            if next(calls) >= room:
                raise OSError(errno.ENOSPC, "No space left on device")
            fsync(descriptor)

        with mock.patch("os.fsync", filling):
            status, _, err = tiny.attempt(run, SIX)
        assert (status, "the disk is full" in err, tiny.saved(run)) == (1, True, 3)
        tiny.train(run, SIX)
        assert (tiny.weights(run), losses(run)) == (tiny.weights(whole), losses(whole))


@pytest.mark.parametrize("rate", ["1e30", "1e12"])
def test_a_nan_loss_stops_the_run_with_its_last_state(whole, tmp_path, rate):
    stop_after(3, tmp_path, SIX)
    status, _, err = tiny.attempt(tmp_path, SIX, f"learner.rate={rate}")
    assert (status, "NaN" in err, tiny.saved(tmp_path)) == (1, True, 3)
    tiny.train(tmp_path, SIX)
    assert tiny.weights(tmp_path) == tiny.weights(whole)


def test_the_advice_after_a_divergence_works(tmp_path):
    stop_after(2, tmp_path / "old", SIX)
    status, _, err = tiny.attempt(tmp_path / "old", SIX, "learner.rate=1000")
    assert (status, "a new run=" in err, "init=" in err) == (1, True, True)
    tiny.train(tmp_path / "new", SIX, f"init={tmp_path / 'old/nets/cycle-000002.safetensors'}")
    assert tiny.saved(tmp_path / "new") == 6


def test_saves_from_a_backup_cost_no_later_net(tmp_path):
    run = tmp_path / "run"
    stop_after(2, run, SIX)
    backup = shutil.copytree(run / "saves", tmp_path / "backup")
    tiny.train(run, SIX)
    shutil.rmtree(run / "saves")
    shutil.copytree(backup, run / "saves")
    before = tiny.contents(run)
    assert "nets up to cycle 6, ahead of its save at 2" in tiny.train(run, "iterations=2").err
    assert tiny.contents(run) == before

    assert "moved to" in tiny.train(run, "iterations=3", "seed=1").err
    (aside,) = (run / "ahead").iterdir()
    assert (tiny.cycles(aside / "nets"), tiny.net(run).progress.cycle) == ([3, 4, 5, 6], 3)
    for path, data in tiny.contents(aside).items():
        assert data == before[run / path.relative_to(aside)]
    assert len(tiny.metrics(aside)) == 6


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(b"")])
def test_a_lost_newest_net_is_done_without_and_then_mended(whole, copy, cli, damage):
    damage(copy / "nets/cycle-000006.safetensors")
    status, out, err = cli("show", copy, "--json")
    assert (status, json.loads(out)["cycle"], err.count("warning")) == (0, 5, 1)
    assert cli("analyze", f"{copy}:sims=0", "a1")[2].count("warning") == 1
    tiny.train(copy, SIX)
    assert tiny.weights(copy) == tiny.weights(whole)


def test_other_files_in_a_run_are_left_alone(copy):
    names = ("cycle-000004.txt", "cycle-000099.txt", "cycle-7.safetensors", ".notes.partial")
    mine = [copy / part / name for part in ("nets", "saves", "replay", "games") for name in names]
    for path in mine:
        path.write_text("mine")
    assert tiny.net(copy).progress.cycle == 6
    assert "warning" not in tiny.train(copy, "iterations=9").err
    assert {path.read_text() for path in mine} == {"mine"}


def test_a_resume_says_which_settings_changed(tmp_path):
    tiny.train(tmp_path, "iterations=1", "seed=1")
    out = tiny.train(tmp_path, "iterations=2", "selfplay.games=4").out
    assert [line.removeprefix("Changed:").strip() for line in out.splitlines()[1:3]] == [
        "iterations was 1, and is now 2",
        "selfplay.games was 8, and is now 4",
    ]


@pytest.mark.parametrize(
    "change",
    [{"earlier": None}, {"config": {}}, {"overrides": "seed=1"}, {"config": None}],
    ids=str,
)
def test_a_run_file_of_the_wrong_form_is_refused(copy, change):
    (copy / "run.json").write_text(json.dumps(tiny.record(copy) | change))
    status, _, err = tiny.attempt(copy, "iterations=8")
    assert (status, "run.json" in err, next(iter(change)) in err) == (2, True, True)


def test_another_runs_saves_are_refused(copy, tmp_path):
    tiny.train(tmp_path / "other", SIX, "net.channels=16")
    shutil.copytree(tmp_path / "other/saves", copy / "saves", dirs_exist_ok=True)
    before = tiny.contents(copy)
    status, _, err = tiny.attempt(copy, "iterations=8")
    assert (status, "not of this run's net" in err, tiny.contents(copy)) == (2, True, before)


def test_tensorboard_has_one_point_a_step_after_a_resume(tmp_path):
    run = tmp_path / "run"
    stop_after(10, run, "iterations=15")
    at_ten = shutil.copytree(run, tmp_path / "at ten")
    tiny.train(run, "iterations=15")
    for name in ("saves", "replay"):
        shutil.rmtree(run / name)
        shutil.copytree(at_ten / name, run / name)
    tiny.train(run, "iterations=13", "seed=1")

    events = EventAccumulator(str(run), tensor_size_guidance={"scalars": 0}).Reload()
    points = [
        (point.step, *point.tensor_proto.float_val) for point in events.Tensors("loss/policy")
    ]
    assert points == [(cycle, np.float32(loss)) for cycle, loss, _ in losses(run)]
    assert [step for step, _ in points] == list(range(1, 14))


def test_a_warm_start_takes_the_net_to_another_board(copy, tmp_path):
    run, words = tmp_path / "warm", (f"init={copy}", "game.width=7", "game.height=6")
    presets_net = ("net.blocks", "net.channels")
    tiny.train(run, *words, "iterations=1", "learner.rate=0", without=presets_net)
    assert tiny.weights(run) == tiny.weights(copy)
    assert (tiny.net(run).game, tiny.net(run).progress.cycle) == (Game(7, 6, 4), 1)

    status, _, err = tiny.attempt(tmp_path / "wide", *words, "net.channels=16")
    assert (status, "net.channels=8" in err, (tmp_path / "wide").exists()) == (2, True, False)

    shutil.rmtree(copy)  # a run that has begun no longer needs it
    tiny.train(run, *words, "iterations=2", without=presets_net)
    assert (tiny.saved(run), tiny.record(run)["config"]["init"]) == (2, str(copy))


def test_a_run_records_its_settings_versions_and_hardware(whole):
    record = tiny.record(whole)
    assert record["overrides"] == tiny.settings(SIX)
    assert (record["config"]["iterations"], record["config"]["minutes"]) == (6, None)
    assert record["versions"]["numpy"] == np.__version__
    assert record["hardware"]["processor"]
    assert record["format_version"] == FORMAT_VERSION


def test_memory_and_disk_level_off(tmp_path):
    heap, disk = {}, {}

    def measure(cycle):
        if cycle == 20:
            tracemalloc.start()
        if cycle in (25, 55):
            gc.collect()
            heap[cycle] = tracemalloc.get_traced_memory()[0]
            disk[cycle] = sum(path.stat().st_size for path in tmp_path.glob("*/*"))

    try:
        with tiny.after_save(measure):
            tiny.train(tmp_path, "iterations=60", "selfplay.games=32", "learner.batch=128")
    finally:
        tracemalloc.stop()
    samples = load_samples(tmp_path)
    per_cycle = tiny.net(tmp_path).progress.positions / 60
    assert 300 <= len(samples["wdl"]) < 300 + 3 * per_cycle
    bytes_per_cycle = per_cycle * (3 * 25 + 12)  # a leak of the positions alone would be 30 of it
    assert heap[55] - heap[25] < 10 * bytes_per_cycle
    assert disk[55] < 1.2 * disk[25]
    assert tiny.cycles(tmp_path / "saves") == [59, 60]
    nets = tiny.cycles(tmp_path / "nets")
    assert (len(nets), nets[0], nets[-1]) == (KEPT_NETS, 1, 60)


def test_the_kept_nets_stay_spread_over_a_long_run():
    kept = []
    for cycle in range(1, 3000):
        kept = spread([*kept, cycle], KEPT_NETS)
        assert max(np.diff([0, *kept])) <= 1 + cycle / 8
