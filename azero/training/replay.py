"""The newest self-play positions, from which the learner draws its batches."""

from collections.abc import Generator
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

from azero.games.game import Game
from azero.training.samples import Batch, Samples, batch_of, blank_samples
from azero.training.targets import targets_of

# Batches come from a window of the newest positions. It starts at FIRST_WINDOW, and grows by GROWTH
# for each position played, so the random play of the first cycles soon leaves it.
FIRST_WINDOW, GROWTH = 2000, 0.3
_DRAWN_AT_ONCE = 1024  # positions; small batches are drawn together, which costs less for each

Slots = NDArray[np.int64]


class Replay:
    """A ring of `limit` positions."""

    def __init__(self, game: Game, limit: int, planes: int, further: bool = False) -> None:
        self._ring, self._targets = blank_samples(game, limit, further), targets_of(game, further)
        self._limit, self._added, self._newest = limit, 0, 0
        self._game, self._planes, self._symmetries = game, planes, game.symmetries()

    def add(self, samples: Samples) -> None:
        """If they do not all fit, it keeps the last."""
        self._newest = count = min(samples.size, self._limit)
        slots = np.arange(self._added, self._added + count) % self._limit
        self._store(slots, samples.rows(slice(samples.size - count, None)))
        self._added += count

    def window(self, total: int) -> int:
        """How many of a run's `total` positions are drawn from: at least the newest cycle's."""
        grown = FIRST_WINDOW + int(GROWTH * total)
        return min(self._added, self._limit, max(grown, self._newest))

    def draw(self, count: int, total: int, rng: np.random.Generator) -> Batch:
        """Random positions from the window, each under a random symmetry."""
        ages = rng.integers(self.window(total), size=count)
        symmetries = rng.integers(len(self._symmetries.cells), size=count)
        return self._augmented((self._added - 1 - ages) % self._limit, symmetries)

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
                for start in range(0, len(drawn.planes), size):
                    yield drawn.rows(slice(start, start + size))

    def _store(self, slots: Slots, samples: Samples) -> None:
        self._ring.snapshots[slots] = samples.snapshots
        for name, target in samples.targets.items():
            self._ring.targets[name][slots] = target

    def _augmented(self, slots: Slots, symmetries: Slots) -> Batch:
        """The positions in `slots`, each under the symmetry of that number."""
        planes, legal, targets = batch_of(self._game, self._ring.rows(slots), self._planes)
        rows = np.arange(len(slots))[:, None]
        indices: dict[object, Slots] = {  # into the flattened arrays
            "cells": rows * self._game.cells + self._symmetries.cells[symmetries],
            "moves": rows * self._game.actions + self._symmetries.moves[symmetries],
        }
        for name, target in self._targets.items():
            if target.size in indices:
                targets[name] = targets[name].take(indices[target.size])
        permuted = planes.reshape(-1, self._planes).take(indices["cells"], axis=0)
        return Batch(permuted.reshape(planes.shape), legal.take(indices["moves"]), targets)
