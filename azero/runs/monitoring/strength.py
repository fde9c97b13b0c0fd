"""Rates the net as often as its share of the run's time allows.

The opponent is the game's `Anchor`. A game without one has only a `Rival`, whose ratings show how
one run improves, and cannot be compared with those of another.
"""

import time
from collections.abc import Callable, Mapping, Sequence

from azero.arena.results import MatchResult
from azero.arena.statistics import ELO_PER_LOGIT, logit
from azero.nets.checkpoint import Checkpoint
from azero.nets.loading import open_evaluator
from azero.runs.monitoring.anchor import Anchor
from azero.runs.monitoring.rival import MOST_PAIRS, Estimate, Rival

ELO, ELO_LOW, ELO_HIGH = ELO_KEYS = "strength/elo", "strength/elo_low", "strength/elo_high"
VS_SHIPPED = "strength/vs_shipped"  # A row has this score if its rating is from the anchor.
_FEWEST_PAIRS, _FIRST_PAIRS = 4, 8
_RATINGS = 14  # A rival's matches are shortened until a run has time for about this many.

Row = Mapping[str, float]


class Strength:
    def __init__(
        self,
        net: Checkpoint,
        anchor: Anchor | None,
        earlier: Sequence[Row],
        share: float,
        check: Callable[[], None],
    ) -> None:
        """`share` is of the run's time. `net` is the first rival, and `earlier` has its rating."""
        last = next((row for row in reversed(earlier) if ELO in row), {ELO: 0.0})
        rating = Estimate(last[ELO], last.get(ELO_HIGH, last[ELO]) - last[ELO])
        self._opponent = anchor or Rival(open_evaluator(net), rating, check)
        self._share, self._seconds, self._pairs = share, 0.0, _FIRST_PAIRS

    def before_training(self, net: Checkpoint) -> dict[str, float]:
        if isinstance(self._opponent, Anchor):
            return _anchored(self._opponent.play(open_evaluator(net)))
        return _chained(Estimate())

    def is_due(self, trained_seconds: float) -> bool:
        return self._seconds <= self._share * trained_seconds

    def rate(self, net: Checkpoint, planned_seconds: float) -> dict[str, float]:
        """`planned_seconds` is how long the run is expected to train in all."""
        began = time.perf_counter()
        if isinstance(self._opponent, Anchor):
            scalars = _anchored(self._opponent.play(open_evaluator(net)))
        else:
            scalars = _chained(self._opponent.rate(open_evaluator(net), self._pairs))
        took, allowed = time.perf_counter() - began, self._share * planned_seconds / _RATINGS
        self._seconds += took
        self._pairs = min(MOST_PAIRS, max(_FEWEST_PAIRS, round(self._pairs * allowed / took)))
        return scalars


def _anchored(match: MatchResult) -> dict[str, float]:
    """A net that scores nothing is rated as if it had scored a quarter of a point."""
    scores, margin = (match.score, match.score_low, match.score_high), 0.25 / match.games
    ratings = (ELO_PER_LOGIT * logit(score, margin) for score in scores)
    return dict(zip(ELO_KEYS, ratings, strict=True)) | {VS_SHIPPED: match.score}


def _chained(rating: Estimate) -> dict[str, float]:
    elo, error = rating
    return {ELO: elo, ELO_LOW: elo - error, ELO_HIGH: elo + error}
