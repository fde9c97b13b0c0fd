"""Gomoku as a `Game`. Its compiled parts are slow to load, so each is imported when first used."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, zip_longest
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from azero.games.game import (
    BLACK,
    COLOURS,
    WHITE,
    Game,
    Moves,
    Outline,
    Referee,
    Suitability,
    Theory,
    unrelated,
)
from azero.games.gomoku.display import Points, Stones
from azero.games.gomoku.minimax import Minimax
from azero.games.gomoku.rules import DIRECTIONS, NAMED_SIZES, GomokuRules
from azero.games.points import PASS
from azero.support.errors import InputError

if TYPE_CHECKING:
    from azero.games.board import Backend

# How much another rule adds to the distance between two games, in cells of a board's side.
_OTHER_OVERLINES, _OTHER_GAME = 0.4, 20


@dataclass(frozen=True)
class Gomoku(GomokuRules, Game):
    """A move is a cell, and cells are numbered row by row from the top left: `y * width + x`.

    `PASS` is never legal, but lets a position be set up with more stones of one colour.
    """

    from_bottom: bool = field(default=False, kw_only=True, compare=False, repr=False)

    @property
    def max_plies(self) -> int:
        return self.cells

    @property
    def backend(self) -> "Backend":
        from azero.games.gomoku.backend import GomokuBackend

        return GomokuBackend(self)

    @cached_property
    def notation(self) -> Points:
        return Points(self.width, self.height, self.from_bottom)

    @cached_property
    def view(self) -> Stones:
        return Stones(self)

    @property
    def referee(self) -> Referee | None:
        return self if self.fouls else None

    @property
    def theory(self) -> Theory:
        return _Theory(self)

    def suitability(self, trained_on: Outline) -> Suitability:
        if not isinstance(trained_on, Gomoku):
            return unrelated(trained_on, self)
        distance = abs(trained_on.cells**0.5 - self.cells**0.5)
        if trained_on.rule != self.rule:
            alike = (trained_on.fouls, trained_on.closing) == (self.fouls, self.closing)
            distance += _OTHER_OVERLINES if alike else _OTHER_GAME
        if trained_on.connect == self.connect:
            return Suitability(distance=distance)
        problem = (
            f"was trained on {trained_on}, {trained_on.connect} in a row, "
            f"and cannot play {self}, {self.connect} in a row: choose a game with the same K"
        )
        return Suitability(problem, distance=distance)

    def winner(self, moves: Moves) -> str | None:
        if self.winning_line(moves):
            return COLOURS[1 - len(moves) % 2]
        if self.foul(moves):
            return COLOURS[WHITE]
        return "draw" if len(moves) - moves.count(PASS) == self.cells else None

    def foul(self, moves: Moves) -> str | None:
        if not self.fouls or len(moves) % 2 == BLACK or moves[-1] == PASS:
            return None
        from azero.games.gomoku.referee import name_foul

        return name_foul(self, moves[:-1], moves[-1])

    def forbidden(self, moves: Moves) -> list[int]:
        if not self.fouls:
            return []
        from azero.games.gomoku.referee import forbidden_points

        return forbidden_points(self, moves)

    def legal_moves(self, moves: Moves) -> list[int]:
        """A foul is among them only if there is nothing else. It can be played, and loses."""
        taken = set(moves)
        empty = [cell for cell in range(self.cells) if cell not in taken]
        forbidden = self.forbidden(moves) if len(moves) % 2 == BLACK else []
        return [cell for cell in empty if cell not in forbidden] or empty

    def check_move(self, moves: Moves, move: int) -> None:
        if move in moves and move != PASS:
            raise InputError(f"{self.move_name(move)} is already taken: choose an empty point")

    def with_rule(self, rule: str | None) -> "Gomoku":
        return replace(self, rule=rule or self.rule)

    def with_rows(self, from_bottom: bool) -> "Gomoku":
        return replace(self, from_bottom=from_bottom)

    def state(self, moves: Moves) -> NDArray[np.int8]:
        """[height, width]: 0 for an empty cell, 1 for Black and 2 for White."""
        stones = np.frombuffer(bytes(self.view.picture(moves)), np.int8)
        return stones.reshape(self.height, self.width)

    def set_up(self, state: NDArray[np.int8], to_move: int) -> tuple[Game, Moves]:
        """A player who has too few stones passes."""
        if not np.isin(state, (0, 1, 2)).all():
            raise InputError(f"a state of {self} has 0 for empty, 1 for Black and 2 for White")
        black, white = (np.flatnonzero(state == stone).tolist() for stone in (1, 2))
        moves = in_playable_order(self, alternate(black, white, to_move == BLACK))
        if self.foul(moves) or either_has_line(self, moves[:-1]):
            raise InputError("the game would have ended before these stones were all played")
        return self, moves


class _Theory:
    def __init__(self, game: Gomoku) -> None:
        self._game, self.offers_swap2 = game, game.connect >= 4

    @cached_property
    def _solved(self) -> Minimax:
        return Minimax(self._game)

    def minimax(self, moves: Moves) -> int:
        return self._solved.value(moves)

    def play_out(self, moves: Moves, line: Moves, proof: str) -> Moves:
        from azero.games.gomoku.tactics.endings import play_out

        return play_out(self._game, moves, line, proof)

    def puzzles(self) -> dict[str, list[tuple[Moves, int]]]:
        from azero.games.gomoku.backend import puzzles

        return puzzles(self._game)

    def other_likely_rules(self) -> list[Game]:
        game = self._game
        is_renju_board = (game.width, game.height, game.connect) == NAMED_SIZES["gomoku15"]
        rules = ("freestyle", "standard", *(["renju"] if is_renju_board else []))
        return [game.with_rule(rule) for rule in rules if rule != game.rule]


def alternate(first: Sequence[int], second: Sequence[int], first_again: bool) -> Moves:
    """Moves for stones that have no order, as in an SGF setup or a Gomocup BOARD command.

    After them `first` is to move again, or else `second`. A player who has too few stones for that
    passes, as early as possible.
    """
    lead = 0 if first_again else 1
    passes = len(first) - len(second) - lead
    first, second = [*[PASS] * -passes, *first], [*[PASS] * passes, *second]
    return tuple(cell for cell in chain(*zip_longest(first, second)) if cell is not None)


def in_playable_order(game: Gomoku, moves: Moves, fixed: int = 0) -> Moves:
    """Reorders each player's stones, after the first `fixed`, so that the game does not end early.

    It takes them back one by one: the last that is no foul, and leaves no winning line behind.
    """
    order = list(moves)
    for ply in reversed(range(fixed, len(order))):
        for other in range(ply, fixed - 1, -2):
            order[ply], order[other] = order[other], order[ply]
            if not (either_has_line(game, order[:ply]) or game.foul(tuple(order[: ply + 1]))):
                break
            order[ply], order[other] = order[other], order[ply]
        else:
            break
        if not (game.fouls or game.closing or not game.wins(game.connect + 1, BLACK)):
            break  # in freestyle, fewer stones never make a line
    return tuple(order)


def has_line(game: Gomoku, moves: Sequence[int], player: int) -> bool:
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


def either_has_line(game: Gomoku, moves: Sequence[int]) -> bool:
    return has_line(game, moves, BLACK) or has_line(game, moves, WHITE)
