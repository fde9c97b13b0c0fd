"""Finds in a run's metrics the faults that more training would not mend."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean, median, stdev
from typing import NamedTuple

LOWER_THE_RATE = "Start a new run with a lower learner.rate."
_FEWEST_CYCLES = 8  # to judge by
_GUESSING = math.log(3)  # the value loss of a net that knows nothing
_MARGIN = 0.2  # by which a loss must be too high. A healthy run's `held_out/gap` is below 0.1.
_LEARNED = 0.85  # A policy loss below this share of the first one has clearly fallen.
_FEW_GAMES, _FEW_SHARE = 12, 0.25  # A collapsed cycle's distinct games are below both.

Rows = Sequence[Mapping[str, float]]


class Trouble(NamedTuple):
    finding: str
    remedy: str


def trouble(rows: Rows) -> Trouble | None:
    """The worst fault, if there is any. Cycles from a version that measured less are left out."""
    rows = [row for row in rows if "held_out/gap" in row]
    if len(rows) < _FEWEST_CYCLES:
        return None
    if _has_diverged(rows):
        return Trouble("The loss has diverged.", LOWER_THE_RATE)
    recent = rows[len(rows) // 2 :]
    share = median(row.get("self_play/distinct_games", 1) for row in recent)
    if share < _FEW_SHARE and share * recent[-1]["sizes/games"] < _FEW_GAMES:
        remedy = "Raise selfplay.opening_stones, unless the game has no more to offer."
        return Trouble("Self-play has collapsed: it repeats a few games.", remedy)
    gaps = [row["held_out/gap"] for row in recent]
    capped = [min(gap, _GUESSING) for gap in gaps]  # or one huge gap would pass all off as noise
    if fmean(capped) > max(_MARGIN, 2 * stdev(capped) / math.sqrt(len(gaps))):
        finding = f"The net is overfitting: its loss is {fmean(gaps):.2f} higher on new games."
        if rows[-1]["total/games"]:
            return Trouble(finding, "Lower learner.reuse, or raise recipe.value_blend.")
        return Trouble(finding, "Train for less time, or on more data.")
    return None


def _has_diverged(rows: Rows) -> bool:
    """A net that has blown up is often left dead, with the losses of one that only guesses."""
    quarters = [rows[len(rows) * n // 4 : len(rows) * (n + 1) // 4] for n in range(4)]
    value, policy, least = (
        [fmean(row[key] for row in quarter) for quarter in quarters]
        for key in ("loss/value", "loss/policy", "loss/target_entropy")
    )
    blown_up = [loss > _GUESSING + _MARGIN for loss in value]
    has_learned = policy[-1] < _LEARNED * rows[0]["held_out/policy"]
    misses = [loss - entropy for loss, entropy in zip(policy, least, strict=True)]
    has_forgotten = misses[-1] > 2 * min(misses) + _MARGIN
    return blown_up[-1] or (any(blown_up) and not has_learned) or has_forgotten
