"""A net on a CPU, in ONNX Runtime, and the input and output that every such net has."""

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray
from onnx import TensorProto, helper

from azero.errors import InputError
from azero.search.evaluator import RESULTS

INPUT, OUTPUT = "planes", "logits"
OPSET, IR_VERSION = 17, 8
MISFIT = "the net's weights do not fit its graph"


def bare_model(
    nodes: list[onnx.NodeProto],
    constants: list[TensorProto],
    planes: int,
    board: tuple[int, int] | None = None,
) -> onnx.ModelProto:
    """A model without weights, for any batch. `board` fixes its height and width."""
    sizes: list[str | int] = ["batch", *(board or ("height", "width")), planes]
    graph = helper.make_graph(
        nodes,
        "azero",
        [helper.make_tensor_value_info(INPUT, TensorProto.UINT8, sizes)],
        [helper.make_tensor_value_info(OUTPUT, TensorProto.FLOAT, ["batch", "cells_plus_3"])],
        constants,
    )
    opsets = [helper.make_opsetid("", OPSET)]
    return helper.make_model(graph, opset_imports=opsets, ir_version=IR_VERSION)


class OnnxNet:
    def __init__(self, model: onnx.ModelProto, actions: int, threads: int = 1) -> None:
        self._outputs = actions + RESULTS
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.inter_op_num_threads = threads, 1
        options.log_severity_level = 4  # an engine's output is its protocol; errors still raise
        options.enable_mem_pattern = False  # it would keep a plan for every size of batch
        try:
            self._session = onnxruntime.InferenceSession(
                model.SerializeToString(),
                options,
                providers=["CPUExecutionProvider"],
                enable_fallback=False,  # it would print to stdout, and try the same again
            )
        except Exception:  # ONNX Runtime's errors share no narrower base
            raise InputError(MISFIT) from None

    def __call__(self, planes: NDArray[np.uint8]) -> NDArray[np.float32]:
        """Loading tries a few inputs, and a graph could misbehave on just one other."""
        batch, height, width, _ = planes.shape
        try:
            logits = self._session.run([OUTPUT], {INPUT: planes})[0]
        except Exception as error:
            reason = str(error).partition("\n")[0][-200:]
            raise InputError(f"the net fails on a {width}x{height} board ({reason})") from None
        if logits.shape != (batch, self._outputs) or not np.isfinite(logits).all():
            raise InputError("the net's output is not a finite logit for each move and result")
        return logits
