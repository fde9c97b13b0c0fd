"""From the torch nets to ONNX, with torch's own exporter, so that each net is defined only once."""

import io
import warnings

import onnx
import torch
from torch import Tensor, nn

from azero.games.game import Outline
from azero.nets.onnx.graphs import INPUT, OPSET, OUTPUT, bare_model


def stored_graph(net: nn.Module, game: Outline, planes: int, any_board: bool) -> bytes:
    """What a checkpoint stores. Its weights are left out, and named as in `state_dict`."""
    nodes = trace(net, game, planes, any_board, with_weights=False).graph.node
    board = None if any_board else (game.height, game.width)
    return bytes(bare_model(list(nodes), planes, board).SerializeToString())


def trace(
    net: nn.Module, game: Outline, planes: int, any_board: bool, with_weights: bool
) -> onnx.ModelProto:
    example = torch.zeros(2, game.height, game.width, planes, dtype=torch.uint8)
    free_axes = {0: "batch", 1: "height", 2: "width"} if any_board else {0: "batch"}
    # Without gradients, torch's attention layers take a fused path that it cannot export.
    with torch.enable_grad():
        return to_onnx(net, {INPUT: example}, free_axes, with_weights)


def to_onnx(
    net: nn.Module, examples: dict[str, Tensor], free_axes: dict[int, str], with_weights: bool
) -> onnx.ModelProto:
    """`examples` are the inputs, by name. Weights that are left out become further inputs."""
    file = io.BytesIO()
    free = dict.fromkeys(examples, free_axes) | {OUTPUT: {0: "batch", 1: "actions_plus_3"}}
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
