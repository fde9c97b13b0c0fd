"""What every player can do."""

import random
from abc import ABC, abstractmethod
from typing import Self

from azero.games.game import Game, Moves
from azero.games.position import Position
from azero.players import swap2
from azero.players.spec import PlayerSpec
from azero.search.analysis import Analysis, Limits, Variation
from azero.support.errors import InputError


class Forfeit(Exception):
    """A player crashed, hung or broke the rules, and loses this game. It can start another."""


class Player(ABC):
    """Plays one game at a time, and is not safe to share between threads.

    A searching player keeps its tree whenever a position continues the one before.
    """

    tactics: bool | None = None  # None for a player that has no such switch
    limits = Limits()  # the player's own budget
    searches = False  # If so, it can also value a position in which chance is to move.
    keeps_trees = False  # If so, each analysis has a copy of the search's tree.

    def __init__(self, spec: PlayerSpec, game: Game) -> None:
        self.spec, self.game = spec, game

    def analyse(self, position: Position, limits: Limits | None = None) -> Analysis:
        """Search `position`. `limits`, when given, replaces the player's own budget."""
        self._check(position)
        if not self.searches and position.chances:
            raise InputError(
                f"chance is to move after {position}, and {self.spec} cannot value that: "
                "add the outcome, or ask a net or rollout"
            )
        return self._analyse(position, limits or self.limits)

    def choose(self, position: Position, limits: Limits | None = None) -> int:
        """The move that `analyse` would report, without the cost of the report."""
        self._check(position)
        if position.chances:
            raise InputError(f"chance is to move after {position}, and no player: add the outcome")
        return self._choose(position, limits or self.limits)

    def swap2(self, position: Position, rng: random.Random, limits: Limits | None = None) -> Moves:
        """Its decision in the swap2 opening: see `swap2.py`."""
        return swap2.decide(self.analyse, position, limits or self.limits, rng)

    def traits(self) -> dict[str, str]:
        """Every setting that decides how it plays, so that a table can say what differed."""
        return dict(self.spec.written)

    def lines(self, count: int) -> list[Variation]:
        """The best few of its last search, or of the one that is polling `Limits.stop`."""
        return []

    def new_game(self, seed: int) -> None:  # noqa: B027
        """Forget everything, so that what follows depends on `seed` alone."""

    def close(self) -> None:  # noqa: B027
        """End any process that the player started."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @abstractmethod
    def _analyse(self, position: Position, limits: Limits) -> Analysis: ...

    def _choose(self, position: Position, limits: Limits) -> int:
        return self._analyse(position, limits).move

    def _check(self, position: Position) -> None:
        if position.game.with_usual_start() != self.game.with_usual_start():
            raise InputError(f"{self.spec} was loaded for {self.game}, not {position.game}")
        if position.finished:
            result = "a draw" if position.winner == "draw" else f"won by {position.winner}"
            raise InputError(f"the game {position} is finished, {result}: take back its last move")
