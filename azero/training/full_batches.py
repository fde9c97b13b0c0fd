"""Self-play for a GPU, which is only fast when its batches are large.

Threads run the trees, each for its own games, until every game has a leaf waiting. One call of the
net then answers them all. A game that ends is replaced at once, and unfinished games carry on with
the next net. So the batch never shrinks, as it does while `play_games` waits for its longest game.
"""

import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from azero.jit.compiled import Struct
from azero.jit.rng import new_rng
from azero.search.batched import BatchedEvaluator
from azero.search.evaluator import Outputs
from azero.search.simulation import absorb
from azero.training.openings import choose_openings
from azero.training.playing import advance, start_game
from azero.training.resources import microseconds_since
from azero.training.selfplay import Games, SelfPlay, finished_games, new_game_batch

_OPENINGS_AT_ONCE = 256

Opening = NDArray[np.int16]
Record = tuple[Struct, NDArray[np.float32]]  # a finished game's plies, and their policies
NewBuffer = Callable[[tuple[int, ...]], NDArray[np.uint8]]  # gives zeros of that shape


class FullBatches:
    """Each of its threads has room for `settings.games` games in play."""

    def __init__(self, settings: SelfPlay, threads: int, new_buffer: NewBuffer) -> None:
        self._settings, self._thread_count, self._new_buffer = settings, threads, new_buffer
        self._pool = ThreadPoolExecutor(threads, "self-play")
        self._groups: list[_Group] = []
        self._in_play = 0  # on each thread

    def play(self, count: int, evaluator: BatchedEvaluator, seed: tuple[int, ...]) -> Games:
        """Play on with this net until `count` games for each thread have ended, and return those.

        At least as many are kept in play. Any more would only start with a net that is soon old.
        """
        openings = _openings(self._settings, np.random.default_rng((*seed, 2)))
        if not self._groups:
            self._groups = [_Group(self._settings, evaluator) for _ in range(self._thread_count)]
        if (wanted := min(count, self._settings.games)) > self._in_play:
            self._widen(wanted, evaluator.planes, openings)
        for number, group in enumerate(self._groups):
            group.change_net((*seed, 1, number))

        records: list[Record] = []
        tally = Counter[str]()
        while len(records) < count * self._thread_count:
            outputs = self._ask(evaluator, tally)
            steps = self._pool.map(_Group.step, self._groups, repeat(evaluator), outputs)
            for group, microseconds in zip(self._groups, steps, strict=True):
                tally["total_us"] += microseconds
                records += group.replace_finished(openings)

        games = self._games_of(records)
        games.tally.update(tally, simulations=sum(group.simulations() for group in self._groups))
        return games

    def _widen(self, games: int, planes: int, openings: Iterator[Opening]) -> None:
        """Each thread queues its leaves in its own part of one buffer, which saves a copy."""
        game, threads, self._in_play = self._settings.game, self._thread_count, games
        self._planes = self._new_buffer((threads * games, game.height, game.width, planes))
        parts = self._planes.reshape(threads, games, game.cells, planes)
        for group, part in zip(self._groups, parts, strict=True):
            group.widen(part, openings)

    def _ask(self, evaluator: BatchedEvaluator, tally: Counter[str]) -> list[Outputs]:
        """The net's outputs for each thread's leaves."""
        sizes = [int(group.queue.size[0]) for group in self._groups]
        if not any(sizes):  # as at the start, or when the cache has answered everything
            return [evaluator.answer(group.queue) for group in self._groups]
        began = time.thread_time()
        outputs = evaluator.net(self._planes).reshape(len(sizes), self._in_play, -1)
        tally.update(net_us=microseconds_since(began), batches=1, evaluations=sum(sizes))
        return [part[:size] for part, size in zip(outputs, sizes, strict=True)]

    def _games_of(self, records: list[Record]) -> Games:
        games = new_game_batch(self._settings._replace(games=len(records)))
        for number, (plies, policies) in enumerate(records):
            games.plies[number, : len(plies)] = plies
            games.policies[number, : len(plies)] = policies
        return finished_games(self._settings, games, [len(plies) for plies, _ in records])


class _Group:
    """The games of one thread."""

    def __init__(self, settings: SelfPlay, evaluator: BatchedEvaluator) -> None:
        self._forest, self._games = settings.new_forest((0,)), new_game_batch(settings)
        queue = evaluator.new_context(settings.games, settings.cache_bytes())
        self.queue = queue._replace(planes=queue.planes[:0])  # with a row for each game in play
        self._empty_board = settings.game.backend.new_boards(1)[0]
        self._games.over[:] = True  # so that `advance` passes over the places that are not in use

    def widen(self, planes: NDArray[np.uint8], openings: Iterator[Opening]) -> None:
        """Have a game in play for each row of `planes`. The leaves that are waiting move there."""
        before = len(self.queue.planes)
        planes[:before] = self.queue.planes
        self.queue = self.queue._replace(planes=planes)
        for number in range(before, len(planes)):
            self._start(number, next(openings))

    def change_net(self, seed: tuple[int, ...]) -> None:
        """The cache holds the last net's answers, so it is emptied."""
        self.queue.cache.keys[:] = 0
        self._forest.rng[:] = new_rng(seed)
        self._games.simulations[0] = 0

    def simulations(self) -> int:
        """Since the net last changed."""
        return int(self._games.simulations[0])

    def step(self, evaluator: BatchedEvaluator, outputs: Outputs) -> int:
        """Take the outputs for the waiting leaves, and queue the next. Returns the microseconds."""
        began = time.thread_time()
        evaluator.accept(self.queue, outputs)
        absorb(self._forest, outputs)
        advance(self._forest, self.queue, self._games)
        return microseconds_since(began)

    def replace_finished(self, openings: Iterator[Opening]) -> list[Record]:
        games, records = self._games, []
        for number in np.flatnonzero(games.over[: len(self.queue.planes)]).tolist():
            length = self._forest.roots["ply"][number]
            plies, policies = games.plies[number, :length], games.policies[number, :length]
            records.append((plies.copy(), policies.copy()))
            plies[:] = policies[:] = 0
            self._start(number, next(openings))
        return records

    def _start(self, number: int, opening: Opening) -> None:
        self._games.over[number], self._forest.roots[number] = False, self._empty_board
        start_game(self._forest, self._games, number, opening)


def _openings(settings: SelfPlay, rng: np.random.Generator) -> Iterator[Opening]:
    """An endless supply of openings, which are cheaper to draw in bulk."""
    while True:
        yield from choose_openings(settings.openings, _OPENINGS_AT_ONCE, settings.game, rng)
