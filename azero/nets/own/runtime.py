"""Runs a graph of any design on a CPU, in only those sizes of batch for which it was checked."""

import functools

import numpy as np
import onnx
from google.protobuf.message import DecodeError
from numpy.typing import NDArray
from onnx import TensorProto, numpy_helper

from azero.errors import InputError
from azero.games.game import Outline
from azero.nets.own.graph import check_graph
from azero.nets.runtime import OnnxNet, bare_model
from azero.nets.tensorfile import Tensors

BATCHES = (32, 16, 8, 4, 2, 1)

_Layout = tuple[tuple[str, int, tuple[int, ...]], ...]  # each weight's name, type and sizes


class GraphNet:
    def __init__(
        self, graph: bytes, weights: Tensors, game: Outline, planes: int, threads: int = 1
    ) -> None:
        model = whole_model(graph, weights, planes)
        layout = tuple((w.name, w.data_type, tuple(w.dims)) for w in model.graph.initializer)
        _check(graph, layout, game.height, game.width, planes, game.actions)
        self._net = OnnxNet(model, game.actions, threads)

    def __call__(self, planes: NDArray[np.uint8]) -> NDArray[np.float32]:
        parts = []
        for batch in BATCHES:
            while len(planes) >= batch:
                parts.append(self._net(planes[:batch]))
                planes = planes[batch:]
        return np.concatenate(parts)


def whole_model(graph: bytes, weights: Tensors, planes: int) -> onnx.ModelProto:
    model = _rebuilt(graph, planes)
    used = {name for node in model.graph.node for name in node.input}
    for name in sorted(used & weights.keys()):
        model.graph.initializer.append(numpy_helper.from_array(weights[name], name))
    return model


def board_of(model: onnx.ModelProto) -> tuple[int, int] | None:
    """The only height and width that it takes, or None if it takes any."""
    _, height, width, _ = (
        axis.dim_value for axis in model.graph.input[0].type.tensor_type.shape.dim
    )
    return (height, width) if height and width else None


def _rebuilt(graph: bytes, planes: int) -> onnx.ModelProto:
    """Only the nodes and the board are kept, so whatever else the file claims has no effect."""
    try:
        stored = onnx.load_from_string(graph)
        return bare_model(list(stored.graph.node), [], planes, board_of(stored))
    except (DecodeError, IndexError, ValueError):
        raise InputError("its graph is not one that azero writes") from None


@functools.lru_cache(maxsize=8)  # a run's nets all share one graph
def _check(
    graph: bytes, layout: _Layout, height: int, width: int, planes: int, actions: int
) -> None:
    model = _rebuilt(graph, planes)
    if (board := board_of(model)) and board != (height, width):
        raise InputError(f"this net plays only {board[1]}x{board[0]}, and not {width}x{height}")
    for name, kind, sizes in layout:
        model.graph.initializer.append(TensorProto(name=name, data_type=kind, dims=sizes))
    for batch in BATCHES:
        check_graph(model, (batch, height, width, planes), actions)
