"""Strength over training: the nets of one run, or of a sweep with its seeds pooled."""

import math
import os
import statistics
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from scipy.special import stdtrit

from azero.arena.ratings import Rating, Ratings
from azero.arena.shelf import Shelf
from azero.players.built_in import load_net
from azero.players.spec import PlayerSpec
from azero.store.layout import is_run, run_checkpoints, sweep_runs
from azero.store.run_file import run_overrides
from azero.store.tensorfile import DamagedFile
from azero.support.errors import InputError, warn

# The shares of each run's time at which a sweep is rated. All its nets would take hours.
STAGES = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4, 1)


@dataclass(frozen=True)
class Net:
    player: PlayerSpec
    seconds: float  # of training
    evaluations: int  # positions that self-play had put to the net


@dataclass(frozen=True)
class Stage:
    """One point of a curve: a net from each seed of a setting, all about equally far along."""

    setting: str
    nets: tuple[Net, ...]

    @property
    def seconds(self) -> float:
        return statistics.fmean(net.seconds for net in self.nets)

    @property
    def evaluations(self) -> int:
        return round(statistics.fmean(net.evaluations for net in self.nets))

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


def stages_of(folder: PlayerSpec, shelf: Shelf) -> list[Stage]:
    """Every net of a run, oldest first, or else a sweep's stages. Each has `folder`'s options."""
    if not is_run(Path(folder.who)):
        return _sweep_stages(folder, shelf)
    return [Stage(folder.who, (net,)) for net in _nets(Path(folder.who), folder, shelf)]


def _sweep_stages(sweep: PlayerSpec, shelf: Shelf) -> list[Stage]:
    """`STAGES` for each setting of a sweep's folder. Runs that differ only in seed are pooled."""
    runs = {
        folder: sorted(word for word in run_overrides(folder) if not word.startswith("seed="))
        for folder in sweep_runs(Path(sweep.who))
    }
    common = set.intersection(*map(set, runs.values()))
    settings: dict[str, list[list[Net]]] = defaultdict(list)
    for folder, words in runs.items():
        setting = " ".join(word for word in words if word not in common)
        settings[setting or " ".join(words) or "defaults"].append(_nets(folder, sweep, shelf))
    return [
        Stage(setting, nets)
        for setting, seeds in settings.items()
        for nets in dict.fromkeys(tuple(_nearest(run, share) for run in seeds) for share in STAGES)
    ]


def by_training_time(stages: Sequence[Stage]) -> list[PlayerSpec]:
    """All the nets, in an order that makes neighbours of different runs."""
    nets = dict.fromkeys(net for stage in stages for net in stage.nets)
    return [net.player for net in sorted(nets, key=lambda net: net.seconds)]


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
        progress = load_net(player).progress
        nets.append(Net(player, progress.seconds, progress.evaluations))
    if not nets:
        raise InputError(f"the run {folder} has saved no net yet: let it train, or move it away")
    return nets


def _nearest(nets: Sequence[Net], share: float) -> Net:
    return min(nets, key=lambda net: abs(net.seconds - share * nets[-1].seconds))
