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

from azero.games.game import BLACK, WHITE
from azero.games.gomoku.rules import Gomoku

REACH = 5
EMPTY, MINE, THEIRS, WALL = range(4)
LACKING, AT_LEAST = (1, 2, 3, 4, 5), (1, 2, 3)
LINE_COUNTS = 2 * len(LACKING) * len(AT_LEAST)
STEM_WIDTH, HEAD_WIDTH = 64, 64  # of the net's hidden layers
TABLE_LIMIT = 6.0  # on the numbers that describe a window, so that four of them add up in 16 bits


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


def fact_count(game: Gomoku) -> int:
    """How many of `window_facts` a net reads, if it was trained on that game."""
    return LINE_COUNTS + 1 if game.fouls else LINE_COUNTS


def window_facts(game: Gomoku, threats: bool) -> NDArray[np.int8]:
    """[view, window, LINE_COUNTS + 1]: the line counts, and who is to move.

    In renju the colours differ, so there is a view for each as the mover, marked 1 and -1.
    Otherwise one view serves both.
    """
    views = []
    for mover, mark in [(BLACK, 1), (WHITE, -1)] if game.fouls else [(BLACK, 0)]:
        counts = np.hstack([line_counts(game, mover, MINE), line_counts(game, 1 - mover, THEIRS)])
        counts = counts if threats else np.zeros_like(counts)
        views.append(np.pad(counts, ((0, 0), (0, 1)), constant_values=mark))
    return np.stack(views)


def line_counts(game: Gomoku, player: int, kind: int) -> NDArray[np.int8]:
    """[window, LINE_COUNTS / 2]: the threats of `player`, whose stones are that `kind`, as bits.

    Each says that so many open lines through the centre lack so many stones.
    """
    return _line_counts(game.connect, not game.wins(game.connect + 1, player), game.closing, kind)


@functools.lru_cache(maxsize=8)
def _line_counts(connect: int, exact: bool, closing: bool, kind: int) -> NDArray[np.int8]:
    cells = np.pad(all_windows().cells.T, ((connect, connect), (0, 0)), constant_values=WALL)
    centre, own, enemy = connect + REACH, cells == kind, cells == MINE + THEIRS - kind
    lacks = np.zeros((connect, cells.shape[1]), np.int8)  # stays 0 for a line that is not open
    for number, first in enumerate(range(centre - connect + 1, centre + 1)):
        line = slice(first, first + connect)
        empty = (cells[line] == EMPTY).sum(0)
        is_open = empty + own[line].sum(0) == connect
        if exact:
            is_open &= ~own[first - 1] & ~own[first + connect]
        if closing:
            is_open &= ~(enemy[first - 1] & enemy[first + connect])
        lacks[number, is_open] = empty[is_open]
    bits = [(lacks == stones).sum(0) >= lines for stones in LACKING for lines in AT_LEAST]
    return np.stack(bits, 1).astype(np.int8)
