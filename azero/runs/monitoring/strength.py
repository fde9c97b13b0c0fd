"""Rates the net as often as its share of the run's time allows, and draws the curve."""

import io
import textwrap
import time
from collections.abc import Callable, Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from numpy.typing import NDArray
from PIL import Image

from azero.nets.checkpoint import Checkpoint
from azero.nets.loading import open_evaluator
from azero.runs.monitoring.rival import MOST_PAIRS, Estimate, Rival

ELO, ELO_LOW, ELO_HIGH = "strength/elo", "strength/elo_low", "strength/elo_high"
_FEWEST_PAIRS, _FIRST_PAIRS = 4, 8
_RATINGS = 14  # Matches are shortened until a run has time for about this many.
_INCHES = (5, 2.6)  # about the room in a card of TensorBoard's, which would shrink a larger picture
_TITLE_WIDTH = 62  # characters

Row = Mapping[str, float]


class Strength:
    def __init__(
        self, net: Checkpoint, earlier: Sequence[Row], share: float, check: Callable[[], None]
    ) -> None:
        """`net` is the first rival, and `earlier` has its rating. `share` is of the run's time."""
        last = next((row for row in reversed(earlier) if ELO in row), {ELO: 0.0})
        rating = Estimate(last[ELO], last.get(ELO_HIGH, last[ELO]) - last[ELO])
        self._rival = Rival(open_evaluator(net), rating, check)
        self._share, self._seconds, self._pairs = share, 0.0, _FIRST_PAIRS

    def is_due(self, trained_seconds: float) -> bool:
        return self._seconds <= self._share * trained_seconds

    def rate(self, net: Checkpoint, planned_seconds: float) -> dict[str, float]:
        """`planned_seconds` is how long the run is expected to train in all."""
        began = time.perf_counter()
        rating = self._rival.rate(open_evaluator(net), self._pairs)
        took, allowed = time.perf_counter() - began, self._share * planned_seconds / _RATINGS
        self._seconds += took
        self._pairs = min(MOST_PAIRS, max(_FEWEST_PAIRS, round(self._pairs * allowed / took)))
        return scalars_of(rating)


def scalars_of(rating: Estimate) -> dict[str, float]:
    elo, error = rating
    return {ELO: elo, ELO_LOW: elo - error, ELO_HIGH: elo + error}


def curve_picture(rows: Sequence[Row], title: str) -> NDArray[np.uint8]:
    """[height, width, rgb]. TensorBoard's own charts cannot shade an interval."""
    minutes = [0.0, *(row["total/seconds"] / 60 for row in rows)]
    elo, low, high = (
        [0.0, *(row.get(key, row[ELO]) for row in rows)] for key in (ELO, ELO_LOW, ELO_HIGH)
    )
    figure = Figure(figsize=_INCHES, dpi=80, layout="constrained")
    axes = figure.subplots()
    axes.plot(minutes, elo)
    axes.fill_between(minutes, low, high, alpha=0.2, linewidth=0)
    axes.set(xlabel="minutes of training", ylabel="Elo")
    axes.grid(alpha=0.3)
    figure.suptitle(textwrap.fill(title, _TITLE_WIDTH), fontsize=10)
    figure.savefig(picture := io.BytesIO(), format="png")
    return np.asarray(Image.open(picture).convert("RGB"))
