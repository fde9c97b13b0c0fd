"""Keeps the workers supplied with jobs, and gathers their answers into cycles."""

import queue
from collections.abc import Callable
from concurrent.futures import Future, wait

from azero.nets.checkpoint import Checkpoint
from azero.training.budget import Budget
from azero.training.config import Config
from azero.training.selfplay import Games, Job, merge
from azero.training.sizing import Sizing
from azero.training.workers.local import Workers

_POLL_SECONDS = 0.1


class Orders:
    """A timed run's cycle takes whichever jobs end first. A repeatable one takes its own."""

    def __init__(
        self, config: Config, sizing: Sizing, workers: Workers, check: Callable[[], None]
    ) -> None:
        self._seed, self._budget = config.seed, Budget(config)
        self._sizing, self._workers, self._check = sizing, workers, check
        self._cycles: dict[int, list[Future[Games]]] = {}  # that are ordered, and not collected
        self._answered: queue.SimpleQueue[Future[Games]] = queue.SimpleQueue()

    def order(self, cycle: int, net: Checkpoint) -> None:
        if not self._budget.reaches(cycle, net.progress):
            return
        plan = self._sizing.plan(cycle, self._workers.count)
        seeds = ((self._seed, cycle, job) for job in range(plan.jobs))
        jobs = (Job(plan.config, net, seed, plan.sent_share) for seed in seeds)
        self._cycles[cycle] = [self._workers.submit(job) for job in jobs]
        if not self._sizing.repeatable:
            for future in self._cycles[cycle]:
                future.add_done_callback(self._answered.put)

    def top_up(self, net: Checkpoint) -> None:
        """Have `net` play the coming cycles that are not yet ordered."""
        done = net.progress.cycle
        for cycle in range(done + 1, done + 1 + self._sizing.plan(done, self._workers.count).lag):
            if cycle not in self._cycles:
                self.order(cycle, net)

    def collect(self, cycle: int) -> Games:
        futures = self._cycles.pop(cycle)
        if self._sizing.repeatable:
            while wait(futures, _POLL_SECONDS).not_done:
                self._check()
        else:
            futures = [self._next_answer() for _ in futures]
        return merge([future.result() for future in futures])

    def _next_answer(self) -> Future[Games]:
        while True:
            try:
                return self._answered.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                self._check()
