"""Reads and writes moves by the names that a game's file gives them."""

import itertools
import re
from collections.abc import Sequence
from typing import Any

from azero.games.game import EMPTY_BOARD
from azero.games.points import MOVE_NUMBER
from azero.support.errors import InputError

_NAME = re.compile(r"[^\s,#]{1,20}")
_EXAMPLES = 8
_OTHER_PASSES = ("pa", "ps", "--")  # as Edax and other Othello programs write one


class Notation:
    """Case does not matter. A number that is never played has None for its name."""

    def __init__(self, names: Sequence[Any]) -> None:
        self.names: tuple[str | None, ...] = tuple(names)
        self.numbers: dict[str, int] = {}
        for move, name in enumerate(self.names):
            if name is None:
                continue
            if not (isinstance(name, str) and _NAME.fullmatch(name) and name.isprintable()):
                raise InputError(
                    f"MOVES has {name!r}: a name is text of 1 to 20 characters, "
                    "without spaces, commas or #"
                )
            if name.lower() in self.numbers or name == EMPTY_BOARD:
                raise InputError(f"MOVES has {name!r}, which is taken: give each move its own name")
            self.numbers[name.lower()] = move
        # Where one name begins another, as a1 begins a10, only a space keeps moves apart.
        neighbours = itertools.pairwise(sorted(self.numbers))
        self.separator = " " if any(b.startswith(a) for a, b in neighbours) else ""
        self._spellings = dict(self.numbers)
        if "pass" in self.numbers and not self.separator:
            self._spellings = dict.fromkeys(_OTHER_PASSES, self.numbers["pass"]) | self.numbers
        self._pattern = re.compile(
            "|".join(map(re.escape, sorted(self._spellings, key=len, reverse=True)))
        )
        self._takes_numbering = not any("." in name or ")" in name for name in self.numbers)

    def name(self, move: int) -> str:
        if not 0 <= move < len(self.names) or (name := self.names[move]) is None:
            raise InputError(f"there is no move with the number {move}")
        return name

    def parse(self, text: str) -> list[int]:
        if text.strip() == EMPTY_BOARD:
            return []
        if self._takes_numbering:
            text = re.sub(rf"(?<!\S){MOVE_NUMBER}", " ", text)
        moves = []
        for word in text.lower().replace(",", " ").split():
            at = 0
            while at < len(word):
                if not (found := self._pattern.match(word, at)):
                    known = self.some(list(self.numbers.values()))
                    raise InputError(
                        f"cannot read {word[at : at + 12]!r} as a move: the moves are {known}"
                    )
                moves.append(self._spellings[found[0]])
                at = found.end()
        return moves

    def some(self, moves: Sequence[int]) -> str:
        """For a message: the first few, and the last."""
        names = [self.name(move) for move in moves]
        if len(names) > _EXAMPLES:
            names[_EXAMPLES - 2 : -1] = ["..."]
        return ", ".join(names)
