"""The ResNet on a CPU, in float32 or in 8-bit integers."""

import numpy as np

from azero.errors import InputError
from azero.games.game import Outline
from azero.games.gomoku.rules import Gomoku
from azero.nets.resnet.graph import SMALL_BOARD, check_graph, onnx_model
from azero.nets.resnet.int8 import quantise
from azero.nets.runtime import MISFIT, OnnxNet
from azero.nets.shape import Shape
from azero.nets.tensorfile import Tensors


def open_resnet(
    graph: bytes, weights: Tensors, shape: Shape, game: Outline, int8: bool, threads: int = 1
) -> OnnxNet:
    model = onnx_model(graph, weights, game.planes(shape.threat_planes))
    if int8:
        try:
            quantise(model)
        except Exception:  # a graph of plain arithmetic may still be no ResNet
            raise InputError(MISFIT) from None
    return OnnxNet(model, game.actions, threads)


def check_resnet(graph: bytes, weights: Tensors, shape: Shape, game: Outline) -> None:
    """Check the graph, and then run it on a board that is empty, and on one that is full."""
    check_graph(graph, shape, game)
    board = SMALL_BOARD if isinstance(game, Gomoku) else game
    planes = np.zeros((2, board.height, board.width, game.planes(shape.threat_planes)), np.uint8)
    planes[1] = 1
    open_resnet(graph, weights, shape, board, int8=False)(planes)
