"""The ResNet takes the usual way through ONNX, and can also compute in 8-bit integers."""

from typing import TYPE_CHECKING

from azero.games.game import Game, Outline
from azero.nets.checkpoint import Checkpoint
from azero.nets.kind import Kind, check_weights, graph_evaluator, with_idle_blocks
from azero.nets.resnet.weights import weight_shapes
from azero.nets.shape import Shape
from azero.search.evaluator import Evaluator
from azero.store.tensorfile import Tensors
from azero.support.user_code import UserCode

if TYPE_CHECKING:
    from azero.nets.module import Net


class ResNetKind(Kind):
    any_board = True

    def module(self, shape: Shape, game: Outline, code: UserCode | None) -> "Net":
        from azero.nets.resnet.model import ResNet

        return ResNet(shape, game)

    def deepened(self, weights: Tensors, fresh: Tensors) -> Tensors:
        return with_idle_blocks(weights, fresh, "second")

    def check(self, checkpoint: Checkpoint) -> None:
        check_weights(checkpoint.weights, weight_shapes(checkpoint.shape, checkpoint.game))
        super().check(checkpoint)

    def evaluator(self, checkpoint: Checkpoint, game: Game, int8: bool, threads: int) -> Evaluator:
        from azero.nets.resnet.int8 import quantise

        return graph_evaluator(checkpoint, game, threads, quantise if int8 else None)


KIND = ResNetKind()
