"""Makes a checkpoint of a torch module that a user has built or changed, as in a notebook."""

import copy
from dataclasses import replace

from torch import Tensor, nn

from azero.games.game import Outline
from azero.nets.checkpoint import Checkpoint
from azero.nets.module import get_weights
from azero.nets.own.conversion import convert_module
from azero.nets.own.model import OwnNet, sizes_of
from azero.nets.shape import Shape
from azero.search.evaluator import split_outputs
from azero.support.errors import InputError
from azero.support.user_code import summary


def traced_checkpoint(module: nn.Module, shape: Shape, game: Outline) -> Checkpoint:
    """It stores what the module computes as a graph, as for a net in a user's file.

    The module may have the input and output of such a net, or those of azero's own. Each is tried
    with the `threat_planes` of `shape` first, and then with the other choice.
    """
    inner = module.net if isinstance(module, OwnNet) else module
    problems = []
    for candidate in (inner, _AsOwnNet(inner)):
        for threat_planes in (shape.threat_planes, not shape.threat_planes):
            tried = replace(shape, threat_planes=threat_planes, radius=0)
            try:
                net = OwnNet(sizes_of(tried, game), copy.deepcopy(candidate))
            except Exception as error:  # The module is the user's, and may raise anything.
                problems.append(summary(error))
                continue
            return Checkpoint(game, tried, get_weights(net), convert_module(net, game))
    raise InputError(
        f"the module is no net for {game}. On float32 [batch, planes, height, width]: "
        f"{problems[0]}. On uint8 [batch, height, width, planes]: {problems[2]}"
    )


class _AsOwnNet(nn.Module):
    """From the input and output of azero's own nets to those of a net in a user's file."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module

    def forward(self, planes: Tensor) -> tuple[Tensor, Tensor]:
        return split_outputs(self.module(planes.permute(0, 2, 3, 1).contiguous().byte()))
