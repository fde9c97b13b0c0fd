"""`azero train --multirun`: one run for each combination of settings, through Hydra's launchers."""

import itertools
import os
import shlex
import sys
from pathlib import Path
from unittest import mock

import hydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from omegaconf import DictConfig

from azero.cli.config import (
    MODULE,
    NAME,
    adopt_net,
    compose,
    for_hydra,
    hydra_errors,
    key_of,
    quoted,
    resolve_device,
    to_config,
)
from azero.errors import InputError, RunError, Stopped
from azero.net.finding import is_run
from azero.system import keep_freed_memory
from azero.training.folder import make_folder, new_folder

MAX_JOBS = 1000
_OUR_LAYOUT = ("hydra.sweep.dir", "hydra.sweep.subdir", "hydra.run.", "hydra.job.chdir")


def sweep(words: list[str]) -> None:
    """Every job is checked before the first starts. Its folder is named after its swept keys."""
    overrides = for_hydra(words)
    swept = _swept_values(overrides)
    fixed = [word for word in overrides if word.partition("=")[0] not in swept]
    parent = _check_jobs(fixed, swept)
    folder = Path(parent) if parent else new_folder("sweep")
    if is_run(folder):
        raise InputError(f"{folder} is a single run: choose another run= for the sweep")
    make_folder(folder)

    # A requeued job is started with these same arguments, so it finds its folder and resumes.
    unnamed = ",".join(quoted(key_of(word)) for word in fixed)
    layout = [
        f"hydra.sweep.dir={quoted(str(folder))}",
        f"hydra.sweep.subdir={'${hydra.job.override_dirname}' if swept else 0}",
        f"hydra.job.config.override_dirname.exclude_keys=[{unnamed}]",
    ]
    try:
        _launch(overrides, layout)
    except Stopped:
        typed = [word for word in words if key_of(word) != "run"]
        again = shlex.join(["azero", "train", "--multirun", *typed, f"run={folder}"])
        print(f"To continue the whole sweep: {again}")
        raise
    path = shlex.quote(str(folder))
    print(f"Compare the runs: azero eval {path}, or tensorboard --logdir {path}")


def _swept_values(overrides: list[str]) -> dict[str, list[str]]:
    keys = [key_of(word) for word in overrides]
    for key in keys:
        if keys.count(key) > 1:
            raise InputError(f"{key} is given twice: list its values once, as in seed=1,2,3")
        if key.startswith(_OUR_LAYOUT):
            raise InputError(f"{key} cannot be changed: run= names the sweep's folder")
    with hydra_errors(overrides):
        return {
            override.get_key_element(): list(
                itertools.islice(override.sweep_string_iterator(), MAX_JOBS + 1)
            )
            for override in OverridesParser.create().parse_overrides(overrides)
            if override.is_sweep_override()
        }


def _check_jobs(fixed: list[str], swept: dict[str, list[str]]) -> str | None:
    """Returns the value of `run=`."""
    from azero.training.run import check_run

    jobs = list(itertools.islice(itertools.product(*swept.values()), MAX_JOBS + 1))
    if not 1 <= len(jobs) <= MAX_JOBS:
        raise InputError(f"a sweep has 1 to {MAX_JOBS:,} runs: change the lists of values")
    for values in jobs:
        settings = sorted(f"{key}={value}" for key, value in zip(swept, values, strict=True))
        config = compose([*fixed, *settings])
        if (parent := config.run) is not None:
            config.run = os.path.join(parent, ",".join(settings) or "0")
        check_run(adopt_net(config, [*fixed, *settings]))
    return parent


def _launch(overrides: list[str], layout: list[str]) -> None:
    with (
        mock.patch.object(sys, "argv", ["azero train", "--multirun", *overrides, *layout]),
        mock.patch.dict(os.environ, HYDRA_FULL_ERROR="1"),  # so that errors reach our own handler
        hydra_errors(overrides),
    ):
        try:
            hydra.main(f"pkg://{MODULE}", NAME, version_base="1.3")(_job)()
        except RunError:
            raise
        except (RuntimeError, OSError) as error:  # submitit's: no Slurm here, or a job was lost
            raise RunError(f"the sweep failed: {error}") from None


def _job(settings: DictConfig) -> None:
    from azero.training.run import train

    keep_freed_memory()  # under a launcher, this is a new process
    config, job = to_config(settings), HydraConfig.get()
    config.run = os.path.join(job.sweep.dir, job.sweep.subdir)
    words = [
        f"init={config.init}" if key_of(word) == "init" and config.init else word  # unquoted
        for word in job.overrides.task
        if key_of(word) != "run" and word != "minutes=null"
    ]
    config = adopt_net(config, job.overrides.task)
    resolve_device(config, words)
    train(config, words)
