"""Turns another program's observation, with any numbers in it, into planes of 0 and 1.

Each plane becomes several, which say whether it lies above each of some thresholds. So a board of
-1, 0 and 1 becomes two planes. The thresholds lie between the values that random games have shown.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from azero.games.from_file.outline import MAX_SIDE

SAMPLED_GAMES, SAMPLED_PLIES = 40, 1500  # Sampling ends with the game that passes either.
_MOST_ON_A_BOARD, _MOST_WITHOUT = 16, 48  # thresholds for one plane


class Levels:
    def __init__(self, samples: Sequence[NDArray[Any]]) -> None:
        """Each sample is [height, width, planes]."""
        height, width, planes = samples[0].shape
        most = _MOST_WITHOUT if height * width == 1 else _MOST_ON_A_BOARD
        values = np.array(samples, np.float32).reshape(-1, planes)
        thresholds = [_thresholds(values[:, plane], most) for plane in range(planes)]
        self._sources = np.repeat(np.arange(planes), list(map(len, thresholds)))
        self._thresholds = np.concatenate(thresholds)
        self.planes = len(self._thresholds)

    def __call__(self, observed: NDArray[Any]) -> NDArray[np.bool_]:
        return observed.take(self._sources, 2) > self._thresholds


def _thresholds(values: NDArray[np.float32], most: int) -> NDArray[np.float32]:
    levels = np.union1d(values[values != 0], np.zeros(1, np.float32))
    between = (levels[1:] + levels[:-1]) / 2 if len(levels) > 1 else levels
    return between[np.linspace(0, len(between) - 1, min(most, len(between))).round().astype(int)]


def as_grid(observed: NDArray[Any]) -> NDArray[Any]:
    """[height, width, planes] as it is, if it is such a board. Anything else becomes one cell."""
    is_board = observed.ndim == 3 and max(observed.shape[:2]) <= MAX_SIDE
    return observed if is_board else observed.reshape(1, 1, -1)
