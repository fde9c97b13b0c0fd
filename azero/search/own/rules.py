"""A file's rules, ready for one game: compiled if they can be, and otherwise answered in Python."""

import ctypes
import functools
import threading
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from azero.games.game import Game
from azero.jit.compiled import is_silenced
from azero.jit.user_functions import Uncompilable
from azero.search.own import bridge
from azero.search.own.calls import HUGE
from azero.search.own.definition import OF_A_MOVE, OF_THE_PARENT, Definition
from azero.support.user_code import UserCode

_compiling = threading.Lock()


def rules_in(code: UserCode, game: Game) -> "Rules":
    """They are made once, and stay alive, since searches hold their addresses."""
    with _compiling:
        return _rules_in(code, game.with_usual_start())


class Rules:
    def __init__(self, code: UserCode, game: Game) -> None:
        self.definition = definition = Definition(code)
        self._game, self.is_compiled = game, True
        self._score = self._compiled("score", bridge.compile_score)
        self._rollout_move = self._compiled("rollout_move", self._compile_rollout_move)
        self._answers = self._scores, self._move  # A bound method would not outlive its `id`.
        self.rows = [row for row, name in enumerate(OF_A_MOVE) if name in definition.wanted]

    @property
    def score_addresses(self) -> tuple[int, int]:
        """See `calls.py`."""
        return self._score.address if self._score else 0, id(self._answers[0])

    @property
    def move_addresses(self) -> tuple[int, int]:
        return self._rollout_move.address if self._rollout_move else 0, id(self._answers[1])

    def _compiled(self, name: str, compile_it: Callable[[Definition], Any]) -> Any:
        definition = self.definition
        if not getattr(definition, name):
            return None
        try:
            if getattr(definition.module, "COMPILE", True):
                return compile_it(definition)
        except Uncompilable as why:
            if not is_silenced():  # A worker leaves that to the process that started it.
                why.announce(f"{name} in {definition.code.path}")
        self.is_compiled = False
        return None

    def _compile_rollout_move(self, definition: Definition) -> Any:
        if self._game.backend.keeps_planes:
            raise Uncompilable(f"A state of {self._game} is no array")
        return bridge.compile_rollout_move(definition, self._game.state(()))

    def _scores(self, parent: bytes, table: int, stride: int, count: int) -> tuple[int, bytes]:
        known = dict(zip(OF_THE_PARENT, np.frombuffer(parent).tolist(), strict=True))
        rows = {
            OF_A_MOVE[row]: _array_at(table + 8 * row * stride, count, ctypes.c_double).tolist()
            for row in self.rows
        }

        def ask() -> list[float]:
            moves = ({name: row[at] for name, row in rows.items()} for at in range(count))
            return [self.definition.score_of(known | move) for move in moves]

        if self._score:
            raise self.definition.explain("score", ask)
        return 0, np.clip(ask(), -HUGE, HUGE).tobytes()

    def _move(self, data: bytes, player: int, legal: int, count: int) -> tuple[int, bytes]:
        def ask() -> int:
            state = self._game.backend.state_from(data, player)
            return self.definition.move_in(state, player, _array_at(legal, count, ctypes.c_int16))

        if self._rollout_move:
            raise self.definition.explain("rollout_move", ask)
        return ask(), b""


_rules_in = functools.cache(Rules)


def _array_at(address: int, count: int, kind: Any) -> NDArray[Any]:
    return np.frombuffer((kind * count).from_address(address), kind)
