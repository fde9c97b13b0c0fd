"""What gomoku's rules say about each window: how near each player is to a line through its centre.

The stem reads these facts beside the stones. No other part of the line net knows how a game is won.
"""

import functools

import numpy as np
from numpy.typing import NDArray

from azero.games.game import BLACK, WHITE, LineRule, Outline
from azero.nets.lines.windows import EMPTY, MINE, REACH, THEIRS, WALL, all_windows

LACKING, AT_LEAST = (1, 2, 3, 4, 5), (1, 2, 3)
LINE_COUNTS = 2 * len(LACKING) * len(AT_LEAST)


def has_facts(game: Outline) -> bool:
    """Whether the net knows how the game is won. Otherwise it reads its planes: see `grids.py`."""
    return game.line_rule is not None


def is_five_in_a_row(game: Outline) -> bool:
    """The windows are as wide as that game needs."""
    return game.line_rule is not None and game.line_rule.connect == 5


def fact_count(game: Outline) -> int:
    """How many of `window_facts` a net reads, if it was trained on that game."""
    return LINE_COUNTS + 1 if game.line_rule and game.line_rule.fouls else LINE_COUNTS


def window_facts(game: Outline, threats: bool) -> NDArray[np.int8]:
    """[view, window, LINE_COUNTS + 1]: the line counts, and who is to move.

    In renju the colours differ, so there is a view for each as the mover, marked 1 and -1.
    Otherwise one view serves both. A game other than gomoku has only zeros.
    """
    if not (rule := game.line_rule):
        return np.zeros((1, len(all_windows().halves), LINE_COUNTS + 1), np.int8)
    views = []
    for mover, mark in [(BLACK, 1), (WHITE, -1)] if rule.fouls else [(BLACK, 0)]:
        counts = np.hstack([line_counts(rule, mover, MINE), line_counts(rule, 1 - mover, THEIRS)])
        counts = counts if threats else np.zeros_like(counts)
        views.append(np.pad(counts, ((0, 0), (0, 1)), constant_values=mark))
    return np.stack(views)


def line_counts(rule: LineRule, player: int, kind: int) -> NDArray[np.int8]:
    """[window, LINE_COUNTS / 2]: the threats of `player`, whose stones are that `kind`, as bits.

    Each says that so many open lines through the centre lack so many stones.
    """
    return _line_counts(rule.connect, not rule.overline_wins[player], rule.closing, kind)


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
