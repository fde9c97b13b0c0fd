"""What the net learns from: positions, each with a target for its policy and for its result."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.games.board import Snapshots
from azero.games.game import Game
from azero.games.position import Position
from azero.games.snapshots import encode, snapshots_after
from azero.jit.compiled import Struct
from azero.search.plain import result

_ENDINGS = {1.0: (1.0, 0.0, 0.0), 0.0: (0.0, 1.0, 0.0), -1.0: (0.0, 0.0, 1.0)}


class Samples(NamedTuple):
    """Targets are for the player to move."""

    snapshots: Snapshots
    policy: NDArray[np.float16]  # [positions, actions]: sums to 1, or to 0 where every move loses
    wdl: NDArray[np.float32]  # [positions, 3]: the chances of a win, a draw and a loss

    def rows(self, which: slice | NDArray[np.int64]) -> "Samples":
        return Samples(self.snapshots[which], self.policy[which], self.wdl[which])


class Batch(NamedTuple):
    """Samples as the learner takes them."""

    planes: NDArray[np.uint8]  # [positions, height, width, planes]
    legal: NDArray[np.bool_]  # [positions, actions]
    policy: NDArray[np.float16]
    wdl: NDArray[np.float32]


def no_samples(game: Game, room: int = 0) -> Samples:
    return Samples(
        np.zeros((room, game.backend.snapshot_size), np.int8),
        np.zeros((room, game.actions), np.float16),
        np.zeros((room, 3), np.float32),
    )


def position_bytes(game: Game) -> int:
    return sum(part.nbytes for part in no_samples(game, 1))


def batch_of(game: Game, samples: Samples, planes: int) -> Batch:
    return Batch(*encode(game, samples.snapshots, planes), samples.policy, samples.wdl)


def join(parts: Sequence[Samples]) -> Samples:
    return Samples(*map(np.concatenate, zip(*parts, strict=True)))


def samples_of(
    finals: Sequence[Position], plies: Struct, policies: NDArray[np.float32], blend: float
) -> Samples:
    """The kept positions of the games that ended in `finals`. See `Table` for the shapes."""
    number, ply = np.nonzero(plies["kept"])
    return Samples(
        snapshots_after(finals[0].game, plies["move"][number], ply),
        policies[number, ply].astype(np.float16),
        result_targets(finals, plies, blend)[number, ply],
    )


def origins_of(plies: Struct) -> NDArray[np.int32]:
    """[positions, 3]: each kept position's game, its ply, and the move that was played there."""
    number, ply = np.nonzero(plies["kept"])
    return np.stack([number, ply, plies["move"][number, ply]], 1).astype(np.int32)


def result_targets(finals: Sequence[Position], plies: Struct, blend: float) -> NDArray[np.float32]:
    """[games, ply, 3]. From the last move back, mix `blend` of each search's view into the result.

    With 0 that is the textbook's target: how the game ended. The searches' views are less noisy.
    """
    value, draw = plies["value"], plies["draw"]
    searched = np.stack([1 - draw + value, 2 * draw, 1 - draw - value], -1).clip(0) / 2
    weight = np.where(plies["proven"] & (blend > 0), 1, blend)[..., None]
    targets = np.zeros_like(searched)
    lengths = np.array([len(final.moves) for final in finals])
    later = np.array([_ENDINGS[result(final)] for final in finals])
    for ply in reversed(range(lengths.max())):
        mixed = later[:, ::-1] + weight[:, ply] * (searched[:, ply] - later[:, ::-1])
        targets[:, ply] = later = np.where((ply < lengths)[:, None], mixed, later)
    return targets
