"""One job of self-play: a net and a seed go in, whole games come out.

A job carries all it needs and leaves nothing behind. So any worker on any machine can do it, a
lost one can be done again, and a run can resume exactly.
"""

import functools
import math
import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.games.position import Position
from azero.nets.checkpoint import Checkpoint
from azero.nets.evaluators import open_evaluator
from azero.nets.shape import LINES, weight_shapes
from azero.search.batched import BatchedEvaluator
from azero.search.evaluator import RESULTS, Evaluator
from azero.search.forest import new_forest
from azero.search.simulation import absorb
from azero.training.config import Config
from azero.training.openings import choose_openings
from azero.training.samples import Samples, join, origins_of, samples_of
from azero.training.table import advance, new_table, start_games

# A cache holds this many searches of each game. A larger one costs more in misses than it saves.
_CACHED_SEARCHES, _MAX_CACHE_BYTES = 12, 256 << 20
_KEPT_SEARCHES = 4  # a tree that is reused has room for this many
_TIMED_POSITIONS = 256


class Job(NamedTuple):
    config: Config
    net: Checkpoint
    seed: tuple[int, ...]  # the run's, the cycle, and the job's number in that cycle
    sent_share: float = 1.0  # of its positions are sent back, if the learner has no time for all

    @property
    def size(self) -> int:
        """The simulations that it takes for a move in each of its games."""
        return self.config.games_per_job * self.config.selfplay.sims


class Games(NamedTuple):
    """`tally` counts simulations, evaluations, plies and each result.

    It also has three times, in microseconds: `total_us` is the processor's, `net_us` is the part
    of that spent in the net, and `wall_us` is the clock's.
    """

    samples: Samples
    finals: list[Position]
    tally: Counter[str]
    origins: NDArray[np.int32]  # See `origins_of`. A game's number is its place in `finals`.


def merge(parts: Sequence[Games]) -> Games:
    finals: list[Position] = []
    origins = []
    for part in parts:
        origins.append(part.origins + np.array([len(finals), 0, 0], np.int32))
        finals += part.finals
    tally = sum((part.tally for part in parts), Counter[str]())
    return Games(join([part.samples for part in parts]), finals, tally, np.concatenate(origins))


def run_job(job: Job, device: str) -> Games:
    """Lanes are threads. Tree work releases the GIL, so it goes on while a GPU serves another."""
    began, wall = time.thread_time(), time.perf_counter()
    device = "cpu" if job.net.shape.kind == LINES else device  # whatever the learner's is
    evaluator = open_evaluator(job.net, device, job.config.recipe.int8)
    lanes = [
        _lane(number).submit(play_games, job.config, evaluator, (*job.seed, number))
        for number in range(job.config.device.lanes or 1)
    ]
    games = thin_out(merge([lane.result() for lane in lanes]), job)
    games.tally.update(
        total_us=_microseconds_since(began), wall_us=round(1e6 * (time.perf_counter() - wall))
    )
    return games


def thin_out(games: Games, job: Job) -> Games:
    """Keeps a random `sent_share` of the positions, in their order."""
    if job.sent_share == 1:
        return games
    count, rng = len(games.origins), np.random.default_rng(job.seed)
    kept = np.sort(rng.choice(count, math.ceil(job.sent_share * count), replace=False))
    return games._replace(samples=games.samples.rows(kept), origins=games.origins[kept])


@functools.cache
def _lane(number: int) -> ThreadPoolExecutor:
    """It lasts as long as the worker, since cuDNN's plans and a GPU's stream belong to a thread."""
    return ThreadPoolExecutor(1, f"lane-{number}")


def play_games(config: Config, evaluator: Evaluator, seed: tuple[int, ...]) -> Games:
    began, net_us = time.thread_time(), 0
    game, count, sims = config.rules, config.games_per_lane, config.selfplay.sims
    settings = config.search(cheap=not evaluator.batch)
    # A search goes on past its budget while every move tried loses.
    evaluations = (sims + 32) * (_KEPT_SEARCHES if settings.transpositions else 1)
    nodes_a_leaf = 4 if settings.transpositions else 16  # with the forced moves that lead to it
    forest = new_forest(
        game,
        settings,
        trees=count,
        nodes=nodes_a_leaf * evaluations + game.max_plies,
        edges=(evaluations + 2) * max(game.actions, nodes_a_leaf),
        batch=count,
        seed=(*seed, 1),
    )
    cache_bytes = min(_CACHED_SEARCHES * count * sims * 4 * game.cells, _MAX_CACHE_BYTES)
    desk = evaluator.new_desk(count, cache_bytes if config.recipe.cache else 0)
    table = new_table(config)
    start_games(
        forest, table, *choose_openings(config, evaluator, np.random.default_rng((*seed, 2)))
    )
    advance(forest, desk, table)
    while forest.waiting.size[0]:
        asked = time.thread_time()
        outputs = evaluator.answer(desk)
        net_us += _microseconds_since(asked)
        absorb(forest, outputs)
        advance(forest, desk, table)

    lengths, moves = forest.roots["ply"], table.plies["move"].tolist()
    finals = [
        Position(game, tuple(row[:length])) for row, length in zip(moves, lengths, strict=True)
    ]
    samples = samples_of(finals, table.plies, table.policies, config.recipe.value_blend)
    tally = Counter(simulations=int(table.simulations[0]), evaluations=int(desk.evaluations[0]))
    tally.update(str(final.winner) for final in finals)
    tally["plies"] = int(lengths.sum())
    if not evaluator.batch:  # its time is spent inside compiled code, so time a sample of its work
        asked = time.thread_time()
        judged = len(evaluator.judge(samples.snapshots[:_TIMED_POSITIONS]))
        net_us = _microseconds_since(asked) * tally["evaluations"] // judged
    total_us = _microseconds_since(began)
    tally.update(net_us=min(net_us, total_us), total_us=total_us)
    return Games(samples, finals, tally, origins_of(table.plies))


def warm_up(config: Config) -> None:
    """Compile self-play, or load it from the cache, by playing a game with a net of zeros."""
    small, game = deepcopy(config), config.rules
    small.selfplay.games = small.selfplay.sims = small.device.games_factor = 1
    small.recipe.opening_choices = 2
    if config.shape.kind == LINES:
        shapes = weight_shapes(config.shape, game)
        zeros = {name: np.zeros(sizes, np.float32) for name, sizes in shapes.items()}
        evaluator = open_evaluator(Checkpoint(game, config.shape, zeros, b""))
    else:
        evaluator = BatchedEvaluator(
            game, lambda x: np.zeros((len(x), game.actions + RESULTS), np.float32), config.planes, 1
        )
    play_games(small, evaluator, (0,))


def _microseconds_since(began: float) -> int:
    return round(1e6 * (time.thread_time() - began))
