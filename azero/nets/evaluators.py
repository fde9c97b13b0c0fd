"""Turns a checkpoint into the evaluator that a search calls. On the CPU it never imports torch.

Each kind of net imports its own libraries, which are slow to load and take memory.
"""

from azero.errors import InputError
from azero.games.catalog import playable
from azero.games.game import Game
from azero.nets.checkpoint import Checkpoint
from azero.nets.shape import LINES, RESNET, as_gomoku
from azero.search.batched import BatchedEvaluator, BatchNet
from azero.search.evaluator import Evaluator

_CPU_BATCH, _GPU_BATCH = 8, 128  # one search's leaves at most; the CPU's is for each thread


def open_evaluator(
    checkpoint: Checkpoint,
    device: str = "cpu",
    int8: bool = True,
    threads: int = 1,
    game: Game | None = None,
) -> Evaluator:
    """For `game`, or else the net's own. A line net has no use for the options."""
    game, shape = game or playable(checkpoint.game), checkpoint.shape
    on_gpu = False
    in_torch = shape.kind == RESNET or checkpoint.code is not None
    if device == "cuda" or (device == "auto" and in_torch):
        from azero.nets.cuda import TorchNet, choose_device

        on_gpu = choose_device(device) == "cuda"
    if shape.kind == LINES:
        from azero.nets.lines.evaluator import LineEvaluator

        return LineEvaluator(checkpoint, as_gomoku(game))
    if on_gpu:
        if not in_torch:
            raise InputError("this net is only an ONNX graph, which plays on a CPU: use device=cpu")
        return BatchedEvaluator(game, TorchNet(checkpoint, "cuda"), checkpoint.planes, _GPU_BATCH)
    net: BatchNet
    if shape.kind == RESNET:
        from azero.nets.resnet.runtime import open_resnet

        net = open_resnet(checkpoint.graph, checkpoint.weights, shape, game, int8, threads)
    else:
        from azero.nets.own.runtime import GraphNet

        net = GraphNet(checkpoint.graph, checkpoint.weights, game, checkpoint.planes, threads)
    return BatchedEvaluator(game, net, checkpoint.planes, _CPU_BATCH * threads)
