"""What the net is taught about each position. Every target is for the player to move.

A target is a distribution, and the net's head of the same name learns it by cross-entropy. A row of
zeros teaches nothing. To add a target, list it in `TARGETS`, and return its logits from the net's
`heads`. Samples, the replay, the run folder and the loss then carry it.
"""

from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.games.game import Outline
from azero.games.position import Position
from azero.jit.compiled import Struct
from azero.search.plain import result

_ENDINGS = {1.0: (1.0, 0.0, 0.0), 0.0: (0.0, 1.0, 0.0), -1.0: (0.0, 0.0, 1.0)}


class Played(NamedTuple):
    """Finished games, with what the search found at each move."""

    finals: Sequence[Position]
    plies: Struct  # [games, max_plies] of `PLY`, in `playing.py`
    policies: NDArray[np.float32]  # [games, max_plies, actions]
    value_blend: float


# A target with an entry for each move or each cell is permuted by the board's symmetries.
Size = Literal["moves", "cells"] | int


class Target(NamedTuple):
    loss: str  # the name of its loss in the charts
    dtype: type
    size: Size
    compute: Callable[[Played], NDArray[Any]]  # [games, max_plies, size]


def size_in(game: Outline, size: Size) -> int:
    if isinstance(size, int):
        return size
    return game.actions if size == "moves" else game.cells


def search_policies(played: Played) -> NDArray[np.float32]:
    """The search's improvement on the net's prior. It is all zeros where every move loses."""
    return played.policies


def results(played: Played) -> NDArray[np.float32]:
    """The chances of a win, a draw and a loss.

    The textbook's target is how the game ended, which is noisy. This is the TD(lambda) return, with
    lambda = 1 - `value_blend`: going back from the last move, each search's own estimate is mixed
    in. If there is any blending, a proven position takes its exact value.
    """
    finals, plies, _, blend = played
    value, draw = plies["value"], plies["draw"]
    searched = np.stack([1 - draw + value, 2 * draw, 1 - draw - value], -1).clip(0) / 2
    weight = np.where(plies["proven"] & (blend > 0), 1, blend)[..., None]
    targets = np.zeros_like(searched)
    lengths = np.array([len(final.moves) for final in finals])
    later = np.array([_ENDINGS[result(final)] for final in finals])
    for ply in reversed(range(lengths.max())):
        for_mover = np.where(plies["again"][:, ply, None], later, later[:, ::-1])
        mixed = for_mover + weight[:, ply] * (searched[:, ply] - for_mover)
        targets[:, ply] = later = np.where((ply < lengths)[:, None], mixed, later)
    return targets


# A name must differ from those of the other arrays in a replay file and in `azero.load_samples`.
TARGETS = {
    "policy": Target("policy", np.float16, "moves", search_policies),
    "wdl": Target("value", np.float32, 3, results),
}
