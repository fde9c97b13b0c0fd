"""What the net learns from: positions, each with its targets."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.games.board import Snapshots
from azero.games.game import Game
from azero.games.snapshots import encode, snapshots_after
from azero.jit.compiled import Struct
from azero.training.targets import Played, size_in, targets_of

Targets = dict[str, NDArray[Any]]  # each [positions, size], by its name in `TARGETS`


class Samples(NamedTuple):
    snapshots: Snapshots
    targets: Targets

    @property
    def size(self) -> int:
        return len(self.snapshots)

    def rows(self, which: slice | NDArray[np.int64]) -> "Samples":
        return Samples(self.snapshots[which], _rows(self.targets, which))

    def thinned(self, most: int) -> "Samples":
        """At most that many, evenly spaced."""
        return self.rows(slice(None, None, -(-self.size // most)))


class Batch(NamedTuple):
    """Samples as the learner takes them."""

    planes: NDArray[np.uint8]  # [positions, height, width, planes]
    legal: NDArray[np.bool_]  # [positions, actions]
    targets: Targets

    def rows(self, which: slice | NDArray[np.int64]) -> "Batch":
        return Batch(self.planes[which], self.legal[which], _rows(self.targets, which))


def _rows(targets: Targets, which: slice | NDArray[np.int64]) -> Targets:
    return {name: target[which] for name, target in targets.items()}


def blank_samples(game: Game, count: int = 0, further: bool = False) -> Samples:
    targets: Targets = {
        name: np.zeros((count, size_in(game, target.size)), target.dtype)
        for name, target in targets_of(game, further).items()
    }
    return Samples(np.zeros((count, game.backend.snapshot_size), np.int8), targets)


def batch_of(game: Game, samples: Samples, planes: int) -> Batch:
    return Batch(*encode(game, samples.snapshots, planes), samples.targets)


def join(parts: Sequence[Samples]) -> Samples:
    names = parts[0].targets
    targets = {name: np.concatenate([part.targets[name] for part in parts]) for name in names}
    return Samples(np.concatenate([part.snapshots for part in parts]), targets)


def samples_of(played: Played) -> Samples:
    """The positions that self-play has marked to be kept."""
    game, (number, ply) = played.finals[0].game, np.nonzero(played.plies["kept"])
    targets: Targets = {
        name: np.asarray(target.compute(played))[number, ply].astype(target.dtype)
        for name, target in targets_of(game, further=False).items()
    }
    return Samples(snapshots_after(game, played.plies["move"], number, ply), targets)


def origins_of(plies: Struct) -> NDArray[np.int32]:
    """[positions, 3]: each kept position's game, its ply, and the move that was played there."""
    number, ply = np.nonzero(plies["kept"])
    return np.stack([number, ply, plies["move"][number, ply]], 1).astype(np.int32)
