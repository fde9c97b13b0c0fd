"""Rewrites the net's trunk to compute in 8-bit integers, which a CPU does about three times faster.

Every activation has a known range, so nothing needs calibrating, and new weights are ready at once.
The heads stay in floating point.
"""

from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from azero.nets.onnx.graphs import INPUT

# Without VNNI, a CPU adds two products of a byte and a weight in 16 bits. Weights of 7 bits
# cannot overflow that: 2 * 255 * 63 < 32768.
WEIGHT_LIMIT = 63

# Each kind of tensor's (scale, zero point): value = scale * (byte - zero point).
_RANGES = {
    "planes": (1.0, 0),
    "activation": (6 / 255, 0),  # saturating at 0 and 255 is exactly ReLU6
    "residual": (12 / 255, 128),  # beyond 6 either way, the sum would be clipped anyway
}


def quantise(model: onnx.ModelProto) -> None:
    graph = model.graph
    tensors: dict[str, Any] = {
        tensor.name: numpy_helper.to_array(tensor) for tensor in graph.initializer
    }
    for kind, (scale, zero) in _RANGES.items():
        tensors |= {f"{kind}.scale": np.float32(scale), f"{kind}.zero": np.uint8(zero)}
    added = {name for node in graph.node if node.op_type == "Add" for name in node.input}
    kinds = {INPUT: "planes"}  # of the tensors that are bytes so far
    nodes = []

    def with_range(name: str) -> list[str]:
        return [name, f"{kinds[name]}.scale", f"{kinds[name]}.zero"]

    for node in graph.node:
        source, output = next(iter(node.input), None), node.output[0]  # a constant has no input
        if source not in kinds:
            nodes.append(node)
        elif node.op_type == "Conv":
            kinds[output] = "residual" if output in added else "activation"
            weight, bias = _quantise_layer(tensors, node, _RANGES[kinds[source]][0])
            inputs = [*with_range(source), *weight, *with_range(output)[1:], bias]
            nodes.append(helper.make_node("QLinearConv", inputs, [output]))
            nodes[-1].attribute.extend(node.attribute)
        elif node.op_type == "Add":
            kinds[output] = "activation"
            inputs = [*with_range(source), *with_range(node.input[1]), *with_range(output)[1:]]
            nodes.append(helper.make_node("QLinearAdd", inputs, [output], domain="com.microsoft"))
        elif node.op_type in ("Cast", "Clip"):
            kinds[output] = kinds[source]
            nodes.append(helper.make_node("Identity", [source], [output]))
        elif node.op_type == "Transpose":
            kinds[output] = kinds[source]
            nodes.append(node)
        else:  # the trunk ends here
            floats = f"{output}.floats"
            nodes.append(helper.make_node("DequantizeLinear", with_range(source), [floats]))
            nodes.append(node)
            node.input[0] = floats

    used = {name for node in nodes for name in node.input}
    constants = [numpy_helper.from_array(np.asarray(v), k) for k, v in tensors.items() if k in used]
    graph.CopyFrom(helper.make_graph(nodes, graph.name, graph.input, graph.output, constants))
    model.opset_import.append(helper.make_opsetid("com.microsoft", 1))


def _quantise_layer(
    tensors: dict[str, Any], conv: onnx.NodeProto, input_scale: float
) -> tuple[list[str], str]:
    """Give each output channel its own scale. Returns the names of the weight and the bias."""
    _, weight, bias = conv.input
    scale = np.abs(tensors[weight]).max(axis=(1, 2, 3)).clip(1e-3) / np.float32(WEIGHT_LIMIT)
    tensors[weight] = np.rint(tensors[weight] / scale[:, None, None, None]).astype(np.int8)
    tensors[f"{weight}.scale"], tensors[f"{weight}.zero"] = scale, np.zeros(len(scale), np.int8)
    tensors[bias] = np.rint(tensors[bias] / (scale * input_scale)).astype(np.int32)
    return [weight, f"{weight}.scale", f"{weight}.zero"], bias
