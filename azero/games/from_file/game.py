"""A game that one Python file defines, or that an adapter makes look so. See docs/own-game.md."""

import functools
import math
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from azero.games.from_file.definition import State
from azero.games.from_file.digests import digest_of_rules, digest_of_text
from azero.games.from_file.loading import define
from azero.games.from_file.names import NamesByPosition
from azero.games.from_file.outline import OWN, OwnOutline
from azero.games.from_file.steadiness import check_replays_alike, check_rules_draw_nothing
from azero.games.from_file.view import FileView
from azero.games.game import COLOURS, Game, Moves, Outline, Suitability, Symmetries, unrelated
from azero.games.notation import Notation, Records
from azero.games.options import join_options
from azero.jit.loops import module_of
from azero.support.constants import Value
from azero.support.errors import InputError, warn_once
from azero.support.user_code import UserCode, running

if TYPE_CHECKING:
    from azero.games.from_file.backend import FileBackend

_compiling = threading.Lock()


class Extras(NamedTuple):
    """What a built-in game offers beyond its file."""

    records: Records = Records()
    has_pits: bool = False
    implied: tuple[tuple[str, Value], ...] = ()  # the options that its name stands for


@functools.cache
def file_game(code: UserCode, kind: str, extras: Extras) -> "FileGame":
    """`kind` is OWN, or else the game's name. Each game is made, and compiled, only once."""
    return FileGame(code, kind, extras)


def _unpickled(code: UserCode, kind: str, extras: Extras, may_compile: bool) -> "FileGame":
    """A worker does not try again what has failed to compile."""
    game = file_game(code, kind, extras)
    game.may_compile &= may_compile
    return game


class FileGame(Game):
    def __init__(self, code: UserCode, kind: str, extras: Extras) -> None:
        self.code, self.kind, self._extras = code, kind, extras
        self.options = {
            key: value for key, value in code.options if key not in dict(extras.implied)
        }
        texts = [code.source or code.path, *(each.source for each in code.neighbours)]
        self._identity: object = *texts, code.options
        module = module_of(code)
        self._rules_digest = digest_of_rules(code, module)  # before play can change any value
        self.definition = define(code, module)
        if not self.definition.is_array:
            self._rules_digest = digest_of_text(code)
        if kind == OWN:
            check_rules_draw_nothing(module)
            check_replays_alike(code, self.definition)
        self.may_compile = bool(getattr(self.definition.module, "COMPILE", True))
        self.has_chance = self.definition.has_chance
        self._notation: Notation = self.definition.notation
        if self.definition.is_adapted and self.definition.has("names_in"):
            self._notation = NamesByPosition(self, self.definition.module.names_in)
        self.width, self.height = self.definition.width, self.definition.height
        self.extra_turns, self.has_score = self.definition.extra_turns, self.definition.has("score")
        self.notation.records = extras.records
        self._view = FileView(self, code, self.definition, extras.has_pits)
        self._backend: FileBackend | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        """The text travels, so a worker on any machine needs no file."""
        return _unpickled, (self.code, self.kind, self._extras, self.may_compile)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, FileGame) and self._identity == other._identity

    def __hash__(self) -> int:
        return hash(self._identity)

    def __repr__(self) -> str:
        name = self.code.path if self.kind == OWN else self.kind
        return f"make_game({join_options(name, self.options)!r})"

    @property
    def name(self) -> str:
        return join_options(self._file if self.kind == OWN else self.kind, self.options)

    @property
    def _file(self) -> str:
        return "".join(c if c.isprintable() else "?" for c in Path(self.code.path).name)

    @property
    def notation(self) -> Notation:
        return self._notation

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
            if not self._backend:
                self._backend = FileBackend(self, self.code, self.definition, self._compiled())
        return self._backend

    def _compiled(self) -> Any:
        from azero.games.from_file.bridge import compile_rules
        from azero.jit.user_functions import Uncompilable

        try:
            return compile_rules(self.code, self.definition) if self.may_compile else None
        except Uncompilable as why:
            self.may_compile = False
            why.announce(self.code.path)
            return None

    @functools.cached_property
    def fingerprint(self) -> str:
        return self.backend.fingerprint()

    def planes(self, threat_planes: bool) -> int:
        return self.definition.all_planes if threat_planes else self.definition.plain_planes

    def facts(self) -> dict[str, Any]:
        if self.kind != OWN:
            return {"kind": self.kind} | ({"options": self.options} if self.options else {})
        digests = self.fingerprint, self._rules_digest
        return OwnOutline(self._file, *_sizes(self), *digests, self.options).facts()

    def symmetries(self) -> Symmetries:
        return self.definition.symmetries

    def suitability(self, trained_on: Outline) -> Suitability:
        if not isinstance(trained_on, FileGame | OwnOutline) or _sizes(trained_on) != _sizes(self):
            return unrelated(trained_on, self)
        return Suitability(distance=0 if trained_on == self else math.inf)  # Sizes agree by chance.

    def to_move(self, moves: Moves) -> int:
        return self.backend.after(moves).to_move if self.extra_turns else super().to_move(moves)

    def winner(self, moves: Moves) -> str | None:
        _, to_move, proof, legal, _ = self.backend.after(moves)
        if legal:
            return None
        return "draw" if proof == 0 else COLOURS[to_move if proof > 0 else 1 - to_move]

    def score(self, moves: Moves, player: int) -> float | None:
        if not self.has_score:
            return None
        state, to_move = self.state(moves), self.to_move(moves)
        try:
            with running(self.code):
                margin = self.definition.score(state, to_move)
        except InputError:  # The game can be played without it.
            if self.winner(moves):  # Before the end, a score is optional.
                warn_once(f"{self} has a wrong score, which is left out: see `azero check`")
            return None
        return (margin if player == to_move else -margin) + 0.0  # which turns -0.0 into 0.0

    def state(self, moves: Moves) -> State:
        return self.backend.state(moves)

    def set_up(self, state: State, to_move: int) -> tuple[Game, Moves]:
        return _SetUpGame(self, state, to_move), ()

    def legal_moves(self, moves: Moves) -> list[int]:
        return self.backend.after(moves).legal

    def chances(self, moves: Moves) -> dict[int, float] | None:
        return self.backend.after(moves).chances if self.has_chance else None

    def check_move(self, moves: Moves, move: int) -> None:
        if move not in (legal := self.legal_moves(moves)):
            names = self.notation.after(moves)
            raise InputError(
                f"{names.name(move)} is not legal here: choose from {names.some(legal)}"
            )


class _SetUpGame(FileGame):
    """The same rules, from another first position. No moves need lead there."""

    def __init__(self, usual: FileGame, state: State, to_move: int) -> None:
        vars(self).update(vars(usual))
        self._usual, self._state, self._first = usual, state, to_move
        self._identity = usual._identity, state.tobytes(), to_move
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
