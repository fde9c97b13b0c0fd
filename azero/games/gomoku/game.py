"""Gomoku as a `Game`. Its compiled parts are slow to load, so each is imported when first used."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from azero.games.game import BLACK, COLOURS, WHITE, Game, Moves, Outline
from azero.games.gomoku.minimax import Minimax
from azero.games.gomoku.rules import NAMED_SIZES, GomokuRules
from azero.games.gomoku.stones import alternate, either_has_line, in_playable_order
from azero.games.points import PASS, parse_points, point_name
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
    def description(self) -> str:
        text = f"{self.connect} in a row wins"
        if self.fouls:
            return f"{text}. Black may not make two threes, two fours or more than five."
        text = text if self.wins(self.connect + 1, BLACK) else f"exactly {text}"
        return f"{text}, unless both ends are blocked." if self.closing else f"{text}."

    @property
    def max_plies(self) -> int:
        return self.cells

    @property
    def backend(self) -> "Backend":
        from azero.games.gomoku.backend import GomokuBackend

        return GomokuBackend(self)

    def suits(self, trained_on: Outline) -> bool:
        return isinstance(trained_on, Gomoku) and trained_on.connect == self.connect

    def why_unsuited(self, trained_on: Outline) -> str:
        if not isinstance(trained_on, Gomoku):
            return super().why_unsuited(trained_on)
        return (
            f"was trained on {trained_on}, {trained_on.connect} in a row, "
            f"and cannot play {self}, {self.connect} in a row: choose a game with the same K"
        )

    def can_start_from(self, trained_on: Outline) -> bool:
        return isinstance(trained_on, Gomoku)

    def distance_to(self, other: Outline) -> float | None:
        if not isinstance(other, Gomoku):
            return None
        sides = abs(other.cells**0.5 - self.cells**0.5)
        if other.rule == self.rule:
            return sides
        alike = (other.fouls, other.closing) == (self.fouls, self.closing)
        return sides + (_OTHER_OVERLINES if alike else _OTHER_GAME)

    def winner(self, moves: Moves) -> str | None:
        if self.winning_cells(moves):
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

    @property
    def offers_swap2(self) -> bool:
        return self.connect >= 4

    def with_rule(self, rule: str | None) -> "Gomoku":
        return replace(self, rule=rule or self.rule)

    def other_likely_rules(self) -> list[Game]:
        is_renju_board = (self.width, self.height, self.connect) == NAMED_SIZES["gomoku15"]
        rules = ("freestyle", "standard", *(["renju"] if is_renju_board else []))
        return [self.with_rule(rule) for rule in rules if rule != self.rule]

    def state(self, moves: Moves) -> NDArray[np.int8]:
        """[height, width]: 0 for an empty cell, 1 for Black and 2 for White."""
        return np.frombuffer(bytes(self.picture(moves)), np.int8).reshape(self.height, self.width)

    def set_up(self, state: NDArray[np.int8], to_move: int) -> tuple[Game, Moves]:
        """A player who has too few stones passes."""
        if not np.isin(state, (0, 1, 2)).all():
            raise InputError(f"a state of {self} has 0 for empty, 1 for Black and 2 for White")
        black, white = (np.flatnonzero(state == stone).tolist() for stone in (1, 2))
        moves = in_playable_order(self, self.foul, alternate(black, white, to_move == BLACK))
        if self.foul(moves) or either_has_line(self, moves[:-1]):
            raise InputError("the game would have ended before these stones were all played")
        return self, moves

    def minimax(self) -> Callable[[Moves], int]:
        return Minimax(self).value

    def play_out(self, moves: Moves, line: Moves, proof: str) -> Moves:
        from azero.games.gomoku.tactics.endings import play_out

        return play_out(self, moves, line, proof)

    def puzzles(self) -> dict[str, list[tuple[Moves, int]]]:
        from azero.games.gomoku.puzzles import puzzles

        return puzzles(self)

    def move_name(self, move: int) -> str:
        if move == PASS:
            return "pass"
        if not 0 <= move < self.cells:
            raise InputError(f"cell {move} is off the {self.width}x{self.height} board")
        return point_name(self.width, self._as_named(move))

    def parse_moves(self, text: str) -> list[int]:
        return [self._as_named(cell) for cell in parse_points(self.width, self.height, text)]

    def _as_named(self, cell: int) -> int:
        """Where rows count from the bottom, a cell has the name of its mirror image."""
        if cell == PASS:
            return cell
        y, x = divmod(cell, self.width)
        return (self.row_number(y) - 1) * self.width + x

    def row_number(self, y: int) -> int:
        return self.height - y if self.from_bottom else y + 1

    def with_rows(self, from_bottom: bool) -> "Gomoku":
        return replace(self, from_bottom=from_bottom)

    def picture(self, moves: Moves) -> list[int]:
        stones = [0] * self.cells
        for ply, cell in enumerate(moves):
            if cell != PASS:
                stones[cell] = 1 + ply % 2
        return stones

    def cell_of(self, moves: Moves, move: int) -> int | None:
        return None if move == PASS else move

    def winning_cells(self, moves: Moves) -> tuple[int, ...]:
        if not moves or moves[-1] == PASS:
            return ()
        return self.line_through(set(moves[::-2]), moves[-2::-2], 1 - len(moves) % 2, moves[-1])
