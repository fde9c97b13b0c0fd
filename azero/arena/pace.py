"""What rollout MCTS costs in a game that is not compiled. One playout may take milliseconds."""

import functools
import random
from collections.abc import Iterable

from azero.arena.openings import random_game
from azero.games.game import Game
from azero.games.position import Position
from azero.players.built_in import open_player
from azero.players.spec import parse_player
from azero.search.analysis import Limits

_TIMED_SECONDS = 0.1


def affordable(game: Game, budgets: Iterable[int], games: int, seconds: float) -> list[int]:
    """The rollout budgets with which one core plays so many `games` within `seconds`.

    A compiled game keeps them all, so that its matches do not depend on the machine.
    """
    if game.backend.is_compiled:
        return list(budgets)
    return [sims for sims in budgets if sims * games * seconds_a_game(game) <= seconds]


@functools.cache
def seconds_a_game(game: Game) -> float:
    """For one side's moves, at one simulation each. It is timed halfway through a random game."""
    positions = [Position(game), *random_game(game, random.Random(0))]
    with open_player(parse_player("rollout"), game) as player:
        search = player.analyse(positions[len(positions) // 2], Limits(seconds=_TIMED_SECONDS))
    return len(positions) / 2 * search.seconds / max(1, search.simulations)
