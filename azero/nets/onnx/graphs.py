"""Builds ONNX models, which all have one input and one output.

A checkpoint stores a *graph*, which is a model without its weights.
"""

import onnx
from google.protobuf.message import DecodeError
from onnx import TensorProto, helper, numpy_helper

from azero.store.tensorfile import Tensors
from azero.support.errors import InputError

INPUT, OUTPUT = "planes", "logits"
OPSET, IR_VERSION = 17, 8


def bare_model(
    nodes: list[onnx.NodeProto],
    planes: int,
    board: tuple[int, int] | None = None,
) -> onnx.ModelProto:
    """A model without weights, for any batch. `board` fixes its height and width."""
    sizes: list[str | int] = ["batch", *(board or ("height", "width")), planes]
    graph = helper.make_graph(
        nodes,
        "azero",
        [helper.make_tensor_value_info(INPUT, TensorProto.UINT8, sizes)],
        [helper.make_tensor_value_info(OUTPUT, TensorProto.FLOAT, ["batch", "actions_plus_3"])],
    )
    opsets = [helper.make_opsetid("", OPSET)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)


def whole_model(graph: bytes, weights: Tensors, planes: int) -> onnx.ModelProto:
    model = read_graph(graph, planes)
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


def read_graph(graph: bytes, planes: int) -> onnx.ModelProto:
    """Only nodes, constants and the board are kept, so whatever else the file claims is ignored."""
    try:
        stored = onnx.load_from_string(graph)
        constants = map(constant_node, stored.graph.initializer)
        return bare_model([*constants, *stored.graph.node], planes, board_of(stored))
    except (DecodeError, IndexError, TypeError, ValueError):
        raise InputError("its graph is not one that azero writes") from None


def constant_node(tensor: TensorProto) -> onnx.NodeProto:
    """The check of a graph reads the values of such nodes, since they may be sizes."""
    return helper.make_node("Constant", [], [tensor.name], value=tensor)
