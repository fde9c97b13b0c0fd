"""A clock that moves only as a test says, so that a busy machine changes no result."""

import time


class FakeTime:
    """Stands in for the module `time`. Each reading moves it on by `tick()` seconds."""

    sleep = staticmethod(time.sleep)

    def __init__(self, monkeypatch, *modules, tick=lambda: 0.0):
        self.now, self.tick = 0.0, tick
        for module in modules:
            monkeypatch.setattr(f"azero.{module}.time", self)

    def perf_counter(self):
        self.now += self.tick()
        return self.now
