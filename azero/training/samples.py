"""What the net learns from: positions, each with a target for its policy and for its result."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.jit.compiled import Struct
from azero.training.openings import stones_after


class Samples(NamedTuple):
    """Targets are for the player to move, who is Black if the number of stones is even."""

    stones: NDArray[np.int8]  # [positions, cells]: 0 for empty, 1 for Black, 2 for White
    policy: NDArray[np.float16]  # [positions, cells]: sums to 1, or to 0 where every move loses
    wdl: NDArray[np.float32]  # [positions, 3]: the chances of a win, a draw and a loss

    def rows(self, which: slice) -> "Samples":
        return Samples(self.stones[which], self.policy[which], self.wdl[which])


def no_samples(cells: int, room: int = 0) -> Samples:
    return Samples(
        np.empty((room, cells), np.int8),
        np.empty((room, cells), np.float16),
        np.empty((room, 3), np.float32),
    )


def join(parts: Sequence[Samples]) -> Samples:
    return Samples(*map(np.concatenate, zip(*parts, strict=True)))


def samples_of(
    plies: Struct,
    policies: NDArray[np.float32],
    lengths: NDArray[np.int32],
    won: NDArray[np.bool_],
    blend: float,
) -> Samples:
    """The kept positions of finished games. See `Table` for the shapes."""
    game, ply = np.nonzero(plies["kept"])
    cells = plies.shape[1]
    unplayed = np.arange(cells) >= lengths[:, None]
    orders = np.where(unplayed, cells, plies["move"])  # to a spare cell, which is cut off below
    orders = np.pad(orders, ((0, 0), (0, 1)), constant_values=cells)
    return Samples(
        np.ascontiguousarray(stones_after(orders[game], ply)[:, :cells]),
        policies[game, ply].astype(np.float16),
        result_targets(plies, lengths, won, blend)[game, ply],
    )


def result_targets(
    plies: Struct, lengths: NDArray[np.int32], won: NDArray[np.bool_], blend: float
) -> NDArray[np.float32]:
    """[games, ply, 3]. From the last move back, mix `blend` of each search's view into the result.

    With 0 that is the textbook's target: how the game ended. The searches' views are less noisy.
    """
    value, draw = plies["value"], plies["draw"]
    searched = np.stack([1 - draw + value, 2 * draw, 1 - draw - value], -1).clip(0) / 2
    weight = np.where(plies["proven"] & (blend > 0), 1, blend)[..., None]
    targets = np.zeros_like(searched)
    later = np.where(won[:, None], [0.0, 0.0, 1.0], [0.0, 1.0, 0.0])  # whoever would move has lost
    for ply in reversed(range(lengths.max())):
        mixed = later[:, ::-1] + weight[:, ply] * (searched[:, ply] - later[:, ::-1])
        targets[:, ply] = later = np.where((ply < lengths)[:, None], mixed, later)
    return targets
