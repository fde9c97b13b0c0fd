"""A user's net is checked more closely than a built-in one: see `conversion.py`."""

from typing import TYPE_CHECKING

from azero.games.game import Outline
from azero.nets.kind import Kind
from azero.nets.shape import Shape
from azero.support.user_code import UserCode

if TYPE_CHECKING:
    from azero.nets.module import Net


class OwnKind(Kind):
    def module(self, shape: Shape, game: Outline, code: UserCode | None) -> "Net":
        from azero.nets.own.model import net_from_file

        assert code, "only the user can name the file"
        return net_from_file(shape, game, code)

    def graph(self, shape: Shape, game: Outline, code: UserCode | None) -> bytes:
        from azero.nets.own.conversion import convert

        assert code, "only the user can name the file"
        return convert(shape, game, code)


KIND = OwnKind()
