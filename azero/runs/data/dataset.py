"""What every kind of fixed data offers."""

from typing import Protocol

import numpy as np

from azero.training.samples import Samples

HELD_OUT_SHARE = 0.05
MOST_HELD_OUT = 50_000  # positions, about


class Dataset(Protocol):
    held_out: Samples  # from games that are never trained on
    summary: str  # what is trained on, such as "950 games of games.sgf"
    unused: list[str]  # each part that could not be read, with the reason

    def draw(self, count: int, rng: np.random.Generator) -> Samples:
        """That many random positions to train on."""
