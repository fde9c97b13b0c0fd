"""Gomoku as data: the board's size, the length of a winning line, and the rule."""

from collections.abc import Container
from dataclasses import dataclass, field, replace
from numbers import Integral
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from azero.errors import InputError
from azero.games.game import BLACK, COLOURS, WHITE, Game, Moves, Outline, Symmetries
from azero.games.points import PASS, parse_points, point_name

if TYPE_CHECKING:
    from azero.games.board import Backend

GOMOKU = "gomoku"  # the kind of game that a file has if it names none
MIN_SIDE, MAX_SIDE = 3, 22
MIN_CONNECT = 2
FIVE = 5
NAMED_SIZES = {
    "tictactoe": (3, 3, 3),
    "gomoku6": (6, 6, 4),
    "gomoku8": (8, 8, 5),
    "gomoku9": (9, 9, 5),
    "gomoku15": (15, 15, 5),
}
NAMED_RULES = {"renju15": "renju", "standard15": "standard", "caro15": "caro"}  # all on gomoku15
DIRECTIONS = ((1, 0), (0, 1), (1, 1), (-1, 1))  # (dx, dy) of a row, a column and both diagonals
STONE_PLANES, THREAT_PLANES = 2, 16  # see planes.py


class Rule(NamedTuple):
    overline_wins: tuple[bool, bool]  # a line longer than K, for Black and for White
    closing: bool = False  # exactly K between two enemy stones does not win
    fouls: bool = False  # Black loses by a double three, a double four or an overline


RULES = {
    "freestyle": Rule((True, True)),
    "standard": Rule((False, False)),
    "renju": Rule((False, True), fouls=True),
    "caro": Rule((True, True), closing=True),
    "caro-exact": Rule((False, False), closing=True),
}


@dataclass(frozen=True)
class Gomoku(Game):
    """`connect` in a row wins, as far as the `rule` allows.

    A move is a cell, and cells are numbered row by row from the top left: `y * width + x`.
    `PASS` is never legal, but lets a position be set up with more stones of one colour.
    """

    width: int
    height: int
    connect: int
    rule: str = "freestyle"
    from_bottom: bool = field(default=False, kw_only=True, compare=False, repr=False)

    def __post_init__(self) -> None:
        if not all(isinstance(n, Integral) for n in (self.width, self.height, self.connect)):
            raise InputError("a Game takes three whole numbers: for a name, use make_game")
        longest = max(self.width, self.height)
        if min(self.width, self.height) < MIN_SIDE or longest > MAX_SIDE:
            raise InputError(
                f"a {self.width}x{self.height} board is not supported: "
                f"width and height must be from {MIN_SIDE} to {MAX_SIDE}"
            )
        if not MIN_CONNECT <= self.connect <= longest:
            raise InputError(
                f"{self.connect} in a row does not fit a {self.width}x{self.height} board: "
                f"K (connect) must be from {MIN_CONNECT} to {longest}"
            )
        if str(self.rule) not in RULES:
            raise InputError(f"unknown rule {self.rule!r}: use {', '.join(RULES)}")
        if self.fouls and self.connect != FIVE:
            raise InputError(f"renju is five in a row, and not {self.connect}: use another rule")

    def wins(self, length: int, player: int, closed: bool = False) -> bool:
        """Whether an unbroken line of so many stones wins. Every board takes its rule from here.

        A `closed` line has an enemy stone at both ends.
        """
        if length == self.connect:
            return not (closed and self.closing)
        return length > self.connect and RULES[self.rule].overline_wins[player]

    @property
    def closing(self) -> bool:
        return RULES[self.rule].closing

    @property
    def fouls(self) -> bool:
        return RULES[self.rule].fouls

    def line_through(
        self, stones: Container[int], others: Container[int], player: int, cell: int
    ) -> tuple[int, ...]:
        """The winning line that the player's `stones` have through `cell`, if there is one."""
        start_y, start_x = divmod(cell, self.width)
        for dx, dy in DIRECTIONS:
            line, ends = [cell], []
            for sign in (1, -1):
                x, y = start_x + sign * dx, start_y + sign * dy
                while 0 <= x < self.width and y * self.width + x in stones:
                    line.append(y * self.width + x)
                    x, y = x + sign * dx, y + sign * dy
                ends.append((x, y))
            if len(line) >= self.connect:
                closed = all(0 <= x < self.width and y * self.width + x in others for x, y in ends)
                if self.wins(len(line), player, closed):
                    return tuple(sorted(line))
        return ()

    @property
    def name(self) -> str:
        """What `make_game` takes: `gomoku8`, or `9x4x4` for a game without a name."""
        shape = (self.width, self.height, self.connect)
        names = (name for name, named in NAMED_SIZES.items() if named == shape)
        return next(names, "{}x{}x{}".format(*shape))

    def __str__(self) -> str:
        return self.name if self.rule == "freestyle" else f"{self.name} ({self.rule})"

    @property
    def description(self) -> str:
        text = f"{self.connect} in a row wins"
        if self.fouls:
            return f"{text}. Black may not make two threes, two fours or more than five."
        text = text if self.wins(self.connect + 1, BLACK) else f"exactly {text}"
        return f"{text}, unless both ends are blocked." if self.closing else f"{text}."

    @property
    def actions(self) -> int:
        return self.cells

    @property
    def max_plies(self) -> int:
        return self.cells

    @property
    def backend(self) -> "Backend":
        from azero.games.gomoku.backend import GomokuBackend

        return GomokuBackend(self)

    def planes(self, threat_planes: bool) -> int:
        return THREAT_PLANES if threat_planes else STONE_PLANES

    def facts(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in ("width", "height", "connect", "rule")}

    def symmetries(self) -> Symmetries:
        """Eight on a square board, and four on any other."""
        grid = np.arange(self.cells, dtype=np.int16).reshape(self.height, self.width)
        images = [grid, grid[::-1], grid[:, ::-1], grid[::-1, ::-1]]
        if self.width == self.height:
            images += [image.T for image in images]
        cells = np.stack([image.ravel() for image in images])
        return Symmetries(cells, cells)

    def suits(self, trained_on: Outline) -> bool:
        return isinstance(trained_on, Gomoku) and trained_on.connect == self.connect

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
