"""The ResNet on a CPU, in float32 or in 8-bit integers."""

import numpy as np

from azero.errors import InputError
from azero.nets.resnet.graph import check_graph, onnx_model
from azero.nets.resnet.int8 import quantise
from azero.nets.runtime import MISFIT, OnnxNet
from azero.nets.shape import Shape
from azero.nets.tensorfile import Tensors


def open_resnet(
    graph: bytes, weights: Tensors, shape: Shape, int8: bool, threads: int = 1
) -> OnnxNet:
    model = onnx_model(graph, weights, shape)
    if int8:
        try:
            quantise(model)
        except Exception:  # a graph of plain arithmetic may still be no ResNet
            raise InputError(MISFIT) from None
    return OnnxNet(model, threads)


def check_resnet(graph: bytes, weights: Tensors, shape: Shape) -> None:
    """Check the graph, and then run it on a small board, both empty and full."""
    check_graph(graph, shape)
    planes = np.zeros((2, 3, 4, shape.planes), np.uint8)
    planes[1] = 1
    open_resnet(graph, weights, shape, int8=False)(planes)
