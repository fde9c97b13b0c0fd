"""A board built for one job, random playouts: a bit mask for each row, column and diagonal."""

from typing import Any

import numpy as np

from azero.game.board import MAX_CELLS
from azero.game.position import Position
from azero.game.rules import MAX_SIDE
from azero.jit.compiled import Struct, compiled
from azero.search.rng import Rng, random_below

_ROW, _COLUMN, _DIAGONAL, _ANTIDIAGONAL = 0, MAX_SIDE, 4 * MAX_SIDE, 5 * MAX_SIDE
_MASKS = 7 * MAX_SIDE

BITBOARD = np.dtype(
    [
        ("connect", np.int64),
        ("exact", np.bool_),  # the standard rule
        ("shifts", np.int64, 3),  # turn runs of 1 into runs of 2, then 4, then min(K, 8)
        ("x", np.uint8, MAX_CELLS),  # [cell]
        ("y", np.uint8, MAX_CELLS),
        ("to_move", np.int64),
        ("empty_count", np.int64),
        ("empties", np.uint16, MAX_CELLS),  # the legal moves, in no order
        ("masks", np.uint32, 2 * _MASKS),  # Black's, then White's
    ],
    align=True,
)


def new_bitboards(position: Position, count: int) -> Struct:
    """An array of `count` copies of `position`."""
    boards, game = np.zeros(1, BITBOARD), position.game
    board = boards[0]
    board["connect"], board["exact"] = game.connect, game.rule == "standard"
    board["shifts"] = np.diff(np.minimum([1, 2, 4, 8], game.connect))
    board["y"], board["x"] = np.divmod(np.arange(MAX_CELLS), game.width)
    board["empty_count"], board["empties"] = game.cells, np.arange(MAX_CELLS)
    _replay(board, np.array(position.moves, np.int16))
    return boards.repeat(count)


@compiled
def _replay(board: Struct, moves: np.ndarray) -> None:
    for move in moves:
        play_cell(board, move)


@compiled
def copy_bitboard(source: Struct, target: Struct) -> None:
    target.to_move, target.empty_count = source.to_move, source.empty_count
    for index in range(source.empty_count):
        target.empties[index] = source.empties[index]
    for index in range(2 * _MASKS):
        target.masks[index] = source.masks[index]


@compiled
def play_cell(board: Struct, cell: int) -> bool:
    """Play a move, and return whether it wins."""
    index = min(cell, board.empty_count - 1)  # where it most likely is: few cells ever move
    while board.empties[index] != cell:
        index -= 1
    board.empty_count -= 1
    board.empties[index] = board.empties[board.empty_count]
    board.to_move ^= 1
    return _add_stone(board, board.to_move ^ 1, cell)


@compiled
def playout(board: Struct, rng: Rng) -> int:
    """Play uniformly random moves to the end. Returns 1, 0 or -1 for the player to move now."""
    player = board.to_move
    for left in range(board.empty_count, 0, -1):
        index = np.uint64(random_below(rng, left))
        cell = board.empties[index]
        board.empties[index] = board.empties[np.uint64(left - 1)]
        if _add_stone(board, player, cell):
            return 1 if player == board.to_move else -1
        player ^= 1
    return 0


@compiled
def _add_stone(board: Struct, player: int, cell: int) -> bool:
    x: Any = np.int64(board.x[cell])  # signed, for x - y
    y: Any = np.int64(board.y[cell])
    own = player * _MASKS
    row = _set_bit(board, own + _ROW + y, x)
    column = _set_bit(board, own + _COLUMN + x, y)
    diagonal = _set_bit(board, own + _DIAGONAL + x - y, x)
    antidiagonal = _set_bit(board, own + _ANTIDIAGONAL + x + y, x)
    # Two masks fit one word, so two tests rule out nearly every move.
    if _runs(board, row | column << 32) | _runs(board, diagonal | antidiagonal << 32) == 0:
        return False
    return (
        _wins(board, row, x)
        or _wins(board, column, y)
        or _wins(board, diagonal, x)
        or _wins(board, antidiagonal, x)
    )


@compiled
def _set_bit(board: Struct, index: int, bit: int) -> int:
    mask = board.masks[np.uint64(index)] | 1 << bit  # an unsigned index needs no wrap-round check
    board.masks[np.uint64(index)] = mask
    return mask


@compiled
def _runs(board: Struct, bits: int) -> int:
    for step in range(3):
        bits &= bits >> board.shifts[step]
    return bits


@compiled
def _wins(board: Struct, mask: int, bit: int) -> bool:
    low = high = bit
    while low > 0 and mask >> (low - 1) & 1:
        low -= 1
    while mask >> (high + 1) & 1:
        high += 1
    length = high - low + 1
    return length == board.connect or (length > board.connect and not board.exact)
