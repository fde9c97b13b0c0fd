"""Keeps the workers supplied with jobs, and gathers their answers into cycles."""

import queue
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial

from azero.nets.checkpoint import Checkpoint
from azero.runs.config import Config
from azero.runs.monitoring.self_play import self_play_numbers
from azero.runs.sizing import Sizing
from azero.runs.source import thinned
from azero.runs.workers.jobs import Job, merge
from azero.runs.workers.local import Workers
from azero.training.learner import Learner
from azero.training.samples import Samples
from azero.training.selfplay import Games

HELD_OUT = 128  # of a cycle's positions, whose loss is measured before the net learns from them
_POLL_SECONDS = 0.1


class Orders:
    """Self-play, as the run's `Source`.

    In a timed run, a cycle takes whichever jobs end first. With `iterations=` it takes its own, so
    cycle n is played by the net of cycle n - 2, and no result depends on which worker is quicker.
    """

    def __init__(
        self, config: Config, sizing: Sizing, workers: Workers, check: Callable[[], None]
    ) -> None:
        self._seed, self._budget, self._int8 = config.seed, config.budget, config.recipe.int8
        self._most_in_play = config.games_per_thread if config.plays_on_gpu else 0
        self._estimated_limit = ""
        self._further_targets = config.selfplay.further_targets
        self._sizing, self._workers, self._check = sizing, workers, check
        self.window, self._sims = config.learner.window, config.selfplay.sims
        self._busy = workers.count  # the workers that there were when the last cycle was collected
        self._cycles: dict[int, list[Future[Games]]] = {}  # that are ordered, and not collected
        self._answered: queue.SimpleQueue[Future[Games]] = queue.SimpleQueue()

    def begin(self, cycle: int, net: Checkpoint) -> None:
        self._order_cycle(cycle, net)

    def _order_cycle(self, cycle: int, net: Checkpoint) -> None:
        if not self._budget.reaches(cycle, net.progress):
            return
        plan = self._sizing.plan(cycle, self._workers.count)
        job = partial(
            Job,
            threads=plan.threads,
            int8=self._int8,
            sent_share=plan.sent_share,
            most_in_play=self._most_in_play,
            further_targets=self._further_targets,
        )
        jobs = (job(plan.self_play, net, (self._seed, cycle, n)) for n in range(plan.jobs))
        self._cycles[cycle] = [self._workers.submit(each) for each in jobs]
        if not self._sizing.repeatable:
            for future in self._cycles[cycle]:
                future.add_done_callback(self._answered.put)

    def order(self, net: Checkpoint) -> None:
        done = net.progress.cycle
        for cycle in range(done + 1, done + 1 + self._sizing.plan(done, self._workers.count).lag):
            if cycle not in self._cycles:
                self._order_cycle(cycle, net)

    def collect(self, cycle: int) -> Games:
        futures = self._cycles.pop(cycle)
        if self._sizing.repeatable:
            while wait(futures, _POLL_SECONDS).not_done:
                self._check()
        else:
            futures = [self._next_answer() for _ in futures]
        self._busy = self._workers.count
        return merge([future.result() for future in futures])

    def reuse(self) -> float:
        return self._sizing.draws(self._workers.count)

    def batch_size(self) -> int:
        return self._sizing.batch(self._workers.count)

    def held_out(self, games: Games) -> Samples:
        return thinned(games.samples, HELD_OUT)

    def numbers(self, games: Games) -> dict[str, float]:
        sizes = {
            "sizes/games": len(games.finals),
            "sizes/simulations": self._sims,
            "sizes/workers": self._busy,
            "sizes/batch": self._sizing.batch(self._busy),
            "sizes/reuse": self._sizing.reuse(self._busy),
        }
        return sizes | self_play_numbers(games, self.window)

    def observe(self, games: Games, seconds: float) -> None:
        self._sizing.observe(games.tally, seconds, self._busy)

    def describe(self, cycle: int) -> str:
        self._estimated_limit = self._sizing.limit(self._workers.count)
        return self._sizing.describe(cycle, self._workers.count)

    def conclude(self, learner: Learner) -> str:
        """What limits a timed run is measured by now, and may differ from the estimate."""
        limit = self._sizing.limit(self._workers.count)
        return "" if self._sizing.repeatable or limit == self._estimated_limit else limit

    def _next_answer(self) -> Future[Games]:
        while True:
            try:
                return self._answered.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                self._check()
