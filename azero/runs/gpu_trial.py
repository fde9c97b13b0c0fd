"""Times the learner for a moment, to find whether this machine's GPU helps, and at which batch."""

import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch

from azero.nets.cuda import is_out_of_memory, queued_work
from azero.nets.module import torch_threads
from azero.runs.checks import check_memory
from azero.runs.config import Config
from azero.runs.sizing import Facts, fit
from azero.runs.workers.jobs import warm_up
from azero.support.user_code import UserCode
from azero.training.gpu_replay import new_replay
from azero.training.learner import Learner
from azero.training.samples import Samples, blank_samples

_TIMED_STEPS, _TIMED_SECONDS, _GAMES = 10, 0.2, 16
# A batch may double while its step takes at most this many times the first batch's.
_NEARLY_FREE = 1.5
_MOST_OF_MEMORY = 1 / 3  # of what is free; the replay and self-play need the rest


class Cost(NamedTuple):
    """Of one step."""

    seconds: float
    share_of_gpu_memory: float = 0.0


def try_gpu(asked: Config, facts: Facts, code: UserCode | None) -> tuple[Facts, str]:
    """The facts with the device that `auto` should take, and the batch that suits the GPU.

    Also returns a line for the terminal, if there was a choice.
    """
    config, is_auto = fit(asked, facts), asked.device.name == "auto"
    without_gpu, samples = facts._replace(device="cpu"), _some_samples(config)
    batch = config.learner.batch if config.batch_follows_games else config.batch
    try:
        on_gpu = cost_of_step(config, code, samples, batch)
    except RuntimeError as error:
        if not (is_auto and is_out_of_memory(error)):
            raise
        return without_gpu, "Device:     cpu, since a step does not fit the GPU's free memory"

    choice = ""
    if is_auto:
        on_cpu = cost_of_step(fit(asked, without_gpu), code, samples, batch)
        facts = facts if on_gpu.seconds < on_cpu.seconds else without_gpu
        choice = (
            f"Device:     {facts.device}, since a step takes {1000 * on_gpu.seconds:.1f} ms "
            f"on the GPU and {1000 * on_cpu.seconds:.1f} ms on the CPU"
        )
    if facts.device == "cuda" and config.batch_follows_games:
        facts = facts._replace(largest_batch_factor=_largest_factor(config, code, samples, on_gpu))
    return facts, choice


def _largest_factor(config: Config, code: UserCode | None, samples: Samples, first: Cost) -> int:
    factor, cost = 1, first
    while 2 * factor <= (config.device.batch_factor or 1):
        if 2 * cost.share_of_gpu_memory > _MOST_OF_MEMORY:
            break
        cost = cost_of_step(config, code, samples, 2 * factor * config.learner.batch)
        if cost.seconds > _NEARLY_FREE * first.seconds:
            break
        factor *= 2
    return factor


def _some_samples(config: Config) -> Samples:
    """From real games, since the line net's cost depends on the stones."""
    played = warm_up(config.self_play(), config.shape, _GAMES).samples
    blank = blank_samples(config.rules, played.size, config.selfplay.further_targets)
    return played._replace(targets=blank.targets | played.targets)


def cost_of_step(config: Config, code: UserCode | None, samples: Samples, batch_size: int) -> Cost:
    """For a new learner, on the config's device."""
    check_memory(config)
    device, further = config.device.name, config.selfplay.further_targets
    replay = new_replay(config.rules, samples.size, config.planes, device, further)
    replay.add(samples)
    batch = replay.draw(batch_size, samples.size, np.random.default_rng(0))
    with torch_threads(config.device.threads or 1):
        learner = Learner(config.learning(), code=code)
        if device == "cpu":
            return Cost(_quickest(lambda: learner.step(batch, 0), untimed=1))

    def step() -> None:
        learner.step(batch, 0)
        queued_work().synchronize()

    torch.cuda.empty_cache()
    free, reserved = torch.cuda.mem_get_info()[0], torch.cuda.memory_reserved()
    seconds = _quickest(step, untimed=2)  # in which cuDNN makes its plans
    return Cost(seconds, (torch.cuda.memory_reserved() - reserved) / free)


def _quickest(work: Callable[[], object], untimed: int) -> float:
    """The least of a few timings, which is the one that other programs disturbed least."""
    for _ in range(untimed):
        work()
    timings: list[float] = []
    while len(timings) < _TIMED_STEPS and sum(timings) < _TIMED_SECONDS:
        began = time.perf_counter()
        work()
        timings.append(time.perf_counter() - began)
    return min(timings)
