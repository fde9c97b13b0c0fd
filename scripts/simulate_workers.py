"""Feed the real loop and learner from more workers than this machine has. It is a simulation.

Each worker is a thread that sleeps as long as its job would take a real core, and then returns
recorded games. They are timed first, one by one, with the shipped net at the preset's depth.
"""

import argparse
import random
import tempfile
import threading
import time
from concurrent.futures import Future
from functools import partial
from pathlib import Path
from unittest import mock

import psutil

import azero
from azero.nets.finding import find_checkpoint
from azero.nets.loading import load_checkpoint, open_evaluator
from azero.runs.composing import compose
from azero.runs.workers.jobs import Crew, Job, merge, thin_out, warm_up
from azero.store.layout import read_metrics
from azero.support.system import keep_freed_memory
from azero.training.selfplay import Games, play_games
from azero.workers.tasks import Tasks

RECORDED_GAMES = 400

Recorded = tuple[Games, float]  # one game, and its seconds for each simulation of a move


def record(game: str) -> list[Recorded]:
    config = compose([f"game={game}", "device=cpu", "selfplay.games=1"])
    warm_up(config.self_play(), config.shape)
    evaluator = open_evaluator(load_checkpoint(find_checkpoint(game)))
    games = (play_games(config.self_play(), evaluator, (seed,)) for seed in range(RECORDED_GAMES))
    return [(each, each.tally["total_us"] / 1e6 / config.selfplay.sims) for each in games]


class SimulatedWorkers:
    def __init__(self, recorded: list[Recorded], crew: Crew) -> None:
        self.count, self._recorded = crew.workers or 1, recorded
        self._tasks = Tasks("a simulated worker has died", lives=1)
        self.waits: list[float] = []  # seconds without a job, from the first order to the last
        self._first_order = self._last_order = 0.0
        self._threads = [threading.Thread(target=self._work) for _ in range(self.count)]

    def submit(self, job: Job) -> Future[Games]:
        self._last_order = time.perf_counter()
        future = self._tasks.submit(job, job.size)
        if not self._first_order:
            self._first_order = self._last_order
            for thread in self._threads:
                thread.start()
        return future

    def close(self) -> None:
        self._tasks.close()
        for thread in self._threads:
            thread.join()

    def waiting_share(self) -> float:
        return sum(self.waits) / self.count / (self._last_order - self._first_order)

    def _work(self) -> None:
        while True:
            idle_since = time.perf_counter()
            attempt = self._tasks.take(lambda: None)
            self.waits.append(max(0.0, min(time.perf_counter(), self._last_order) - idle_since))
            if not attempt:
                return
            job = attempt.task.content
            played = random.Random(str(job.seed)).choices(
                self._recorded, k=job.threads * job.self_play.games
            )
            seconds = job.self_play.sims * sum(pace for _, pace in played)
            self._tasks.closed.wait(seconds)
            games = thin_out(merge([game for game, _ in played]), job)
            games.tally.update(wall_us=round(1e6 * seconds))
            self._tasks.answer(attempt, games)


def simulate(recorded: list[Recorded], game: str, workers: int, minutes: float) -> str:
    """A row of the table."""
    made: list[SimulatedWorkers] = []
    megabytes: list[float] = []
    ended = threading.Event()

    def open_workers(crew: Crew) -> SimulatedWorkers:
        made.append(SimulatedWorkers(recorded, crew))
        return made[0]

    def watch_memory() -> None:
        while not ended.wait(1):
            megabytes.append(psutil.Process().memory_info().rss / 1e6)

    settings = [f"game={game}", f"minutes={minutes}", f"device.workers={workers}", "device=cpu"]
    threading.Thread(target=watch_memory, daemon=True).start()
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch("azero.runs.run.open_workers", open_workers),
    ):
        rows = read_metrics(azero.train(*settings, run=Path(folder), progress=False))
    ended.set()
    last, halfway = rows[-1], max(megabytes[: len(megabytes) // 2])
    cells = [
        workers,
        f"{made[0].waiting_share():.1%}",
        f"{last['sizes/reuse']:.2g}",
        last["sizes/games"],
        f"{last['total/games'] / last['total/seconds']:,.0f}",
        int(sum(row["replay/never_trained"] for row in rows)),
        f"{halfway:,.0f}, {max(megabytes):,.0f}",
    ]
    return "| " + " | ".join(map(str, cells)) + " |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", default="gomoku15", choices=("gomoku9", "gomoku15"))
    parser.add_argument("--workers", type=int, nargs="+", default=[16, 64, 256])
    parser.add_argument("--minutes", type=float, default=2)
    args = parser.parse_args()
    keep_freed_memory()
    row = partial(simulate, record(args.game), args.game, minutes=args.minutes)
    print(
        "| Workers | Waiting | Reuse | Games a cycle | Games a second "
        "| Never trained | Peak MB: halfway, at the end |\n" + "|---" * 7 + "|"
    )
    for workers in args.workers:
        print(row(workers), flush=True)


if __name__ == "__main__":
    main()
