"""Makes a torch module of any kind of net, and moves weights in and out of one."""

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from azero.game.rules import Game
from azero.nets.lines.model import LineNet
from azero.nets.resnet.model import ResNet
from azero.nets.shape import LINES, Shape


def new_net(
    shape: Shape, game: Game, seed: int, device: torch.device | str = "cpu"
) -> ResNet | LineNet:
    with torch.random.fork_rng(devices=[]):  # leaves the caller's own random numbers alone
        torch.default_generator.manual_seed(seed)
        net = LineNet(shape, game) if shape.kind == LINES else ResNet(shape)
    return net.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]


def get_weights(net: nn.Module) -> dict[str, NDArray[np.float32]]:
    return {
        name: np.array(value.cpu().numpy(), order="C") for name, value in net.state_dict().items()
    }


def set_weights(net: nn.Module, weights: dict[str, NDArray[np.float32]]) -> None:
    net.load_state_dict({name: torch.tensor(value) for name, value in weights.items()})
