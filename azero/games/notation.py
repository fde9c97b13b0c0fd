"""How a game's moves and records are written."""

import reprlib
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from azero.support.errors import InputError

EMPTY_BOARD = "-"  # as text, the position before any move
_EXAMPLES = 8


class Records(NamedTuple):
    """The files that can hold a game."""

    suffixes: tuple[str, ...] = (".txt",)  # the usual first
    sgf_number: str = ""  # SGF's `GM`
    # Its test sets may have a score after each line's moves. The pattern has a group for each.
    scored_line: str = ""


class Notation(ABC):
    """In some games, a move's name depends on the position: see `after`."""

    records = Records()
    example = 0  # a move to show in a message
    pass_move: int | None = None
    separator = ""  # between the names of two moves
    are_points = False  # whether every move is a point of the board, such as h8
    from_bottom = False  # whether rows count from the bottom: see `Game.with_rows`

    @abstractmethod
    def name(self, move: int) -> str:
        """Raises an `InputError` for a number that is no move."""

    @abstractmethod
    def parse(self, text: str) -> list[int]:
        """The moves that `text` names. Whether they make a legal game is not checked."""

    def read(self, move: object) -> int:
        """One move, from its name or its number. Whether it is legal is not checked."""
        if isinstance(move, str):
            if len(moves := self.parse(move)) == 1:
                return moves[0]
        elif isinstance(move, int | np.integer) and not isinstance(move, bool):
            self.name(int(move))
            return int(move)
        raise InputError(
            f"{reprlib.repr(move)} is not one move: write its name, as "
            f"{self.name(self.example)!r}, or its number, as {self.example}"
        )

    def after(self, moves: tuple[int, ...]) -> "Notation":
        """The notation that holds once those moves have been played."""
        return self

    def line(self, moves: Iterable[int]) -> list[str]:
        """The names of moves that follow one another."""
        return list(map(self.name, moves))

    def format(self, moves: Iterable[int]) -> str:
        return self.separator.join(self.line(moves)) or EMPTY_BOARD

    def some(self, moves: Sequence[int]) -> str:
        """For a message: the first few, and the last."""
        names = [self.name(move) for move in moves]
        if len(names) > _EXAMPLES:
            names[_EXAMPLES - 2 : -1] = ["..."]
        return ", ".join(names)

    def row_number(self, y: int) -> int:
        return y + 1
