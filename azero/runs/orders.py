"""Keeps the workers supplied with jobs, and gathers their answers into cycles."""

import queue
from collections.abc import Callable
from concurrent.futures import Future, wait

from azero.nets.checkpoint import Checkpoint
from azero.runs.config import Config
from azero.runs.sizing import Sizing
from azero.runs.workers.jobs import Job, merge
from azero.runs.workers.local import Workers
from azero.training.selfplay import Games

_POLL_SECONDS = 0.1


class Orders:
    """The loop's `SelfPlayers`.

    In a timed run, a cycle takes whichever jobs end first. With `iterations=` it takes its own, so
    cycle n is played by the net of cycle n - 2, and no result depends on which worker is quicker.
    """

    def __init__(
        self, config: Config, sizing: Sizing, workers: Workers, check: Callable[[], None]
    ) -> None:
        self._seed, self._budget, self._int8 = config.seed, config.budget, config.recipe.int8
        self._in_play = config.games_per_thread if config.plays_on_gpu else 0
        self.sizing, self.workers, self._check = sizing, workers, check
        self._cycles: dict[int, list[Future[Games]]] = {}  # that are ordered, and not collected
        self._answered: queue.SimpleQueue[Future[Games]] = queue.SimpleQueue()

    def order_cycle(self, cycle: int, net: Checkpoint) -> None:
        if not self._budget.reaches(cycle, net.progress):
            return
        plan = self.sizing.plan(cycle, self.workers.count)
        seeds = ((self._seed, cycle, job) for job in range(plan.jobs))
        jobs = (
            Job(plan.self_play, net, seed, plan.threads, self._int8, plan.sent_share, self._in_play)
            for seed in seeds
        )
        self._cycles[cycle] = [self.workers.submit(job) for job in jobs]
        if not self.sizing.repeatable:
            for future in self._cycles[cycle]:
                future.add_done_callback(self._answered.put)

    def order(self, net: Checkpoint) -> None:
        done = net.progress.cycle
        for cycle in range(done + 1, done + 1 + self.sizing.plan(done, self.workers.count).lag):
            if cycle not in self._cycles:
                self.order_cycle(cycle, net)

    def collect(self, cycle: int) -> Games:
        futures = self._cycles.pop(cycle)
        if self.sizing.repeatable:
            while wait(futures, _POLL_SECONDS).not_done:
                self._check()
        else:
            futures = [self._next_answer() for _ in futures]
        return merge([future.result() for future in futures])

    def reuse(self) -> float:
        return self.sizing.draws(self.workers.count)

    def _next_answer(self) -> Future[Games]:
        while True:
            try:
                return self._answered.get(timeout=_POLL_SECONDS)
            except queue.Empty:
                self._check()
