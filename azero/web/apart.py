"""A player from a user's file, in a process of its own.

A thread cannot be stopped, so a function that never returns would use up the server's threads.
"""

import contextlib
import time
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from functools import partial

from azero.games.game import Game, Moves
from azero.games.position import Position
from azero.players.built_in import open_player
from azero.players.player import Player
from azero.players.spec import PlayerSpec
from azero.search.analysis import Analysis, Limits
from azero.support.errors import InputError, RunError
from azero.support.user_code import summary
from azero.workers.pool import Pool

PATIENCE = 60.0  # seconds, to start and then for each move
_POLL = 0.05


class PlayerApart(Player):
    """Its process starts when it is needed, and is ended if it is late or nobody waits for it."""

    def __init__(self, spec: PlayerSpec, game: Game) -> None:
        super().__init__(spec, game)
        self._pool: Pool | None = None

    def start(self, limits: Limits) -> None:
        if self._pool is None:
            self._pool = Pool(partial(_mover, self.spec, self.game), f"{self.spec} has crashed")
            self._pool.grow(1)
            self._ask(None, limits)

    def close(self) -> None:
        if self._pool:
            self._pool.close()
        self._pool = None

    def _analyse(self, position: Position, limits: Limits) -> Analysis:
        self.start(limits)
        return Analysis(position, self._ask(position.moves, limits))

    def _ask(self, moves: Moves | None, limits: Limits) -> int:
        assert self._pool is not None
        answer, deadline = self._pool.submit(moves), time.monotonic() + PATIENCE
        while not wait([answer], _POLL).done:
            if limits.stop and limits.stop():
                self.close()
                raise RunError(f"{self.spec} was stopped")
            if time.monotonic() > deadline:
                self.close()
                raise RunError(f"{self.spec} gave no move in {PATIENCE:g} seconds")
        return int(answer.result())


@contextlib.contextmanager
def _mover(spec: PlayerSpec, game: Game) -> Iterator[Callable[[Moves | None], int]]:
    """Runs in that process. Without `moves`, it only runs the file."""
    player: Player | None = None

    def move(moves: Moves | None) -> int:
        nonlocal player
        try:
            player = player or open_player(spec, game)
            return -1 if moves is None else player.choose(Position(game, moves))
        except (InputError, RunError):
            raise
        except BaseException as error:  # such as a KeyboardInterrupt that the file has raised
            raise InputError(f"{spec}: {summary(error)}") from None

    yield move
