"""Stones that come without a move order, as in an SGF setup or a Gomocup BOARD command."""

from collections.abc import Callable, Sequence
from itertools import chain, zip_longest

from azero.games.game import BLACK, WHITE, Moves
from azero.games.gomoku.rules import DIRECTIONS, GomokuRules
from azero.games.points import PASS


def alternate(first: Sequence[int], second: Sequence[int], first_again: bool) -> Moves:
    """The stones as alternating moves, after which `first` is to move again, or else `second`.

    A player who has too few stones for that passes, as early as possible.
    """
    lead = 0 if first_again else 1
    passes = len(first) - len(second) - lead
    first, second = [*[PASS] * -passes, *first], [*[PASS] * passes, *second]
    return tuple(cell for cell in chain(*zip_longest(first, second)) if cell is not None)


def in_playable_order(
    game: GomokuRules, foul: Callable[[Moves], object], moves: Moves, fixed: int = 0
) -> Moves:
    """Reorders each player's stones, after the first `fixed`, so that the game does not end early.

    It takes them back one by one: the last that is no foul, and leaves no winning line behind.
    """
    order = list(moves)
    for ply in reversed(range(fixed, len(order))):
        for other in range(ply, fixed - 1, -2):
            order[ply], order[other] = order[other], order[ply]
            if not (either_has_line(game, order[:ply]) or foul(tuple(order[: ply + 1]))):
                break
            order[ply], order[other] = order[other], order[ply]
        else:
            break
        if not (game.fouls or game.closing or not game.wins(game.connect + 1, BLACK)):
            break  # in freestyle, fewer stones never make a line
    return tuple(order)


def has_line(game: GomokuRules, moves: Sequence[int], player: int) -> bool:
    """Whether that player's stones hold a winning line, wherever the last move was."""
    stones = set(moves[player::2]) - {PASS}
    stride = game.width + 1  # an empty column keeps lines from wrapping round
    board = sum(1 << (cell + cell // game.width) for cell in stones)
    for dx, dy in DIRECTIONS:
        step, starts = dy * stride + dx, board
        for along in range(1, game.connect):
            starts &= board >> (along * step)
        if starts:  # K in a row, which is rare. Whether that wins is for the rule to say
            others = set(moves[1 - player :: 2])
            return any(game.line_through(stones, others, player, cell) for cell in stones)
    return False


def either_has_line(game: GomokuRules, moves: Sequence[int]) -> bool:
    return has_line(game, moves, BLACK) or has_line(game, moves, WHITE)
