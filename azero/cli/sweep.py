"""`azero train --multirun`: one run for each combination of settings, through Hydra's launchers."""

import itertools
import os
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
    compose,
    for_hydra,
    hydra_errors,
    key_of,
    quoted,
    resolve_device,
    to_config,
)
from azero.errors import InputError
from azero.net.finding import is_run
from azero.training.folder import new_folder

MAX_JOBS = 1000


def sweep(words: list[str]) -> None:
    """Every job is checked before the first starts. Its folder is named after its swept settings."""
    from azero.training.run import check_run

    overrides = for_hydra(words)
    with hydra_errors(overrides):
        parsed = OverridesParser.create().parse_overrides(overrides)
        swept = {
            override.get_key_element(): list(
                itertools.islice(override.sweep_string_iterator(), MAX_JOBS + 1)
            )
            for override in parsed
            if override.is_sweep_override()
        }
    fixed = [word for word in overrides if word.partition("=")[0] not in swept]
    jobs = list(itertools.islice(itertools.product(*swept.values()), MAX_JOBS + 1))
    if len(jobs) > MAX_JOBS:
        raise InputError(f"a sweep is limited to {MAX_JOBS:,} runs: split it")
    for values in jobs:
        settings = sorted(f"{key}={value}" for key, value in zip(swept, values, strict=True))
        config = compose([*fixed, *settings])
        if (parent := config.run) is not None:
            config.run = os.path.join(parent, ",".join(settings) or "0")
        check_run(config)
    folder = Path(parent) if parent else new_folder("sweep")
    if is_run(folder):
        raise InputError(f"{folder} is a single run: choose another run= for the sweep")

    # A requeued job is started with these same arguments, so it finds its folder and resumes.
    unnamed = ",".join(quoted(word.partition("=")[0].lstrip("+~")) for word in fixed)
    layout = [
        f"hydra.sweep.dir={quoted(str(folder))}",
        f"hydra.sweep.subdir={'${hydra.job.override_dirname}' if swept else 0}",
        f"hydra.job.config.override_dirname.exclude_keys=[{unnamed}]",
    ]
    arguments = ["azero train", "--multirun", *overrides, *layout]
    with (
        mock.patch.object(sys, "argv", arguments),
        mock.patch.dict(os.environ, HYDRA_FULL_ERROR="1"),  # so that errors reach our own handler
        hydra_errors(overrides),
    ):
        hydra.main(f"pkg://{MODULE}", NAME, version_base="1.3")(_job)()


def _job(settings: DictConfig) -> None:
    from azero.training.run import train

    config, job = to_config(settings), HydraConfig.get()
    config.run = os.path.join(job.sweep.dir, job.sweep.subdir)
    resolve_device(config)
    typed = [
        word for word in job.overrides.task if key_of(word) != "run" and word != "minutes=null"
    ]
    train(config, typed)
