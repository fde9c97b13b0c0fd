"""Threats and their answers. A *four* is a move that threatens to win at once, whatever K is.

Under most rules, the only answer is the point that would win. In renju Black may be forbidden to
play there. In caro a line can also be stopped by *closing* it: where one end has an enemy stone
already, by taking the other.
"""

import numpy as np

from azero.games.game import BLACK, WHITE
from azero.games.gomoku.board import (
    DIRECTION_BITS,
    EMPTY,
    MAKES_FIVE,
    MAKES_FOUR,
    NO_CELL,
    is_forbidden,
    line_index,
    line_offsets,
    to_move,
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


@compiled
def answers(board: Struct, attacker: int, four: int) -> tuple[int, int]:
    """How many replies would stop the attacker's stone on `four` from winning, and one of them."""
    if board.closing:
        stones = board.connect - 2
        gap, end = _ways_to_stop_one(board, attacker, four, stones)
        by_gap = _stops_all(board, attacker, four, stones, gap)
        by_end = _stops_all(board, attacker, four, stones, end)
        return int(by_gap) + int(by_end), gap if by_gap else end
    ways, gap, _ = completions(board, attacker, four)
    if ways >= 2:
        return 0, gap
    if board.fouls and attacker == WHITE:
        board.stones[four] = 1 + WHITE  # it may change what is forbidden
        forbidden = is_forbidden(board, BLACK, gap)
        board.stones[four] = EMPTY
        return 0 if forbidden else 1, gap
    return 1, gap


@compiled
def parries(board: Struct, cells: np.ndarray, count: int) -> int:
    """Replace the opponent's winning `cells` by the moves that stop them all, if there are any."""
    me = to_move(board)
    if not board.closing:
        return without_fouls(board, me, cells, 1) if count == 1 else 0
    stones = board.connect - 1
    gap, end = _ways_to_stop_one(board, 1 - me, cells[0], stones)
    by_gap = by_end = True
    for cell in cells[:count]:
        by_gap = by_gap and _stops_all(board, 1 - me, cell, stones, gap)
        by_end = by_end and _stops_all(board, 1 - me, cell, stones, end)
    if by_end:
        cells[int(by_gap)] = end
    return int(by_gap) + int(by_end)


@compiled
def _ways_to_stop_one(board: Struct, attacker: int, through: int, stones: int) -> tuple[int, int]:
    """The last gap and the closing end of one open line with so many stones, through that cell."""
    for direction in range(4):
        step = board.step[direction]
        for offset in line_offsets(board, through, direction):
            first = through + offset * step
            if board.lines[line_index(first, direction, attacker)] == stones:
                gap = through
                for cell in range(first, first + board.connect * step, step):
                    if cell != through and board.stones[cell] == EMPTY:
                        gap = cell
                return gap, _closing_end(board, attacker, first, direction)
    return NO_CELL, NO_CELL


@compiled
def _stops_all(board: Struct, attacker: int, through: int, stones: int, reply: int) -> bool:
    """Whether `reply` blocks every open line with so many stones, through that cell."""
    if reply == NO_CELL:
        return False
    for direction in range(4):
        step = board.step[direction]
        for offset in line_offsets(board, through, direction):
            first = through + offset * step
            if board.lines[line_index(first, direction, attacker)] == stones:
                inside = (reply - first) % step == 0 and 0 <= reply - first < board.connect * step
                if not inside and reply != _closing_end(board, attacker, first, direction):
                    return False
    return True


@compiled
def _closing_end(board: Struct, attacker: int, first: int, direction: int) -> int:
    """The empty cell on which the defender would close that line, or NO_CELL."""
    if board.behind[first, direction] == 0 or board.ahead[first, direction] < board.connect:
        return NO_CELL  # the edge closes nothing
    step, defender = board.step[direction], 2 - attacker
    before, after = first - step, first + board.connect * step
    if board.stones[before] == defender and board.stones[after] == EMPTY:
        return after
    if board.stones[after] == defender and board.stones[before] == EMPTY:
        return before
    return NO_CELL
