"""All that a search knows of a net.

A net's *outputs* for a position are [cells + 3]: a logit for each move, then for a win, a draw and
a loss. An evaluator either gives them at once, inside compiled code, or queues the position for a
batch. Each thread that searches has a *desk* of its own: a NamedTuple with the evaluator's working
memory, whose field `evaluations` [1] counts the positions that the net has seen. The type of the
desk decides, as the search compiles, which `evaluate` and `enqueue` it calls.
"""

from abc import ABC, abstractmethod
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from azero.game.rules import Game
from azero.jit.compiled import Struct

Desk: TypeAlias = Any
Outputs: TypeAlias = NDArray[np.float32]


def evaluate(desk: Desk, board: Struct, outputs: Outputs) -> bool:
    """Write the outputs for `board`, if they can be had without waiting."""
    raise NotImplementedError("only compiled code can call this")


def enqueue(desk: Desk, board: Struct) -> None:
    """Add to the batch the position that `evaluate` has just declined."""
    raise NotImplementedError("only compiled code can call this")


class Evaluator(ABC):
    """A net, opened for one game. Threads may share it."""

    batch = 0  # the most leaves that one search should queue; 0 if it always answers at once

    def __init__(self, game: Game) -> None:
        self.game = game

    @abstractmethod
    def judge(self, stones: NDArray[np.int8]) -> Outputs:
        """[positions, cells + 3], from [positions, cells]: 0 is empty, 1 Black and 2 White."""

    @abstractmethod
    def new_desk(self, batch: int, cache_bytes: int) -> Desk:
        """It has room for `batch` queued positions, if this evaluator queues any."""

    def answer(self, desk: Desk) -> Outputs:
        """The outputs for the queued positions, in order. That empties the queue."""
        return np.empty((0, self.game.cells + 3), np.float32)

    def forget(self, desk: Desk) -> None:  # noqa: B027
        """Drop whatever the desk remembers, since that may shape the next search."""
