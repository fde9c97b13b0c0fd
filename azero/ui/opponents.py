"""Which players can play which game, so that `azero play` needs no PLAYER."""

from collections.abc import Sequence
from dataclasses import dataclass

from azero.formats.record import FIVE
from azero.games.game import Game, Outline
from azero.games.gomoku.rules import Gomoku
from azero.games.gomoku.solver import is_solvable
from azero.nets.checkpoint import load_checkpoint
from azero.nets.finding import find_checkpoint, shipped_names
from azero.players.spec import PlayerSpec, parse_player


@dataclass(frozen=True)
class Opponent:
    spec: PlayerSpec
    trained_on: Outline | None = None  # only a net has one

    @classmethod
    def of(cls, spec: PlayerSpec) -> "Opponent":
        if spec.kind != "net":
            return cls(spec)
        return cls(spec, load_checkpoint(find_checkpoint(spec.who)).game)

    def can_play(self, game: Game) -> bool:
        if self.trained_on:
            return game.suits(self.trained_on)
        if self.spec.kind == "engine":
            return isinstance(game, Gomoku) and game.connect == FIVE
        return self.spec.kind != "perfect" or is_solvable(game)


def built_in_opponents() -> list[Opponent]:
    names = [*shipped_names(), "rollout", "perfect", "random"]
    return [Opponent.of(parse_player(name)) for name in names]


def suited_to(game: Game, opponents: Sequence[Opponent]) -> list[Opponent]:
    """Those that can play `game`: nets first, the best suited of them leading."""
    if not isinstance(game, Gomoku):  # another game's net may have the same sizes by chance
        opponents = [each for each in opponents if each.trained_on in (None, game)]

    def rank(opponent: Opponent) -> tuple[float, int]:
        return misfit(opponent.trained_on, game) if opponent.trained_on else (float("inf"), 0)

    return sorted((opponent for opponent in opponents if opponent.can_play(game)), key=rank)


def misfit(trained_on: Outline, game: Game) -> tuple[float, int]:
    """Lowest for the net whose own board is nearest in its side; of two, the larger."""
    return abs(trained_on.cells**0.5 - game.cells**0.5), -trained_on.cells
