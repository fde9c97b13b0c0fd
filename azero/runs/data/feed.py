"""Feeds the training loop from fixed data, as `Orders` does from self-play."""

from collections import Counter
from pathlib import Path

import numpy as np

from azero.games.from_file.outline import same_rules
from azero.nets.checkpoint import Checkpoint
from azero.runs.config import Config
from azero.runs.data.dataset import Dataset
from azero.runs.data.recorded_games import RecordedGames
from azero.runs.data.run_samples import RunSamples
from azero.store.layout import SAVES, by_cycle, is_run, sweep_runs
from azero.store.run_file import read_run_file
from azero.support.errors import InputError, notify, warn
from azero.support.system import write_atomically
from azero.support.text import counted, printable
from azero.training.learner import Learner
from azero.training.samples import Samples
from azero.training.selfplay import Games

UNUSED_FILE = "unused-data.txt"
_STEPS_A_CYCLE = 32
_CHARTED, _PIECE = 1024, 1024  # held-out positions: in each cycle's chart, and measured at a time
_NAMED = 5  # unused parts, in the terminal


def load_data(config: Config) -> Dataset:
    """A run that has already learned something must find the data that it learned from."""
    data = _read(config)
    if config.run and by_cycle(Path(config.run, SAVES)):
        _check_unchanged(Path(config.run), config, data)
    return data


def _check_unchanged(folder: Path, config: Config, data: Dataset) -> None:
    recorded = read_run_file(folder)["data_digest"]
    if recorded is None:
        notice = f"{folder} has no digest of its data, so {config.data} is taken to be unchanged"
        notify(printable(notice))
    elif recorded != data.digest:
        raise InputError(
            f"cannot continue {folder} with data={config.data}: that is not the data that it has "
            f"learned from. Restore the data, or start a new run= with init={folder}"
        )


def _read(config: Config) -> Dataset:
    path, game = Path(str(config.data)), config.rules
    if not path.exists():
        raise InputError(f"there is no {path}: data= takes a run, a file of records, or a folder")
    if is_run(path):
        then, now = read_run_file(path)["config"]["game"], game.facts()
        if not same_rules(then, now) or then.get("options") != now.get("options"):
            raise InputError(f"data={path} is not a run of {game}: set game= to that run's")
        return RunSamples(path, game, config.selfplay.further_targets)
    if runs := sweep_runs(path):
        raise InputError(f"data={path} holds several runs: name one, such as {runs[0]}")
    return RecordedGames(path, game, config.selfplay.further_targets)


def report_unused(data: Dataset, folder: Path) -> None:
    if not data.unused:
        return
    lines = [printable(reason) for reason in data.unused]
    write_atomically(folder / UNUSED_FILE, "".join(f"{line}\n" for line in lines).encode())
    heading = f"{counted(len(lines), 'record')} cannot be used, as {folder / UNUSED_FILE} lists:"
    warn("\n  ".join([heading, *lines[:_NAMED]]))


class Feed:
    """A cycle is a fixed number of steps, on positions that are drawn from all of the data."""

    def __init__(self, data: Dataset, batch: int, seed: int) -> None:
        self._data, self._batch, self._seed = data, batch, seed
        self.window = _STEPS_A_CYCLE * batch

    def order_cycle(self, cycle: int, net: Checkpoint) -> None:
        pass

    def order(self, net: Checkpoint) -> None:
        pass

    def collect(self, cycle: int) -> Games:
        samples = self._data.draw(self.window, np.random.default_rng((self._seed, cycle, 1)))
        return Games(samples, [], Counter(), np.full((samples.size, 3), -1, np.int32))

    def reuse(self) -> float:
        return 1

    def batch_size(self) -> int:
        return self._batch

    def held_out(self, games: Games) -> Samples:
        return self._data.held_out.thinned(_CHARTED)

    def numbers(self, games: Games) -> dict[str, float]:
        return {}

    def observe(self, games: Games, seconds: float) -> None:
        pass

    def describe(self, cycle: int) -> str:
        return (
            f"Data:       {printable(self._data.summary)}\n"
            f"Sizes:      {_STEPS_A_CYCLE} steps a cycle; batch {self._batch:,}"
        )

    def conclude(self, learner: Learner) -> str:
        samples = self._data.held_out
        pieces = [samples.rows(slice(at, at + _PIECE)) for at in range(0, samples.size, _PIECE)]
        losses = [[each["policy"], each["value"]] for each in map(learner.measure, pieces)]
        policy, value = np.average(losses, 0, [piece.size for piece in pieces])
        return (
            f"Held out:   policy loss {policy:.4f}, value loss {value:.4f}, "
            f"{samples.size:,} positions"
        )
