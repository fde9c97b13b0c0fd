"""Keeps the workers supplied with jobs, and gathers their answers into cycles."""

import queue
from collections.abc import Callable
from concurrent.futures import Future, wait

from azero.nets.checkpoint import Checkpoint
from azero.runs.pacing import Pacing
from azero.runs.workers.jobs import merge
from azero.runs.workers.local import Workers
from azero.support.errors import warn_once
from azero.training.budget import Budget
from azero.training.learner import Learner
from azero.training.samples import Samples
from azero.training.selfplay import Games

HELD_OUT = 128  # of a cycle's positions, whose loss is measured before the net learns from them
_POLL_SECONDS = 0.1


class Orders:
    """Self-play, as the run's `SampleSource`.

    In a timed run, a cycle takes whichever jobs end first. With `iterations=` it takes its own, so
    cycle n is played by the net of cycle n - 2, and no result depends on which worker is quicker.
    """

    def __init__(
        self, budget: Budget, pacing: Pacing, workers: Workers, check: Callable[[], None]
    ) -> None:
        self._budget, self._pacing, self._workers, self._check = budget, pacing, workers, check
        self.window, self._estimated_limit = pacing.window(workers.count), ""
        self._busy = workers.count  # the workers that there were when the last cycle was collected
        self._cycles: dict[int, list[Future[Games]]] = {}  # that are ordered, and not collected
        self._answered: queue.SimpleQueue[Future[Games]] = queue.SimpleQueue()

    def order_cycle(self, cycle: int, net: Checkpoint) -> None:
        if not self._budget.reaches(cycle, net.progress):
            return
        jobs = self._pacing.jobs(cycle, self._workers.count, net)
        self._cycles[cycle] = [self._workers.submit(each) for each in jobs]
        if not self._pacing.repeatable:
            for future in self._cycles[cycle]:
                future.add_done_callback(self._answered.put)

    def order(self, net: Checkpoint) -> None:
        done = net.progress.cycle
        for cycle in range(done + 1, done + 1 + self._pacing.plan(done, self._workers.count).lag):
            if cycle not in self._cycles:
                self.order_cycle(cycle, net)

    def collect(self, cycle: int) -> Games:
        futures = self._cycles.pop(cycle)
        if self._pacing.repeatable:
            while wait(futures, _POLL_SECONDS).not_done:
                self._check()
        else:
            futures = [self._next_answer() for _ in futures]
        self._busy = self._workers.count
        return merge([future.result() for future in futures])

    def reuse(self) -> float:
        return self._pacing.draws(self._workers.count)

    def batch_size(self) -> int:
        return self._pacing.batch(self._workers.count)

    def held_out(self, games: Games) -> Samples:
        return games.samples.thinned(HELD_OUT)

    def numbers(self, games: Games) -> dict[str, float]:
        count, tally = len(games.finals), games.tally
        numbers = {
            "sizes/games": count,
            "sizes/simulations": self._pacing.plan(1, self._busy).self_play.sims,
            "sizes/workers": self._busy,
            "sizes/batch": self._pacing.batch(self._busy),
            "sizes/reuse": self._pacing.reuse(self._busy),
            "self_play/first_player_wins": tally["black"] / count,
            "self_play/draws": tally["draw"] / count,
            "self_play/second_player_wins": tally["white"] / count,
            "self_play/game_length": tally["plies"] / count,
            "self_play/distinct_games": len({final.moves for final in games.finals}) / count,
            "replay/never_trained": max(0, games.samples.size - self.window),
        }
        if tally["batches"]:  # A line net has none.
            numbers["speed/mean_batch"] = tally["evaluations"] / tally["batches"]
        if numbers["replay/never_trained"]:
            warn_once(
                f"learner.window={self.window} is smaller than a cycle, so some games are never "
                "trained on. Leave that key out, or lower selfplay.games"
            )
        return numbers

    def observe(self, games: Games, seconds: float) -> None:
        self._pacing.observe(games.tally, seconds, self._busy)

    def describe(self, cycle: int) -> str:
        self._estimated_limit = self._pacing.limit(self._workers.count)
        return self._pacing.describe(cycle, self._workers.count, self.window)

    def conclude(self, learner: Learner) -> str:
        """What limits a timed run is measured by now, and may differ from the estimate."""
        limit = self._pacing.limit(self._workers.count)
        return "" if self._pacing.repeatable or limit == self._estimated_limit else limit

    def _next_answer(self) -> Future[Games]:
        while True:
            try:
                return self._answered.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                self._check()
