"""A position as the net sees it: bytes of shape [height, width, planes], for the player to move.

With two planes, they are the mover's stones and the opponent's. With sixteen, the mover has planes
0 to 7 and the opponent 8 to 15: the stones, and then one plane for each of PATTERNS. On an empty
cell, such a plane counts the directions in which that player would make the pattern.
"""

import numpy as np
from numpy.typing import NDArray

from azero.games import board as any_board
from azero.games.gomoku.board import BOARD, DIRECTION_BITS, EMPTY, to_move
from azero.games.gomoku.rules import STONE_PLANES
from azero.jit.compiled import Struct, implements

# (stones that a line lacks, at least this many such open lines through the cell in one direction).
# Only the first that applies counts. In five in a row they are: a five, an open four, a four,
# a wide open three, an open three, a closed three, and an open two.
PATTERNS = ((1, 1), (2, 2), (2, 1), (3, 3), (3, 2), (3, 1), (4, 3))
FIVES_PLANE = 1


def _pattern_table() -> NDArray[np.int64]:
    """[one direction's threat counters]: a 1 in the byte of the pattern's plane."""
    counters = np.arange(1 << DIRECTION_BITS)
    applies = [(counters >> 4 * (lacks - 1)) & 15 >= lines for lacks, lines in PATTERNS]
    return np.select(applies, [1 << 8 * (1 + index) for index in range(len(PATTERNS))])


_PATTERN = _pattern_table()


@implements(any_board.observe, BOARD)
def _observe(board: Struct, out: NDArray[np.uint8]) -> None:
    for side in range(2):
        player = to_move(board) ^ side
        if out.shape[1] == STONE_PLANES:
            for cell in range(board.cells):
                out[cell, side] = board.stones[cell] == 1 + player
            continue
        for cell in range(board.cells):
            threats, packed = board.threats[player, cell], 0
            for direction in range(4):
                packed += _PATTERN[threats >> DIRECTION_BITS * direction & 0xFFFF]
            if board.stones[cell] != EMPTY:
                packed = int(board.stones[cell] == 1 + player)
            for plane in range(8):
                out[cell, 8 * side + plane] = packed >> 8 * plane
