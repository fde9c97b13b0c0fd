"""Rates the net as often as its share of the run's time allows.

The opponent is the game's `Anchor`. A game without one has only a `Rival`, whose ratings show how
one run improves, and cannot be compared with those of another.
"""

import math
import time
from typing import NamedTuple

from azero.arena.openings import random_openings
from azero.arena.results import MatchResult
from azero.arena.statistics import ELO_PER_LOGIT, Z95, logit
from azero.games.game import Game
from azero.nets.checkpoint import Checkpoint
from azero.nets.loading import open_evaluator
from azero.players.built_in import load_net
from azero.players.opponents import built_in_opponents, suited_to
from azero.players.spec import PlayerSpec
from azero.runs.monitoring.matches import Check, play_alone
from azero.runs.verdict import Rows
from azero.search.evaluator import Evaluator

ELO, ELO_LOW, ELO_HIGH = ELO_KEYS = "strength/elo", "strength/elo_low", "strength/elo_high"
VS_SHIPPED = "strength/vs_shipped"  # A row has this score if its rating is from the anchor.
ANCHOR_PAIRS = 96  # of games in a match
_FEWEST_PAIRS, _FIRST_PAIRS, _MOST_PAIRS = 4, 8, 48  # in a match against a rival
OUTGROWN = 0.7  # A net that scores this much becomes the rival.
_RATINGS = 14  # A rival's matches are shortened until a run has time for about this many.


def shipped_net(game: Game) -> PlayerSpec | None:
    """The one that suits the game best, if any can play it."""
    best = suited_to(game, built_in_opponents())[0]
    return best.spec if best.trained_on else None


class Anchor:
    """The opponent that all runs of a game share: its shipped net, which is rated 0.

    A rating is one match, always on the same openings. So it depends on the net alone, and not on
    the run's earlier matches or on the machine's load. Two runs' ratings can thus be compared.
    """

    def __init__(self, shipped: PlayerSpec, game: Game, check: Check) -> None:
        self._net, self._check = open_evaluator(load_net(shipped), game=game), check
        self._openings = random_openings(game, ANCHOR_PAIRS, 1)

    def rate(self, net: Evaluator) -> dict[str, float]:
        """A net that scores nothing is rated as if it had scored a quarter of a point."""
        match = play_alone(net, self._net, self._openings, self._check)
        scores, margin = (match.score, match.score_low, match.score_high), 0.25 / match.games
        ratings = (ELO_PER_LOGIT * logit(score, margin) for score in scores)
        return dict(zip(ELO_KEYS, ratings, strict=True)) | {VS_SHIPPED: match.score}


class Estimate(NamedTuple):
    elo: float = 0.0
    error: float = 0.0  # half the width of its 95% interval

    def plus(self, lead: "Estimate") -> "Estimate":
        return Estimate(self.elo + lead.elo, math.hypot(self.error, lead.error))


class Rival:
    """An opponent that grows with the net: the net's own earlier self.

    Rollout MCTS soon loses every game, and then shows nothing. So a net that clearly beats the
    rival becomes the next one. The score that picked it was likely a lucky one, and would inflate
    every later rating. So the new rival's rating comes from a second match, on other openings.
    """

    def __init__(self, first: Evaluator, rating: Estimate, check: Check) -> None:
        self._net, self._rating, self._check = first, rating, check
        self._openings = random_openings(first.game, 2 * _MOST_PAIRS, 1)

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


class Strength:
    def __init__(
        self, net: Checkpoint, anchor: Anchor | None, earlier: Rows, share: float, check: Check
    ) -> None:
        """`share` is of the run's time. `net` is the first rival, and `earlier` has its rating."""
        last = next((row for row in reversed(earlier) if ELO in row), {ELO: 0.0})
        rating = Estimate(last[ELO], last.get(ELO_HIGH, last[ELO]) - last[ELO])
        self._opponent = anchor or Rival(open_evaluator(net), rating, check)
        self._share, self._seconds, self._pairs = share, 0.0, _FIRST_PAIRS

    def before_training(self, net: Checkpoint) -> dict[str, float]:
        if isinstance(self._opponent, Anchor):
            return self._opponent.rate(open_evaluator(net))
        return _chained(Estimate())

    def is_due(self, trained_seconds: float) -> bool:
        return self._seconds <= self._share * trained_seconds

    def rate(self, net: Checkpoint, planned_seconds: float) -> dict[str, float]:
        """`planned_seconds` is how long the run is expected to train in all."""
        began = time.perf_counter()
        if isinstance(self._opponent, Anchor):
            scalars = self._opponent.rate(open_evaluator(net))
        else:
            scalars = _chained(self._opponent.rate(open_evaluator(net), self._pairs))
        took, allowed = time.perf_counter() - began, self._share * planned_seconds / _RATINGS
        self._seconds += took
        self._pairs = min(_MOST_PAIRS, max(_FEWEST_PAIRS, round(self._pairs * allowed / took)))
        return scalars


def _chained(rating: Estimate) -> dict[str, float]:
    elo, error = rating
    return {ELO: elo, ELO_LOW: elo - error, ELO_HIGH: elo + error}
