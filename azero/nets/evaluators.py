"""Turns a checkpoint into the evaluator that a search calls. On the CPU it never imports torch.

Each kind of net imports its own libraries, which are slow to load and take memory.
"""

from azero.game.rules import Game
from azero.nets.checkpoint import Checkpoint
from azero.nets.shape import LINES
from azero.search.batched import BatchedEvaluator
from azero.search.evaluator import Evaluator

_CPU_BATCH, _GPU_BATCH = 8, 128  # one search's leaves at most; the CPU's is for each thread


def open_evaluator(
    checkpoint: Checkpoint,
    device: str = "cpu",
    int8: bool = True,
    threads: int = 1,
    game: Game | None = None,
) -> Evaluator:
    """For `game`, or else the net's own. `device`, `int8` and `threads` are for the ResNet."""
    game, planes = game or checkpoint.game, checkpoint.shape.planes
    on_gpu = False
    if device == "cuda" or (device == "auto" and checkpoint.shape.kind != LINES):
        from azero.nets.cuda import TorchNet, choose_device

        on_gpu = choose_device(device) == "cuda"
    if checkpoint.shape.kind == LINES:
        from azero.nets.lines.evaluator import LineEvaluator

        return LineEvaluator(checkpoint, game)
    if on_gpu:
        return BatchedEvaluator(game, TorchNet(checkpoint, "cuda"), planes, _GPU_BATCH)
    from azero.nets.runtime import OnnxNet

    net = OnnxNet(checkpoint.graph, checkpoint.weights, checkpoint.shape, int8, threads)
    return BatchedEvaluator(game, net, planes, _CPU_BATCH * threads)
