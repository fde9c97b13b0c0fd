"""Remembers what the net said, and serves it for any mirror image with the same hash."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.games.board import HASHED_SYMMETRIES
from azero.games.game import Game
from azero.jit.compiled import compiled
from azero.search.evaluator import RESULTS

_KEY_BYTES = 8
_FEW_SLOTS = 1 << 18  # enough for a tiny board, where clearing more would take longer than a search


class Cache(NamedTuple):
    """A hash table in which a new entry overwrites whatever had its slot."""

    keys: NDArray[np.int64]  # [slots]; 0 marks a free one
    outputs: NDArray[np.float32]  # [slots, actions + 3], with the moves in the key's orientation
    images: NDArray[np.int16]  # [8, actions]: where each symmetry sends a move
    codes: NDArray[np.int64]  # for `identify`
    hashes: NDArray[np.int64]  # [8]: scratch


def new_cache(game: Game, max_bytes: int) -> Cache:
    slots = max_bytes // (4 * (game.actions + RESULTS) + _KEY_BYTES)
    slots = min(slots, max(_FEW_SLOTS, 4**game.cells))
    return Cache(
        np.zeros(slots, np.int64),
        np.empty((slots, game.actions + RESULTS), np.float32),
        np.resize(game.symmetries().moves, (HASHED_SYMMETRIES, game.actions)),
        game.backend.hash_codes(),
        np.zeros(HASHED_SYMMETRIES, np.int64),
    )


@compiled
def recall(cache: Cache, key: int, symmetry: int, out: NDArray[np.float32]) -> bool:
    """Copy the net's outputs into `out` [actions + 3], if they are here."""
    if len(cache.keys) == 0 or cache.keys[key % len(cache.keys)] != key:
        return False
    stored, image = cache.outputs[key % len(cache.keys)], cache.images[symmetry]
    for index in range(len(out)):
        out[index] = stored[image[index] if index < len(image) else index]
    return True


@compiled
def remember(cache: Cache, key: int, symmetry: int, outputs: NDArray[np.float32]) -> None:
    if len(cache.keys) == 0:
        return
    cache.keys[key % len(cache.keys)] = key
    stored, image = cache.outputs[key % len(cache.keys)], cache.images[symmetry]
    for index in range(len(outputs)):
        stored[image[index] if index < len(image) else index] = outputs[index]
