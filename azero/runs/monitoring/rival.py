"""An opponent that grows with the net: the net's own earlier self.

Rollout MCTS soon loses every game, and then shows nothing. So a net that clearly beats the rival
becomes the next one. The score that picked it was likely a lucky one, and would inflate every
later rating. So the new rival's rating comes from a second match, on other openings.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from azero.arena.openings import random_openings
from azero.arena.results import MatchResult
from azero.arena.statistics import ELO_PER_LOGIT, Z95
from azero.runs.monitoring.nets_alone import play_alone
from azero.search.evaluator import Evaluator

MOST_PAIRS = 48  # of games in a match
OUTGROWN = 0.7  # A net that scores this much becomes the rival.


class Estimate(NamedTuple):
    elo: float = 0.0
    error: float = 0.0  # half the width of its 95% interval

    def plus(self, lead: "Estimate") -> "Estimate":
        return Estimate(self.elo + lead.elo, math.hypot(self.error, lead.error))


class Rival:
    def __init__(self, first: Evaluator, rating: Estimate, check: Callable[[], None]) -> None:
        self._net, self._rating, self._check = first, rating, check
        self._openings = random_openings(first.game, 2 * MOST_PAIRS, 1)

    def rate(self, net: Evaluator, pairs: int) -> Estimate:
        match = play_alone(net, self._net, self._openings[:pairs], self._check)
        rating = self._rating.plus(_lead(match))
        if match.score >= OUTGROWN:
            again = play_alone(net, self._net, self._openings[-pairs:], self._check)
            self._net, self._rating = net, self._rating.plus(_lead(again))
        return rating


def _lead(match: MatchResult) -> Estimate:
    """The half point for each side (Haldane's) removes the logarithm's own bias.

    The error is Woolf's, from the games that differ. It ignores draws, so it errs on the wide side.
    """
    shares, distinct = (match.score, 1 - match.score), 2 * sum(match.counts)
    won, lost = (share * match.games + 0.5 for share in shares)
    variance = sum(1 / (share * distinct + 0.5) for share in shares)
    return Estimate(ELO_PER_LOGIT * math.log(won / lost), Z95 * ELO_PER_LOGIT * math.sqrt(variance))
