"""Which players can play which game, so that `azero play` needs no PLAYER."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from azero.formats import gomocup
from azero.games.catalog import built_in_game
from azero.games.game import Game, Outline
from azero.games.gomoku.rules import NAMED_RULES, NAMED_SIZES
from azero.games.solver import is_solvable
from azero.nets.finding import shipped_names
from azero.players.built_in import load_net
from azero.players.spec import PlayerSpec, parse_player
from azero.support.errors import InputError


@dataclass(frozen=True)
class Opponent:
    spec: PlayerSpec
    trained_on: Outline | None = None  # only a net has one

    @classmethod
    def of(cls, spec: PlayerSpec) -> "Opponent":
        return cls(spec, load_net(spec).game if spec.kind == "net" else None)

    def can_play(self, game: Game) -> bool:
        if self.trained_on:
            return not game.suitability(self.trained_on).problem
        if self.spec.kind == "engine":
            return gomocup.can_play(game)
        return self.spec.kind != "perfect" or is_solvable(game)


def built_in_opponents() -> list[Opponent]:
    names = [*shipped_names(), "rollout", "perfect", "random"]
    return [Opponent.of(parse_player(name)) for name in names]


def suited_to(game: Game, opponents: Sequence[Opponent]) -> list[Opponent]:
    """Those that can play `game`: nets first, the best suited of them leading."""
    able = [each for each in opponents if each.can_play(game)]
    nets = [(_misfit(net.trained_on, game), net) for net in able if net.trained_on]
    nets.sort(key=lambda pair: pair[0])
    related = [net for misfit, net in nets if misfit[0] < math.inf]
    return related + [each for each in able if not each.trained_on]


def best_shipped(game: Game) -> str:
    """The shipped five-in-a-row net that suits the board and the rule best."""
    boards = {n: built_in_game(n) for n in shipped_names() if n in NAMED_SIZES | NAMED_RULES}
    names = [name for name, board in boards.items() if not game.suitability(board).problem]
    if not names:
        raise InputError("no five-in-a-row net is installed: name a player, such as rollout")
    return min(names, key=lambda name: _misfit(boards[name], game))


def _misfit(trained_on: Outline, game: Game) -> tuple[float, int]:
    """Lowest for the net whose own rule and board are nearest; of two, the larger."""
    return game.suitability(trained_on).distance, -trained_on.cells
