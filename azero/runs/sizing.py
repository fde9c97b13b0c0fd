"""Fits a run's settings to its machine, once, before it starts. A key that the user typed wins.

A step's batch is `learner.batch` times a factor, and other sizes are made in the same way:

1. `learner.batch` comes from the game's preset in `configs/game/`, whose sizes suit two cores.
2. `_batch_factor`, below, chooses the factor for this machine. On a CPU, that is all.
3. On a GPU, the factor is only a limit. In each cycle, `Pacing.batch` in `pacing.py` takes as much
   of it as the games that arrive can fill. Not so with `data=`, or a batch that was typed.
"""

import math
from importlib import resources
from typing import Any, NamedTuple

import yaml

from azero.runs.config import Config, DeviceConfig
from azero.runs.hydra_app import MODULE

_CLUSTER_LANES = 4  # for a GPU whose machine's cores are not known
_GAMES_ON_A_GPU = 2048  # in one worker, shared among its threads
_MOST_THREADS = 16  # for the learner


class Facts(NamedTuple):
    """What only the node that runs the job can find out."""

    cores: int
    device: str = "cpu"  # the learner's
    largest_batch_factor: int | None = None  # that suits the GPU: see `gpu_trial.py`
    further_targets: bool = False  # whether the loss in the user's own net reads them


def fit(asked: Config, facts: Facts) -> Config:
    """The same settings, with every size chosen. Only a cluster's number of workers stays open."""
    on_device = _with(asked, device=_with(asked.device, name=facts.device))
    given, cores = _given_sizes(on_device), facts.cores
    if asked.ray.address:
        workers = given["workers"] if "device.workers" in asked.typed else None
        lanes, spare_cores = given["lanes"] or _CLUSTER_LANES, cores
    else:
        workers = given["workers"] or cores
        lanes = given["lanes"] or math.ceil(cores / workers)
        spare_cores = cores if asked.data else min(workers, cores) // 2
    threads = given["threads"] or max(1, min(spare_cores, _MOST_THREADS))
    games_factor = given["games_factor"] or _GAMES_ON_A_GPU // (asked.selfplay.games * lanes)

    device = DeviceConfig.model_construct(
        name=facts.device,
        workers=workers,
        lanes=lanes,
        games_factor=max(1, games_factor),
        batch_factor=_batch_factor(on_device, facts, given["batch_factor"], threads),
        threads=threads,
    )
    further_targets = asked.selfplay.further_targets or facts.further_targets
    selfplay = _with(asked.selfplay, further_targets=further_targets)
    return _with(asked, device=device, selfplay=selfplay)


def _batch_factor(config: Config, facts: Facts, given: int | None, threads: int) -> int | None:
    if "device.batch_factor" in config.typed and given:
        return given
    if config.batch_follows_games:
        return facts.largest_batch_factor or given
    if "learner.batch" in config.typed or facts.device == "cuda":
        return 1
    # Threads share a small batch badly, but a batch for each would leave too few steps.
    return round(math.sqrt(threads))


def _given_sizes(config: Config) -> dict[str, Any]:
    """Those that the user typed, or else those in `configs/device/`, where many are None."""
    for_learner = _device_preset(config.device.name)
    sizes = _device_preset("cuda" if config.plays_on_gpu else "cpu")
    sizes |= {key: for_learner[key] for key in ("batch_factor", "threads")}
    typed = {key: size for key, size in config.device if size and f"device.{key}" in config.typed}
    return sizes | typed


def _device_preset(name: str) -> dict[str, Any]:
    return yaml.safe_load((resources.files(MODULE) / "device" / f"{name}.yaml").read_bytes())


def _with(group: Any, **changes: Any) -> Any:
    return group.model_copy(update=changes)
