"""Keeps self-play and the learner level while a run trains, by the sizes of its jobs and batches.

The learner can only take so many steps a second, so further workers give those steps fresher
games. Once a position is trained on only once, each worker sends just a random share of its
positions. Those come from more games, and are less alike. Deeper searches were not shown to help.

A GPU starts with the CPU's sizes. They grow only as far as the games that arrive can fill them.
"""

import math
import statistics
from collections import Counter, deque
from functools import partial
from typing import NamedTuple

from azero.nets.checkpoint import Checkpoint
from azero.runs.config import Config
from azero.runs.workers.jobs import Job
from azero.support.errors import warn
from azero.support.system import allowed_cores, total_memory
from azero.support.text import counted
from azero.training.selfplay import SelfPlay

PRESET_JOBS = 2  # The presets were tuned with two workers, and a job for each in a cycle.
LAG = 2  # Self-play is queued two cycles ahead, so workers stay busy while the learner trains.

# A timed cycle ends when a quarter of the workers have answered, so that the learner never waits
# for the slowest. Half as many jobs as there are workers stay queued while it learns.
_WORKERS_A_JOB, _ORDERS_A_WORKER = 4, 1.5
_JOB_KEYS = ("selfplay.games", "device.games_factor")  # either one fixes the size of a job
_SMALLEST_BATCH = 4  # games on a thread, for a net that takes its leaves in batches
# Cycles start at this many games and grow by a tenth, so each stays a third of the window.
_FIRST_GAMES, _GROWTH = 256, 1.1
_WINDOW_CYCLES, _LONG_GAME = 4, 64  # The window has room for 4 cycles of games of 64 moves.

# The workers that a learner keeps busy, until that is measured. A GPU's figure is an estimate.
_SERVED_BY_A_THREAD, _SERVED_BY_A_GPU = 2, 16
_HEADROOM = 1.1  # Reuse is made low enough to leave the learner this much time to spare.
_SMALL_SURPLUS, _WASTEFUL_SURPLUS = 1.25, 2.0
_FEWEST_TIMED, _MOST_TIMED = 3, 9  # cycles
_LEAST_REUSE = 0.01
_MOST_JOB_BYTES = 1 << 30  # No job is enlarged beyond this memory for its trees.
# Games in play on a GPU grow until a batch of their leaves takes this many times the quickest.
_SLOWEST_BATCH = 2


class Plan(NamedTuple):
    self_play: SelfPlay  # for each thread of a job
    threads: int  # in a job
    jobs: int  # in a cycle
    lag: int  # how many cycles are queued at any time
    sent_share: float  # see `Job`

    @property
    def games(self) -> int:
        return self.jobs * self.threads * self.self_play.games


def crowding(config: Config) -> float:
    """Threads for each core, while a CPU's learner works beside its workers.

    Time that the learner spends waiting for a core is no reason to give it less work. If it falls
    behind, the workers run out of jobs, and it then has the cores.
    """
    device = config.device
    if config.ray.address or device.name == "cuda":
        return 1
    threads = (device.workers or 1) * (device.lanes or 1) + (device.threads or 1)
    return max(1, threads / allowed_cores())


