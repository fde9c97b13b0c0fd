"""What a run does around each cycle of the training loop: it measures, charts, saves and sizes."""

import time
from collections.abc import Callable

from azero.nets.checkpoint import Checkpoint
from azero.runs.folder.learner_state import prefixed, state_of
from azero.runs.folder.saves import Saves
from azero.runs.monitoring.monitor import Monitor
from azero.runs.source import Source
from azero.training.learner import Learner
from azero.training.replay import Replay
from azero.training.selfplay import Games


class Cycles:
    """The loop's `Observer`. `net` is the newest net that has been saved."""

    def __init__(
        self,
        net: Checkpoint,
        learner: Learner,
        replay: Replay,
        source: Source,
        monitor: Monitor,
        saves: Saves,
        check: Callable[[], None],
        crowding: float,
    ) -> None:
        """`crowding` is how many times longer the learner takes for sharing its cores."""
        self.net, self.check, self._crowding = net, check, crowding
        self._learner, self._replay, self._source = learner, replay, source
        self._monitor, self._saves = monitor, saves

    def before_learning(self, games: Games) -> None:
        self._collected = time.perf_counter()
        self._monitor.start_timing()
        self._monitor.note("held_out", self._learner.measure(self._source.held_out(games)))
        self._monitor.charge_time_to("monitor")

    def after_learning(self, net: Checkpoint, games: Games, losses: dict[str, float]) -> None:
        self._monitor.charge_time_to("learner")
        self._monitor.note("loss", losses)
        self._monitor.report(net, games, self._learner.net_seconds, self._source.numbers(games))
        self._monitor.charge_time_to("monitor")
        # A resumed run needs the net before this one too, since that plays its first cycle.
        previous = prefixed("previous", self.net.weights)
        window = self._replay.window(net.progress.positions)
        self._saves.write(net, games, state_of(self._learner) | previous, window)
        self.net = net
        self._monitor.charge_time_to("save")
        self._source.observe(games, (time.perf_counter() - self._collected) / self._crowding)
