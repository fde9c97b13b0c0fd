"""A game that one Python file defines, with functions on a NumPy array. See docs/own-game.md."""

import functools
import math
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from azero.games.from_file.chance import check_rules_draw_nothing
from azero.games.from_file.definition import Definition, State
from azero.games.from_file.digests import digest_of_rules
from azero.games.from_file.loops import limit_loops
from azero.games.from_file.names import Names
from azero.games.from_file.outline import OWN, OwnOutline
from azero.games.from_file.view import FileView
from azero.games.game import COLOURS, Game, Moves, Outline, Suitability, Symmetries, unrelated
from azero.games.notation import Records
from azero.support.errors import InputError, warn_once
from azero.support.user_code import UserCode, run_code, running

if TYPE_CHECKING:
    from azero.games.from_file.backend import FileBackend

_compiling = threading.Lock()


class Extras(NamedTuple):
    """What a built-in game offers beyond its file."""

    records: Records = Records()
    has_pits: bool = False


@functools.cache
def file_game(code: UserCode, kind: str, extras: Extras) -> "FileGame":
    """`kind` is OWN, or a built-in game's name. Each game is made, and compiled, only once."""
    return FileGame(code, kind, extras)


class FileGame(Game):
    def __init__(self, code: UserCode, kind: str, extras: Extras) -> None:
        self.code, self.kind, self._extras = code, kind, extras
        self._identity: object = code.source
        module = run_code(code, limit_loops)
        with running(code):
            self.definition = Definition(module)
        check_rules_draw_nothing(module)
        self._rules_digest = digest_of_rules(code, module) if kind == OWN else ""
        self.width, self.height = self.definition.width, self.definition.height
        self.extra_turns, self.has_score = self.definition.extra_turns, self.definition.has("score")
        self.notation.records = extras.records
        self._view = FileView(self, code, self.definition, extras.has_pits)
        self._backend: FileBackend | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        """The text travels, so a worker on any machine needs no file."""
        return file_game, (self.code, self.kind, self._extras)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, FileGame) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def __repr__(self) -> str:
        return f"make_game({self.code.path if self.kind == OWN else self.kind!r})"

    @property
    def name(self) -> str:
        if self.kind != OWN:
            return self.kind
        return "".join(c if c.isprintable() else "?" for c in Path(self.code.path).name)

    @property
    def notation(self) -> Names:
        return self.definition.notation

    @property
    def view(self) -> FileView:
        return self._view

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

    def suitability(self, trained_on: Outline) -> Suitability:
        if not isinstance(trained_on, FileGame | OwnOutline) or _sizes(trained_on) != _sizes(self):
            return unrelated(trained_on, self)
        return Suitability(distance=0 if trained_on == self else math.inf)  # Sizes agree by chance.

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
            others = self.notation.some(legal)
            raise InputError(f"{self.move_name(move)} is not legal here: choose from {others}")


class _SetUpGame(FileGame):
    """The same rules, from another first position. No moves need lead there."""

    def __init__(self, usual: FileGame, state: State, to_move: int) -> None:
        vars(self).update(vars(usual))
        self._usual, self._state, self._first = usual, state, to_move
        self._identity = self.code.source, state.tobytes(), to_move
        self._backend = usual.backend.starting_from(state, to_move)
        self._view = FileView(self, self.code, self.definition, self._extras.has_pits)

    def __reduce__(self) -> tuple[Any, ...]:
        return _SetUpGame, (self._usual, self._state, self._first)

    def __repr__(self) -> str:
        return f"<{self._usual!r}, from a position that was set up>"

    def facts(self) -> dict[str, Any]:
        return self._usual.facts()

    def with_usual_start(self) -> Game:
        return self._usual

    def to_move(self, moves: Moves) -> int:
        return self.backend.after(moves).to_move


def _sizes(game: Outline) -> tuple[int, int, int, int, int]:
    return game.width, game.height, game.actions, game.planes(False), game.planes(True)
