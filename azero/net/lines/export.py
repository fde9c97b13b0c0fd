"""The line net as an ONNX model, with the same input and output as the ResNet's."""

import io
import warnings

import onnx
import torch

from azero.net.checkpoint import Checkpoint
from azero.net.graph import INPUT, OPSET, OUTPUT
from azero.net.model import new_net, set_weights


def exported(checkpoint: Checkpoint) -> onnx.ModelProto:
    game, file = checkpoint.game, io.BytesIO()
    net = new_net(checkpoint.shape, game, 0)
    set_weights(net, checkpoint.weights)
    planes = torch.zeros(2, game.height, game.width, checkpoint.shape.planes, dtype=torch.uint8)
    free = {INPUT: {0: "batch", 1: "height", 2: "width"}, OUTPUT: {0: "batch", 1: "cells_plus_3"}}
    # torch's newer exporter needs another package, and this one warns that it is the older.
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            net,
            (planes,),
            file,  # type: ignore[arg-type]
            input_names=[INPUT],
            output_names=[OUTPUT],
            dynamic_axes=free,
            opset_version=OPSET,
            dynamo=False,
        )
    return onnx.load_from_string(file.getvalue())
