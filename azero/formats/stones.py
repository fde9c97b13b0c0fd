"""Stones that come without a move order, as in an SGF setup or a Gomocup BOARD command."""

from collections.abc import Iterable, Sequence
from itertools import chain, zip_longest

from azero.game.rules import DIRECTIONS, Game


def alternate(first: Sequence[int], second: Sequence[int]) -> tuple[int, ...] | None:
    """The stones as alternating moves, from `first`; None if their counts do not allow it."""
    if len(first) - len(second) not in (0, 1):
        return None
    return tuple(cell for cell in chain(*zip_longest(first, second)) if cell is not None)


def has_line(game: Game, stones: Iterable[int]) -> bool:
    """Whether one player's stones hold a winning line, wherever the last move was."""
    stride = game.width + 1  # an empty column keeps lines from wrapping round
    board = sum(1 << (cell + cell // game.width) for cell in stones)
    for dx, dy in DIRECTIONS:
        step, starts = dy * stride + dx, board
        for along in range(1, game.connect):
            starts &= board >> (along * step)
        if game.rule == "standard":
            starts &= ~(board << step) & ~(board >> (game.connect * step))
        if starts:
            return True
    return False


def either_has_line(game: Game, moves: Sequence[int]) -> bool:
    return has_line(game, moves[::2]) or has_line(game, moves[1::2])
