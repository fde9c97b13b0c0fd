"""A ResNet's ONNX graph: checks it, and puts the weights into it.

A checkpoint may have been downloaded. So its graph may do arithmetic and nothing else: no loop, no
custom operator, no tensor that is read from another file, and none larger than the net needs.
"""

import math

import onnx
from google.protobuf.message import DecodeError
from onnx import TensorProto, helper, numpy_helper

from azero.errors import InputError
from azero.games.from_file.outline import MAX_PLANES
from azero.games.game import Outline
from azero.games.gomoku.rules import MAX_SIDE, Gomoku
from azero.nets.runtime import INPUT, OUTPUT, bare_model
from azero.nets.shape import VALUE_HIDDEN, Shape, weight_shapes
from azero.nets.tensorfile import Tensors
from azero.search.evaluator import RESULTS

_OPERATORS = {"Add", "Cast", "Clip", "Concat", "Conv", "Flatten", "Gemm", "Identity", "MatMul"}
_OPERATORS |= {"ReduceMax", "ReduceMean", "Relu", "Reshape", "Transpose"}
_ATTRIBUTES: dict[str, set[float]] = {  # and the numbers that each may hold
    **{name: {1} for name in ("alpha", "beta", "dilations", "group", "strides")},
    **{name: {0, 1} for name in ("keepdims", "pads", "transB")},
    **{name: {0, 1, 2, 3} for name in ("axes", "axis", "perm")},
    "kernel_shape": {1, 3},
    "to": {TensorProto.FLOAT},
}
_NUMERIC = (onnx.AttributeProto.INT, onnx.AttributeProto.INTS, onnx.AttributeProto.FLOAT)
_NODES_A_BLOCK, _OTHER_NODES = 18, 40  # about twice what azero writes
_BYTES_A_NODE = 400
_CONSTANT_SIZE = 4  # the most numbers in a tensor that is no weight
SMALL_BOARD = Gomoku(4, 3, 3)
_TRIED_BATCHES, _TRIED_BOARDS = (1, 4099), (SMALL_BOARD, Gomoku(MAX_SIDE - 1, MAX_SIDE, 5))
_FOREIGN = "its graph is not one that azero writes"


def onnx_model(graph: bytes, weights: Tensors, planes: int) -> onnx.ModelProto:
    model = _rebuilt(graph, planes)
    for name, weight in weights.items():
        model.graph.initializer.append(numpy_helper.from_array(weight, name))
    return model


def check_graph(graph: bytes, shape: Shape, game: Outline) -> None:
    """Nothing is run, and nothing large is allocated."""
    most_nodes = _OTHER_NODES + _NODES_A_BLOCK * shape.blocks
    if len(graph) > most_nodes * _BYTES_A_NODE:
        raise InputError(f"{_FOREIGN}, as it is too large")
    try:
        model = _rebuilt(graph, game.planes(shape.threat_planes))
        nodes, constants = model.graph.node, model.graph.initializer
        if len(nodes) > most_nodes or not all(map(_is_plain, nodes)):
            raise InputError(_FOREIGN)
        if not all(map(_is_small, constants)):
            raise InputError(_FOREIGN)
        for name, sizes in weight_shapes(shape, game).items():
            model.graph.input.append(helper.make_tensor_value_info(name, TensorProto.FLOAT, sizes))
        onnx.checker.check_model(model)
        boards = _TRIED_BOARDS if isinstance(game, Gomoku) else (game, game)
        for batch, board in zip(_TRIED_BATCHES, boards, strict=True):
            _check_sizes(model, shape, batch, board)
    except (
        DecodeError,
        UnicodeDecodeError,
        onnx.checker.ValidationError,
        onnx.shape_inference.InferenceError,
    ):
        raise InputError(_FOREIGN) from None


def _rebuilt(graph: bytes, planes: int) -> onnx.ModelProto:
    """Only the nodes and constants are kept, so whatever else the file claims has no effect."""
    stored = onnx.load_from_string(graph).graph
    return bare_model(list(stored.node), list(stored.initializer), planes)


def _is_plain(node: onnx.NodeProto) -> bool:
    for attribute in node.attribute:
        if attribute.type not in _NUMERIC or attribute.ref_attr_name:
            return False
        value = helper.get_attribute_value(attribute)
        numbers = set(value) if isinstance(value, list) else {value}
        if not numbers or not numbers <= _ATTRIBUTES.get(attribute.name, set()):
            return False
    return node.op_type in _OPERATORS and not node.domain


def _is_small(constant: TensorProto) -> bool:
    if constant.external_data or constant.data_location:
        return False
    if constant.data_type not in (TensorProto.FLOAT, TensorProto.INT64):
        return False
    return len(constant.dims) <= 1 and all(0 < size <= _CONSTANT_SIZE for size in constant.dims)


def _check_sizes(model: onnx.ModelProto, shape: Shape, batch: int, game: Outline) -> None:
    """Work out the size of every tensor for one size of input."""
    graph, logits = model.graph, (batch, game.actions + RESULTS)
    planes = (batch, game.height, game.width, game.planes(shape.threat_planes))
    graph.input[0].CopyFrom(helper.make_tensor_value_info(INPUT, TensorProto.UINT8, planes))
    graph.output[0].CopyFrom(helper.make_tensor_value_info(OUTPUT, TensorProto.FLOAT, None))
    inferred = onnx.shape_inference.infer_shapes(model, check_type=True, strict_mode=True).graph
    sizes = {
        tensor.name: tuple(axis.dim_value for axis in tensor.type.tensor_type.shape.dim)
        for tensor in (*inferred.value_info, *inferred.output)
        if tensor.type.tensor_type.HasField("shape")
    }
    a_cell = max(2 * shape.channels, VALUE_HIDDEN, MAX_PLANES)
    largest = max(batch * game.cells, game.actions // game.cells) * a_cell + math.prod(logits)
    for name in (name for node in graph.node for name in node.output):
        if name not in sizes or not 0 < math.prod(sizes[name]) <= largest:  # 0 is unknown
            raise InputError(f"{_FOREIGN}, as it could take too much memory")
    if sizes[OUTPUT] != logits:
        raise InputError(f"{_FOREIGN}, as its output is not one logit a move and three more")
