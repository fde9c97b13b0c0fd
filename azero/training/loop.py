"""The training loop: play, learn, report, save.

Cycle n's games are played by the net from cycle n - 2. So the workers always have a job waiting
while the learner fits, and no result depends on which of them is quicker.
"""

import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from dataclasses import replace

import numpy as np

from azero.nets.checkpoint import Checkpoint, Progress
from azero.training.budget import Budget
from azero.training.config import Config
from azero.training.folder.saves import Save, Saves
from azero.training.learner import Learner, under
from azero.training.monitoring.monitor import Monitor, held_out
from azero.training.replay import Replay
from azero.training.samples import Batch
from azero.training.selfplay import Games, Job, merge
from azero.training.workers.local import Workers

LAG = 2


class Trainer:
    def __init__(
        self,
        config: Config,
        learner: Learner,
        saves: Saves,
        workers: Workers,
        check: Callable[[], None],
    ) -> None:
        """`check` raises if the run has been asked to stop."""
        self._config, self._learner, self._saves = config, learner, saves
        self._workers, self._check = workers, check
        self._budget = Budget(config)
        self._replay = Replay(config.rules, config.learner.window, config.planes)
        self._ordered: dict[int, list[Future[Games]]] = {}
        self.net = self._previous = learner.checkpoint(Progress())

    def resume(self, save: Save) -> None:
        self._learner.restore(save.tensors)
        self.net = self._learner.checkpoint(save.progress)
        self._previous = replace(self.net, weights=under("previous", save.tensors))
        for samples in self._saves.replay():
            self._replay.add(samples)

    def run(self, monitor: Monitor) -> None:
        progress = self.net.progress
        began = time.perf_counter() - progress.seconds
        self._order(progress.cycle + 1, self._previous)
        self._order(progress.cycle + LAG, self.net)
        while not self._budget.spent(progress):
            games = self._collect(progress.cycle + 1)
            with monitor.timing("monitor"):
                monitor.note("held_out", self._learner.measure(held_out(games)))
            with monitor.timing("learner"):
                monitor.note("loss", self._fit(games, progress))
            progress = _after(progress, games, time.perf_counter() - began)
            net = self._learner.checkpoint(progress)
            self._order(progress.cycle + LAG, net)
            monitor.report(net, games, self._learner.net_seconds)
            with monitor.timing("save"):
                self._save(net, games)

    def _order(self, cycle: int, net: Checkpoint) -> None:
        if self._budget.reaches(cycle, net.progress):
            seeds = [(self._config.seed, cycle, job) for job in range(self._workers.count)]
            self._ordered[cycle] = [self._workers.submit(Job(self._config, net, s)) for s in seeds]

    def _collect(self, cycle: int) -> Games:
        futures = self._ordered.pop(cycle)
        while wait(futures, timeout=0.1).not_done:
            self._check()
        return merge([future.result() for future in futures])

    def _fit(self, games: Games, before: Progress) -> dict[str, float]:
        config, new = self._config, len(games.samples.snapshots)
        self._replay.add(games.samples)
        rng = np.random.default_rng((config.seed, before.cycle + 1))

        def draw(_: int) -> Batch:
            self._check()
            return self._replay.draw(config.batch, before.positions + new, rng)

        steps = max(1, round(config.learner.reuse * new / config.batch))
        return self._learner.fit(map(draw, range(steps)), self._budget.share_done(before))

    def _save(self, net: Checkpoint, games: Games) -> None:
        previous = {f"previous/{name}": weight for name, weight in self.net.weights.items()}
        self._saves.write(net, games, self._learner.state() | previous)
        self._previous, self.net = self.net, net


def _after(before: Progress, games: Games, seconds: float) -> Progress:
    return Progress(
        before.cycle + 1,
        seconds,
        before.games + len(games.finals),
        before.positions + len(games.samples.snapshots),
        before.simulations + games.tally["simulations"],
        before.evaluations + games.tally["evaluations"],
    )
