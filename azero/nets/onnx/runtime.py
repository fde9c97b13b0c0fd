"""Runs a graph on a CPU, in ONNX Runtime. Each size of batch is checked before it is first run."""

import functools
from collections.abc import Callable

import numpy as np
import onnx
import onnxruntime
from numpy.typing import NDArray

from azero.games.game import Outline
from azero.nets.onnx.checking import MAX_NUMBERS, check_graph
from azero.nets.onnx.graphs import INPUT, OUTPUT, board_of, read_graph, whole_model
from azero.search.evaluator import RESULTS
from azero.store.tensorfile import Tensors
from azero.support.errors import InputError

MAX_BATCH = 64  # A larger one is run in pieces, which bounds the number of checks.

_Layout = tuple[tuple[str, int, tuple[int, ...]], ...]  # each weight's name, type and sizes


class GraphNet:
    def __init__(
        self,
        graph: bytes,
        weights: Tensors,
        game: Outline,
        planes: int,
        threads: int = 1,
        rewrite: Callable[[onnx.ModelProto], None] | None = None,
    ) -> None:
        """`rewrite` may change the model's arithmetic, but not the sizes of its tensors."""
        model = whole_model(graph, weights, planes)
        layout = tuple((w.name, w.data_type, tuple(w.dims)) for w in model.graph.initializer)
        sizes = (game.height, game.width, planes)
        self._check = functools.cache(functools.partial(_check, graph, layout, sizes, game.actions))
        self._largest_batch = max(1, min(MAX_BATCH, MAX_NUMBERS // (2 * self._check(1))))
        self._outputs = game.actions + RESULTS
        try:
            if rewrite:
                rewrite(model)
            self._session = open_session(model, threads)
        except Exception:  # ONNX Runtime's errors share no narrower base
            raise InputError("the net's weights do not fit its graph") from None

    def check_batches_up_to(self, size: int) -> None:
        for batch in range(1, min(size, self._largest_batch) + 1):
            self._check(batch)

    def __call__(self, planes: NDArray[np.uint8]) -> NDArray[np.float32]:
        starts = range(0, len(planes), self._largest_batch)
        return np.concatenate([self._run(planes[at : at + self._largest_batch]) for at in starts])

    def _run(self, planes: NDArray[np.uint8]) -> NDArray[np.float32]:
        """Loading tries one input, and a graph could misbehave on just one other."""
        batch, height, width, _ = planes.shape
        self._check(batch)
        try:
            logits = self._session.run([OUTPUT], {INPUT: planes})[0]
        except Exception as error:
            reason = str(error).partition("\n")[0][-200:]
            raise InputError(f"the net fails on a {width}x{height} board ({reason})") from None
        if logits.shape != (batch, self._outputs) or not np.isfinite(logits).all():
            raise InputError("the net's output is not a finite logit for each move and result")
        return logits


def open_session(model: onnx.ModelProto, threads: int = 1) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads, options.inter_op_num_threads = threads, 1
    options.log_severity_level = 4  # an engine's output is its protocol; errors still raise
    options.enable_mem_pattern = False  # it would keep a plan for every size of batch
    return onnxruntime.InferenceSession(
        model.SerializeToString(),
        options,
        providers=["CPUExecutionProvider"],
        enable_fallback=False,  # it would print to stdout, and try the same again
    )


@functools.lru_cache(maxsize=4 * MAX_BATCH)  # a run's nets all share one graph
def _check(
    graph: bytes, layout: _Layout, sizes: tuple[int, int, int], actions: int, batch: int
) -> int:
    height, width, planes = sizes
    model = read_graph(graph, planes)
    if (board := board_of(model)) and board != (height, width):
        raise InputError(f"this net plays only {board[1]}x{board[0]}, and not {width}x{height}")
    for name, kind, dims in layout:
        model.graph.initializer.append(onnx.TensorProto(name=name, data_type=kind, dims=dims))
    return check_graph(model, (batch, *sizes), actions)
