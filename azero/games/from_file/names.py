"""Reads and writes moves by the names that a game's file gives them."""

import itertools
import re
from collections.abc import Iterable, Sequence
from typing import Any

from azero.games.notation import EMPTY_BOARD, Notation
from azero.games.points import MOVE_NUMBER
from azero.support.errors import InputError

_NAME = re.compile(r"[^\s,#]{1,20}")
_EXAMPLES = 8
_SHORT = 3  # characters, as in a point such as h10
_BETWEEN_POINTS = re.compile(r"(?<=[0-9])[-x:](?=[a-z][0-9])")
_OTHER_PASSES = ("pa", "ps", "--")  # as Edax and other Othello programs write one


class Names(Notation):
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
            if name.casefold() in self.numbers or name == EMPTY_BOARD:
                raise InputError(f"MOVES has {name!r}, which is taken: give each move its own name")
            self.numbers[name.casefold()] = move
        self.pass_move = self.numbers.get("pass")
        self.example = min(self.numbers.values(), default=0)
        self._spellings = _with_other_spellings(self.numbers)
        # Long names are hard to read when they run together, as in b5-a4a2-b3.
        has_long = any(len(name) > _SHORT for name in self.numbers.keys() - {"pass"})
        self.separator = " " if has_long or _overlap(self.numbers) else ""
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
        for word in text.casefold().replace(",", " ").split():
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


def _overlap(names: Iterable[str]) -> bool:
    """Whether one name begins another, as a1 begins a10. Only a space then keeps moves apart."""
    return any(b.startswith(a) for a, b in itertools.pairwise(sorted(names)))


def _with_other_spellings(numbers: dict[str, int]) -> dict[str, int]:
    """People also write `pa` for a pass, and d5c4 for d5-c4. Neither may be ambiguous."""
    spellings = dict(numbers)
    if "pass" in numbers and not _overlap(numbers):
        spellings = dict.fromkeys(_OTHER_PASSES, numbers["pass"]) | numbers
    joined = {_BETWEEN_POINTS.sub("", name): move for name, move in numbers.items()}
    if len(joined) == len(numbers) and not _overlap(joined | numbers):
        spellings = joined | spellings
    return spellings
