"""A run fits itself to its hardware, wastes no game, and waits for no worker alone."""

import math
import multiprocessing
import os
import signal
import threading
from collections import Counter
from concurrent.futures import Future
from unittest import mock

import numpy as np
import psutil
import pytest
import tiny
from hypothesis import given
from hypothesis import strategies as st
from small_nets import arrays, configure, random_checkpoint, self_play, sized

from azero import make_game
from azero.runs.composing import typed_keys
from azero.runs.hydra_app import Source
from azero.runs.workers.jobs import Job, run_job
from azero.support.errors import RunError
from azero.training.replay import Replay
from azero.training.samples import blank_samples
from azero.workers import tasks
from azero.workers.tasks import Tasks


def observe(pacing, workers, play_seconds, learn_seconds):
    """Nine cycles whose games took `play_seconds`, and `learn_seconds` at the preset's reuse."""
    for _ in range(9):
        fewer_steps = pacing.reuse(workers) / 2.5
        pacing.observe(Counter(wall_us=1e6 * play_seconds), learn_seconds * fewer_steps, workers)


@pytest.mark.parametrize("game", ["tictactoe", "gomoku8", "gomoku15", "connect4"])
def test_two_cores_get_the_presets_as_they_were_tuned(game):
    config, pacing = sized(f"game={game}")
    for cycle in (1, 500):
        plan = pacing.plan(cycle, 2)
        assert (plan.self_play, plan.jobs, plan.lag) == (config.self_play(), 2, 2)
    assert pacing.reuse(2) == config.learner.reuse
    assert (pacing.window(2), config.batch) == (config.learner.window, config.learner.batch)


@pytest.mark.parametrize("workers", [16, 64, 256])
def test_surplus_workers_play_more_games_and_send_what_the_learner_can_use(workers):
    config, pacing = sized("game=gomoku15", f"device.workers={workers}")
    observe(pacing, workers, play_seconds=4.4, learn_seconds=1)  # it serves four, with headroom
    plan, preset_games = pacing.plan(50, workers), 2 * config.selfplay.games
    assert plan.self_play.sims == config.selfplay.sims
    assert pacing.reuse(workers) == plan.sent_share == pytest.approx(2.5 * 4 / workers)
    assert pacing.draws(workers) == 1
    assert plan.games == preset_games * workers / 4
    assert plan.jobs * plan.lag >= 1.5 * workers
    assert f"the learner, which serves about 4.0 of {workers}" in pacing.limit(workers)


def test_no_position_is_left_out_while_the_reuse_is_above_one_or_is_typed():
    config, pacing = sized("game=gomoku15", "device.workers=4", "iterations=5")
    plan, games = pacing.plan(50, 4), config.selfplay.games
    assert (pacing.reuse(4), pacing.draws(4)) == (1.25, 1.25)
    assert (plan.games, plan.sent_share) == (4 * games, 1)
    _, pacing = sized("game=gomoku15", "device.workers=4", "iterations=5", "learner.reuse=0.5")
    plan = pacing.plan(50, 4)
    assert (pacing.draws(4), plan.games, plan.sent_share) == (0.5, 2 * games, 1)


def test_a_job_sends_its_share_of_positions_and_all_of_its_games():
    config = configure("game=gomoku6")
    job = Job(config.self_play(), random_checkpoint(config.rules, config.shape), (3,))
    whole, part = (run_job(job._replace(sent_share=share), "cpu") for share in (1, 0.25))
    assert part.finals == whole.finals
    assert len(part.origins) == math.ceil(len(whole.origins) / 4)
    rows = [whole.origins.tolist().index(origin) for origin in part.origins.tolist()]
    assert len(set(rows)) == len(rows)
    assert len(set(part.origins[:, 0])) > len(whole.finals) / 2
    assert all(map(np.array_equal, arrays(part.samples), arrays(whole.samples.rows(rows))))


def test_the_clock_never_sizes_a_repeatable_run():
    _, pacing = sized("game=gomoku15", "device.workers=16", "iterations=5")
    before = pacing.plan(3, 16)
    observe(pacing, 16, play_seconds=0.1, learn_seconds=9)
    assert pacing.plan(3, 16) == before
    assert (before.jobs, before.lag, before.sent_share) == (16, 2, 2.5 / 8)


def test_typed_sizes_win_with_a_warning(capsys):
    words = ("selfplay.sims=10", "selfplay.games=7", "learner={window:50}", "learner.batch=16")
    config, pacing = sized("game=gomoku15", *words, cores=32)
    observe(pacing, 32, play_seconds=1, learn_seconds=1)
    plan = pacing.plan(50, 32)
    assert (plan.self_play.sims, plan.games, plan.sent_share) == (10, 7 * 32, 1)
    assert (pacing.window(32), config.batch) == (50, 16)
    assert capsys.readouterr().err.count("with selfplay.games set") == 1


def test_a_users_config_file_counts_as_typed(tmp_path):
    (tmp_path / "experiment").mkdir()
    (tmp_path / "experiment/mine.yaml").write_text("# @package _global_\nselfplay: {sims: 5}\n")
    typed = typed_keys(["+experiment=mine", "game=gomoku8"], Source(str(tmp_path)))
    assert ("selfplay.sims" in typed, "selfplay.games" in typed) == (True, False)


