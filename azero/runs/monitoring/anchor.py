"""The opponent that all runs of a game share: its shipped net, which is rated 0.

A rating is one match against it, always on the same openings. So it depends on the net alone, and
not on the run's earlier matches or on the machine's load. Two runs' ratings can thus be compared.
"""

from collections.abc import Callable

from azero.arena.openings import random_openings
from azero.arena.results import MatchResult
from azero.games.game import Game
from azero.nets.loading import open_evaluator
from azero.players.built_in import load_net
from azero.players.opponents import built_in_opponents, suited_to
from azero.players.spec import PlayerSpec
from azero.runs.monitoring.nets_alone import play_alone
from azero.search.evaluator import Evaluator

PAIRS = 96  # of games in a match


def shipped_net(game: Game) -> PlayerSpec | None:
    """The one that suits the game best, if any can play it."""
    best = suited_to(game, built_in_opponents())[0]
    return best.spec if best.trained_on else None


class Anchor:
    def __init__(self, shipped: PlayerSpec, game: Game, check: Callable[[], None]) -> None:
        self._net, self._check = open_evaluator(load_net(shipped), game=game), check
        self._openings = random_openings(game, PAIRS, 1)

    def play(self, net: Evaluator) -> MatchResult:
        return play_alone(net, self._net, self._openings, self._check)
