"""The training loop: play, learn, report, save.

Games are ordered at least two cycles ahead, so the workers have a job waiting while the learner
fits. With `iterations=`, cycle n is played by the net from cycle n - 2, and no result depends on
which worker is quicker.
"""

import contextlib
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from azero.nets.checkpoint import Checkpoint, Progress
from azero.training.budget import Budget
from azero.training.config import Config
from azero.training.folder.saves import Save, Saves
from azero.training.gpu_replay import new_replay
from azero.training.learner import Learner, under
from azero.training.monitoring.monitor import Monitor, held_out
from azero.training.orders import Orders
from azero.training.selfplay import Games
from azero.training.sizing import Sizing
from azero.training.workers.local import Workers


class Trainer:
    def __init__(
        self,
        config: Config,
        sizing: Sizing,
        learner: Learner,
        saves: Saves,
        workers: Workers,
        check: Callable[[], None],
    ) -> None:
        """`check` raises if the run has been asked to stop."""
        self._config, self._sizing, self._learner, self._saves = config, sizing, learner, saves
        self._workers, self._check = workers, check
        self._budget, self._replay = Budget(config), new_replay(config)
        self._orders = Orders(config, sizing, workers, check)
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
        self._orders.order(progress.cycle + 1, self._previous)
        self._orders.top_up(self.net)
        while not self._budget.spent(progress):
            games = self._orders.collect(progress.cycle + 1)
            collected, workers = time.perf_counter(), self._workers.count
            with monitor.timing("monitor"):
                monitor.note("held_out", self._learner.measure(held_out(games)))
            monitor.note_replay(self._replay.add(games.samples))
            with monitor.timing("learner"):
                monitor.note("sizes", {"reuse": self._sizing.reuse(workers)})
                monitor.note("loss", self._fit(games, self._sizing.draws(workers), progress))
            progress = _after(progress, games, time.perf_counter() - began)
            net = self._learner.checkpoint(progress)
            self._orders.top_up(net)
            monitor.report(net, games, self._learner.net_seconds, workers)
            with monitor.timing("save"):
                self._save(net, games)
            seconds = time.perf_counter() - collected
            self._sizing.observe(games.tally, seconds, workers)

    def _fit(self, games: Games, draws: float, before: Progress) -> dict[str, float]:
        config, new = self._config, len(games.samples.snapshots)
        rng = np.random.default_rng((config.seed, before.cycle + 1))
        steps = max(1, round(draws * new / config.batch))
        batches = self._replay.batches(steps, config.batch, before.positions + new, rng)
        with contextlib.closing(batches):
            return self._learner.fit(batches, self._budget.share_done(before), self._check)

    def _save(self, net: Checkpoint, games: Games) -> None:
        previous = {f"previous/{name}": weight for name, weight in self.net.weights.items()}
        window = self._replay.window(net.progress.positions)
        self._saves.write(net, games, self._learner.state() | previous, window)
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
