"""Questions about threats. A *four* is a move that threatens to win at once, whatever K is."""

import numpy as np

from azero.games.gomoku.board import (
    DIRECTION_BITS,
    EMPTY,
    MAKES_FIVE,
    MAKES_FOUR,
    NO_CELL,
    line_index,
    line_offsets,
    without_fouls,
)
from azero.jit.compiled import Struct, compiled


@compiled
def makes(board: Struct, player: int, cell: int, kind: int) -> bool:
    """Whether `cell` is empty, and a stone of `player` there makes that kind of line."""
    return board.threats[player, cell] & kind != 0 and board.stones[cell] == EMPTY


@compiled
def winning_cells(board: Struct, player: int, out: np.ndarray) -> int:
    """List the cells where `player` would win at once, and return how many there are."""
    if board.census[player, board.connect - 1] == 0:
        return 0
    return _list_cells(board, player, MAKES_FIVE, out)


@compiled
def four_cells(board: Struct, player: int, out: np.ndarray) -> int:
    """List the cells where `player` may make a four, and return how many there are."""
    if board.census[player, board.connect - 2] == 0:
        return 0
    return without_fouls(board, player, out, _list_cells(board, player, MAKES_FOUR, out))


@compiled
def _list_cells(board: Struct, player: int, kind: int, out: np.ndarray) -> int:
    count = 0
    for cell in range(board.cells):
        if makes(board, player, cell, kind):
            out[count] = cell
            count += 1
    return count


@compiled
def along(kind: int, direction: int) -> int:
    """The mask `kind`, narrowed to one direction."""
    return kind & (0xFFFF << DIRECTION_BITS * direction)


@compiled
def completions(board: Struct, player: int, cell: int) -> tuple[int, int, int]:
    """The winning cells that a stone on `cell` would create: how many (3 for more), and two."""
    first = second = NO_CELL
    for direction in range(4):
        if board.threats[player, cell] & along(MAKES_FOUR, direction) == 0:
            continue
        step = board.step[direction]
        for offset in line_offsets(board, cell, direction):
            gap = cell + offset * step
            if board.lines[line_index(gap, direction, player)] != board.connect - 2:
                continue
            while gap == cell or board.stones[gap] != EMPTY:
                gap += step
            if first in (NO_CELL, gap):
                first = gap
            elif second in (NO_CELL, gap):
                second = gap
            else:
                return 3, first, second
    return (first != NO_CELL) + (second != NO_CELL), first, second
