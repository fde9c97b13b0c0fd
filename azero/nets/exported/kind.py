"""An export has a graph and weights, and no torch module."""

from typing import NoReturn

from azero.games.game import Outline
from azero.nets.kind import Kind
from azero.nets.shape import Shape
from azero.support.errors import InputError
from azero.support.user_code import UserCode


class ExportedKind(Kind):
    can_train = False

    def module(self, shape: Shape, game: Outline, code: UserCode | None) -> NoReturn:
        raise InputError("an export can only play: use a checkpoint")


KIND = ExportedKind()
