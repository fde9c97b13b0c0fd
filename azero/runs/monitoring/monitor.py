"""What a run shows while it trains: the progress bar, and the numbers behind the charts."""

import sys
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import asdict
from functools import partial

from azero.arena.pace import affordable
from azero.games.game import Game
from azero.nets.checkpoint import Checkpoint, Progress
from azero.runs.config import Config, flatten
from azero.runs.monitoring.charts import Charts
from azero.runs.monitoring.descriptions import Yardstick
from azero.runs.monitoring.evaluation import PAIRS, Evaluation
from azero.runs.monitoring.strength import ELO, VS_SHIPPED, Anchor, Strength, shipped_net
from azero.support.progress_bar import ProgressBar
from azero.support.system import allowed_cores
from azero.support.text import counted
from azero.training.selfplay import Games

# How `monitor.share` is divided.
RATING_PART, EVALUATION_PART, LAST_ROLLOUT_PART, LAST_DOUBLING_PART = 0.35, 0.15, 0.15, 0.35
_FEWEST_EVALUATIONS = 2  # that a slow game's opponents must leave time for
_SHORTEST_EVALUATION = 2.0  # seconds, which one may take in any run
_CURVE_SECONDS, _CURVE_GROWTH = 20, 1.05  # set how soon the curve is drawn again


