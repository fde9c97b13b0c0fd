"""A position as the net sees it: bytes of shape [height, width, planes], for the player to move.

With two planes, they are the mover's stones and the opponent's. With sixteen, the mover has planes
0 to 7 and the opponent 8 to 15: the stones, and then one plane for each of PATTERNS. On an empty
cell, such a plane counts the directions in which that player would make the pattern.
"""

import numpy as np
from numpy.typing import NDArray

from azero.game.board import DIRECTION_BITS, EMPTY, copy_board, new_boards, put, to_move
from azero.game.position import Position
from azero.game.rules import Game
from azero.jit.compiled import Struct, compiled

# (stones that a line lacks, at least this many such open lines through the cell in one direction).
# Only the first that applies counts. In five in a row they are: a five, an open four, a four,
# a wide open three, an open three, a closed three, and an open two.
PATTERNS = ((1, 1), (2, 2), (2, 1), (3, 3), (3, 2), (3, 1), (4, 3))
STONE_PLANES, THREAT_PLANES = 2, 2 * (1 + len(PATTERNS))


def _pattern_table() -> NDArray[np.int64]:
    """[one direction's threat counters]: a 1 in the byte of the pattern's plane."""
    counters = np.arange(1 << DIRECTION_BITS)
    applies = [(counters >> 4 * (lacks - 1)) & 15 >= lines for lacks, lines in PATTERNS]
    return np.select(applies, [1 << 8 * (1 + index) for index in range(len(PATTERNS))])


_PATTERN = _pattern_table()


def plane_count(threat_planes: bool) -> int:
    return THREAT_PLANES if threat_planes else STONE_PLANES


@compiled
def encode(board: Struct, out: NDArray[np.uint8]) -> None:
    """Write one position's planes into `out` [cells, planes]."""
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


def encode_stones(game: Game, stones: NDArray[np.int8], planes: int) -> NDArray[np.uint8]:
    """[positions, height, width, planes] from [positions, cells]: 1 for Black, 2 for White."""
    out = np.empty((len(stones), game.cells, planes), np.uint8)
    _encode_stones(new_boards(game, 2), np.ascontiguousarray(stones), out)
    return out.reshape(-1, game.height, game.width, planes)


def stones_of(position: Position) -> NDArray[np.int8]:
    """[cells]: 0 for empty, 1 for Black, 2 for White."""
    stones = np.zeros(position.game.cells, np.int8)
    stones[list(position.moves[::2])], stones[list(position.moves[1::2])] = 1, 2
    return stones


@compiled
def _encode_stones(boards: Struct, stones: NDArray[np.int8], out: NDArray[np.uint8]) -> None:
    empty, board = boards[0], boards[1]
    for index in range(len(stones)):
        copy_board(empty, board)
        for cell in range(board.cells):
            if stones[index, cell] != EMPTY:
                put(board, cell, stones[index, cell] - 1)
        encode(board, out[index])
