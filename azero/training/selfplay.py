"""One job of self-play: a net and a seed go in, whole games come out.

A job carries all it needs and leaves nothing behind. So any worker on any machine can do it, a
lost one can be done again, and a run can resume exactly.
"""

import time
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.game.position import Position
from azero.net.checkpoint import Checkpoint
from azero.net.evaluators import open_evaluator
from azero.search.forest import Evaluator, evaluate_batch, new_forest
from azero.training.config import Config
from azero.training.openings import choose_openings
from azero.training.samples import Samples, join, samples_of
from azero.training.table import advance, new_table, start_games

# A cache holds this many searches of each game. A larger one costs more in misses than it saves.
_CACHED_SEARCHES, _MAX_CACHE_BYTES = 12, 256 << 20


class Job(NamedTuple):
    config: Config
    net: Checkpoint
    seed: tuple[int, ...]  # the run's, the cycle, and the job's number in that cycle


class Games(NamedTuple):
    samples: Samples
    finals: list[Position]
    tally: Counter[str]  # simulations, evaluations, and microseconds: `net_us` of `total_us`


def merge(parts: Sequence[Games]) -> Games:
    return Games(
        join([part.samples for part in parts]),
        [final for part in parts for final in part.finals],
        sum((part.tally for part in parts), Counter()),
    )


def run_job(job: Job, device: str) -> Games:
    """Lanes are threads. Tree work releases the GIL, so it goes on while a GPU serves another."""
    began = time.thread_time()
    evaluator = open_evaluator(job.net, device, job.config.recipe.int8)
    lanes = job.config.device.lanes or 1
    with ThreadPoolExecutor(lanes) as threads:
        seeds = [(*job.seed, lane) for lane in range(lanes)]
        games = merge(list(threads.map(lambda s: play_games(job.config, evaluator, s), seeds)))
    games.tally["total_us"] += _microseconds_since(began)
    return games


def play_games(config: Config, evaluator: Evaluator, seed: tuple[int, ...]) -> Games:
    began, tally = time.thread_time(), Counter[str]()

    def ask_net(planes: NDArray[np.uint8]) -> NDArray[np.float32]:
        asked = time.thread_time()
        outputs = evaluator(planes)
        tally["net_us"] += _microseconds_since(asked)
        tally["evaluations"] += len(planes)
        return outputs

    game, count, sims = config.rules, config.games_per_lane, config.selfplay.sims
    cache_bytes = min(_CACHED_SEARCHES * count * sims * 4 * game.cells, _MAX_CACHE_BYTES)
    forest = new_forest(
        game,
        config.search,
        planes=config.shape.planes,
        games=count,
        batch=count,
        evaluations=sims + 32,  # a search goes on past its budget while every move tried loses
        cache_bytes=cache_bytes * config.recipe.cache,
        seed=(*seed, 1),
    )
    table = new_table(count, game.cells, sims, config.recipe.decided_share)
    start_games(forest, table, *choose_openings(config, ask_net, np.random.default_rng((*seed, 2))))
    while True:
        advance(forest, table, evaluate_batch(forest, game, ask_net))
        if forest.batch.size[0] == 0:
            break

    lengths, moves = forest.roots["ply"], table.plies["move"].tolist()
    finals = [
        Position(game, tuple(row[:length])) for row, length in zip(moves, lengths, strict=True)
    ]
    won = np.array([final.winner != "draw" for final in finals])
    samples = samples_of(table.plies, table.policies, lengths, won, config.recipe.value_blend)
    tally.update(simulations=int(table.simulations[0]), total_us=_microseconds_since(began))
    return Games(samples, finals, tally)


def warm_up(config: Config) -> None:
    """Compile self-play, or load it from the cache, by playing a game or two without a net."""
    small = deepcopy(config)
    small.selfplay.games = small.selfplay.sims = small.device.games_factor = 1
    small.recipe.opening_choices = 2
    play_games(small, lambda x: np.zeros((len(x), small.rules.cells + 3), np.float32), (0,))


def _microseconds_since(began: float) -> int:
    return round(1e6 * (time.thread_time() - began))