@pytest.mark.parametrize(
    ("words", "machine"),
    [
        ("game=gomoku6 device.games_factor=32 device.lanes=2", {}),
        ("game=gomoku8 net=resnet", {"cores": 16, "gpu": True}),
        ("game=gomoku15 net=resnet", {"cores": 16, "gpu": True}),
        ("game=gomoku15", {"cores": 64, "gpu": True}),
    ],
)
def test_the_first_cycles_are_short_and_the_window_holds_several_of_the_last(words, machine):
    config, pacing = sized(*words.split(), **machine)
    workers = config.device.workers
    plans = (pacing.plan(cycle, workers) for cycle in (1, 1000))
    first, last = (plan.games * plan.sent_share for plan in plans)
    assert first <= 256 < last
    assert pacing.window(workers) >= 3 * last * min(config.rules.cells, 64)
    assert workers * config.device.lanes >= machine.get("cores", 2)


@given(cycles=st.lists(st.integers(1, 9000), min_size=1, max_size=8), limit=st.integers(1, 20_000))
def test_a_cycle_that_fits_the_limit_is_wholly_in_the_window(cycles, limit):
    game, total = make_game("tictactoe"), 0
    replay = Replay(game, limit, 2)
    for count in cycles:
        total += count
        replay.add(blank_samples(game, count))
        assert min(count, limit) <= replay.window(total) <= min(total, limit)


def test_a_window_that_is_typed_too_small_is_counted_and_warned_of(tmp_path):
    _, out, err = tiny.train(tmp_path, "iterations=2", "learner.window=20")
    rows = tiny.metrics(tmp_path)
    assert sum(row["replay/never_trained"] for row in rows) == rows[-1]["total/positions"] - 40
    assert err.count("never trained on") == 1
    assert "8 games a cycle; 8 simulations a move; batch 32; window 20\nLimited by: " in out


def test_a_timed_run_goes_on_without_a_job_that_never_comes_back(tmp_path):
    class LosesOne(tiny.WorkersHere):
        def submit(self, job):
            return Future() if job.seed[1:] == (1, 0) else super().submit(job)

    with mock.patch("azero.runs.run.open_workers", LosesOne):
        tiny.train(tmp_path, "minutes=0.01", "device.workers=2", processes=True)
    assert {row["sizes/games"] for row in tiny.metrics(tmp_path)} == {16}


@pytest.fixture
def impatient(monkeypatch):
    monkeypatch.setattr(tasks, "_TICK", 0.01)
    monkeypatch.setattr(tasks, "SOONEST_LATE", 0.05)
    monkeypatch.setattr(tasks, "SOONEST_HUNG", 0.2)


def test_a_late_task_goes_to_another_worker_and_a_hung_worker_is_ended(impatient):
    queue, ended = Tasks("dying", lives=2), threading.Event()
    queue.submit("quick", 1)
    queue.answer(queue.take(ended.set), None)
    future = queue.submit("stuck", 1)
    first, second = queue.take(ended.set), queue.take(lambda: None)
    queue.answer(second, "from the second")
    assert ended.wait(60)
    queue.answer(first, "too late")
    assert future.result() == "from the second"

    future = queue.submit("deadly")
    for _ in range(2):
        queue.give_up(queue.take(lambda: None))
    with pytest.raises(RunError, match="dying"):
        future.result()
    queue.close()
    assert queue.take(ended.set) is None


@pytest.mark.skipif(os.name != "posix", reason="needs SIGSTOP")
def test_a_frozen_worker_is_replaced_and_changes_nothing(tmp_path, impatient, monkeypatch):
    frozen = []

    def freeze(cycle):
        if cycle == 2:
            frozen.extend(multiprocessing.active_children())
            os.kill(frozen[0].pid, signal.SIGSTOP)

    monkeypatch.setattr(tasks, "HUNG", 1.5)  # times the first job, which includes the start-up
    with tiny.after_save(freeze):
        tiny.train(tmp_path / "frozen", "iterations=6", processes=True)
    tiny.train(tmp_path / "alone", "iterations=6")
    assert [worker.exitcode for worker in frozen] == [-signal.SIGKILL]
    assert tiny.weights(tmp_path / "frozen") == tiny.weights(tmp_path / "alone")


def test_workers_have_the_priority_of_any_other_program(tmp_path):
    priorities = []

    def look(cycle):
        priorities.extend(psutil.Process(w.pid).nice() for w in multiprocessing.active_children())

    with tiny.after_save(look):
        tiny.train(tmp_path / "run", "iterations=2", processes=True)
    assert set(priorities) == {psutil.Process().nice()}


@pytest.mark.parametrize(("cores", "expected"), [(2, 6), (3, 9), (64, 9)])
def test_the_learner_is_not_charged_for_sharing_its_cores(tmp_path, cores, expected):
    """Two workers and the learner are three threads, and the learner's turn lasts nine seconds."""
    clock = mock.Mock(perf_counter=mock.Mock(side_effect=[0, 9]))
    with (
        mock.patch("azero.runs.run.time", clock),
        mock.patch("azero.runs.pacing.allowed_cores", return_value=cores),
        mock.patch("azero.runs.pacing.Pacing.observe") as observed,
    ):
        tiny.train(tmp_path, "iterations=1", "device.workers=2")
    assert observed.call_args.args[1] == expected


def test_batches_drawn_ahead_are_whole_and_repeatable():
    config = configure("game=gomoku6")
    replay = Replay(config.rules, 1000, config.planes)
    replay.add(self_play(config).samples)
    first, again = (list(replay.batches(7, 300, 1, np.random.default_rng(0))) for _ in range(2))
    assert [len(batch.targets["wdl"]) for batch in first] == [300] * 7
    assert len({batch.planes.tobytes() for batch in first}) == 7
    assert all((a.planes == b.planes).all() for a, b in zip(first, again, strict=True))
