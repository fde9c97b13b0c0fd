"""From the words of `azero train` to one run, or with `--multirun` to a sweep of runs.

A sweep has a run for each combination of settings, and goes through Hydra's launchers.
"""

import itertools
import math
import os
import re
from functools import partial
from pathlib import Path
from typing import cast

from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import IntervalSweep, Override
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf

from azero.games.catalog import game_flags
from azero.games.game import Game
from azero.games.options import split_options
from azero.nets.finding import find_checkpoint
from azero.nets.loading import load_checkpoint
from azero.runs import commands
from azero.runs.checks import check_memory, check_start
from azero.runs.composing import compose, from_hydra
from azero.runs.folder.record import make_folder, new_folder
from azero.runs.hydra_app import (
    Source,
    for_hydra,
    hydra_errors,
    open_hydra,
    quoted,
    read_flags,
    without_pluses,
)
from azero.store.layout import is_run
from azero.store.run_file import key_of
from azero.support.errors import InputError, RunError, Stopped
from azero.support.system import command_line, keep_freed_memory

MAX_JOBS = 1000
_OUR_LAYOUT = ("hydra.sweep.dir", "hydra.sweep.subdir", "hydra.run.", "hydra.job.chdir")
_BEST = "optimization_results.yaml"  # Optuna's sweeper writes it


def train(words: list[str], shown: bool = True) -> Path:
    flags = read_flags(words)
    if flags.multirun or flags.cfg or flags.info:
        raise InputError("--multirun, --cfg and --info are for the command line")
    words, source = flags.words, flags.source
    for key in map(key_of, words):
        if key.startswith(("hydra.", "hydra/")) and key != "hydra.searchpath":
            raise InputError(f"{key} needs --multirun; a single run's folder is set by run=")
    config = compose(for_hydra(words), source)
    from azero.runs import run  # only now, since a mistake should not wait for torch

    recorded = [word for word in words if key_of(word) != "run"]
    return run.train(config, run.Request([*source.flags(), *recorded], shown=shown))


def sweep(words: list[str], source: Source) -> None:
    """Every job is checked before the first starts. Its folder is named after its swept keys."""
    overrides = for_hydra(words)
    _check_keys(overrides)
    sweeper, swept = _read_sweep(overrides, source)
    searching = not _is_grid(sweeper)
    fixed = [word for word in overrides if word.partition("=")[0] not in swept]
    parent, games = _check_jobs(fixed, swept, source, searching)
    folder = Path(parent) if parent else new_folder("sweep")
    if is_run(folder):
        raise InputError(f"{folder} is a single run: choose another run= for the sweep")
    make_folder(folder)

    # A requeued job is started with these same arguments, so it finds its folder and resumes.
    OmegaConf.register_new_resolver("azero_folder", _folder_name, replace=True)
    name = "${azero_folder:${hydra.job.override_dirname}}" if swept else "0"
    if searching:  # it may try the same values twice
        name = "trial-${hydra.job.num}-" + name
    unnamed = ",".join(quoted(key_of(word)) for word in fixed)
    layout = [
        "hydra.mode=MULTIRUN",
        f"hydra.sweep.dir={quoted(str(folder))}",
        f"hydra.sweep.subdir='{name}'",
        f"hydra.job.config.override_dirname.exclude_keys=[{unnamed}]",
    ]
    if "direction" in sweeper and "hydra.sweeper.direction" not in map(key_of, overrides):
        layout.append("hydra.sweeper.direction=maximize")
    try:
        _launch(overrides, layout, source)
    except Stopped:
        typed = [*source.flags(), *(word for word in words if key_of(word) != "run")]
        again = commands.training(["--multirun", *typed], folder)
        print(f"To continue the whole sweep: {again}")
        raise
    if searching and (folder / _BEST).exists():
        print((folder / _BEST).read_text(encoding="utf-8"), end="")
    print(f"Chart the runs:   {commands.watching(folder)}")
    for flags in _comparisons(games):
        print(f"Compare the runs: azero eval {command_line(commands.as_argument(folder), *flags)}")


def _comparisons(games: set[Game]) -> list[list[str]]:
    """The flags of each rating. Only nets of one game, with the same options, play each other."""
    if len(games) == 1:
        return [game_flags(game) for game in games]
    named = {game.name: game for game in games}
    if len(named) < len(games) or len({split_options(name)[0] for name in named}) > 1:
        return []
    return [game_flags(named[name]) or ["--game", name] for name in sorted(named)]


def _folder_name(settings: str) -> str:
    """A swept value may be the path of a Python file, or `openspiel:NAME`."""
    return re.sub(r"[/\\:]", "_", without_pluses(settings))


