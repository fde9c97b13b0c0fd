"""Elo ratings from one joint fit of many matches, with the anchor at 0."""

import itertools
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.csgraph import shortest_path
from scipy.special import expit

from azero.arena.games import derive_seed
from azero.arena.match import Arena, Pairing
from azero.arena.results import MatchResult
from azero.arena.statistics import ELO_PER_LOGIT, PAIR_SCORES, Z95
from azero.players.spec import PlayerSpec
from azero.support.errors import InputError

ROUND_ROBIN = 6  # up to so many players, all meet
STEPS = (1, 4)  # in a longer list, each meets those that stand so many places after it
PRIOR_PAIRS = 0.5  # each player is given one drawn game, so that no rating is infinite
PRIOR_SPREAD = 0.5  # each match is given the variance of two pairs, one won and one lost


@dataclass(frozen=True)
class Rating:
    """`low` to `high` is the 95% interval of the difference from the anchor."""

    elo: float
    low: float
    high: float
    # "lower": nothing in the games caps this rating, as after winning them all. "upper": the
    # reverse. "both": neither end is held.
    bound: str | None = None


@dataclass(frozen=True)
class Ratings:
    names: list[str]  # the anchor first
    elo: NDArray[np.float64]  # [players]
    covariance: NDArray[np.float64]  # [players, players]
    capped: NDArray[np.bool_]  # [players]; the anchor took points from it, or from one that did...
    floored: NDArray[np.bool_]  # [players]; it took points from the anchor, or from one that did...

    def of(self, *names: str) -> Rating:
        """One player's rating, or the mean rating of these very players."""
        rows = [self.names.index(name) for name in names]
        elo = float(self.elo[rows].mean())
        error = Z95 * math.sqrt(self.covariance[np.ix_(rows, rows)].mean())
        bounds = {(False, True): "lower", (True, False): "upper", (False, False): "both"}
        held = bool(self.capped[rows].all()), bool(self.floored[rows].all())
        return Rating(elo, elo - error, elo + error, bounds.get(held))


def rate(
    arena: Arena, players: Sequence[PlayerSpec], anchor: PlayerSpec, games: int, seed: int
) -> Ratings:
    """Play `schedule` and fit it. List `players` so that neighbours are close in strength."""
    pairings = [
        # Each match has its own openings, since the fit takes matches to be independent.
        Pairing(player, opponent, derive_seed(seed, number))
        for number, (player, opponent) in enumerate(schedule(players, anchor))
    ]
    if not pairings:
        raise InputError(f"{anchor} is the anchor, so there is nobody to rate: add --vs PLAYER")
    return fit_ratings(arena.play_all(pairings, games), str(anchor))


def schedule(
    players: Sequence[PlayerSpec], anchor: PlayerSpec
) -> list[tuple[PlayerSpec, PlayerSpec]]:
    """Who meets whom. Everyone meets the anchor, and the work grows in step with the list."""
    rated = [player for player in dict.fromkeys(players) if player != anchor]
    meetings = [(player, anchor) for player in rated]
    if len(rated) <= ROUND_ROBIN:
        return meetings + list(itertools.combinations(rated, 2))
    return meetings + [(a, b) for step in STEPS for a, b in zip(rated, rated[step:], strict=False)]


def fit_ratings(matches: Sequence[MatchResult], anchor: str) -> Ratings:
    """The Bradley-Terry fit, with a draw as half a win. Matches must link everyone to `anchor`."""
    appearances = Counter(name for match in matches for name in (match.player, match.opponent))
    names = list(dict.fromkeys([anchor, *appearances]))
    sides = np.array([(names.index(m.player), names.index(m.opponent)) for m in matches])
    players = np.eye(len(names))[:, 1:]  # the anchor has no column, which holds it at 0
    design = players[sides[:, 0]] - players[sides[:, 1]]  # [matches, rated players]
    counts = np.array([match.counts for match in matches])  # [matches, pair scores]
    pairs, points = counts.sum(axis=1), counts @ PAIR_SCORES
    prior = [PRIOR_PAIRS / min(appearances[m.player], appearances[m.opponent]) for m in matches]
    weights, targets = pairs + prior, points + np.divide(prior, 2)

    logits = np.zeros(len(names) - 1)
    for _ in range(200):  # Newton's method, in steps short enough not to overshoot
        expected = expit(design @ logits)
        information = weights * expected * (1 - expected)
        inverse = np.linalg.inv(design.T * information @ design)
        step = inverse @ design.T @ (targets - weights * expected)
        logits += step / max(1.0, np.abs(step).max())
        if np.abs(step).max() < 1e-9:
            break

    # The "sandwich" estimate: errors come from how the pairs really spread about the fit. Draws
    # and lopsided openings make that far less than the coin tosses that the fit assumes.
    spread = (counts * (PAIR_SCORES - expected[:, None]) ** 2).sum(axis=1)
    variance = information * (spread + PRIOR_SPREAD) / (information + PRIOR_SPREAD)
    covariance = inverse @ (design.T * variance @ design) @ inverse

    took_points = np.zeros((len(names), len(names)))  # [from the row's view, of the column]
    np.add.at(took_points, (sides[:, 0], sides[:, 1]), points)
    np.add.at(took_points, (sides[:, 1], sides[:, 0]), pairs - points)
    return Ratings(
        names,
        elo=players @ logits * ELO_PER_LOGIT,
        covariance=players @ covariance @ players.T * ELO_PER_LOGIT**2,
        capped=np.isfinite(shortest_path(took_points, indices=0)),
        floored=np.isfinite(shortest_path(took_points.T, indices=0)),
    )
