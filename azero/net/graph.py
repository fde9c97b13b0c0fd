"""Puts a checkpoint's weights into its ONNX graph."""

import onnx
from google.protobuf.message import DecodeError
from onnx import numpy_helper

from azero.errors import InputError
from azero.net.checkpoint import Checkpoint

INPUT, OUTPUT = "planes", "logits"
OPSET, IR_VERSION = 17, 8

# A checkpoint may have been downloaded, so its graph may do arithmetic and nothing else: no loop,
# no custom operator, no tensor that is read from another file.
_ALLOWED = {"Add", "Cast", "Clip", "Concat", "Conv", "Gemm", "Identity", "MatMul"}
_ALLOWED |= {"ReduceMax", "ReduceMean", "Relu", "Reshape", "Transpose"}
_PLAIN = {onnx.AttributeProto.INT, onnx.AttributeProto.INTS}


def onnx_model(checkpoint: Checkpoint) -> onnx.ModelProto:
    try:
        model = onnx.load_from_string(checkpoint.graph)
    except DecodeError:
        model = onnx.ModelProto()
    graph = model.graph
    if (
        not graph.node
        or model.functions
        or graph.sparse_initializer
        or any(node.domain or node.op_type not in _ALLOWED for node in graph.node)
        or any(item.type not in _PLAIN for node in graph.node for item in node.attribute)
        or any(tensor.external_data or tensor.data_location for tensor in graph.initializer)
    ):
        raise InputError("the checkpoint's graph is not one that azero writes: use another file")
    for name, weight in checkpoint.weights.items():
        graph.initializer.append(numpy_helper.from_array(weight, name))
    return model
