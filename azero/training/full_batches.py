"""Self-play for a GPU, which is only fast when its batches are large.

Each thread has a table of games, and one call of the net answers the leaves of all tables. The
openings never run out, and unfinished games carry on with the next net. So the batch never shrinks,
as it does while `play_games` waits for its longest game.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
from numpy.typing import NDArray

from azero.jit.rng import new_rng
from azero.search.batched import BatchedEvaluator
from azero.search.evaluator import Outputs
from azero.training.openings import Opening, choose_openings
from azero.training.selfplay import Games, SelfPlay, Table, microseconds_since, play_until

_OPENINGS_AT_ONCE = 256

NewBuffer = Callable[[tuple[int, ...]], NDArray[np.uint8]]  # gives zeros of that shape


class FullBatches:
    """Each of its threads has room for `settings.games` games in play."""

    def __init__(self, settings: SelfPlay, threads: int, new_buffer: NewBuffer) -> None:
        self._settings, self._threads, self._new_buffer = settings, threads, new_buffer
        self._pool = ThreadPoolExecutor(threads, "self-play")
        self._tables: list[Table] = []
        self._in_play = 0  # on each thread

    def play(self, count: int, evaluator: BatchedEvaluator, seed: tuple[int, ...]) -> Games:
        """Play on with this net until `count` games for each thread have ended, and return those.

        At least as many are kept in play. Any more would only start with a net that is soon old.
        """
        settings = self._settings
        openings = _openings(settings, np.random.default_rng((*seed, 2)))
        if not self._tables:
            self._tables = [Table(settings, evaluator, seed) for _ in range(self._threads)]
        if (wanted := min(count, settings.games)) > self._in_play:
            self._widen(wanted, evaluator.planes, openings)
        for number, table in enumerate(self._tables):
            table.context.cache.keys[:] = 0  # It holds the last net's answers.
            table.forest.rng[:] = new_rng((*seed, 1, number))
        step = partial(self._step, evaluator)
        return play_until(count * self._threads, settings, self._tables, openings, step)

    def _widen(self, games: int, planes: int, openings: Iterator[Opening]) -> None:
        """Each table queues its leaves in its own part of one buffer, which saves a copy."""
        game, before, self._in_play = self._settings.game, self._in_play, games
        self._planes = self._new_buffer((self._threads * games, game.height, game.width, planes))
        parts = self._planes.reshape(self._threads, games, game.cells, planes)
        for table, part in zip(self._tables, parts, strict=True):
            part[:before] = table.context.planes[:before]  # the leaves that are waiting
            table.context = table.context._replace(planes=part)
            table.start(range(before, games), openings)

    def _step(self, evaluator: BatchedEvaluator, tally: Counter[str]) -> None:
        def step(table: Table, outputs: Outputs) -> int:
            began = time.thread_time()
            evaluator.accept(table.context, outputs)
            table.step(outputs)
            return microseconds_since(began)

        tally["total_us"] += sum(self._pool.map(step, self._tables, self._ask(evaluator, tally)))

    def _ask(self, evaluator: BatchedEvaluator, tally: Counter[str]) -> list[Outputs]:
        """The net's outputs for each table's leaves."""
        sizes = [int(table.context.size[0]) for table in self._tables]
        if not any(sizes):  # as at the start, or when the cache has answered everything
            return [evaluator.answer(table.context) for table in self._tables]
        began = time.thread_time()
        outputs = evaluator.net(self._planes).reshape(len(sizes), self._in_play, -1)
        tally.update(net_us=microseconds_since(began), batches=1)
        return [part[:size] for part, size in zip(outputs, sizes, strict=True)]


def _openings(settings: SelfPlay, rng: np.random.Generator) -> Iterator[Opening]:
    """An endless supply of openings, which are cheaper to draw in bulk."""
    while True:
        yield from choose_openings(settings.openings, _OPENINGS_AT_ONCE, settings.game, rng)
