"""Checks an ONNX graph of any design, before it is run. It may be anyone's.

It may only do arithmetic, and the size of each of its tensors must follow from the size of the
batch. So the memory that it needs is known beforehand, for each size of batch that will be run.
"""

import math
import warnings

import numpy as np
import onnx
from onnx import AttributeProto, TensorProto, helper, numpy_helper

from azero.nets.onnx.graphs import INPUT, OPSET, OUTPUT
from azero.search.evaluator import RESULTS
from azero.support.errors import InputError
from azero.support.text import printable

MAX_NODES = 10_000
MAX_NUMBERS = 1 << 29  # in all the tensors of one batch together

_LAYERS = {"Conv", "ConvTranspose", "Gemm", "MatMul"}
_NORMS = {"BatchNormalization", "InstanceNormalization", "LayerNormalization"}
_POOLS = {"AveragePool", "GlobalAveragePool", "GlobalMaxPool", "MaxPool"}
_ACTIVATIONS = {"Celu", "Clip", "Elu", "Erf", "HardSigmoid", "HardSwish", "LeakyRelu", "LogSoftmax"}
_ACTIVATIONS |= {"PRelu", "Relu", "Selu", "Sigmoid", "Softmax", "Softplus", "Tanh"}
_ARITHMETIC = {"Abs", "Add", "Cos", "Div", "Exp", "Log", "Max", "Min", "Mod", "Mul", "Neg", "Pow"}
_ARITHMETIC |= {"Reciprocal", "Sign", "Sin", "Sqrt", "Sub"}
_REDUCTIONS = {"ReduceL2", "ReduceMax", "ReduceMean", "ReduceMin", "ReduceProd", "ReduceSum"}
_LOGIC = {"And", "Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual", "Not", "Or", "Where"}
_LAYOUT = {"Cast", "Concat", "Constant", "ConstantOfShape", "Expand", "Flatten", "Gather", "Pad"}
_LAYOUT |= {"Identity", "Range", "Reshape", "Shape", "Slice", "Split", "Squeeze", "Tile"}
_LAYOUT |= {"Transpose", "Unsqueeze"}
OPERATORS = _LAYERS | _NORMS | _POOLS | _ACTIVATIONS | _ARITHMETIC | _REDUCTIONS | _LOGIC | _LAYOUT

_SLIDING = {"AveragePool", "Conv", "ConvTranspose", "MaxPool"}
_AT_LEAST_ONE = ("dilations", "group", "kernel_shape", "strides")
_LARGEST_ATTRIBUTE, _MOST_AXES = 1 << 12, 8
_KNOWN_SIZE = 64  # tensors up to this size are computed as the graph is checked: they may be sizes
_FLOATS = (TensorProto.FLOAT, TensorProto.DOUBLE)
_TYPES = (*_FLOATS, TensorProto.INT64, TensorProto.INT32, TensorProto.UINT8, TensorProto.BOOL)

Types = dict[str, onnx.TypeProto]


def check_graph(model: onnx.ModelProto, planes: tuple[int, int, int, int], actions: int) -> int:
    """Returns how many numbers its tensors hold. `planes` is the size of its input."""
    graph, batch = model.graph, planes[0]
    if len(graph.node) > MAX_NODES:
        raise InputError(f"its graph has over {MAX_NODES:,} operations")
    types: Types = {
        w.name: helper.make_tensor_type_proto(w.data_type, w.dims) for w in graph.initializer
    }
    types[INPUT] = helper.make_tensor_type_proto(TensorProto.UINT8, planes)
    known: dict[str, TensorProto] = {}
    numbers = 0
    for node in graph.node:
        name = printable(f"{node.op_type} at {node.name}")[:100]
        try:
            _check_operator(node)
            made = _output_types(node, types, known)
            numbers += sum(math.prod(_sizes(each)) for each in made.values())
            if numbers > MAX_NUMBERS:
                raise InputError(f"takes a batch of {batch} beyond {4 * MAX_NUMBERS >> 30} GB")
            types |= made
            known |= _known_outputs(node, types, known)
        except InputError as error:
            raise InputError(f"its {name} {error}") from None
        except Exception:  # ONNX's errors share no narrower base
            raise InputError(f"its {name} does not fit its inputs") from None
    if types.get(OUTPUT) != helper.make_tensor_type_proto(
        TensorProto.FLOAT, (batch, actions + RESULTS)
    ):
        raise InputError("its output is not one logit a move and three more")
    return numbers


