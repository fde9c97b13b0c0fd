"""The newest self-play positions, from which the learner draws its batches."""

import numpy as np

from azero.game.rules import Game
from azero.game.symmetry import symmetries
from azero.training.samples import Samples, no_samples

# The window grows with the run, so the random play of the first cycles soon leaves it.
FIRST_WINDOW, GROWTH = 2000, 0.3


def window_size(total: int, limit: int) -> int:
    """How many of a run's `total` positions so far are in the window."""
    return min(total, limit, FIRST_WINDOW + int(GROWTH * total))


class Replay:
    """A ring of `limit` positions."""

    def __init__(self, game: Game, limit: int) -> None:
        self._ring, self._limit, self._added = no_samples(game.cells, limit), limit, 0
        self._symmetries = symmetries(game)

    def add(self, samples: Samples) -> None:
        count = min(len(samples.stones), self._limit)
        slots = np.arange(self._added, self._added + count) % self._limit
        newest, ring = samples.rows(slice(len(samples.stones) - count, None)), self._ring
        ring.stones[slots], ring.policy[slots], ring.wdl[slots] = newest
        self._added += count

    def draw(self, count: int, total: int, rng: np.random.Generator) -> Samples:
        """Random positions from the window, each under a random symmetry."""
        ages = rng.integers(min(self._added, window_size(total, self._limit)), size=count)
        slots = (self._added - 1 - ages) % self._limit
        cells = self._symmetries[rng.integers(len(self._symmetries), size=count)]
        flat = slots[:, None] * cells.shape[1] + cells
        return Samples(
            self._ring.stones.take(flat), self._ring.policy.take(flat), self._ring.wdl[slots]
        )
