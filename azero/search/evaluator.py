"""All that a search knows of a net.

A net's *outputs* for a position are [actions + 3]: a logit for each move, then for a win, a draw
and a loss. An evaluator either gives them at once, inside compiled code, or queues the position for
a batch. Each thread that searches has its own *context*: a NamedTuple with the evaluator's working
memory, whose field `evaluations` [1] counts the positions that the net has seen. The context's type
decides, as the search compiles, which `evaluate` and `enqueue` it calls.

A simulation calls `evaluate`, and `enqueue` if that declines. Python then gets the batch's outputs
from `answer`, and hands them to the search's `absorb`.
"""

from abc import ABC, abstractmethod
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from azero.games.board import Snapshots
from azero.games.game import Game
from azero.jit.compiled import Struct, interface

Context: TypeAlias = Any
Outputs: TypeAlias = NDArray[np.float32]

RESULTS = 3  # the last of the outputs


def split_outputs(outputs: Any) -> tuple[Any, Any]:
    """The logits of the moves, and those of the results. They may be torch's, or NumPy's."""
    return outputs[..., :-RESULTS], outputs[..., -RESULTS:]


def softmax(logits: NDArray[np.float32]) -> NDArray[np.float32]:
    """Over the last axis."""
    powers = np.exp(logits - logits.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


@interface
def evaluate(context: Context, board: Struct, outputs: Outputs) -> Any:
    """Write the outputs for `board`, and return True, if they can be had without waiting."""


@interface
def enqueue(context: Context, board: Struct) -> None:
    """Add to the batch the position that `evaluate` has just declined."""


class Evaluator(ABC):
    """A net, opened for one game. Threads may share it."""

    batch = 0  # the most leaves that one search should queue; 0 if it always answers at once

    def __init__(self, game: Game) -> None:
        self.game = game

    @abstractmethod
    def judge(self, snapshots: Snapshots) -> Outputs:
        """Run the net on stored positions, outside any search. Gives [positions, actions + 3]."""

    @abstractmethod
    def new_context(self, batch: int, cache_bytes: int) -> Context:
        """It has room for `batch` queued positions, if this evaluator queues any."""

    def answer(self, context: Context) -> Outputs:
        """The outputs for the queued positions, in order. That empties the queue."""
        return np.empty((0, self.game.actions + RESULTS), np.float32)

    def forget(self, context: Context) -> None:  # noqa: B027
        """Drop whatever the context remembers, since that may shape the next search."""