def is_inside(tensor: TensorProto) -> bool:
    """ONNX would otherwise read it from whatever file it names."""
    return not (tensor.external_data or tensor.data_location)


def _check_operator(node: onnx.NodeProto) -> None:
    if node.op_type not in OPERATORS or node.domain:
        raise InputError("is an operator that azero does not run")
    if not all(map(_is_plain, node.attribute)):
        raise InputError("has an attribute that azero does not accept")


def _is_plain(attribute: AttributeProto) -> bool:
    if attribute.ref_attr_name:
        return False
    if attribute.type == AttributeProto.TENSOR:
        return is_inside(attribute.t)
    if attribute.type in (AttributeProto.INT, AttributeProto.INTS):
        numbers = [attribute.i] if attribute.type == AttributeProto.INT else attribute.ints
        lowest = 1 if attribute.name in _AT_LEAST_ONE else -_MOST_AXES
        return all(lowest <= number <= _LARGEST_ATTRIBUTE for number in numbers)
    return attribute.type in (AttributeProto.FLOAT, AttributeProto.STRING)


def _output_types(node: onnx.NodeProto, types: Types, known: dict[str, TensorProto]) -> Types:
    inputs = {name: types[name] for name in node.input if name}
    if node.op_type in _SLIDING:  # ONNX takes for granted that the kernel suits the input
        axes = {len(_sizes(types[name])) for name in node.input[:2]}
        if len(axes) != 1 or not axes <= {3, 4, 5}:
            raise InputError("does not fit its inputs")
    schema = onnx.defs.get_schema(node.op_type, OPSET)
    opsets = [helper.make_opsetid("", OPSET)]
    made = onnx.shape_inference.infer_node_outputs(schema, node, inputs, known, None, opsets)
    if any(name in types for name in node.output):
        raise InputError("overwrites a tensor")
    return {name: made[name] for name in node.output}


def _sizes(of: onnx.TypeProto) -> list[int]:
    tensor = of.tensor_type
    axes = tensor.shape.dim
    if not tensor.HasField("shape") or not all(axis.HasField("dim_value") for axis in axes):
        raise InputError("has a size that depends on the position")
    sizes = [axis.dim_value for axis in axes]
    in_range = all(0 <= size <= MAX_NUMBERS for size in sizes) and len(sizes) <= _MOST_AXES
    if not in_range or tensor.elem_type not in _TYPES:
        raise InputError("makes a tensor of a size or type that azero does not accept")
    return sizes


def _known_outputs(
    node: onnx.NodeProto, types: Types, known: dict[str, TensorProto]
) -> dict[str, TensorProto]:
    """The node's outputs, if they are small and the same for every position."""
    first, inputs = node.output[0], [name for name in node.input if name]
    small = all(math.prod(_sizes(types[name])) <= _KNOWN_SIZE for name in node.output)
    if node.op_type == "Constant":
        return {first: node.attribute[0].t} if small else {}
    if node.op_type == "Shape" and not node.attribute:
        return {first: numpy_helper.from_array(np.array(_sizes(types[inputs[0]]), np.int64))}
    if small and node.op_type not in _SLIDING and all(name in known for name in inputs):
        from onnx.reference import ReferenceEvaluator  # slow to import, and a ResNet needs none

        given = {name: numpy_helper.to_array(known[name]) for name in inputs}
        with warnings.catch_warnings(action="error", category=RuntimeWarning):  # as for 1 // 0
            values = ReferenceEvaluator(node, opsets={"": OPSET}).run(None, given)
        return dict(
            zip(node.output, map(numpy_helper.from_array, map(np.asarray, values)), strict=True)
        )
    if node.op_type in ("Div", "Mod") and types[first].tensor_type.elem_type not in _FLOATS:
        raise InputError("divides whole numbers, and a zero there would stop the process")
    if any(0 in _sizes(types[name]) for name in node.output):
        raise InputError("makes an empty tensor")
    return {}
