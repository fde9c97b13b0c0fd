"""What the line net sees: for each cell and direction, a *window* of the 11 cells in that line.

A window is two *halves*, each the centre and the five cells on one side of it. Five is enough to
see both ends of any five through the centre, as every rule but freestyle needs. A half hides
whatever lies beyond stones of both colours, since no line through the centre can use it. That
leaves about 24,000 windows up to reversal, few enough for a table.
"""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

REACH = 5
EMPTY, MINE, THEIRS, WALL = range(4)
DIRECTIONS = ((1, 0), (0, 1), (1, 1), (-1, 1))  # (dx, dy) of a row, a column and both diagonals
STEM_WIDTH, HEAD_WIDTH = 64, 64  # of the net's hidden layers
LINE_REACH = 4  # a block sums this many cells on each side of the centre, along each line
FEW_STONES = 5  # with fewer, a good move may be far from them all, so `radius` does not apply
CEILING = 6  # ReLU6's
TABLE_LIMIT = 6.0  # on the numbers that describe a window, so that four of them add up in 16 bits
GATE_GAIN, GATE_LIMIT = 0.125, 0.5  # a gate weighs a sum of eight cells, so it is kept small


def rows_a_window(directed: bool) -> int:
    """In the net's table: one for each direction, or else one if straight and one if diagonal."""
    return len(DIRECTIONS) if directed else 2


class Windows(NamedTuple):
    # A half's code has its cells as digits in base 4, with the centre lowest.
    half_of: NDArray[np.uint16]  # [code]: the number of that half
    window_of: NDArray[np.uint16]  # [half, half]: the number of the window that they make
    halves: NDArray[np.int64]  # [window, 2]: the reverse of `window_of`
    cells: NDArray[np.int8]  # [window, 11]; a hidden cell reads as a wall


@functools.cache
def all_windows() -> Windows:
    """Checkpoints hold weights for each half by its number, so the order must never change."""
    digits = np.arange(4 ** (REACH + 1))[:, None] >> 2 * np.arange(REACH + 1) & 3
    mine, theirs, wall = (np.maximum.accumulate(digits == kind, 1) for kind in (MINE, THEIRS, WALL))
    digits[:, 1:][(wall | mine & theirs)[:, :-1]] = WALL
    half_cells, half_of = np.unique(digits.astype(np.int8), axis=0, return_inverse=True)

    centres = half_cells[:, 0]
    left, right = np.nonzero(np.triu((centres[:, None] == centres) & (centres != WALL)))
    window_of = np.zeros((len(half_cells),) * 2, np.uint16)
    window_of[left, right] = window_of[right, left] = np.arange(len(left))
    cells = np.concatenate([half_cells[left, :0:-1], half_cells[right]], 1)
    return Windows(half_of.ravel().astype(np.uint16), window_of, np.stack([left, right], 1), cells)
