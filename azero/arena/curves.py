"""Strength over training: the nets of one run, or of a sweep with its seeds pooled."""

import itertools
import math
import os
import statistics
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from scipy.special import stdtrit

from azero.arena.ratings import Rating, Ratings
from azero.arena.shelf import Shelf
from azero.games.options import join_options, split_options
from azero.nets.checkpoint import Progress
from azero.players.built_in import load_net
from azero.players.spec import PlayerSpec
from azero.store.layout import is_run, run_checkpoints, sweep_runs
from azero.store.run_file import key_of, read_run_file, run_overrides
from azero.store.tensorfile import DamagedFile
from azero.support.errors import InputError, warn

# The shares of a setting's training at which a sweep is rated. All its nets would take hours.
STAGES = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4, 1)
_CLOCK_SLACK = 0.1  # Timed runs of one budget may end this share apart, and a cycle more.


@dataclass(frozen=True)
class Net:
    player: PlayerSpec
    progress: Progress


@dataclass(frozen=True)
class Stage:
    """One point of a curve: a net from each seed of a setting, all equally far along."""

    setting: str
    nets: tuple[Net, ...]
    timed: bool = True  # whether the setting's budget is in minutes, and not in cycles

    @property
    def cycles(self) -> float:
        return statistics.fmean(net.progress.cycle for net in self.nets)

    @property
    def seconds(self) -> float:
        return statistics.fmean(net.progress.seconds for net in self.nets)

    @property
    def evaluations(self) -> int:
        return round(statistics.fmean(net.progress.evaluations for net in self.nets))

    def rating(self, ratings: Ratings) -> Rating:
        """The setting's mean rating. Its interval allows for the luck of the seeds too."""
        names = [str(net.player) for net in self.nets]
        mean = ratings.of(*names)
        if len(names) == 1:
            return mean
        spread = statistics.stdev(ratings.of(name).elo for name in names)
        seed_error = stdtrit(len(names) - 1, 0.975) * spread / math.sqrt(len(names))
        # The spread misses the error that the nets share, such as their link to the anchor.
        error = math.hypot(seed_error, mean.high - mean.elo)
        return replace(mean, low=mean.elo - error, high=mean.elo + error)


def stages_of(folder: PlayerSpec, shelf: Shelf, game: str | None = None) -> list[Stage]:
    """Every net of a run, oldest first, or else a sweep's stages. Each has `folder`'s options.

    Of a sweep over a game's options, only the runs with those of `game` count.
    """
    if not is_run(run := Path(folder.who)):
        return _sweep_stages(folder, _comparable_runs(run, game), shelf)
    timed = _is_timed(run)
    return [Stage(folder.who, (net,), timed) for net in _nets(run, folder, shelf)]


def by_training(stages: Sequence[Stage]) -> list[PlayerSpec]:
    """All the nets, in an order that makes neighbours of different runs.

    The order decides who plays whom, so it must not follow the clock.
    """
    nets = dict.fromkeys(net for stage in stages for net in stage.nets)
    return [net.player for net in sorted(nets, key=lambda net: net.progress.positions)]


def _comparable_runs(sweep: Path, game: str | None) -> list[Path]:
    variants: dict[str, list[Path]] = defaultdict(list)
    base, options = split_options(game or "")
    for run in sweep_runs(sweep):
        facts = read_run_file(run)["config"]["game"]
        base = base or facts.get("file") or facts.get("kind", "")
        variants[join_options(base, facts.get("options", {}))].append(run)
    if len(variants) == 1:
        return variants.popitem()[1]
    if not game or (wanted := join_options(base, options)) not in variants:
        raise InputError(
            f"the runs of {sweep} differ in their game's options, so they cannot be rated "
            f"together: choose some, with --game {' or --game '.join(variants)}"
        )
    return variants[wanted]


def _sweep_stages(sweep: PlayerSpec, folders: list[Path], shelf: Shelf) -> list[Stage]:
    """`STAGES` for each setting of a sweep's folder. Runs that differ only in seed are pooled."""
    runs = {
        folder: sorted(word for word in run_overrides(folder) if key_of(word) != "seed")
        for folder in folders
    }
    common = set.intersection(*map(set, runs.values()))
    settings: dict[str, list[Path]] = defaultdict(list)
    for folder, words in runs.items():
        setting = " ".join(word for word in words if word not in common)
        settings[setting or " ".join(words) or "defaults"].append(folder)
    stages = []
    for setting, alike in settings.items():
        seeds, timed = [_nets(folder, sweep, shelf) for folder in alike], _is_timed(alike[0])
        pools = _at_equal_times(seeds) if timed else _at_equal_cycles(seeds)
        stages += [Stage(setting, nets, timed) for nets in dict.fromkeys(pools)]
    return stages


def _at_equal_cycles(seeds: Sequence[Sequence[Net]]) -> Iterator[tuple[Net, ...]]:
    """Only cycles are used whose net is kept by every seed that got so far."""
    pools: dict[int, list[Net]] = defaultdict(list)
    for net in itertools.chain(*seeds):
        pools[net.progress.cycle].append(net)
    ends = [nets[-1].progress.cycle for nets in seeds]
    whole = [c for c in sorted(pools) if len(pools[c]) == sum(end >= c for end in ends)]
    for share in STAGES:
        yield tuple(pools[min(whole, key=lambda cycle: abs(cycle - share * max(ends)))])


def _at_equal_times(seeds: Sequence[Sequence[Net]]) -> Iterator[tuple[Net, ...]]:
    """A seed that was stopped early has no part in the later stages."""
    longest = max(nets[-1].progress.seconds for nets in seeds)
    for share in STAGES:
        seconds = share * longest
        yield tuple(
            min(nets, key=lambda net: abs(net.progress.seconds - seconds))
            for nets in seeds
            if _has_reached(nets[-1].progress, seconds)
        )


def _has_reached(end: Progress, seconds: float) -> bool:
    return end.seconds * (1 + _CLOCK_SLACK + 1 / max(1, end.cycle)) >= seconds


def _is_timed(run: Path) -> bool:
    return not read_run_file(run)["config"].get("iterations")


def _nets(folder: Path, options: PlayerSpec, shelf: Shelf) -> list[Net]:
    nets = []
    for path in run_checkpoints(folder):
        try:
            player = shelf.keep(replace(options, who=str(path)))
        except DamagedFile as damage:
            warn(f"{damage}. Going on without it")
            continue
        except InputError:
            if os.path.lexists(path):
                raise
            continue  # the run is still training, and has just deleted this one
        nets.append(Net(player, load_net(player).progress))
    if not nets:
        raise InputError(f"the run {folder} has saved no net yet: let it train, or move it away")
    return nets
