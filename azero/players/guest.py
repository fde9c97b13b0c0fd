"""Players that a user brings: a loaded one, a function of the position, or a Python file."""

import inspect
import reprlib
from collections.abc import Callable
from functools import partial
from typing import Any

from azero.games.game import Game
from azero.games.position import Position
from azero.players.player import Player
from azero.players.spec import PlayerSpec
from azero.search.analysis import Analysis, Candidate, Limits
from azero.support.errors import InputError
from azero.support.text import printable
from azero.support.user_code import run_code, running

Chooser = Callable[[Position], int | str]


def guest_spec(guest: Player | Chooser) -> PlayerSpec:
    if isinstance(guest, Player):
        name = str(guest.spec)
    else:
        name = getattr(guest, "__name__", type(guest).__name__)
    return PlayerSpec("guest", name, guest=guest)


class GuestPlayer(Player):
    """Closing it leaves the guest open, since that belongs to the caller."""

    def __init__(self, spec: PlayerSpec, game: Game) -> None:
        super().__init__(spec, game)
        self._loaded = spec.guest if isinstance(spec.guest, Player) else None

    def new_game(self, seed: int) -> None:
        if self._loaded:
            self._loaded.new_game(seed)

    def _analyse(self, position: Position, limits: Limits) -> Analysis:
        if self._loaded:
            return Analysis(position, self._loaded.choose(position))
        return Analysis(position, _legal_answer(self.spec, position, self.spec.guest(position)))


def _legal_answer(spec: PlayerSpec, position: Position, answer: Any) -> int:
    """The move that a user's function has returned."""
    try:
        move = position.notation.read(answer)
        position.play_fairly(move)
    except InputError as error:  # a forfeit would hide the mistake in a score
        message = f"{spec} returned {reprlib.repr(answer)} for the position {position}: {error}"
        raise InputError(printable(message)) from None
    return move


def _check_options(spec: PlayerSpec, move: Callable[..., Any], options: dict[str, Any]) -> None:
    try:
        signature = inspect.signature(move)
    except ValueError:  # Some built-in functions have none.
        return
    try:
        signature.bind("position", **options)
    except TypeError as problem:
        raise InputError(
            printable(
                f"cannot call move{signature} in {spec.who}: {problem}. "
                "It gets the position, and then any options, as in FILE.py:depth=3"
            )
        ) from None


class FilePlayer(Player):
    """A file with `move(position, **options)`. What it prints goes to standard error."""

    def __init__(self, spec: PlayerSpec, game: Game) -> None:
        super().__init__(spec, game)
        assert spec.code, "`parse_player` has read the file"
        self._code = spec.code
        move = getattr(run_code(spec.code), "move", None)
        if not callable(move):
            raise InputError(
                f"{spec.who} is no player: add `def move(position)`. "
                "A game's file goes after --game"
            )
        options = {key: spec.option(key) for key in spec.written}
        _check_options(spec, move, options)
        self._move = partial(move, **options)

    def _analyse(self, position: Position, limits: Limits) -> Analysis:
        try:
            with running(self._code):
                answer = self._move(position)
        except InputError as error:
            raise InputError(f"{error}, in the position {position}") from None
        move = _legal_answer(self.spec, position, answer)
        return Analysis(position, move, moves=(Candidate(move, None, 0, None),), line=(move,))
