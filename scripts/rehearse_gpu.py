"""Train on the CPU with the sizes that another machine would choose. It is a simulation.

The games and the learning are real, and only the clock is not. Self-play is charged its processor
time, shared among the imagined cores. A GPU is charged a fixed time for each step, and works
meanwhile. A CPU's learner shares the cores, and is assumed to use all of its threads perfectly.
"""

import argparse
import time
from contextlib import closing
from pathlib import Path
from unittest import mock

from azero.nets.checkpoint import Checkpoint, Progress
from azero.nets.module import torch_threads
from azero.runs.composing import compose
from azero.runs.config import Config
from azero.runs.orders import Orders
from azero.runs.pacing import Pacing
from azero.runs.sizing import Facts, fit
from azero.runs.workers.local import LocalWorkers
from azero.support.system import allowed_cores, keep_freed_memory
from azero.training import loop
from azero.training.learner import Learner
from azero.training.replay import Replay
from azero.training.selfplay import Games


class Clock:
    """The loop's `Observer`, and its `time` module."""

    def __init__(self, config: Config, orders: Orders, cores: int, step_seconds: float) -> None:
        self._device, self._orders = config.device, orders
        self._cores, self._step_seconds = cores, step_seconds
        self._now = self._began = self._playing = self._learning = self.steps = 0.0

    def check(self) -> None:
        pass

    def before_learning(self, games: Games) -> None:
        steps = self._orders.reuse() * games.samples.size / self._orders.batch_size()
        self.steps += steps
        self._playing, self._learning = games.tally["total_us"] / 1e6, steps * self._step_seconds
        self._began = time.process_time()

    def perf_counter(self) -> float:
        """The loop reads it once before the first cycle, and then after each one's learning."""
        work = self._playing
        if work and self._device.name == "cpu":
            learning = time.process_time() - self._began
            work, self._learning = work + learning, learning / (self._device.threads or 1)
        self._now += max(work / self._cores, self._learning)
        return self._now

    def after_learning(self, net: Checkpoint, games: Games, losses: dict[str, float]) -> None:
        games.tally["wall_us"] = games.tally["total_us"] // (self._device.lanes or 1)
        self._orders.observe(games, self._learning)
        self.net, self.last_games = net, len(games.finals)


def rehearse(words: list[str], device: str, cores: int, step_seconds: float) -> Checkpoint:
    asked = compose(words)
    config, here = fit(asked, Facts(cores, device)), fit(asked, Facts(allowed_cores()))
    learner = Learner(here.learning())
    with closing(LocalWorkers(here.crew())) as workers, torch_threads(here.device.threads or 1):
        workers.count = config.device.workers or 1
        orders = Orders(config.budget, Pacing(config), workers, lambda: None)
        replay = Replay(config.rules, orders.window, config.planes)
        clock = Clock(config, orders, cores, step_seconds)
        with mock.patch.object(loop, "time", clock):
            loop.train(learner, replay, orders, clock, config.budget, Progress())
        progress = clock.net.progress
        print(
            f"{progress.games:,} games and {clock.steps:,.0f} steps, in {progress.cycle} cycles. "
            f"The last had {clock.last_games:,} games, and a batch of {orders.batch_size():,}."
        )
    return clock.net


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the new checkpoint")
    parser.add_argument("settings", nargs="+", help="as for azero train, with minutes=")
    parser.add_argument("--device", choices=("cuda", "cpu"), default="cuda")
    parser.add_argument("--cores", type=int, default=2)
    parser.add_argument("--step-ms", type=float, default=20, help="on the GPU, at any batch")
    args = parser.parse_args()
    if args.out.exists():
        parser.error(f"{args.out} exists: choose another name")
    keep_freed_memory()
    net = rehearse(args.settings, args.device, args.cores, args.step_ms / 1000)
    args.out.write_bytes(net.to_bytes())


if __name__ == "__main__":
    main()
