"""Hashes of a gomoku board: each is the exclusive or of one random code for each stone."""

import numpy as np
from numpy.typing import NDArray

from azero.games import board as any_board
from azero.games.board import HASHED_SYMMETRIES
from azero.games.gomoku.board import BOARD, EMPTY, MAX_CELLS, to_move
from azero.games.gomoku.rules import GomokuRules
from azero.jit.compiled import Struct, implements

STONE_KEYS = np.random.default_rng(0).integers(1, 1 << 62, size=(2, MAX_CELLS))  # [player, cell]


def hash_codes(game: GomokuRules) -> NDArray[np.int64]:
    """[player, cell, symmetry]. A board with four symmetries has each of them twice."""
    images = np.resize(game.symmetries().cells, (HASHED_SYMMETRIES, game.cells))
    codes = np.random.default_rng(0).integers(1 << 62, size=(2, game.cells))
    return np.ascontiguousarray(codes[:, images.T])


@implements(any_board.key_after, BOARD)
def _key_after(board: Struct, key: int, move: int) -> int:
    return key ^ STONE_KEYS[1 - to_move(board), move]


@implements(any_board.identify, BOARD)
def _identify(
    board: Struct, codes: NDArray[np.int64], hashes: NDArray[np.int64]
) -> tuple[int, int]:
    """The lowest hash of any mirror image, so that they all share it."""
    for symmetry in range(HASHED_SYMMETRIES):
        hashes[symmetry] = 1 << 62 | board.passes & 1
    for cell in range(board.cells):
        if board.stones[cell] != EMPTY:
            stone = codes[board.stones[cell] - 1, cell]
            for symmetry in range(HASHED_SYMMETRIES):
                hashes[symmetry] ^= stone[symmetry]
    lowest = 0
    for symmetry in range(HASHED_SYMMETRIES):
        if hashes[symmetry] < hashes[lowest]:
            lowest = symmetry
    return hashes[lowest], lowest
