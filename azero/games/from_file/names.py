"""Reads and writes moves by the names that a game's file gives them."""

import functools
import itertools
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from azero.games.game import Game, Moves
from azero.games.notation import EMPTY_BOARD, Notation
from azero.games.points import MOVE_NUMBER
from azero.support.errors import InputError

_NAME = re.compile(r"[^\s,#]{1,20}")
_BETWEEN_MOVES = " \t\r\n,"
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
        self._takes_numbering = not any("." in name or ")" in name for name in self.numbers)

    @functools.cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile("|".join(map(re.escape, sorted(self._spellings, key=len, reverse=True))))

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


class NamesByPosition(Notation):
    """For a game that names only the legal moves of a position, as chess's `Nf3` does.

    A name gets `_` for its spaces and commas, and loses any `#`, but is read either way. `@12` is
    the move of that number, and tells two moves of one name apart.
    """

    separator = " "

    def __init__(
        self, game: Game, names_in: Callable[[Any], dict[int, str]], moves: Moves = ()
    ) -> None:
        self._game, self._names_in, self._moves = game, names_in, moves

    @property
    def example(self) -> int:  # type: ignore[override]
        return min(self._own_names, default=0)

    @functools.cached_property
    def _own_names(self) -> dict[int, str]:
        is_over = self._game.winner(self._moves)
        return {} if is_over else self._names_in(self._game.state(self._moves))

    @functools.cached_property
    def _names(self) -> dict[int, str]:
        tidy = {
            move: re.sub(r"[\s,]+", "_", name.replace("#", "").strip())
            for move, name in self._own_names.items()
        }
        uses = Counter([*tidy.values(), "", EMPTY_BOARD])
        return {move: name if uses[name] == 1 else f"{name}@{move}" for move, name in tidy.items()}

    def after(self, moves: Moves) -> "NamesByPosition":
        return _names_after(self._game, self._names_in, (*self._moves, *moves))

    def name(self, move: int) -> str:
        if not 0 <= move < self._game.actions:
            raise InputError(f"there is no move with the number {move}")
        return self._names.get(move, f"@{move}")

    def line(self, moves: Iterable[int]) -> list[str]:
        here, names = self, []
        for move in moves:
            names.append(here.name(move))
            here = here.after((move,)) if move in here._names else here
        return names

    def parse(self, text: str) -> list[int]:
        here, moves, rest = self, [], "" if text.strip() == EMPTY_BOARD else text
        while rest := rest.lstrip(_BETWEEN_MOVES):
            if found := here._first_move(rest):
                here, rest = here.after((found[1],)), rest[found[0] :]
                moves.append(found[1])
            elif numbering := re.match(MOVE_NUMBER, rest):
                rest = rest[numbering.end() :]
            else:
                legal = f"the legal moves are {here.some(list(here._names))}"
                why = legal if here._names else "the game is over"
                raise InputError(f"cannot read {rest.split()[0][:20]!r} as a move: {why}")
        return moves

    def _first_move(self, text: str) -> tuple[int, int] | None:
        """The length of the longest name that begins `text`, and its move. Case may differ."""
        uses = Counter(self._own_names.values())
        spellings = {name: move for move, name in self._own_names.items() if uses[name] == 1}
        spellings |= {f"@{move}": move for move in self._names}
        spellings |= {name: move for move, name in self._names.items()}
        ended = [name for name in spellings if name and text[len(name) :][:1] in _BETWEEN_MOVES]
        exact = [name for name in ended if text.startswith(name)]
        loose = [name for name in ended if text[: len(name)].lower() == name.lower()]
        if not exact and len({spellings[name] for name in loose}) != 1:
            return None
        name = max(exact or loose, key=len)
        return len(name), spellings[name]


_names_after = functools.lru_cache(maxsize=1024)(NamesByPosition)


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
