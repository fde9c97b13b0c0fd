"""The ResNet on a CPU, in ONNX Runtime."""

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from azero.errors import InputError
from azero.net.checkpoint import Checkpoint
from azero.net.graph import INPUT, OUTPUT, onnx_model
from azero.net.int8 import quantise


class OnnxNet:
    def __init__(self, checkpoint: Checkpoint, int8: bool, threads: int) -> None:
        model = onnx_model(checkpoint)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.inter_op_num_threads = threads, 1
        options.log_severity_level = 4  # an engine's output is its protocol; errors still raise
        options.enable_mem_pattern = False  # it would keep a plan for every size of batch
        try:
            if int8:
                quantise(model)
            self._session = onnxruntime.InferenceSession(
                model.SerializeToString(), options, providers=["CPUExecutionProvider"]
            )
        except Exception as error:  # ONNX Runtime's errors share no narrower base
            raise InputError(f"the checkpoint's weights do not fit its graph: {error}") from None

    def __call__(self, planes: NDArray[np.uint8]) -> NDArray[np.float32]:
        return self._session.run([OUTPUT], {INPUT: planes})[0]
