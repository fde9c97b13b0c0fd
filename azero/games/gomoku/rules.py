"""Gomoku as data: the board's size, the length of a winning line, and the rule."""

from collections.abc import Container
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from azero.games.game import LineRule, Moves, Outline, Symmetries
from azero.games.points import PASS
from azero.support.errors import InputError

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
    "gomoku20": (20, 20, 5),
}
NAMED_RULES = {"renju15": "renju", "standard15": "standard", "caro15": "caro"}  # all on gomoku15
DIRECTIONS = ((1, 0), (0, 1), (1, 1), (-1, 1))  # (dx, dy) of a row, a column and both diagonals
STONE_PLANES, THREAT_PLANES = 2, 16  # see planes.py
RULES = {  # for five in a row
    "freestyle": LineRule(FIVE, (True, True)),
    "standard": LineRule(FIVE, (False, False)),
    "renju": LineRule(FIVE, (False, True), fouls=True),
    "caro": LineRule(FIVE, (True, True), closing=True),
    "caro-exact": LineRule(FIVE, (False, False), closing=True),
}


@dataclass(frozen=True)
class GomokuRules(Outline):
    """`connect` in a row wins, as far as the `rule` allows. The compiled boards are built on it."""

    width: int
    height: int
    connect: int
    rule: str = "freestyle"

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
    def line_rule(self) -> LineRule:
        return RULES[self.rule]._replace(connect=self.connect)

    @property
    def closing(self) -> bool:
        return RULES[self.rule].closing

    @property
    def fouls(self) -> bool:
        return RULES[self.rule].fouls

    def winning_line(self, moves: Moves) -> tuple[int, ...]:
        """The line that the last move has won with, if it has."""
        if not moves or moves[-1] == PASS:
            return ()
        return self.line_through(set(moves[::-2]), moves[-2::-2], 1 - len(moves) % 2, moves[-1])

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

    @property
    def summary(self) -> str:
        return f"{self.width}x{self.height}, {self.connect} in a row, {self.rule}"

    def __str__(self) -> str:
        return self.name if self.rule == "freestyle" else f"{self.name} ({self.rule})"

    @property
    def actions(self) -> int:
        return self.cells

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
