"""Random numbers for compiled code (SplitMix64). Each search owns its state, so it repeats."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from azero.jit.compiled import compiled

Rng = NDArray[np.uint64]  # [1]


def new_rng(seed: int | Sequence[int]) -> Rng:
    return np.random.SeedSequence(seed).generate_state(1, np.uint64).astype(np.uint64)


@compiled
def random_bits(rng: Rng) -> int:
    """32 random bits."""
    rng[0] += np.uint64(0x9E3779B97F4A7C15)
    mixed = rng[0]
    mixed = (mixed ^ mixed >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    mixed = (mixed ^ mixed >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return np.int64(mixed >> np.uint64(32))  # type: ignore[return-value]


@compiled
def random_below(rng: Rng, count: int) -> int:
    return random_bits(rng) * count >> 32


@compiled
def random_unit(rng: Rng) -> float:
    """Uniform between 0 and 1, and never either."""
    return (random_bits(rng) + 0.5) / 2.0**32


@compiled
def random_index(rng: Rng, weights: NDArray[np.float32]) -> int:
    """Each index has a chance in proportion to its weight."""
    total = 0.0
    for weight in weights:
        total += weight
    left, chosen = random_unit(rng) * total, 0
    for index in range(len(weights)):
        if weights[index] > 0 and left >= 0:
            chosen, left = index, left - weights[index]
    return chosen


@compiled
def shuffle(rng: Rng, moves: NDArray[np.int16]) -> None:
    for last in range(len(moves) - 1, 0, -1):
        other = random_below(rng, last + 1)
        moves[last], moves[other] = moves[other], moves[last]


@compiled
def random_gumbel(rng: Rng) -> float:
    return -math.log(-math.log(random_unit(rng)))
