"""An opponent that grows with the net: the net's own earlier self.

Rollout MCTS soon loses every game, and then shows nothing. A rival is replaced once it is clearly
beaten, and each one's rating is carried over to the next.
"""

from collections.abc import Callable

from azero.arena.games import play_pair
from azero.arena.openings import random_openings
from azero.arena.results import MatchResult
from azero.arena.statistics import ELO_PER_LOGIT, logit
from azero.players.player import Player

PAIRS = 24
OUTGROWN = 0.7  # A net that scores this much becomes the rival.


class Rival:
    def __init__(self, first: Player, elo: float, check: Callable[[], None]) -> None:
        self._player, self._elo, self._check = first, elo, check
        self._openings = random_openings(first.game, PAIRS, 1)

    def rate(self, player: Player) -> float:
        """The player's Elo rating."""
        pairs = []
        for seed, opening in enumerate(self._openings):
            self._check()
            pairs.append(play_pair(player, self._player, opening, seed))
        match = MatchResult(pairs)
        elo = self._elo + ELO_PER_LOGIT * logit(match.score, 0.5 / match.games)
        if match.score >= OUTGROWN:
            self._player, self._elo = player, elo
        return elo
