"""The training loop. Each turn of it is a *cycle*: collect games, learn from them, and publish.

Workers play while the learner trains, so self-play is queued at least two cycles ahead.
"""

import contextlib
import time
from typing import Protocol

import numpy as np

from azero.nets.checkpoint import Checkpoint, Progress
from azero.training.budget import Budget
from azero.training.learner import Learner
from azero.training.replay import Replay
from azero.training.selfplay import Games


class SelfPlayers(Protocol):
    """Workers that call `selfplay.play_games`, on this machine or on others."""

    def order(self, net: Checkpoint) -> None:
        """Have this net play the coming cycles that are not yet queued."""

    def collect(self, cycle: int) -> Games:
        """Wait for that cycle's games."""

    def reuse(self) -> float:
        """How often each position that they send should be trained on, on average."""

    def batch_size(self) -> int:
        """How many positions a step should take, for the learner to keep up with them."""


class Observer(Protocol):
    """Whatever times, charts and saves a run. It takes no part in the learning."""

    def check(self) -> None:
        """Raise if the run has been asked to stop."""

    def before_learning(self, games: Games) -> None: ...

    def after_learning(self, net: Checkpoint, games: Games, losses: dict[str, float]) -> None: ...


def train(
    learner: Learner,
    replay: Replay,
    self_play: SelfPlayers,
    observer: Observer,
    budget: Budget,
    progress: Progress,
) -> None:
    """Train on from `progress` until the budget is spent."""
    seed = learner.settings.seed
    began = time.perf_counter() - progress.seconds
    self_play.order(learner.checkpoint(progress))
    while not budget.spent(progress):
        cycle = progress.cycle + 1
        games = self_play.collect(cycle)
        observer.before_learning(games)

        replay.add(games.samples)
        batch_size = self_play.batch_size()
        steps = max(1, round(self_play.reuse() * games.samples.size / batch_size))
        played, rng = progress.positions + games.samples.size, np.random.default_rng((seed, cycle))
        with contextlib.closing(replay.batches(steps, batch_size, played, rng)) as batches:
            losses = learner.fit(batches, budget.share_done(progress), observer.check)

        progress = _after(progress, games, time.perf_counter() - began)
        net = learner.checkpoint(progress)
        self_play.order(net)
        observer.after_learning(net, games, losses)


def _after(before: Progress, games: Games, seconds: float) -> Progress:
    return Progress(
        before.cycle + 1,
        seconds,
        before.games + len(games.finals),
        before.positions + games.samples.size,
        before.simulations + games.tally["simulations"],
        before.evaluations + games.tally["evaluations"],
    )
