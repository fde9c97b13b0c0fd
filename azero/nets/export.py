"""From the torch nets to ONNX, with torch's own exporter, so that each net is defined only once."""

import functools
import io
import warnings

import onnx
import torch
from torch import Tensor, nn

from azero.games.game import Outline
from azero.games.gomoku.rules import Gomoku
from azero.nets.checkpoint import Checkpoint
from azero.nets.model import new_net, torch_net
from azero.nets.runtime import INPUT, OPSET, OUTPUT, bare_model
from azero.nets.shape import LINES, Shape

_ANY_GAME = Gomoku(7, 6, 5)  # a ResNet's graph is the same for every size of gomoku


@functools.cache
def graph_of(shape: Shape, game: Outline = _ANY_GAME) -> bytes:
    """What a checkpoint stores. Its weights are left out, and named as in `state_dict`."""
    if shape.kind == LINES:
        return b""
    game = _ANY_GAME if isinstance(game, Gomoku) else game
    net = new_net(shape, game, 0)
    nodes, constants = [], []
    for node in _for_any_board(net, game, shape, with_weights=False).graph.node:
        if node.op_type == "Constant":
            constants.append(node.attribute[0].t)
            constants[-1].name = node.output[0]
        else:
            nodes.append(node)
    return bytes(bare_model(nodes, constants, game.planes(shape.threat_planes)).SerializeToString())


def line_net_model(checkpoint: Checkpoint) -> onnx.ModelProto:
    """It has the same input and output as a ResNet's."""
    net = torch_net(checkpoint)
    return _for_any_board(net, checkpoint.game, checkpoint.shape, with_weights=True)


def to_onnx(
    net: nn.Module, examples: dict[str, Tensor], free_axes: dict[int, str], with_weights: bool
) -> onnx.ModelProto:
    """`examples` are the inputs, by name. Weights that are left out become further inputs."""
    file = io.BytesIO()
    free = dict.fromkeys(examples, free_axes) | {OUTPUT: {0: "batch", 1: "cells_plus_3"}}
    # torch's newer exporter needs another package, and this one warns that it is the older.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            net,
            tuple(examples.values()),
            file,  # type: ignore[arg-type]
            export_params=with_weights,
            do_constant_folding=with_weights,
            keep_initializers_as_inputs=not with_weights,  # or weights that start equal would merge
            input_names=list(examples),
            output_names=[OUTPUT],
            dynamic_axes=free,
            opset_version=OPSET,
            dynamo=False,
        )
    return onnx.load_from_string(file.getvalue())


def _for_any_board(
    net: nn.Module, game: Outline, shape: Shape, with_weights: bool
) -> onnx.ModelProto:
    planes = torch.zeros(
        2, game.height, game.width, game.planes(shape.threat_planes), dtype=torch.uint8
    )
    with torch.no_grad():
        return to_onnx(net, {INPUT: planes}, {0: "batch", 1: "height", 2: "width"}, with_weights)
