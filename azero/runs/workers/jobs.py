"""A worker's unit of work: one batch of self-play games on each of its threads.

A job carries all it needs. So any worker on any machine can do it, and a lost one can be done
again. On a CPU it leaves nothing behind, so a run can resume exactly. On a GPU, the games that it
has not finished stay in the worker, and the next job plays them on.
"""

import math
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np

from azero.games.position import Position
from azero.nets.checkpoint import Checkpoint
from azero.nets.loading import kind_named, open_evaluator
from azero.nets.shape import Shape
from azero.search.batched import BatchedEvaluator
from azero.search.evaluator import Evaluator
from azero.training.full_batches import FullBatches
from azero.training.samples import join
from azero.training.selfplay import Games, SelfPlay, microseconds_since, play_games
from azero.training.targets import further_targets


class Crew(NamedTuple):
    """What it takes to start the workers."""

    self_play: SelfPlay  # with `shape`, it says what they have to compile
    shape: Shape
    device: str
    workers: int | None  # None for as many as the cluster has room for
    lanes: int  # threads in each
    address: str | None  # of a Ray cluster


class Job(NamedTuple):
    self_play: SelfPlay  # for each thread
    net: Checkpoint
    seed: tuple[int, ...]  # the run's, the cycle, and the job's number in that cycle
    threads: int = 1
    int8: bool = True
    sent_share: float = 1.0  # If the learner has no time for all positions, this share is sent.
    most_in_play: int = 0  # On a GPU, each thread has room for this many games in play.
    further_targets: bool = False

    @property
    def size(self) -> int:
        """The simulations that it takes for a move in each of its games."""
        return self.threads * self.self_play.games * self.self_play.sims


def run_job(job: Job, device: str) -> Games:
    began, wall = time.thread_time(), time.perf_counter()
    if kind_named(job.net.shape.kind).runs_in_search:
        device = "cpu"  # This machine may have no GPU, even if the learner has one.
    evaluator = open_evaluator(job.net, device, job.int8)
    play = _play_in_full_batches if job.most_in_play else _play_on_each_thread
    games = thin_out(play(job, evaluator), job)
    if job.further_targets:
        places = [(games.finals[number], ply) for number, ply, _ in games.origins.tolist()]
        games.samples.targets.update(further_targets(job.self_play.game, places))
    games.tally.update(
        total_us=microseconds_since(began), wall_us=round(1e6 * (time.perf_counter() - wall))
    )
    return games


def _play_on_each_thread(job: Job, evaluator: Evaluator) -> Games:
    """Compiled code releases the GIL, so the threads run in parallel."""
    seeds = [(*job.seed, number) for number in range(job.threads)]
    with ThreadPoolExecutor(job.threads, "self-play") as threads:
        return merge(list(threads.map(partial(play_games, job.self_play, evaluator), seeds)))


def _play_in_full_batches(job: Job, evaluator: Evaluator) -> Games:
    assert isinstance(evaluator, BatchedEvaluator)
    in_play = _games_in_play(job.self_play._replace(games=job.most_in_play), job.threads)
    return in_play.play(job.self_play.games, evaluator, job.seed)


@lru_cache(maxsize=1)
def _games_in_play(settings: SelfPlay, threads: int) -> FullBatches:
    """This worker's unfinished games. `lru_cache` keeps them from one job to the next."""
    from azero.nets.cuda import pinned_buffer

    return FullBatches(settings, threads, pinned_buffer)


def merge(parts: Sequence[Games]) -> Games:
    finals: list[Position] = []
    origins = []
    for part in parts:
        origins.append(part.origins + np.array([len(finals), 0, 0], np.int32))
        finals += part.finals
    tally = sum((part.tally for part in parts), Counter[str]())
    return Games(join([part.samples for part in parts]), finals, tally, np.concatenate(origins))


def thin_out(games: Games, job: Job) -> Games:
    """Keeps a random `sent_share` of the positions, in their order."""
    if job.sent_share == 1:
        return games
    count, rng = len(games.origins), np.random.default_rng(job.seed)
    kept = np.sort(rng.choice(count, math.ceil(job.sent_share * count), replace=False))
    return games._replace(samples=games.samples.rows(kept), origins=games.origins[kept])


def warm_up(settings: SelfPlay, shape: Shape, games: int = 1) -> Games:
    """Compile self-play, or load it from the cache, by playing games with a net of zeros."""
    small = settings._replace(games=games, sims=1)
    return play_games(small, kind_named(shape.kind).blank_evaluator(shape, settings.game), (0,))
