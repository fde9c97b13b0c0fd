"""Translates the torch net into an ONNX graph without weights, so that it is defined only once.

torch's own exporter would add seconds to the start of every run, and a dependency. The net uses
a dozen operations, and each is one line here.
"""

from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from torch import fx, nn

from azero.net.graph import INPUT, IR_VERSION, OPSET, OUTPUT
from azero.net.model import Net

_CONSTANTS: dict[str, np.ndarray] = {
    "zero": np.array(0, np.float32),
    "six": np.array(6, np.float32),
    "as_moves": np.array([0, -1], np.int64),  # Reshape copies an axis given as 0
}


def trace(net: Net) -> bytes:
    """A serialised ONNX model whose weights, named as in `net.state_dict()`, are left out."""
    channels = net.stem.out_channels
    constants = _CONSTANTS | {"as_cells": np.array([0, -1, channels], np.int64)}
    nodes: list[onnx.NodeProto] = []
    for node in fx.symbolic_trace(net).graph.nodes:
        if node.op != "placeholder":
            nodes += _translate(node, net)
    planes: list[str | int] = ["batch", "height", "width", net.stem.in_channels]
    graph = helper.make_graph(
        nodes,
        "azero",
        [helper.make_tensor_value_info(INPUT, TensorProto.UINT8, planes)],
        [helper.make_tensor_value_info(OUTPUT, TensorProto.FLOAT, ["batch", "cells_plus_3"])],
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    model = helper.make_model(
        graph, opset_imports=[helper.make_opsetid("", OPSET)], ir_version=IR_VERSION
    )
    return bytes(model.SerializeToString())


def _translate(node: fx.Node, net: Net) -> list[onnx.NodeProto]:
    inputs = [source.name for source in node.all_input_nodes]
    args: Any = node.args[1:]

    def emit(op: str, *more: str, **attributes: Any) -> list[onnx.NodeProto]:
        output = OUTPUT if node.op == "output" else node.name
        return [helper.make_node(op, [*inputs, *more], [output], **attributes)]

    if node.op == "call_module":
        layer = net.get_submodule(str(node.target))
        weights = [f"{node.target}.{name}" for name, _ in layer.named_parameters()]
        if isinstance(layer, nn.Conv2d):
            return emit("Conv", *weights, pads=list(layer.padding) * 2)
        if layer.bias is not None:
            return emit("Gemm", *weights, transB=1)
        transpose = helper.make_node("Transpose", weights, [f"{node.name}_matrix"])
        return [transpose, *emit("MatMul", f"{node.name}_matrix")]

    operations = {
        "add": lambda: emit("Add"),
        "amax": lambda: emit("ReduceMax", axes=args, keepdims=0),
        "cat": lambda: emit("Concat", axis=args[0]),
        "flatten": lambda: emit("Reshape", _flattened(node)),
        "float": lambda: emit("Cast", to=TensorProto.FLOAT),
        "mean": lambda: emit("ReduceMean", axes=args, keepdims=0),
        "output": lambda: emit("Identity"),
        "permute": lambda: emit("Transpose", perm=args),
        "relu": lambda: emit("Relu"),
        "relu6": lambda: emit("Clip", "zero", "six"),
    }
    return operations[getattr(node.target, "__name__", str(node.target))]()


def _flattened(node: fx.Node) -> str:
    """The shape after `flatten(1, 2)`: of the trunk's four axes, or of the policy's three."""
    return "as_cells" if node.all_input_nodes[0].target == "permute" else "as_moves"
