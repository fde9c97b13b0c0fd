"""Which players can play which game, so that `azero play` needs no PLAYER."""

from collections.abc import Sequence
from dataclasses import dataclass

from azero.games.game import Game, Outline
from azero.games.gomoku.rules import FIVE, Gomoku
from azero.games.gomoku.solver import is_solvable
from azero.nets.checkpoint import load_checkpoint
from azero.nets.finding import find_checkpoint, shipped_names
from azero.players.spec import PlayerSpec, parse_player

# How much a net's other rule counts against it, in points of a board's side.
_OTHER_OVERLINES, _OTHER_GAME = 0.4, 20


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
    """Lowest for the net whose own rule and board are nearest; of two, the larger."""
    gap = abs(trained_on.cells**0.5 - game.cells**0.5)
    if isinstance(trained_on, Gomoku) and isinstance(game, Gomoku) and trained_on.rule != game.rule:
        alike = (trained_on.fouls, trained_on.closing) == (game.fouls, game.closing)
        gap += _OTHER_OVERLINES if alike else _OTHER_GAME
    return gap, -trained_on.cells
