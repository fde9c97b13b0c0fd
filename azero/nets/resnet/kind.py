"""The ResNet takes the usual way through ONNX, and can also compute in 8-bit integers."""

from typing import TYPE_CHECKING

from azero.games.game import Outline
from azero.nets.checkpoint import Checkpoint
from azero.nets.kind import Kind, check_weights, with_idle_blocks
from azero.nets.resnet.weights import weight_shapes
from azero.nets.shape import Shape
from azero.store.tensorfile import Tensors
from azero.support.user_code import UserCode

if TYPE_CHECKING:
    import onnx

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

    def quantise(self, model: "onnx.ModelProto") -> None:
        from azero.nets.resnet.int8 import quantise

        quantise(model)


KIND = ResNetKind()
