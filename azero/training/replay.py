"""The newest self-play positions, from which the learner draws its batches."""

import numpy as np

from azero.games.game import Game
from azero.training.samples import Batch, Samples, batch_of, no_samples

# The window grows with the run, so the random play of the first cycles soon leaves it.
FIRST_WINDOW, GROWTH = 2000, 0.3


def window_size(total: int, limit: int) -> int:
    """How many of a run's `total` positions so far are in the window."""
    return min(total, limit, FIRST_WINDOW + int(GROWTH * total))


class Replay:
    """A ring of `limit` positions."""

    def __init__(self, game: Game, limit: int, planes: int) -> None:
        self._ring, self._limit, self._added = no_samples(game, limit), limit, 0
        self._game, self._planes, self._symmetries = game, planes, game.symmetries()

    def add(self, samples: Samples) -> None:
        count = min(len(samples.snapshots), self._limit)
        slots = np.arange(self._added, self._added + count) % self._limit
        newest, ring = samples.rows(slice(len(samples.snapshots) - count, None)), self._ring
        ring.snapshots[slots], ring.policy[slots], ring.wdl[slots] = newest
        self._added += count

    def draw(self, count: int, total: int, rng: np.random.Generator) -> Batch:
        """Random positions from the window, each under a random symmetry."""
        ages = rng.integers(min(self._added, window_size(total, self._limit)), size=count)
        slots = (self._added - 1 - ages) % self._limit
        planes, legal, policy, wdl = batch_of(self._game, self._ring.rows(slots), self._planes)
        turns = rng.integers(len(self._symmetries.cells), size=count)
        rows = np.arange(count)[:, None]
        cells = rows * self._game.cells + self._symmetries.cells[turns]
        moves = rows * self._game.actions + self._symmetries.moves[turns]
        turned = planes.reshape(-1, self._planes).take(cells, axis=0).reshape(planes.shape)
        return Batch(turned, legal.take(moves), policy.take(moves), wdl)
