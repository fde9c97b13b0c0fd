"""What every kind of fixed data offers."""

import hashlib
from collections.abc import Iterable
from typing import Protocol

import numpy as np

from azero.training.samples import Samples

HELD_OUT_SHARE = 0.05
MOST_HELD_OUT = 50_000  # positions, about


class Dataset(Protocol):
    held_out: Samples  # from games that are never trained on
    summary: str  # what is trained on, such as "950 games of games.sgf"
    digest: str  # of what can be learned from it, wherever and in whatever form that is kept
    unused: list[str]  # each part that could not be read, with the reason

    def draw(self, count: int, rng: np.random.Generator) -> Samples:
        """That many random positions to train on."""


def digest_of(parts: Iterable[bytes | memoryview]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part)
    return digest.hexdigest()