class Monitor:
    def __init__(
        self,
        charts: Charts,
        config: Config,
        window: int,
        swept: Mapping[str, str],
        net: Checkpoint,
        check: Callable[[], None],
        shown: bool,
    ) -> None:
        start = net.progress
        self._config, self._budget, self._start, self._last = config, config.budget, start, start
        self._evaluation_seconds = self._learner_net_seconds = 0.0
        self._scalars: dict[str, float] = {}
        self._seconds: dict[str, float] = defaultdict(float)  # this thread's, since the last report
        self._score: tuple[int, str] | None = None  # for the bar, with the cycle that it is of
        self._charts, self._curve_due, self._swept = charts, 0.0, swept
        self._settings = flatten(config.model_dump(exclude={"run"})) | {"learner.window": window}
        self._judges: tuple[Strength, Evaluation] | None = None
        game, shipped = config.rules, shipped_net(config.rules)
        self._opponents = _opponents(config)
        charts.compare_by(_yardstick(game, bool(shipped), self._opponents))
        if share := config.monitor.share:
            anchor = Anchor(shipped, game, check) if shipped else None
            strength = Strength(net, anchor, charts.earlier, RATING_PART * share, check)
            evaluation = Evaluation(game, self._opponents, check)
            self._judges = strength, evaluation
            if not start.cycle:  # The curves start at the untrained net, off the run's clock.
                scores, pictures = evaluation.run(net)
                charts.show(0, pictures)
                charts.add(0, strength.before_training(net) | scores)
                charts.show_curve(0)
        self._bar = ProgressBar(
            total=self._budget.total,
            initial=min(self._budget.used(start), self._budget.total),
            bar_format="{percentage:3.0f}%|{bar}| {remaining} left{postfix}",
            mininterval=0.1 if sys.stderr.isatty() else 10,  # spare a log file
            miniters=0,
            smoothing=0,
            disable=not shown,
        )

    def close(self) -> None:
        self._bar.close()

    def start_timing(self) -> None:
        self._timed_since = time.thread_time()

    def charge_time_to(self, part: str) -> None:
        """That part of the run has used this thread's time since the last call."""
        self._seconds[part] += time.thread_time() - self._timed_since
        self.start_timing()

    def note(self, group: str, values: dict[str, float]) -> None:
        self._scalars |= {f"{group}/{name}": value for name, value in values.items()}

    def report(
        self, net: Checkpoint, games: Games, learner_net_seconds: float, numbers: dict[str, float]
    ) -> None:
        """`numbers` are charted too."""
        progress = net.progress
        if self._last is self._start:  # Only now has a cycle had these settings.
            self._describe(progress.cycle)
        self._scalars |= numbers
        self.note("speed", self._rates(progress))
        self.note("time", self._shares(progress, games, learner_net_seconds))
        self.note("total", {name: n for name, n in asdict(progress).items() if name != "cycle"})
        self.note("held_out", {"gap": self._total_loss("held_out") - self._total_loss("loss")})
        if self._judges:
            self._rate(net, self._judges[0])
            self._evaluate(net, self._judges[1])
        self._charts.add(progress.cycle, self._scalars)
        if self._judges and (progress.seconds > self._curve_due or self._budget.spent(progress)):
            self._charts.show_curve(progress.cycle)
            self._curve_due = _CURVE_GROWTH * progress.seconds + _CURVE_SECONDS
        self._scalars, self._last = {}, progress
        seen = f"{progress.games:,} games" if progress.games else f"{progress.positions:,} samples"
        self._bar.set_postfix_str(seen + self._last_score(progress.cycle), refresh=False)
        done = self._budget.total if self._budget.spent(progress) else self._budget.used(progress)
        self._bar.update(done - self._bar.n)

    def _describe(self, cycle: int) -> None:
        scores = [f"strength/vs_rollout_{sims}" for sims in self._opponents]
        metrics = [VS_SHIPPED, *scores, "held_out/policy", "held_out/value"]
        # A swept preset, such as `recipe`, is no key of the config.
        self._charts.describe(cycle, dict(self._swept) | self._settings, self._swept, metrics)

    def _last_score(self, cycle: int) -> str:
        """Its age comes first, since a narrow terminal cuts off the end."""
        if not self._score:
            return ""
        measured, score = self._score
        age = f" {counted(cycle - measured, 'cycle')} ago" if measured < cycle else ""
        return f", net alone{age}: {score}"

    def _total_loss(self, group: str) -> float:
        return self._scalars[f"{group}/policy"] + self._scalars[f"{group}/value"]

    def _rate(self, net: Checkpoint, strength: Strength) -> None:
        now, start, budget = net.progress, self._start, self._budget
        seconds = now.seconds - start.seconds
        if strength.is_due(seconds) or budget.spent(now):
            done = (budget.used(now) - budget.used(start)) / (budget.total - budget.used(start))
            self._scalars |= strength.rate(net, seconds / done)

    def _evaluate(self, net: Checkpoint, evaluation: Evaluation) -> None:
        now, monitor = net.progress, self._config.monitor
        allowed = EVALUATION_PART * monitor.share * (now.seconds - self._start.seconds)
        if self._evaluation_seconds > allowed and not self._budget.spent(now):
            return
        began = time.perf_counter()
        scores, pictures = evaluation.run(net)
        self._charts.show(now.cycle, pictures)
        self._evaluation_seconds += time.perf_counter() - began
        self._scalars |= scores
        for sims in self._opponents[-1:]:
            score = scores[f"strength/vs_rollout_{sims}"]
            self._score = now.cycle, f"{score:.2f} vs rollout:sims={sims}"

    def _rates(self, now: Progress) -> dict[str, float]:
        seconds = now.seconds - self._last.seconds
        return {
            f"{name}_per_second": (getattr(now, name) - getattr(self._last, name)) / seconds
            for name in ("simulations", "evaluations", "positions")
        }

    def _shares(self, now: Progress, games: Games, learner_net_seconds: float) -> dict[str, float]:
        """Each part's processor time, as a share of what this machine's cores offered."""
        mine, self._seconds = self._seconds, defaultdict(float)
        passes = learner_net_seconds - self._learner_net_seconds
        self._learner_net_seconds = learner_net_seconds
        seconds = {
            "self_play_net": games.tally["net_us"] / 1e6,
            "self_play_tree": (games.tally["total_us"] - games.tally["net_us"]) / 1e6,
            "learner_net": passes * (self._config.device.threads or 1),
            "learner_other": mine["learner"] - passes,
            "monitor": mine["monitor"],
            "save": mine["save"],
        }
        offered = allowed_cores() * (now.seconds - self._last.seconds)
        return {part: spent / offered for part, spent in seconds.items()}


def _opponents(config: Config) -> list[int]:
    """A slow game does without those of its preset that would overrun their share of the time."""
    monitor = config.monitor
    if "monitor.opponents" in config.typed or not (monitor.share and monitor.opponents):
        return monitor.opponents
    allowed = EVALUATION_PART * monitor.share * 60 * (config.minutes or 0)
    seconds = max(_SHORTEST_EVALUATION, allowed / _FEWEST_EVALUATIONS)
    within_time = partial(affordable, config.rules, games=2 * PAIRS, seconds=seconds)
    return within_time(monitor.opponents) or within_time([1])


def _yardstick(game: Game, has_shipped_net: bool, opponents: list[int]) -> Yardstick:
    """Where there is no shipped net, runs have only rollout MCTS in common."""
    if has_shipped_net:
        return Yardstick(ELO, "Elo", f"on {game}")
    sims = max(opponents, default=0)
    conditions = f"on {game} against rollout:sims={sims}"
    return Yardstick(f"strength/vs_rollout_{sims}", "Score", conditions)
