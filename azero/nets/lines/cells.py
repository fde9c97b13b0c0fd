"""Finds a position's active cells and their windows, for the line net's compiled passes.

Those passes lay the board out flat, with a margin on every side, and call an index into that layout
a *place*. A step along a line is then a constant, and never needs a check for the board's edge.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.games.game import Outline
from azero.games.gomoku.rules import MAX_SIDE
from azero.jit.compiled import compiled, inlined
from azero.jit.vectors import LANES, aligned, aligned_zeros, load, repeat, store
from azero.nets.lines.grids import has_columns
from azero.nets.lines.windows import (
    DIRECTIONS,
    EMPTY,
    FEW_STONES,
    LINE_REACH,
    MINE,
    REACH,
    THEIRS,
    WALL,
    all_windows,
    rows_a_window,
)
from azero.nets.shape import Shape

_ROW = MAX_SIDE + REACH  # one row's left margin is also the right margin of the row above
PLACES = (MAX_SIDE + 2 * REACH + 2) * _ROW
_SPARE_PLACE = PLACES - 1  # out of every cell's reach
# From a cell to the next in each direction, in an array that has one vector at each place.
STEPS = tuple((dy * _ROW + dx) * LANES for dx, dy in DIRECTIONS)
_HALF_STEPS = tuple(sign * step // LANES for step in STEPS for sign in (1, -1))

# [active cell, column]. Its columns are the cell's move, its place times LANES, and for each
# direction its row in the window table.
Cells = NDArray[np.int32]
MOVE, PLACE, ROWS = 0, 1, 2


class Reader(NamedTuple):
    """What one thread needs to read positions."""

    height: int
    width: int
    radius: int  # see `Shape`
    rows_a_window: int
    moves_a_row: int  # how much higher the next row's moves are numbered: 0 if a move is a column
    half_of: NDArray[np.uint16]  # see `Windows`
    window_of: NDArray[np.uint16]
    walled: NDArray[np.int16]  # [PLACES]: EMPTY, MINE, THEIRS or WALL
    stone_bits: NDArray[np.int64]  # [row]: bit x is set if that row has a stone in column x
    codes: NDArray[np.int16]  # [8, LANES]: the halves of each cell in one row of the board


def reader_for(game: Outline, shape: Shape) -> Reader:
    windows = all_windows()
    return Reader(
        game.height,
        game.width,
        shape.radius,
        rows_a_window(shape.directed),
        0 if has_columns(game) else game.width,
        windows.half_of,
        windows.window_of,
        aligned(np.full(PLACES, WALL, np.int16)),
        aligned_zeros((LANES,), np.int64),
        aligned_zeros((len(_HALF_STEPS), LANES), np.int16),
    )


def new_cells(reader: Reader, *batch: int) -> Cells:
    return np.zeros((*batch, reader.height * reader.width + 1, ROWS + len(STEPS)), np.int32)


@compiled
def find_cells(reader: Reader, stones: NDArray[np.int8], mine: int, cells: Cells) -> int:
    """Lists the cells of `LineNet.active_cells`, and returns their count.

    `stones` [cells] has 0 where a cell is empty, and `mine` for the mover. One spare cell follows
    the list, so that a caller can take cells in pairs.
    """
    is_opening, count = _place_stones(reader, stones, mine) < FEW_STONES, 0
    rows = reader.rows_a_window
    for y in range(reader.height):
        active = _active_in_row(reader, y, is_opening)
        if not active:
            continue
        first, start = count, (REACH + y) * _ROW + REACH
        for x in range(reader.width):  # without a branch, which would be guessed wrong too often
            cells[np.uint64(count), MOVE] = x
            count += active >> x & 1
        _read_halves(reader.walled, start, reader.codes)
        for index in range(first, count):
            cell = cells[np.uint64(index)]
            x = cell[MOVE]
            cell[MOVE], cell[PLACE] = y * reader.moves_a_row + x, (start + x) * LANES
            for direction in range(len(STEPS)):
                cell[ROWS + direction] = (
                    rows * _window(reader, direction, x) + direction * rows // 4
                )
    cells[count, PLACE] = _SPARE_PLACE * LANES
    return count


def _number_at(reader: Reader, place: Any) -> Any:
    """The number on the board of the cell that has this in its column PLACE."""
    row, column = divmod(place // LANES, _ROW)
    return (row - REACH) * reader.width + column - REACH


number_at = inlined(_number_at)


def cell_numbers(reader: Reader, cells: Cells) -> NDArray[np.int32]:
    """`number_at` for a whole array. A row beyond the active cells gets some cell's number."""
    return _number_at(reader, cells[..., PLACE]).clip(0, reader.height * reader.width - 1)


@compiled
def _place_stones(reader: Reader, stones: NDArray[np.int8], mine: int) -> int:
    """Fills `walled` and `stone_bits`, and returns the number of stones."""
    total = 0
    for y in range(reader.height):
        row, walled = stones[y * reader.width :], reader.walled[(REACH + y) * _ROW + REACH :]
        bits = 0
        for x in range(reader.width):
            walled[x] = EMPTY if row[x] == 0 else MINE if row[x] == mine else THEIRS
            bits |= (row[x] != 0) << x
            total += row[x] != 0
        reader.stone_bits[y] = bits
    return total


@inlined
def _active_in_row(reader: Reader, y: int, is_opening: bool) -> int:
    """Bit x is set if the cell in column x is active. Bits beyond the board mean nothing."""
    if not reader.radius:
        return -1
    near = -1 if is_opening else 0
    for row in range(max(0, y - reader.radius), min(reader.height, y + reader.radius + 1)):
        near |= reader.stone_bits[row]
    for _ in range(reader.radius):
        near |= near << 1 | near >> 1
    return near & ~reader.stone_bits[y]


@inlined
def _read_halves(walled: NDArray[np.int16], start: int, codes: NDArray[np.int16]) -> None:
    """The code of each half, for a whole row of the board at once."""
    base = repeat(np.int16(4))
    for half in range(len(_HALF_STEPS)):
        code = repeat(np.int16(0))
        for distance in range(REACH, -1, -1):
            code = code * base + load(walled, start + distance * _HALF_STEPS[half])
        store(codes, half * LANES, code)


@inlined
def _window(reader: Reader, direction: int, x: int) -> int:
    lane = np.uint64(x)  # an unsigned index needs no wrap-round check
    ahead = reader.half_of[np.uint16(reader.codes[2 * direction, lane])]
    behind = reader.half_of[np.uint16(reader.codes[2 * direction + 1, lane])]
    return np.int64(reader.window_of[ahead, behind])  # type: ignore[return-value]


@inlined
def ray(board: NDArray[Any], index: int, step: int) -> Any:
    """The sum of the vectors at the next LINE_REACH places along a line."""
    total = load(board, index + step)
    for distance in range(2, LINE_REACH + 1):
        total += load(board, index + distance * step)
    return total


@inlined
def ring(board: NDArray[Any], index: int, step: int, across: int) -> Any:
    """The sum of the vectors at the four neighbouring places along two lines."""
    total = load(board, index + step) + load(board, index - step)
    return total + load(board, index + across) + load(board, index - across)
