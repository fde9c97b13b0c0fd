"""The ResNet on a CPU, in ONNX Runtime."""

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from azero.errors import InputError
from azero.nets.resnet.graph import INPUT, OUTPUT, check_graph, onnx_model
from azero.nets.resnet.int8 import quantise
from azero.nets.shape import Shape
from azero.nets.tensorfile import Tensors


class OnnxNet:
    def __init__(
        self, graph: bytes, weights: Tensors, shape: Shape, int8: bool, threads: int = 1
    ) -> None:
        model = onnx_model(graph, weights, shape)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.inter_op_num_threads = threads, 1
        options.log_severity_level = 4  # an engine's output is its protocol; errors still raise
        options.enable_mem_pattern = False  # it would keep a plan for every size of batch
        try:
            if int8:
                quantise(model)
            self._session = onnxruntime.InferenceSession(
                model.SerializeToString(),
                options,
                providers=["CPUExecutionProvider"],
                enable_fallback=False,  # it would print to stdout, and try the same again
            )
        except Exception:  # ONNX Runtime's errors share no narrower base
            raise InputError("the net's weights do not fit its graph") from None

    def __call__(self, planes: NDArray[np.uint8]) -> NDArray[np.float32]:
        """Loading tries a few inputs, and a graph could misbehave on just one other."""
        batch, height, width, _ = planes.shape
        try:
            logits = self._session.run([OUTPUT], {INPUT: planes})[0]
        except Exception as error:
            reason = str(error).partition("\n")[0][-200:]
            raise InputError(f"the net fails on a {width}x{height} board ({reason})") from None
        if logits.shape != (batch, height * width + 3) or not np.isfinite(logits).all():
            raise InputError("the net's output is not a finite logit for each move and result")
        return logits


def check_resnet(graph: bytes, weights: Tensors, shape: Shape) -> None:
    """Check the graph, and then run it on a small board, both empty and full."""
    check_graph(graph, shape)
    planes = np.zeros((2, 3, 4, shape.planes), np.uint8)
    planes[1] = 1
    OnnxNet(graph, weights, shape, int8=False)(planes)
