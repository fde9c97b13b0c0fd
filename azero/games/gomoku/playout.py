"""Random playouts, on a board built for that one job: a bit mask for each line across it.

Renju and caro need more than that board knows, so their playouts use the searches' own.
"""

from typing import Any

import numpy as np

from azero.games import board as any_board
from azero.games.board import MoveList, Odds, Trail, note_move
from azero.games.game import BLACK
from azero.games.gomoku.board import (
    BOARD,
    MAX_CELLS,
    empty_cells,
    is_forbidden,
    outcome,
    play,
    to_move,
)
from azero.games.gomoku.rules import MAX_SIDE, GomokuRules
from azero.games.points import PASS
from azero.games.proof import DRAW, UNPROVEN, loss_in, proof_value
from azero.jit.compiled import Struct, compiled, implements
from azero.jit.rng import Rng, random_below

_ROW, _COLUMN, _DIAGONAL, _ANTIDIAGONAL = 0, MAX_SIDE, 4 * MAX_SIDE, 5 * MAX_SIDE
_MASKS = 7 * MAX_SIDE

BITBOARD = np.dtype(
    [
        ("wins", np.uint8, MAX_SIDE + 1),  # [the length of a line]
        ("shifts", np.int64, 3),  # turn runs of 1 into runs of 2, then 4, then min(K, 8)
        ("x", np.uint8, MAX_CELLS),  # [cell]
        ("y", np.uint8, MAX_CELLS),
        ("to_move", np.int64),
        ("won", np.bool_),  # by the last move
        ("empty_count", np.int64),
        ("empties", np.uint16, MAX_CELLS),  # the legal moves, in no order
        ("masks", np.uint32, 2 * _MASKS),  # Black's, then White's
    ],
    align=True,
)


def new_bitboards(game: GomokuRules, count: int) -> Struct:
    """An array of `count` empty boards."""
    boards = np.zeros(1, BITBOARD)
    board = boards[0]
    board["wins"] = [game.wins(length, BLACK) for length in range(MAX_SIDE + 1)]
    board["shifts"] = np.diff(np.minimum([1, 2, 4, 8], game.connect))
    board["y"], board["x"] = np.divmod(np.arange(MAX_CELLS), game.width)
    board["empty_count"], board["empties"] = game.cells, np.arange(MAX_CELLS)
    return boards.repeat(count)


@implements(any_board.copy_board, BITBOARD)
def _copy_board(source: Struct, target: Struct) -> None:
    target.to_move, target.won, target.empty_count = source.to_move, source.won, source.empty_count
    for index in range(source.empty_count):
        target.empties[index] = source.empties[index]
    for index in range(2 * _MASKS):
        target.masks[index] = source.masks[index]


@implements(any_board.play, BITBOARD)
def _play(board: Struct, cell: int) -> None:
    if cell == PASS:
        board.to_move ^= 1
        return
    index = min(cell, board.empty_count - 1)  # where it most likely is: few cells ever move
    while board.empties[index] != cell:
        index -= 1
    board.empty_count -= 1
    board.empties[index] = board.empties[board.empty_count]
    board.won = _add_stone(board, board.to_move, cell)
    board.to_move ^= 1


@implements(any_board.to_move, BITBOARD)
def _to_move(board: Struct) -> int:
    return board.to_move


@implements(any_board.outcome, BITBOARD)
def _outcome(board: Struct) -> int:
    if board.won:
        return loss_in(0)
    return DRAW if board.empty_count == 0 else UNPROVEN


@implements(any_board.legal_moves, BITBOARD)
def _legal_moves(board: Struct, out: MoveList) -> int:
    for index in range(board.empty_count):
        out[index] = board.empties[index]
    return board.empty_count


@implements(any_board.chances, BOARD)
@implements(any_board.chances, BITBOARD)
def _no_chance(board: Struct, out: Odds) -> bool:
    return False


@implements(any_board.playout, BITBOARD)
def _playout(board: Struct, rng: Rng, scratch: MoveList, odds: Odds, trail: Trail | None) -> int:
    player = board.to_move
    for left in range(board.empty_count, 0, -1):
        index = np.uint64(random_below(rng, left))
        cell = board.empties[index]
        board.empties[index] = board.empties[np.uint64(left - 1)]
        note_move(trail, player, cell)
        if _add_stone(board, player, cell):
            return 1 if player == board.to_move else -1
        player ^= 1
    return 0


@implements(any_board.playout, BOARD)
def _playout_by_any_rule(
    board: Struct, rng: Rng, empties: MoveList, odds: Odds, trail: Trail | None
) -> int:
    player, left = to_move(board), empty_cells(board, empties)
    while outcome(board) == UNPROVEN:
        for last in range(left - 1, -1, -1):  # draw without replacement, until one is no foul
            index = random_below(rng, last + 1)
            empties[index], empties[last] = empties[last], empties[index]
            if not is_forbidden(board, to_move(board), empties[last]):
                break
        note_move(trail, to_move(board), empties[last])
        play(board, empties[last])
        left -= 1
        empties[last] = empties[left]
    value = proof_value(outcome(board))
    return value if to_move(board) == player else -value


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
    return board.wins[high - low + 1] != 0
