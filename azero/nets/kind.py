"""The interface to a kind of net: its torch module, its weights, its evaluator and its export.

A kind is a folder here with a `kind.py` that defines `KIND`. It must give `module`. The defaults
then store that module as an ONNX graph, and play it in batches.

Playing needs no torch, and a line net needs no ONNX. Both are slow to load and take memory, so each
method imports what it needs.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from azero.games.game import Game, Outline
from azero.nets.checkpoint import Checkpoint
from azero.nets.shape import MAX_WEIGHT, Shape, Sizes
from azero.search.batched import BatchedEvaluator
from azero.search.evaluator import RESULTS, Evaluator
from azero.store.tensorfile import Tensors
from azero.support.errors import InputError
from azero.support.user_code import UserCode

if TYPE_CHECKING:
    import onnx

    from azero.nets.module import Net, Passes

CPU_BATCH = 8  # the most leaves that a search queues for each thread


class Kind(ABC):
    runs_in_search = False  # whether it answers at once inside the compiled search, on a CPU
    any_board = False  # whether its graph takes other sizes of board than it was trained on

    # Training

    @abstractmethod
    def module(self, shape: Shape, game: Outline, code: UserCode | None) -> "Net":
        """The net in torch, with new random weights."""

    def fitted(self, shape: Shape, game: Game) -> Shape:
        """A run's shape, as this kind takes it for `game`. Raise if it cannot play that game."""
        return replace(shape, radius=0)

    def reads_threat_planes(self, game: Outline) -> bool:
        """If not, the learner saves time by leaving them out. The module must take both inputs."""
        return True

    def is_made_for(self, game: Game) -> bool:
        """Otherwise a run gets it only if the user asks for it, whatever the preset says."""
        return True

    def starting_weights(self, checkpoint: Checkpoint, game: Outline) -> Tensors:
        """The weights with which training on `game` begins, for `init=`."""
        return checkpoint.weights

    def deepened(self, weights: Tensors, fresh: Tensors) -> Tensors:
        """The same function, in a net with more blocks. `fresh` is a new net of that size."""
        raise InputError("this kind of net cannot grow: leave out net.blocks")

    def cpu_passes(self, net: "Net", game: Outline, threads: int) -> "Passes | None":
        """A quicker way to the losses and their gradients on a CPU than torch's own."""
        return None

    # Checkpoints

    def graph(self, shape: Shape, game: Outline, code: UserCode | None) -> bytes:
        """What a checkpoint stores beside the weights, so that it can play without torch."""
        from azero.nets.module import seeded
        from azero.nets.onnx.tracing import stored_graph

        with seeded(0):
            net = self.module(shape, game, code)
        return stored_graph(net, game, game.planes(shape.threat_planes), self.any_board)

    def check(self, checkpoint: Checkpoint) -> None:
        """Raise an `InputError` unless it is safe to play. The file may be anyone's."""
        from azero.nets.onnx.runtime import GraphNet

        game, planes = checkpoint.game, checkpoint.planes
        net = GraphNet(checkpoint.graph, checkpoint.weights, game, planes)
        net(np.zeros((1, game.height, game.width, planes), np.uint8))

    def export(self, checkpoint: Checkpoint) -> "onnx.ModelProto":
        """The net with its weights, for use outside azero."""
        from azero.nets.onnx.graphs import whole_model

        return whole_model(checkpoint.graph, checkpoint.weights, checkpoint.planes)

    # Playing

    def evaluator(self, checkpoint: Checkpoint, game: Game, int8: bool, threads: int) -> Evaluator:
        """On a CPU. `int8` allows it to compute in 8-bit integers, if it can."""
        return graph_evaluator(checkpoint, game, threads)

    def blank_evaluator(self, shape: Shape, game: Game) -> Evaluator:
        """It needs no weights and answers with zeros. A search compiles for it as for any other."""

        def zeros(planes: np.ndarray) -> np.ndarray:
            return np.zeros((len(planes), game.actions + RESULTS), np.float32)

        return BatchedEvaluator(game, zeros, game.planes(shape.threat_planes), 1)


def graph_evaluator(
    checkpoint: Checkpoint,
    game: Game,
    threads: int,
    rewrite: "Callable[[onnx.ModelProto], None] | None" = None,
) -> Evaluator:
    from azero.nets.onnx.runtime import GraphNet

    planes, batch = checkpoint.planes, CPU_BATCH * threads
    net = GraphNet(checkpoint.graph, checkpoint.weights, game, planes, threads, rewrite)
    net.check_batches_up_to(batch)  # now, and not on some move's clock
    return BatchedEvaluator(game, net, planes, batch)


def with_idle_blocks(weights: Tensors, fresh: Tensors, last_layer: str) -> Tensors:
    """A new residual block whose last layer is zero passes its input on, and can still learn."""
    zeros = {name: np.zeros_like(fresh[name]) for name in fresh if f".{last_layer}." in name}
    return fresh | zeros | weights


def check_weights(weights: Tensors, expected: Sizes) -> None:
    """For a kind that knows the sizes of its weights without building its module."""
    for name in sorted(expected.keys() | weights.keys()):
        if name not in weights or weights[name].shape != expected.get(name):
            raise InputError(f"its weights do not fit the net that it describes, at {name[:60]!r}")
        if weights[name].dtype != np.float32:
            raise InputError(f"{name} is not float32")
        if not np.isfinite(weights[name]).all():
            raise InputError("it holds weights that are not numbers")
        if np.abs(weights[name]).max() > MAX_WEIGHT:
            raise InputError(f"it holds weights that are too large, beyond {MAX_WEIGHT:,.0f}")