def _check_keys(overrides: list[str]) -> None:
    keys = [key_of(word) for word in overrides]
    for key in keys:
        if keys.count(key) > 1:
            raise InputError(f"{key} is given twice: list its values once, as in seed=1,2,3")
        if key.startswith(_OUR_LAYOUT):
            raise InputError(f"{key} cannot be changed: run= names the sweep's folder")


def _is_grid(sweeper: DictConfig) -> bool:
    """Hydra's own sweeper tries every combination. Any other searches for the best."""
    return bool(sweeper["_target_"].endswith(".BasicSweeper"))


def _read_sweep(overrides: list[str], source: Source) -> tuple[DictConfig, dict[str, list[str]]]:
    """The sweeper's settings, and the values of each key that it or the command line sweeps."""
    with hydra_errors(overrides, source), open_hydra(source) as hydra:
        sweeper = hydra.compose_config(source.name, overrides, RunMode.MULTIRUN).hydra.sweeper
        in_files = [f"{key}={values}" for key, values in (sweeper.get("params") or {}).items()]
        parsed = OverridesParser.create(hydra.config_loader).parse_overrides(in_files + overrides)
        swept = {
            key: _values(override, _is_grid(sweeper))
            for key, override in {each.get_key_element(): each for each in parsed}.items()
            if override.is_sweep_override() or override.input_line not in overrides
        }
    return sweeper, swept


def _values(override: Override, grid: bool) -> list[str]:
    """An interval stands for its ends."""
    if isinstance(interval := override.value(), IntervalSweep):
        if grid:
            raise InputError(f"{override.input_line} needs a search: add hydra/sweeper=optuna")
        return [str(interval.start), str(interval.end)]
    if not override.is_sweep_override():
        return [override.get_value_element_as_str()]
    return list(itertools.islice(override.sweep_string_iterator(), MAX_JOBS + 1))


def _check_jobs(
    fixed: list[str], swept: dict[str, list[str]], source: Source, searching: bool
) -> tuple[str | None, set[Game]]:
    """Returns the value of `run=`, and the jobs' games."""
    count = math.prod(map(len, swept.values()))
    if count == 0 or (count > MAX_JOBS and not searching):
        raise InputError(f"a sweep has 1 to {MAX_JOBS:,} runs: change the lists of values")
    jobs = list(itertools.product(*swept.values())) if not searching else _extremes(swept)
    games = set()
    for values in jobs:
        settings = sorted(f"{key}={value}" for key, value in zip(swept, values, strict=True))
        with hydra_errors(words := [*fixed, *settings], source):
            parent = from_hydra(words, source)[0].run
        folder = parent and os.path.join(parent, _folder_name(",".join(settings)) or "0")
        config = compose(words, source, folder)
        check_memory(config)
        check_start(config)
        games.add(config.rules)
    return parent, games


def _extremes(swept: dict[str, list[str]]) -> list[tuple[str, ...]]:
    """A search's jobs are not known beforehand, so each key is tried at its first and last."""
    return [tuple(values[end] for values in swept.values()) for end in (0, -1)]


def _launch(overrides: list[str], layout: list[str], source: Source) -> None:
    with hydra_errors(overrides, source), open_hydra(source) as hydra:
        try:
            hydra.multirun(source.name, partial(_job, source), [*overrides, *layout])
        except (RunError, BrokenPipeError):
            raise
        except (RuntimeError, OSError) as error:  # submitit's: no Slurm here, or a job was lost
            raise RunError(f"the sweep failed: {error}") from None


def _job(source: Source, _: DictConfig) -> float | None:
    """Returns the run's strength, if the sweeper is looking for the best."""
    from azero.runs import run
    from azero.runs.monitoring.evaluation import objective

    keep_freed_memory()  # under a launcher, this is a new process
    job = HydraConfig.get()
    folder = os.path.join(job.sweep.dir, job.sweep.subdir)
    # Reading them one by one would resolve a `${` in a path, which composing does again.
    overrides = cast(list[str], OmegaConf.to_container(job.overrides.task, resolve=False))
    config = compose(overrides, source, folder)
    paths = {"init": config.init, "data": config.data}  # which Hydra's words have in quotes
    words = [
        f"{key}={paths[key]}" if paths.get(key := key_of(word)) else without_pluses(word)
        for word in job.overrides.task
        if key_of(word) != "run"
    ]
    fixed = job.job.config.override_dirname.exclude_keys
    swept = {key_of(word): word.partition("=")[2] for word in words if key_of(word) not in fixed}
    run.train(config, run.Request([*source.flags(), *words], swept))
    if _is_grid(job.sweeper):
        return None
    net = load_checkpoint(find_checkpoint(folder))
    score = objective(net, config.rules, config.monitor.opponents)
    print(f"The net alone scores {score:.3f} against rollout MCTS at {config.monitor.opponents}")
    return score
