"""Gomoku as data: the board's size, the length of a winning line, and the rule."""

from collections.abc import Container
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from azero.errors import InputError
from azero.games.game import COLOURS, Game, Moves, Outline, Symmetries
from azero.games.points import parse_points, point_name

if TYPE_CHECKING:
    from azero.games.board import Backend

GOMOKU = "gomoku"  # the kind of game that a file has if it names none
MIN_SIDE, MAX_SIDE = 3, 22
MIN_CONNECT = 2
OVERLINE_WINS = {"freestyle": True, "standard": False}  # for each rule: a line longer than K
RULES = tuple(OVERLINE_WINS)
NAMED_SIZES = {
    "tictactoe": (3, 3, 3),
    "gomoku6": (6, 6, 4),
    "gomoku8": (8, 8, 5),
    "gomoku9": (9, 9, 5),
    "gomoku15": (15, 15, 5),
}
DIRECTIONS = ((1, 0), (0, 1), (1, 1), (-1, 1))  # (dx, dy) of a row, a column and both diagonals
STONE_PLANES, THREAT_PLANES = 2, 16  # see planes.py


@dataclass(frozen=True)
class Gomoku(Game):
    """`connect` in a row wins. Under the standard rule a longer line does not.

    A move is a cell, and cells are numbered row by row from the top left: `y * width + x`.
    """

    width: int
    height: int
    connect: int
    rule: str = "freestyle"

    def __post_init__(self) -> None:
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
        if self.rule not in RULES:
            raise InputError(f"unknown rule {self.rule!r}: use {' or '.join(RULES)}")

    def wins(self, length: int) -> bool:
        """Whether an unbroken line of so many stones wins. Every board takes its rule from here."""
        return length == self.connect or (length > self.connect and OVERLINE_WINS[self.rule])

    @property
    def exact(self) -> bool:
        """Whether one more stone at either end spoils a winning line."""
        return not self.wins(self.connect + 1)

    def line_through(self, stones: Container[int], cell: int) -> tuple[int, ...]:
        """The winning line that one player's `stones` have through `cell`, if there is one."""
        start_y, start_x = divmod(cell, self.width)
        for dx, dy in DIRECTIONS:
            line = [cell]
            for sign in (1, -1):
                x, y = start_x + sign * dx, start_y + sign * dy
                while 0 <= x < self.width and y * self.width + x in stones:
                    line.append(y * self.width + x)
                    x, y = x + sign * dx, y + sign * dy
            if self.wins(len(line)):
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
        return f"{'exactly ' if self.exact else ''}{self.connect} in a row wins."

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
        return asdict(self)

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
        return "draw" if len(moves) == self.cells else None

    def legal_moves(self, moves: Moves) -> list[int]:
        taken = set(moves)
        return [cell for cell in range(self.cells) if cell not in taken]

    def check_move(self, moves: Moves, move: int) -> None:
        if move in moves:
            raise InputError(f"{self.move_name(move)} is already taken: choose an empty point")

    def move_name(self, move: int) -> str:
        if not 0 <= move < self.cells:
            raise InputError(f"cell {move} is off the {self.width}x{self.height} board")
        return point_name(self.width, move)

    def parse_moves(self, text: str) -> list[int]:
        return parse_points(self.width, self.height, text)

    def picture(self, moves: Moves) -> list[int]:
        stones = [0] * self.cells
        for ply, cell in enumerate(moves):
            stones[cell] = 1 + ply % 2
        return stones

    def cell_of(self, moves: Moves, move: int) -> int:
        return move

    def winning_cells(self, moves: Moves) -> tuple[int, ...]:
        return self.line_through(set(moves[::-2]), moves[-1]) if moves else ()
