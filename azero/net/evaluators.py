"""Turns a checkpoint into the function that a search calls. On the CPU it never imports torch."""

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from azero.errors import InputError
from azero.net.checkpoint import Checkpoint
from azero.net.graph import INPUT, OUTPUT, onnx_model
from azero.net.int8 import quantise
from azero.search.forest import Evaluator


def open_evaluator(
    checkpoint: Checkpoint, device: str = "cpu", int8: bool = True, threads: int = 1
) -> Evaluator:
    """`device` is cpu, cuda or auto. `int8` and `threads` apply to the CPU."""
    if device != "cpu":
        from azero.net.cuda import TorchEvaluator, choose_device

        if choose_device(device) == "cuda":
            return TorchEvaluator(checkpoint, "cuda")
    return OnnxEvaluator(checkpoint, int8, threads)


class OnnxEvaluator:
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
