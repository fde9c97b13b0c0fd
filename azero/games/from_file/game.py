"""A game that one Python file defines, with functions on a NumPy array. See docs/own-game.md."""

import functools
import re
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from azero.games.from_file.chance import check_rules_draw_nothing
from azero.games.from_file.definition import Definition, State
from azero.games.from_file.digests import digest_of_rules
from azero.games.from_file.loops import limit_loops
from azero.games.from_file.outline import OWN, OwnOutline
from azero.games.game import COLOURS, Game, Moves, Outline, Symmetries
from azero.games.points import point_name
from azero.support.errors import InputError, warn_once
from azero.support.user_code import UserCode, run_code, running

if TYPE_CHECKING:
    from azero.games.from_file.backend import FileBackend

_FROM_AND_TO = re.compile(r"([a-z][0-9]+)[-x:]?([a-z][0-9]+)")  # as in a2a3, a2-a3 or a2xb3
_compiling = threading.Lock()


@functools.cache
def file_game(code: UserCode, kind: str) -> "FileGame":
    """`kind` is OWN, or a built-in game's name. Each game is made, and compiled, only once."""
    return FileGame(code, kind)


class FileGame(Game):
    def __init__(self, code: UserCode, kind: str) -> None:
        self.code, self.kind = code, kind
        module = run_code(code, limit_loops)
        with running(code):
            self.definition = Definition(module)
        check_rules_draw_nothing(module)
        self._rules_digest = digest_of_rules(code, module) if kind == OWN else ""
        self._notation = self.definition.notation
        self.width, self.height = self.definition.width, self.definition.height
        self.pass_move = self._notation.numbers.get("pass")
        self.separator = self._notation.separator
        self.extra_turns, self.has_score = self.definition.extra_turns, self.definition.has("score")
        self.hexagonal = bool(getattr(module, "HEXAGONAL", False))
        if kind.startswith("othello"):
            self.record_suffixes = (".txt", ".sgf")
        self._points = {point_name(self.width, cell): cell for cell in range(self.cells)}
        self._backend: FileBackend | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        """The text travels, so a worker on any machine needs no file."""
        return file_game, (self.code, self.kind)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, FileGame) and self._identity() == other._identity()

    def __hash__(self) -> int:
        return hash(self._identity())

    def _identity(self) -> object:
        return self.code.source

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

    def to_move(self, moves: Moves) -> int:
        return self.backend.after(moves).to_move if self.extra_turns else super().to_move(moves)

    def winner(self, moves: Moves) -> str | None:
        _, to_move, proof, legal = self.backend.after(moves)
        if legal:
            return None
        return "draw" if proof == 0 else COLOURS[to_move if proof > 0 else 1 - to_move]

    def score(self, moves: Moves, player: int) -> float | None:
        if not self.has_score:
            return None
        state, to_move, _, _ = self.backend.after(moves)
        try:
            with running(self.code):
                margin = self.definition.score(state, to_move)
        except InputError:  # The game can be played without it.
            if self.winner(moves):  # Before the end, a score is optional.
                warn_once(f"{self} has a wrong score, which is left out: see `azero check`")
            return None
        return (margin if player == to_move else -margin) + 0.0  # which turns -0.0 into 0.0

    def state(self, moves: Moves) -> State:
        return self.backend.after(moves).state

    def set_up(self, state: State, to_move: int) -> tuple[Game, Moves]:
        return _SetUpGame(self, state, to_move), ()

    def legal_moves(self, moves: Moves) -> list[int]:
        return self.backend.after(moves).legal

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
        state = self.state(moves)
        if self.definition.has("board"):
            try:
                with running(self.code):
                    return self.definition.board(state)
            except InputError:
                warn_once(f"{self} has a wrong board, which is left out: see `azero check`")
        if self.definition.has("draw"):
            with running(self.code):
                return str(self.definition.module.draw(state.copy()))
        return self.definition.stones_in(state) or str(state)

    def cell_of(self, moves: Moves, move: int) -> int | None:
        """The last point that it is named after, or else the one cell that it fills or captures."""
        if named := self._named_cells(move):
            return named[-1]
        changes = self._changes(moves, move)
        taken = [cell for cell, (_, after) in changes.items() if after]
        filled = [cell for cell in taken if not changes[cell][0]] or taken
        return filled[0] if len(filled) == 1 else None

    def origin_of(self, moves: Moves, move: int) -> int | None:
        """The first of two points in its name, or else the one cell that the mover leaves."""
        if named := self._named_cells(move):
            return named[0] if len(named) == 2 else None
        own = 1 + self.to_move(moves)
        left = [cell for cell, change in self._changes(moves, move).items() if change == (own, 0)]
        return left[0] if len(left) == 1 else None

    def _named_cells(self, move: int) -> list[int]:
        name = self.move_name(move).lower()
        points = found.groups() if (found := _FROM_AND_TO.fullmatch(name)) else (name,)
        return [self._points[each] for each in points] if set(points) <= self._points.keys() else []

    def _changes(self, moves: Moves, move: int) -> dict[int, tuple[int, int]]:
        """The stones before and after `move`, in each cell where they differ."""
        before, after = self.picture(moves), self.picture((*moves, move))
        if isinstance(before, str) or isinstance(after, str):
            return {}
        pairs = enumerate(zip(before, after, strict=True))
        return {cell: (old, new) for cell, (old, new) in pairs if old != new}

    def winning_cells(self, moves: Moves) -> tuple[int, ...]:
        if not self.definition.has("winning_cells") or self.winner(moves) not in COLOURS:
            return ()
        with running(self.code):
            cells = self.definition.module.winning_cells(self.state(moves).copy())
            return tuple(np.intersect1d(cells, np.arange(self.cells)).astype(int).tolist())


class _SetUpGame(FileGame):
    """The same rules, from another first position. No moves need lead there."""

    def __init__(self, usual: FileGame, state: State, to_move: int) -> None:
        vars(self).update(vars(usual))
        self._usual, self._state, self._first = usual, state, to_move
        self._backend = usual.backend.starting_from(state, to_move)

    def __reduce__(self) -> tuple[Any, ...]:
        return _SetUpGame, (self._usual, self._state, self._first)

    def __repr__(self) -> str:
        return f"<{self._usual!r}, from a position that was set up>"

    def _identity(self) -> object:
        return self.code.source, self._state.tobytes(), self._first

    def facts(self) -> dict[str, Any]:
        return self._usual.facts()

    def with_usual_start(self) -> Game:
        return self._usual

    def to_move(self, moves: Moves) -> int:
        return self.backend.after(moves).to_move


def _sizes(game: Outline) -> tuple[int, int, int, int, int]:
    return game.width, game.height, game.actions, game.planes(False), game.planes(True)
