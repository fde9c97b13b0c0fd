"""A game as data: the board's size, the length of a winning line, and the rule."""

import re
from dataclasses import dataclass

from azero.errors import InputError

MIN_SIDE, MAX_SIDE = 3, 22
MIN_CONNECT = 2
RULES = ("freestyle", "standard")
NAMED_GAMES = {
    "tictactoe": (3, 3, 3),
    "gomoku6": (6, 6, 4),
    "gomoku8": (8, 8, 5),
    "gomoku9": (9, 9, 5),
    "gomoku15": (15, 15, 5),
}
DIRECTIONS = ((1, 0), (0, 1), (1, 1), (-1, 1))  # (dx, dy) of a row, a column and both diagonals


@dataclass(frozen=True)
class Game:
    """`connect` in a row wins. Under the standard rule a longer line does not.

    Cells are numbered row by row from the top left: `cell = y * width + x`.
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

    @property
    def cells(self) -> int:
        return self.width * self.height

    @property
    def name(self) -> str:
        """What `make_game` takes: `gomoku8`, or `9x4x4` for a game without a name."""
        shape = (self.width, self.height, self.connect)
        names = (name for name, named in NAMED_GAMES.items() if named == shape)
        return next(names, "{}x{}x{}".format(*shape))

    def __str__(self) -> str:
        return self.name if self.rule == "freestyle" else f"{self.name} ({self.rule})"


def make_game(name: str, rule: str = "freestyle") -> Game:
    """The game called `name`, such as `gomoku8`, or spelled as WxHxK, such as `9x4x4`."""
    if name in NAMED_GAMES:
        return Game(*NAMED_GAMES[name], rule)
    if shape := re.fullmatch(r"([0-9]{1,6})x([0-9]{1,6})x([0-9]{1,6})", name.lower()):
        return Game(int(shape[1]), int(shape[2]), int(shape[3]), rule)
    raise InputError(f"unknown game {name!r}: use {', '.join(NAMED_GAMES)} or WxHxK, such as 9x4x4")
