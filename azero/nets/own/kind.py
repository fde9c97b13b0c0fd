"""A user's net is checked more closely than a built-in one: see `conversion.py`."""

from typing import TYPE_CHECKING

from azero.games.game import Outline
from azero.nets.checkpoint import Checkpoint
from azero.nets.kind import Kind
from azero.nets.shape import Shape
from azero.support.user_code import UserCode

if TYPE_CHECKING:
    from torch.nn import Module

    from azero.nets.module import Net


class OwnKind(Kind):
    from_file = True

    def module(self, shape: Shape, game: Outline, code: UserCode | None) -> "Net":
        from azero.nets.own.model import net_from_file

        assert code, "only the user can name the file"
        return net_from_file(shape, game, code)

    def graph(self, shape: Shape, game: Outline, code: UserCode | None) -> bytes:
        from azero.nets.own.conversion import convert

        assert code, "only the user can name the file"
        return convert(shape, game, code)

    def checkpoint_of(self, module: "Module", shape: Shape, game: Outline) -> Checkpoint:
        from azero.nets.own.from_module import traced_checkpoint

        return traced_checkpoint(module, shape, game)

    def check_code(self, checkpoint: Checkpoint, code: UserCode) -> None:
        from azero.nets.own.conversion import check_same_net

        check_same_net(checkpoint, code)

    def check_new_code(self, shape: Shape, game: Outline, code: UserCode) -> None:
        from azero.nets.own.conversion import check_new_net

        check_new_net(shape, game, code)


KIND = OwnKind()
