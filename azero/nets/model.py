"""Makes a torch module of any kind of net, and moves weights in and out of one."""

import contextlib
from collections.abc import Iterator

import numpy as np
import torch
from torch import nn

from azero.errors import InputError
from azero.games.game import Outline
from azero.nets.checkpoint import Checkpoint
from azero.nets.lines.facts import fact_count
from azero.nets.lines.model import LineNet
from azero.nets.own.model import OwnNet
from azero.nets.resnet.model import ResNet
from azero.nets.shape import LINES, Shape, as_gomoku
from azero.nets.tensorfile import Tensors
from azero.user_code import UserCode

Net = ResNet | LineNet | OwnNet


def new_net(
    shape: Shape,
    game: Outline,
    seed: int,
    device: torch.device | str = "cpu",
    code: UserCode | None = None,
) -> Net:
    """`code` is for a user's own net."""
    with seeded(seed):
        if code:  # it keeps torch's usual layout in memory, which `view` relies on
            return OwnNet(shape, game, code).to(device)
        net = LineNet(shape, as_gomoku(game)) if shape.kind == LINES else ResNet(shape, game)
    return net.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]


def torch_net(
    checkpoint: Checkpoint, device: torch.device | str = "cpu", code: UserCode | None = None
) -> Net:
    """With the checkpoint's weights, and ready to play."""
    net = new_net(checkpoint.shape, checkpoint.game, 0, device, code or checkpoint.code)
    set_weights(net, checkpoint.weights)
    return net.eval()


@contextlib.contextmanager
def seeded(seed: int) -> Iterator[None]:
    """It leaves the caller's own random numbers alone."""
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(seed)
        yield


def get_weights(net: nn.Module) -> Tensors:
    return {
        name: np.array(value.cpu().numpy(), order="C") for name, value in net.state_dict().items()
    }


def weights_for(game: Outline, checkpoint: Checkpoint) -> Tensors:
    """To start training from. A line net has one more input in renju, which starts at zero."""
    if checkpoint.shape.kind != LINES:
        return checkpoint.weights
    name = "stem.threat_features.weight"
    wider = np.pad(checkpoint.weights[name], ((0, 0), (0, 1)))
    return checkpoint.weights | {name: wider[:, : fact_count(as_gomoku(game))]}


def set_weights(net: nn.Module, weights: Tensors) -> None:
    wanted = {name: tuple(value.shape) for name, value in net.state_dict().items()}
    for name in sorted(wanted.keys() | weights.keys()):
        if name not in weights or weights[name].shape != wanted.get(name):
            raise InputError(f"the checkpoint's weights do not fit this net, at {name[:60]!r}")
    net.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
