"""Stones that come without a move order, as in an SGF setup or a Gomocup BOARD command."""

from collections.abc import Sequence
from itertools import chain, zip_longest

from azero.games.gomoku.rules import DIRECTIONS, Gomoku


def alternate(first: Sequence[int], second: Sequence[int]) -> tuple[int, ...] | None:
    """The stones as alternating moves, from `first`; None if their counts do not allow it."""
    if len(first) - len(second) not in (0, 1):
        return None
    return tuple(cell for cell in chain(*zip_longest(first, second)) if cell is not None)


def has_line(game: Gomoku, stones: Sequence[int]) -> bool:
    """Whether one player's stones hold a winning line, wherever the last move was."""
    stride = game.width + 1  # an empty column keeps lines from wrapping round
    board = sum(1 << (cell + cell // game.width) for cell in stones)
    for dx, dy in DIRECTIONS:
        step, starts = dy * stride + dx, board
        for along in range(1, game.connect):
            starts &= board >> (along * step)
        if starts:  # K in a row, which is rare. Whether that wins is for the rule to say
            own = set(stones)
            return any(game.line_through(own, cell) for cell in own)
    return False


def either_has_line(game: Gomoku, moves: Sequence[int]) -> bool:
    return has_line(game, moves[::2]) or has_line(game, moves[1::2])
