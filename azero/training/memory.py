"""Refuses, before a run starts, settings that this machine's memory cannot hold."""

from azero.errors import InputError
from azero.system import total_memory
from azero.training.config import Config
from azero.training.samples import position_bytes

_KEPT_LAYERS_A_BLOCK = 2  # whose outputs a step keeps for its gradients; a low estimate
_BYTES_A_NUMBER = 4


def check_memory(config: Config) -> None:
    """Each estimate is low, so that nothing is refused that could have run."""
    cells, net = config.rules.cells, config.net
    position = position_bytes(config.rules)
    _check("the replay window", config.learner.window * position, "learner.window")
    step = cells * net.channels * (1 + _KEPT_LAYERS_A_BLOCK * net.blocks) * _BYTES_A_NUMBER
    on_gpu = config.device.name == "cuda"  # whose own memory torch watches
    remedy = "learner.batch or device.batch_factor"
    _check("a training step", config.batch * (position if on_gpu else step), remedy)


def _check(what: str, needed: int, remedy: str) -> None:
    if needed > total_memory():
        raise InputError(
            f"{what} would take over {needed / 1e9:,.0f} GB, and this machine has "
            f"{total_memory() / 1e9:,.0f}: lower {remedy}"
        )
