"""Watches the limits of one search that are not a count of simulations."""

import time

from azero.search.analysis import Limits

DEFAULT_MEMORY = 1 << 30


class Clock:
    def __init__(self, limits: Limits) -> None:
        self._limits, self._began = limits, time.perf_counter()

    def elapsed(self) -> float:
        return time.perf_counter() - self._began

    def expired(self) -> bool:
        seconds, stop = self._limits.seconds, self._limits.stop
        return (seconds is not None and self.elapsed() >= seconds) or (stop is not None and stop())