class Pacing:
    """It leaves alone each size that the user has typed.

    With `iterations=`, nothing here depends on the clock, so the run can be repeated exactly.
    """

    def __init__(self, config: Config) -> None:
        self._config, self._job_is_typed = config, bool(config.typed & set(_JOB_KEYS))
        self.repeatable = config.iterations is not None
        self._served: deque[float] = deque(maxlen=_MOST_TIMED)  # workers, by each cycle's times
        self._batch_seconds: deque[float] = deque(maxlen=_FEWEST_TIMED)  # of a GPU's self-play
        self._quickest_batch, self._worth_playing = math.inf, config.games_per_thread
        self._warned = False

    def jobs(self, cycle: int, workers: int, net: Checkpoint) -> list[Job]:
        config, plan = self._config, self.plan(cycle, workers)
        job = partial(
            Job,
            threads=plan.threads,
            int8=config.recipe.int8,
            sent_share=plan.sent_share,
            most_in_play=config.games_per_thread if config.plays_on_gpu else 0,
            further_targets=config.selfplay.further_targets,
        )
        return [job(plan.self_play, net, (config.seed, cycle, n)) for n in range(plan.jobs)]

    def plan(self, cycle: int, workers: int) -> Plan:
        config, jobs, lag = self._config, workers, LAG
        if not (self.repeatable or self._job_is_typed):
            jobs = max(min(workers, PRESET_JOBS), workers // _WORKERS_A_JOB)
            lag = max(LAG, math.ceil(_ORDERS_A_WORKER * workers / jobs))
        self_play = config.self_play()._replace(games=self._games(cycle, jobs, workers))
        return Plan(self_play, config.device.lanes or 1, jobs, lag, self._sent_share(workers))

    def batch(self, workers: int) -> int:
        """The positions in the next step. `sizing.py` has chosen the factor, or its limit."""
        return self._config.learner.batch * self._factor_now(workers)

    def _factor_now(self, workers: int) -> int:
        if self._config.batch_follows_games:
            return self._growth(workers)
        return self._config.device.batch_factor or 1

    def _growth(self, workers: int) -> int:
        """A GPU's batch doubles only if the learner then still has more games than steps for."""
        growth = 1
        if self._config.batch_follows_games:
            most = min(self._config.device.batch_factor or 1, self._first_surplus(workers))
            while 2 * growth <= most:
                growth *= 2
        return growth

    def reuse(self, workers: int) -> float:
        """How often a position of self-play is trained on, on average."""
        return self._config.learner.reuse / self._freshness(workers)

    def draws(self, workers: int) -> float:
        """The same for a position that a worker has sent."""
        return self.reuse(workers) / self._sent_share(workers)

    def window(self, workers: int) -> int:
        """The replay's limit, with room for several of the largest cycles."""
        config = self._config
        if "learner.window" in self._config.typed:
            return config.learner.window
        largest = self.plan(cycle=10**9, workers=workers)
        games = math.ceil(largest.games * largest.sent_share)
        wanted = _WINDOW_CYCLES * games * min(config.rules.max_plies, _LONG_GAME)
        affordable = total_memory() // 4 // config.position_bytes
        return max(config.learner.window, min(wanted, affordable))

    def observe(self, tally: Counter[str], seconds: float, workers: int) -> None:
        """The learner took `seconds` over a cycle's games, with its monitoring and saving."""
        if not self.repeatable:
            at_first_sizes = seconds * self._growth(workers) * self._freshness(workers)
            self._served.append(tally["wall_us"] / 1e6 / (_HEADROOM * at_first_sizes))
            if self._config.plays_on_gpu and tally["batches"]:
                self._observe_batches(tally)
        surplus = self._surplus(workers) / self._freshness(workers)
        settled = self.repeatable or len(self._served) == _MOST_TIMED
        typed = [key for key in ("learner.reuse", *_JOB_KEYS) if key in self._config.typed]
        if settled and typed and surplus > _WASTEFUL_SURPLUS and not self._warned:
            self._warned = True
            warn(
                f"with {typed[0]} set, the learner keeps about {workers / surplus:.1f} of "
                f"{counted(workers, 'worker')} busy. Leave that key out, and the spare time goes "
                "to more games"
            )

    def _observe_batches(self, tally: Counter[str]) -> None:
        """A call of a GPU takes a while however small its batch, so more games are nearly free.

        Beyond that, they only make a cycle longer, and so the net that plays them older.
        """
        self._batch_seconds.append(tally["wall_us"] / 1e6 / tally["batches"])
        seconds = statistics.median(self._batch_seconds)
        self._quickest_batch = min(self._quickest_batch, seconds)
        in_play = tally["evaluations"] / tally["batches"] / (self._config.device.lanes or 1)
        self._worth_playing = round(in_play * _SLOWEST_BATCH * self._quickest_batch / seconds)

    def describe(self, cycle: int, workers: int, window: int) -> str:
        config, plan = self._config, self.plan(cycle, workers)
        largest = self.plan(cycle=10**9, workers=workers).games
        growing = f", growing to at most {largest:,}" if largest > plan.games else ""
        batch = self.batch(workers)
        larger = f", at most {config.batch:,}" if config.batch > batch else ""
        return (
            f"Sizes:      {counted(plan.games, 'game')} a cycle{growing}; "
            f"{counted(config.selfplay.sims, 'simulation')} a move; "
            f"batch {batch:,}{larger}; window {window:,}\n{self.limit(workers)}"
        )

    def limit(self, workers: int) -> str:
        """A line on what holds the run back."""
        config, surplus = self._config, self._surplus(workers)
        if surplus <= _SMALL_SURPLUS:
            what = f"self-play, with {counted(workers, 'worker')}"
            cores = workers * (config.device.lanes or 1)
            if not config.ray.address and cores < allowed_cores():
                what += f" on {cores} of {allowed_cores()} cores"
        else:
            what = f"the learner, which serves about {workers / surplus:.1f} of {workers} workers"
            if (reuse := self.reuse(workers)) < config.learner.reuse:
                what += f"; reuse falls from {config.learner.reuse:g} to {reuse:.2g}"
        return f"Limited by: {what}"

    def _games(self, cycle: int, jobs: int, workers: int) -> int:
        """On each thread of a job."""
        config = self._config
        games, threads = config.selfplay.games, jobs * (config.device.lanes or 1)
        least = 1 if config.kind.runs_in_search else _SMALLEST_BATCH
        first = max(_FIRST_GAMES, PRESET_JOBS * games) / self._sent_share(workers)
        if self._job_is_typed:
            least, most = games, config.games_per_thread
        elif config.plays_on_gpu:
            most = min(config.games_per_thread, max(games, self._worth_playing))
            first = min(first, games * threads)
        else:  # A cycle keeps the preset's number of learner steps.
            full = round(games * self._factor_now(workers) * self._freshness(workers))
            most = min(full, max(least, math.ceil(PRESET_JOBS * full / jobs)))
            most = min(
                most, max(games, _MOST_JOB_BYTES * config.games_per_thread // config.job_bytes)
            )
        allowed = first * _GROWTH ** min(cycle - 1, 200)  # 200 cycles pass any size that fits
        return min(most, max(least, int(allowed / threads)))

    def _sent_share(self, workers: int) -> float:
        return min(1, self.reuse(workers)) if self._freshness(workers) > 1 else 1

    def _freshness(self, workers: int) -> float:
        """How many times the preset's games are played for each of the learner's steps."""
        surplus = self._surplus(workers)
        if "learner.reuse" in self._config.typed or surplus <= _SMALL_SURPLUS:
            return 1
        # Cycles of typed jobs cannot grow, so a reuse under 1 would leave them too few steps.
        least_reuse = 1 if self._job_is_typed else _LEAST_REUSE
        return min(surplus, max(1, self._config.learner.reuse / least_reuse))

    def _surplus(self, workers: int) -> float:
        """How many times more workers there are than the learner serves at the preset's reuse."""
        return self._first_surplus(workers) / self._growth(workers)

    def _first_surplus(self, workers: int) -> float:
        """The same, before the batch has grown."""
        if len(self._served) >= _FEWEST_TIMED:
            return workers / statistics.median(self._served)
        config = self._config
        if config.plays_on_gpu:
            return workers / PRESET_JOBS
        by_threads = _SERVED_BY_A_THREAD * (config.device.threads or 1)
        served = _SERVED_BY_A_GPU if config.device.name == "cuda" else by_threads
        return workers * (config.device.lanes or 1) / served
