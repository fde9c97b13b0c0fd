"""The newest self-play positions, from which the learner draws its batches."""

from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from azero.games.game import Game
from azero.training.samples import Batch, Samples, batch_of, no_samples

# The window grows with the run, so the random play of the first cycles soon leaves it.
FIRST_WINDOW, GROWTH = 2000, 0.3
_DRAWN_AT_ONCE = 1024  # positions; small batches are drawn together, which costs less for each

Slots = NDArray[np.int64]


class Replay:
    """A ring of `limit` positions."""

    def __init__(self, game: Game, limit: int, planes: int) -> None:
        self._ring, self._limit, self._added, self._newest = no_samples(game, limit), limit, 0, 0
        self._game, self._planes, self._symmetries = game, planes, game.symmetries()

    def add(self, samples: Samples) -> int:
        """Returns how many of a cycle's positions found no room."""
        offered = len(samples.snapshots)
        self._newest = count = min(offered, self._limit)
        slots = np.arange(self._added, self._added + count) % self._limit
        self._store(slots, samples.rows(slice(offered - count, None)))
        self._added += count
        return offered - count

    def window(self, total: int) -> int:
        """How many of a run's `total` positions are drawn from: at least the newest cycle's."""
        grown = FIRST_WINDOW + int(GROWTH * total)
        return min(self._added, self._limit, max(grown, self._newest))

    def draw(self, count: int, total: int, rng: np.random.Generator) -> Batch:
        """Random positions from the window, each under a random symmetry."""
        ages = rng.integers(self.window(total), size=count)
        turns = rng.integers(len(self._symmetries.cells), size=count)
        return self._turned((self._added - 1 - ages) % self._limit, turns)

    def batches(
        self, steps: int, size: int, total: int, rng: np.random.Generator
    ) -> Generator[Batch, None, None]:
        """A thread draws the next ones while the learner works on these."""
        together = max(1, _DRAWN_AT_ONCE // size)
        counts = [size * min(together, steps - step) for step in range(0, steps, together)]
        with ThreadPoolExecutor(1) as thread:
            coming = thread.submit(self.draw, counts[0], total, rng)
            for next_count in [*counts[1:], 0]:
                drawn = coming.result()
                if next_count:
                    coming = thread.submit(self.draw, next_count, total, rng)
                for start in range(0, len(drawn.wdl), size):
                    yield Batch._make(part[start : start + size] for part in drawn)

    def _store(self, slots: Slots, samples: Samples) -> None:
        self._ring.snapshots[slots], self._ring.policy[slots], self._ring.wdl[slots] = samples

    def _turned(self, slots: Slots, turns: Slots) -> Batch:
        planes, legal, policy, wdl = batch_of(self._game, self._ring.rows(slots), self._planes)
        rows = np.arange(len(slots))[:, None]
        cells = rows * self._game.cells + self._symmetries.cells[turns]
        moves = rows * self._game.actions + self._symmetries.moves[turns]
        turned = planes.reshape(-1, self._planes).take(cells, axis=0).reshape(planes.shape)
        return Batch(turned, legal.take(moves), policy.take(moves), wdl)
