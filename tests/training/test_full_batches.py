"""Self-play as a GPU does it, with nets on the CPU in the GPU's place."""

import pickle
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from searches import flat_net
from small_nets import configure, random_checkpoint

import azero
from azero.games.snapshots import snapshots_after
from azero.runs.config import Config
from azero.runs.workers import jobs
from azero.runs.workers.jobs import Job, run_job
from azero.search.batched import BatchedEvaluator
from azero.store.layout import read_metrics
from azero.training.full_batches import FullBatches
from azero.training.selfplay import play_games

HEX = Path(__file__).parents[2] / "docs/examples/hex.py"
zeros = partial(np.zeros, dtype=np.uint8)


@pytest.fixture(autouse=True)
def no_games_in_play():
    jobs._games_in_play.cache_clear()


def evaluator_of(config, net=flat_net):
    return BatchedEvaluator(config.rules, net, config.planes, 1)


def scrambling_net(planes):
    """Its outputs differ for each position, so an answer that goes to the wrong game shows."""
    stones = planes.reshape(len(planes), -1).astype(np.int64)
    weights = np.random.default_rng(0).integers(1000, size=(stones.shape[1], 36 + 3))
    return (stones @ weights % 997 / 500).astype(np.float32)


@pytest.mark.parametrize("threads", [1, 3])
def test_each_games_first_search_finds_what_it_would_alone(threads):
    """More games are put in play while leaves are waiting."""
    config = configure("game=gomoku6", "recipe=alphazero", "recipe.cache=false")
    settings = config.self_play()
    settings = settings._replace(search=settings.search._replace(noise=0.0))
    evaluator = evaluator_of(config, scrambling_net)
    batches = FullBatches(settings, threads, zeros)
    games = jobs.merge([batches.play(count, evaluator, (count,)) for count in (2, 3, 5, 20)])
    for number, final in enumerate(games.finals):
        rows = np.flatnonzero(games.origins[:, 0] == number)
        opening = np.array(final.moves[: games.origins[rows[0], 1]], np.int16)
        with mock.patch("azero.training.selfplay.choose_openings", return_value=[opening]):
            alone = play_games(settings._replace(games=1), evaluator, (0,))
        expected = alone.samples.targets["policy"][0]
        np.testing.assert_array_equal(games.samples.targets["policy"][rows[0]], expected)


def test_a_game_in_a_reused_place_has_nothing_of_the_one_before():
    config = configure("game=gomoku6")
    batches = FullBatches(config.self_play(), 2, zeros)
    for job in range(3):
        games = batches.play(20, evaluator_of(config), (job,))
        assert 40 <= len(games.finals) < 40 + 16
        assert all(final.finished for final in games.finals)
        assert games.tally["plies"] == sum(len(final.moves) for final in games.finals)
        for row, (number, ply, move) in enumerate(games.origins):
            moves = games.finals[number].moves
            assert moves[ply] == move
            stones = snapshots_after(config.rules, np.array([moves], np.int16), [0], [ply])
            np.testing.assert_array_equal(games.samples.snapshots[row], stones[0])
            assert not games.samples.targets["policy"][row][list(moves[:ply])].any()


def test_a_new_net_is_asked_what_the_old_one_had_answered():
    config = configure("game=tictactoe", "selfplay.opening_stones=0")
    batches, evaluator = FullBatches(config.self_play(), 1, zeros), evaluator_of(config)
    first, second = (batches.play(3000, evaluator, (job,)).tally for job in range(2))
    assert first["evaluations"] < first["simulations"] / 20  # The cache has the rest.
    assert second["evaluations"] > first["evaluations"] / 2


@pytest.mark.parametrize("game", ["gomoku6", HEX])
def test_a_worker_keeps_its_unfinished_games_for_the_next_job(game):
    config = configure(f"game={game}", "net=resnet")
    net, settings = random_checkpoint(config.rules, config.shape), config.self_play()
    for games in (1, 2, 3):
        job = Job(settings._replace(games=games), net, (games,), threads=2, most_in_play=8)
        assert len(run_job(pickle.loads(pickle.dumps(job)), "cpu").finals) >= 2 * games
    assert jobs._games_in_play.cache_info().misses == 1


class OneWorker:
    """A thread of this process, so that it sees the test's mocks."""

    count = 1

    def __init__(self, config):
        self._thread = ThreadPoolExecutor(1)

    def submit(self, job):
        return self._thread.submit(run_job, job, "cpu")

    def close(self):
        self._thread.shutdown(cancel_futures=True)


def test_games_in_play_grow_with_the_run_and_fill_the_batch_from_the_first_cycle_to_the_last(
    tmp_path, monkeypatch
):
    """A simulation: the real loop at a GPU's sizes, with a net that takes as long as a GPU."""

    def gpu(planes):
        time.sleep(0.5e-3 + 0.5e-6 * len(planes))
        return flat_net(planes)

    monkeypatch.setattr(Config, "plays_on_gpu", True)
    monkeypatch.setattr("azero.runs.run.open_workers", OneWorker)
    monkeypatch.setattr(
        jobs, "open_evaluator", lambda net, *_: BatchedEvaluator(net.game, gpu, net.planes, 1)
    )
    settings = ["game=gomoku8", "net=resnet", "device=cpu", "device.lanes=8", "selfplay.games=32"]
    small = ["net.blocks=1", "learner.reuse=0.1", "selfplay.sims=8", "monitor.share=0"]
    azero.train(*settings, *small, "iterations=12", run=tmp_path, progress=False)
    in_play = [8 * int(32 * 1.1**cycle) for cycle in range(12)]
    for games, row in zip(in_play, read_metrics(tmp_path), strict=True):
        assert 0.9 * games <= row["speed/mean_batch"] <= games <= row["sizes/games"]
