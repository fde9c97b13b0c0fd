"""The replay window in a GPU's memory, so that a batch needs no encoding and no copying.

It also runs on the CPU, where it is tested against `Replay`.
"""

from typing import Any

import torch

from azero.games.game import Game
from azero.support.errors import warn
from azero.training.replay import Replay, Slots
from azero.training.samples import Batch, Samples, batch_of, blank_samples

_MOST_OF_MEMORY = 1 / 3  # of what is free; the learner and self-play need the rest


def new_replay(game: Game, limit: int, planes: int, device: str, further: bool = False) -> Replay:
    """On the learner's GPU, if it has one with room."""
    if device == "cuda":
        one = batch_of(game, blank_samples(game, 1, further), planes)
        needed = limit * sum(part.nbytes for part in (one.planes, one.legal, *one.targets.values()))
        if needed <= _MOST_OF_MEMORY * torch.cuda.mem_get_info()[0]:
            return GpuReplay(game, limit, planes, "cuda", further)
        warn(f"the window would take {needed / 1e9:.1f} GB of the GPU, so it stays in main memory")
    return Replay(game, limit, planes, further)


class GpuReplay(Replay):
    """Its ring holds positions as the net sees them, and its batches hold torch's tensors."""

    def __init__(
        self, game: Game, limit: int, planes: int, device: str, further: bool = False
    ) -> None:
        super().__init__(game, limit, planes, further)
        self._ring, self._device = blank_samples(game, 0, further), device
        empty = map(torch.from_numpy, self._parts_of(self._ring))
        self._parts = [part.new_empty((limit, *part.shape[1:]), device=device) for part in empty]
        self._cells = torch.tensor(self._symmetries.cells, dtype=torch.int64, device=device)
        self._moves = torch.tensor(self._symmetries.moves, dtype=torch.int64, device=device)

    def _store(self, slots: Slots, samples: Samples) -> None:
        rows = torch.as_tensor(slots, device=self._device)
        for part, new in zip(self._parts, self._parts_of(samples), strict=True):
            part[rows] = torch.tensor(new, device=self._device)

    def _augmented(self, slots: Slots, symmetries: Slots) -> Batch:
        # An ordinary copy to the GPU would first wait for the learner's step to end.
        rows = torch.from_numpy(slots).to(self._device, non_blocking=True)
        images = torch.from_numpy(symmetries).to(self._device, non_blocking=True)
        planes, legal, *stored = self._parts
        indices: dict[object, Any] = {"cells": self._cells[images], "moves": self._moves[images]}
        column = rows[:, None]
        targets: dict[str, Any] = {
            name: part[column, indices[target.size]] if target.size in indices else part[rows]
            for (name, target), part in zip(self._targets.items(), stored, strict=True)
        }
        permuted = planes.flatten(1, 2)[column, indices["cells"]].unflatten(1, planes.shape[1:3])
        return Batch(permuted, legal[column, indices["moves"]], targets)  # type: ignore[arg-type]

    def _parts_of(self, samples: Samples) -> list[Any]:
        planes, legal, targets = batch_of(self._game, samples, self._planes)
        return [planes, legal, *(targets[name] for name in self._targets)]
