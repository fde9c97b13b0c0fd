"""An opponent that grows with the net: the net's own earlier self.

Rollout MCTS soon loses every game, and then shows nothing. So a net that clearly beats the rival
becomes the next one. The score that picked it was likely a lucky one, and would inflate every
later rating. So the new rival's rating comes from a second match, on other openings.
"""

import math
from collections.abc import Callable, Sequence

from azero.arena.games import play_pair
from azero.arena.openings import random_openings
from azero.arena.results import MatchResult
from azero.arena.statistics import ELO_PER_LOGIT
from azero.games.position import Position
from azero.players.player import Player

PAIRS = 24
OUTGROWN = 0.7  # A net that scores this much becomes the rival.


class Rival:
    def __init__(self, first: Player, elo: float, check: Callable[[], None]) -> None:
        self._player, self._elo, self._check = first, elo, check
        self._openings = random_openings(first.game, 2 * PAIRS, 1)

    def rate(self, player: Player) -> float:
        """The player's Elo rating."""
        match = self._play(player, self._openings[:PAIRS])
        elo = self._elo + _lead(match)
        if match.score >= OUTGROWN:
            self._elo += _lead(self._play(player, self._openings[PAIRS:]))
            self._player = player
        return elo

    def _play(self, player: Player, openings: Sequence[Position]) -> MatchResult:
        pairs = []
        for seed, opening in enumerate(openings):
            self._check()
            pairs.append(play_pair(player, self._player, opening, seed))
        return MatchResult(pairs)


def _lead(match: MatchResult) -> float:
    """In Elo. The half point for each side (Haldane's) removes the logarithm's own bias."""
    points = match.score * match.games
    return ELO_PER_LOGIT * math.log((points + 0.5) / (match.games - points + 0.5))
