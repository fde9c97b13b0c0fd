"""A game that one Python file defines, with functions on a NumPy array. See docs/own-game.md."""

import functools
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from azero.games.from_file.definition import Definition
from azero.games.from_file.digests import digest_of_rules
from azero.games.from_file.loops import limit_loops
from azero.games.from_file.outline import OWN, OwnOutline
from azero.games.game import COLOURS, Game, Moves, Outline, Symmetries
from azero.games.points import point_name
from azero.support.errors import InputError
from azero.support.user_code import UserCode, blaming, run_code

if TYPE_CHECKING:
    from azero.games.from_file.backend import FileBackend

_STONES = {0: 0, 1: 1, 2: 2, -1: 2}  # from a state's numbers to a picture's
_compiling = threading.Lock()


@functools.cache
def file_game(code: UserCode, kind: str) -> "FileGame":
    """`kind` is OWN, or a built-in game's name. Each game is made, and compiled, only once."""
    return FileGame(code, kind)


class FileGame(Game):
    def __init__(self, code: UserCode, kind: str) -> None:
        self.code, self.kind = code, kind
        module = run_code(code, limit_loops)
        with blaming(code):
            self.definition = Definition(module)
        self._rules_digest = digest_of_rules(code, module) if kind == OWN else ""
        self._notation = self.definition.notation
        self.width, self.height = self.definition.width, self.definition.height
        self.pass_move = self._notation.numbers.get("pass")
        self.separator = self._notation.separator
        self.hexagonal = bool(getattr(module, "HEXAGONAL", False))
        if kind.startswith("othello"):
            self.record_suffixes = (".txt", ".sgf")
        self._points = {point_name(self.width, cell): cell for cell in range(self.cells)}
        self._backend: FileBackend | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        """The text travels, so a worker on any machine needs no file."""
        return file_game, (self.code, self.kind)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, FileGame) and self.code.source == other.code.source

    def __hash__(self) -> int:
        return hash(self.code.source)

    def __repr__(self) -> str:
        return f"make_game({self.code.path if self.kind == OWN else self.kind!r})"

    @property
    def name(self) -> str:
        if self.kind != OWN:
            return self.kind
        return "".join(c if c.isprintable() else "?" for c in Path(self.code.path).name)

    @property
    def description(self) -> str:
        """The first paragraph of the file's docstring."""
        words = (self.definition.module.__doc__ or "").strip().partition("\n\n")[0].split()
        return " ".join(filter(str.isprintable, words))

    @property
    def actions(self) -> int:
        return self.definition.actions

    @property
    def max_plies(self) -> int:
        return self.definition.max_plies

    @property
    def backend(self) -> "FileBackend":
        from azero.games.from_file.backend import FileBackend

        with _compiling:
            self._backend = self._backend or FileBackend(self, self.code, self.definition)
        return self._backend

    @functools.cached_property
    def fingerprint(self) -> str:
        return self.backend.fingerprint()

    def planes(self, threat_planes: bool) -> int:
        return self.definition.all_planes if threat_planes else self.definition.plain_planes

    def facts(self) -> dict[str, Any]:
        if self.kind != OWN:
            return {"kind": self.kind}
        return OwnOutline(self.name, *_sizes(self), self.fingerprint, self._rules_digest).facts()

    def symmetries(self) -> Symmetries:
        return self.definition.symmetries

    def suits(self, trained_on: Outline) -> bool:
        return not trained_on.places_stones and _sizes(trained_on) == _sizes(self)

    def winner(self, moves: Moves) -> str | None:
        _, proof, legal = self.backend.after(moves)
        if legal:
            return None
        return "draw" if proof == 0 else COLOURS[(len(moves) + (proof < 0)) % 2]

    def legal_moves(self, moves: Moves) -> list[int]:
        return self.backend.after(moves)[2]

    def check_move(self, moves: Moves, move: int) -> None:
        if move not in (legal := self.legal_moves(moves)):
            others = self._notation.some(legal)
            raise InputError(f"{self.move_name(move)} is not legal here: choose from {others}")

    def move_name(self, move: int) -> str:
        return self._notation.name(move)

    def parse_moves(self, text: str) -> list[int]:
        return self._notation.parse(text)

    def picture(self, moves: Moves) -> list[int] | str:
        """A state that is a grid of 0, 1, and 2 or -1, draws itself."""
        state = self.backend.after(moves)[0]
        if self.definition.has("draw"):
            with blaming(self.code):
                return str(self.definition.module.draw(state.copy()))
        cells = state.ravel().tolist()
        if state.shape == (self.height, self.width) and set(cells) <= _STONES.keys():
            return [_STONES[number] for number in cells]
        return str(state)

    def cell_of(self, moves: Moves, move: int) -> int | None:
        """The point that it is named after, or else the one cell that it fills or captures."""
        if (name := self.move_name(move).lower()) in self._points:
            return self._points[name]
        before, after = self.picture(moves), self.picture((*moves, move))
        if isinstance(before, str) or isinstance(after, str):
            return None
        taken = [cell for cell in range(self.cells) if after[cell] not in (0, before[cell])]
        filled = [cell for cell in taken if not before[cell]] or taken
        return filled[0] if len(filled) == 1 else None

    def winning_cells(self, moves: Moves) -> tuple[int, ...]:
        if not self.definition.has("winning_cells") or self.winner(moves) not in COLOURS:
            return ()
        with blaming(self.code):
            cells = self.definition.module.winning_cells(self.backend.after(moves)[0].copy())
            return tuple(np.intersect1d(cells, np.arange(self.cells)).astype(int).tolist())


def _sizes(game: Outline) -> tuple[int, int, int, int, int]:
    return game.width, game.height, game.actions, game.planes(False), game.planes(True)
