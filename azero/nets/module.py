"""What every kind of net's torch module has in common."""

import contextlib
from collections.abc import Callable, Iterator, Mapping
from typing import Any, Self

import numpy as np
import torch
from torch import Tensor, nn

from azero.nets.own_loss import OwnLoss
from azero.search.evaluator import split_outputs
from azero.store.tensorfile import Tensors
from azero.support.errors import InputError

_NARROWEST_MATRIX = 8  # a narrower one is a head, or works on each channel alone

# From a batch's planes, legal moves and targets, and each target's weight, to its losses by name.
# Unless torch's gradients are off, it also leaves their gradient in the net.
Passes = Callable[[Any, Any, Mapping[str, Any], Mapping[str, float]], dict[str, Tensor]]


class Net(nn.Module):
    """`forward` takes uint8 planes [batch, height, width, planes].

    It returns logits [batch, actions + 3]: one for each move, then for a win, a draw and a loss.
    """

    half_precision = False  # whether it may compute in 16-bit floats, where those are quicker
    channels_last = False  # whether its convolutions are quicker in that memory layout

    def __init__(self) -> None:
        super().__init__()
        self.loss: OwnLoss | None = None  # a user's own, in place of the usual

    def heads(self, planes: Tensor) -> dict[str, Tensor]:
        """Logits for each target that this net learns, by its name in `training/targets.py`."""
        policy, wdl = split_outputs(self(planes).float())
        return {"policy": policy, "wdl": wdl}

    def matrices(self) -> list[Tensor]:
        """The weights that Muon trains: by default, those of every layer that is wide enough."""
        layers = [part for part in self.modules() if isinstance(part, nn.Conv2d | nn.Linear)]
        of_layers = {id(layer.weight) for layer in layers}
        return [
            weight
            for weight in self.parameters()
            if id(weight) in of_layers
            and weight.requires_grad
            and min(weight.shape[:2]) >= _NARROWEST_MATRIX
        ]

    def on(self, device: str) -> Self:
        if self.channels_last:
            return self.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        return self.to(device)

    def set_weights(self, weights: Tensors) -> None:
        wanted = {name: tuple(value.shape) for name, value in self.state_dict().items()}
        for name in sorted(wanted.keys() | weights.keys()):
            if name not in weights or weights[name].shape != wanted.get(name):
                raise InputError(f"the checkpoint's weights do not fit this net, at {name[:60]!r}")
        self.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})


def get_weights(net: nn.Module) -> Tensors:
    return {
        name: np.array(value.cpu().numpy(), order="C") for name, value in net.state_dict().items()
    }


@contextlib.contextmanager
def torch_threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@contextlib.contextmanager
def seeded(seed: int) -> Iterator[None]:
    """It leaves the caller's own random numbers alone."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield
