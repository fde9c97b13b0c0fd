"""What a match's score proves: its interval, and the sequential test.

The two games of a pair share an opening, so they are not independent, but pairs are. Everything
here therefore works on `counts`: how many pairs scored 0, 1/4, 1/2, 3/4 and 1. Repeated
games are discounted before that, so a count need not be whole.
"""

import math
from collections.abc import Callable, Sequence

PAIR_SCORES = (0.0, 0.25, 0.5, 0.75, 1.0)
Z95 = 1.959964  # standard deviations that hold 95% of a normal distribution
ELO_PER_LOGIT = 400 / math.log(10)

FALSE_ALARM = 0.025  # chance that the sequential test calls one of two equal players stronger
MISS = 0.05  # chance that it overlooks a difference as large as its margin
_HAIR = 1e-9  # keeps a search for a root off the ends of its range, where a division fails


def expected_score(elo: float) -> float:
    """The mean score of a player who is `elo` points above its opponent."""
    return 1 / (1 + math.exp(-elo / ELO_PER_LOGIT))


def logit(score: float, margin: float = 1e-9) -> float:
    """Elo in other units. `margin` keeps it finite at scores of 0 and 1."""
    score = min(max(score, margin), 1 - margin)
    return math.log(score / (1 - score))


def mean_score(counts: Sequence[float]) -> float:
    return sum(n * score for n, score in zip(counts, PAIR_SCORES, strict=True)) / sum(counts)


def score_interval(counts: Sequence[float]) -> tuple[float, float]:
    """The 95% interval of the true score: Wilson's, widened from two outcomes to five.

    Each candidate score is judged by the variance that pairs would have if it were the truth.
    The observed variance would not do: it is zero after all draws or all wins.
    """
    pairs, observed = sum(counts), mean_score(counts)

    def excess(score: float) -> float:
        """Above zero if `score` is too far from the observed one."""
        chances = zip(_likeliest_chances(counts, score), PAIR_SCORES, strict=True)
        variance = sum(chance * (x - score) ** 2 for chance, x in chances)
        return (observed - score) ** 2 - Z95**2 * variance / pairs

    low = _root(excess, 0.0, observed - _HAIR) if observed > 0 else 0.0
    high = _root(excess, observed + _HAIR, 1.0) if observed < 1 else 1.0
    return low, high


def sequential_verdict(counts: Sequence[float], margin: float) -> str | None:
    """`stronger`, `weaker`, `even` (less than `margin` Elo apart), or None to play on.

    Two of Wald's probability ratio tests run side by side, of equal strength against `margin`
    more and against `margin` less. Their error rates allow for a look after every pair.
    """
    equal = _log_likelihood(counts, 0.5)
    stronger = _log_likelihood(counts, expected_score(margin)) - equal
    weaker = _log_likelihood(counts, expected_score(-margin)) - equal
    evidence = max(stronger, weaker)
    if evidence >= math.log((1 - MISS) / FALSE_ALARM):
        return "stronger" if stronger > weaker else "weaker"
    return "even" if evidence <= math.log(MISS / (1 - FALSE_ALARM)) else None


def _log_likelihood(counts: Sequence[float], score: float) -> float:
    chances = _likeliest_chances(counts, score)
    return sum(n * math.log(chance) for n, chance in zip(counts, chances, strict=True) if n)


def _likeliest_chances(counts: Sequence[float], score: float) -> list[float]:
    """Of all chances of the five outcomes that average to `score`, the best fit to `counts`.

    By Lagrange, each is its observed share divided by `1 + tilt * (outcome - score)`.
    """
    pairs = sum(counts)
    terms = [(n / pairs, x - score) for n, x in zip(counts, PAIR_SCORES, strict=True)]
    seen = [(share, gap) for share, gap in terms if share]

    def mean_gap(tilt: float) -> float:
        return sum(share * gap / (1 + tilt * gap) for share, gap in seen)

    tilt = _root(mean_gap, -1 / (1 - score), 1 / score)
    chances = [share / (1 + tilt * gap) for share, gap in terms]
    # If the outcomes seen cannot reach `score`, what is left belongs to an extreme not yet seen.
    chances[0 if tilt > 0 else -1] += max(0.0, 1 - sum(chances))
    return chances


def _root(function: Callable[[float], float], low: float, high: float) -> float:
    """Where `function` is zero, or else the end of the range at which it is nearest to that."""
    from scipy.optimize import brentq  # slow to import

    low, high = low + _HAIR * (high - low), high - _HAIR * (high - low)
    if function(low) * function(high) > 0:
        return min(low, high, key=lambda end: abs(function(end)))
    return float(brentq(function, low, high))
