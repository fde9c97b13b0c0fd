"""Watches the limits of one search that are not a count of simulations."""

import math
import time

from azero.games.tactics import ROOT_NODES
from azero.search.analysis import Limits
from azero.support.system import total_memory

DEFAULT_MEMORY = 1 << 30
_HALF_THE_MACHINE = total_memory() // 2
# For each second on the clock, the root's tactics may examine this many positions. That takes about
# a tenth of the time.
_NODES_A_SECOND = 100_000
_STEP_SECONDS = 0.005  # between two looks at the clock
_STEP_GROWTH = 4  # The first few simulations say little about the cost of the next.


class Clock:
    def __init__(self, limits: Limits, is_slow: bool = False) -> None:
        """A search `is_slow` if it calls Python, so that one simulation may take milliseconds."""
        self._limits, self._is_slow, self._began = limits, is_slow, time.perf_counter()

    def step_size(self, done: int, most: int) -> int:
        """How many simulations to run before the next look at the clock, after `done` of them."""
        if self._limits.seconds is None and not self._is_slow:
            return most
        elapsed = max(self.elapsed(), 1e-9)
        seconds = min(_STEP_SECONDS, (self._limits.seconds or math.inf) - elapsed)
        return max(1, min(int(done * seconds / elapsed), _STEP_GROWTH * done, most))

    def elapsed(self) -> float:
        return time.perf_counter() - self._began

    def affords(self, seconds: float) -> bool:
        return self._limits.seconds is None or self.elapsed() + seconds < self._limits.seconds

    def memory(self) -> int:
        """The bytes that the search may take. A manager may allow more than the machine has."""
        return min(self._limits.memory or DEFAULT_MEMORY, _HALF_THE_MACHINE)

    def root_nodes(self) -> int:
        """How many positions `survey_root` may examine, since it does not read the clock."""
        if self._limits.seconds is None:
            return ROOT_NODES
        return min(ROOT_NODES, int(self._limits.seconds * _NODES_A_SECOND))

    def expired(self) -> bool:
        seconds, stop = self._limits.seconds, self._limits.stop
        return (seconds is not None and self.elapsed() >= seconds) or (stop is not None and stop())
