"""Remembers what the net said, and serves it for any reflection or rotation of the position."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.game.board import EMPTY
from azero.game.rules import Game
from azero.game.symmetry import symmetries
from azero.jit.compiled import Struct, compiled


class Cache(NamedTuple):
    """A hash table in which a new entry overwrites whatever had its slot."""

    keys: NDArray[np.int64]  # [slots]; 0 marks a free one
    outputs: NDArray[np.float32]  # [slots, cells + 3]: logits in the key's orientation, then wdl
    images: NDArray[np.int16]  # [8, cells]: where each symmetry sends a cell
    zobrist: NDArray[np.int64]  # [player, cell, symmetry]: a stone's part of the hash
    hashes: NDArray[np.int64]  # [8]: scratch


def new_cache(game: Game, max_bytes: int) -> Cache:
    images = np.resize(symmetries(game), (8, game.cells))  # four symmetries are listed twice
    codes = np.random.default_rng(0).integers(1 << 62, size=(2, game.cells))
    slots = max_bytes // (4 * (game.cells + 5))
    return Cache(
        np.zeros(slots, np.int64),
        np.empty((slots, game.cells + 3), np.float32),
        images,
        np.ascontiguousarray(codes[:, images.T]),
        np.zeros(8, np.int64),
    )


@compiled
def identify(cache: Cache, board: Struct) -> tuple[int, int]:
    """The position's key, which all its images share, and the symmetry that gives that key."""
    hashes = cache.hashes
    for symmetry in range(8):
        hashes[symmetry] = 1 << 62
    for cell in range(board.cells):
        if board.stones[cell] != EMPTY:
            codes = cache.zobrist[board.stones[cell] - 1, cell]
            for symmetry in range(8):
                hashes[symmetry] ^= codes[symmetry]
    lowest = 0
    for symmetry in range(8):
        if hashes[symmetry] < hashes[lowest]:
            lowest = symmetry
    return hashes[lowest], lowest


@compiled
def recall(cache: Cache, key: int, symmetry: int, out: NDArray[np.float32]) -> bool:
    """Copy the net's outputs into `out` [cells + 3], if they are here."""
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
