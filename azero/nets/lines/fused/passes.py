"""Computes a batch's losses and a `LineNet`'s gradients with the compiled passes.

Torch still describes the batch's distinct windows, and lays the weights out for the compiled code.
That code returns the gradients of what it was given, and autograd takes them back from there.
"""

from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn.functional import pad

from azero.games.game import Outline
from azero.jit.compiled import compiled
from azero.jit.vectors import LANES
from azero.nets.lines.cells import (
    ROWS,
    Cells,
    Reader,
    cell_numbers,
    find_cells,
    new_cells,
    reader_for,
)
from azero.nets.lines.fixed_point import Floats, Head, padded
from azero.nets.lines.fused.head import (
    Layers,
    cross_entropy,
    head_backward,
    head_forward,
    new_layers,
)
from azero.nets.lines.fused.trunk import Tape, Trunk, new_tape, trunk_backward, trunk_forward
from azero.nets.lines.model import LineNet
from azero.nets.lines.windows import MINE, THEIRS

LOSSES = ("policy", "value", "policy_entropy", "target_entropy")


class _Positions(NamedTuple):
    cells: Cells  # [position, active cell, column], with rows of this batch's own table
    counts: NDArray[np.int64]  # [position]: of active cells
    legal: NDArray[np.bool_]
    policy: Floats
    wdl: Floats


class _Task(NamedTuple):
    trunk: Trunk
    head: Head
    unmix: Floats  # each block's 1x1 weights, transposed for the backward pass
    learning: bool  # or only measuring the losses
    policy_weight: float  # of one position's loss
    value_weight: float


class _Workspace(NamedTuple):
    """One thread's working memory."""

    tape: Tape
    layers: Layers
    errors: Layers
    every_result: NDArray[np.bool_]  # [3]: they are all legal


class FusedPasses:
    def __init__(self, net: LineNet, game: Outline, threads: int) -> None:
        """Each thread takes a fixed share of a batch, so their timing cannot change a result."""
        self._net, self._reader = net, reader_for(game, net.shape)
        channels = padded(net.channels)
        self._workspaces = [
            _Workspace(
                new_tape(len(net.blocks), game.cells, channels),
                new_layers(game.actions, channels),
                new_layers(game.actions, channels),
                np.ones(3, np.bool_),
            )
            for _ in range(threads)
        ]
        self._helpers = ThreadPoolExecutor(threads, "learner")

    def losses(
        self,
        planes: NDArray[np.uint8],
        legal: NDArray[np.bool_],
        targets: Mapping[str, NDArray[Any]],
        target_weights: Mapping[str, float],
    ) -> dict[str, Tensor]:
        """The same losses as `training/loss.py` gives. See `Passes`."""
        policy, wdl = targets["policy"], targets["wdl"]
        loss_weights = target_weights["policy"], target_weights["wdl"]
        learning, size = torch.is_grad_enabled(), len(planes)
        cells, counts, windows = self._read(planes)
        positions = _Positions(cells, counts, legal, torch.as_tensor(policy).float().numpy(), wdl)
        tensors = _lay_out(self._net, self._inputs(planes, cells), torch.as_tensor(windows))
        weights = [tensor.detach().contiguous() for tensor in tensors]
        trunk, head = _as_arrays(weights)
        unmix = np.ascontiguousarray(trunk.mix[:, :-1].transpose(0, 2, 1))
        task = _Task(trunk, head, unmix, learning, *(weight / size for weight in loss_weights))

        def share(thread: int) -> list[Tensor]:
            part, work = np.arange(thread, size, len(self._workspaces)), self._workspaces[thread]
            gradients, losses = [torch.zeros_like(weight) for weight in weights], torch.zeros(4)
            _run_passes(task, positions, part, work, *_as_arrays(gradients), losses.numpy())
            return [*gradients, losses]

        others = self._helpers.map(share, range(1, len(self._workspaces)))
        totals = share(0)
        for other in others:
            torch._foreach_add_(totals, other)
        if learning:
            torch.autograd.backward(tensors, totals[:-1])
        return dict(zip(LOSSES, totals[-1] / size, strict=True))

    def _read(
        self, planes: NDArray[np.uint8]
    ) -> tuple[Cells, NDArray[np.int64], NDArray[np.int64]]:
        """Each position's active cells and their count, and the batch's distinct windows."""
        stem, size = self._net.stem, len(planes)
        stones = self._net.stones(torch.as_tensor(planes)).flatten(1).char().numpy()
        white = (stones == THEIRS).sum(1) > (stones == MINE).sum(1)
        view_starts = white * (stem.views - 1) * stem.window_count
        cells, counts = new_cells(self._reader, size), np.zeros(size, np.int64)
        numbers, windows = np.full(len(stem.halves), -1), np.zeros(len(stem.halves), np.int64)
        distinct = _read_all(self._reader, stones, view_starts, cells, counts, numbers, windows)
        return cells, counts, windows[:distinct]

    def _inputs(self, planes: NDArray[np.uint8], cells: Cells) -> Tensor:
        """For `Trunk.inputs`."""
        if not self._net.grid:
            return torch.zeros(0, 0, self._net.channels, requires_grad=True)
        features = self._net.grid.features(torch.as_tensor(planes))
        if not self._reader.radius:  # Every cell is active.
            return features
        numbers = cell_numbers(self._reader, cells)
        return features[torch.arange(len(planes))[:, None], torch.as_tensor(numbers).long()]


def _lay_out(net: LineNet, inputs: Tensor, windows: Tensor) -> list[Tensor]:
    """The fields of `Trunk` and then of `Head`, with channels padded to whole vectors."""
    spare = -net.channels % LANES

    def widened(tensor: Tensor) -> Tensor:
        return pad(tensor, (0, spare)) if spare else tensor

    def stacked(name: str) -> Tensor:
        return torch.stack([block.get_parameter(name) for block in net.blocks])

    def with_bias(layer: nn.Linear, weight: Tensor) -> Tensor:
        return pad(torch.cat([weight.T, layer.bias[None]]), (0, -layer.out_features % LANES))

    features, gates = net.describe(windows)
    spread = [
        stacked("spread.weight").mT,
        net.gains.weight[:, None],
        stacked("spread.bias")[:, None],
    ]
    mix = [widened(stacked("mix.weight").flatten(2)).mT, stacked("mix.bias")[:, None]]
    trunk = [inputs, features, gates, torch.cat(spread, 1), torch.cat(mix, 1)]
    hidden = widened(net.hidden.weight.unflatten(1, (2, -1))).flatten(1)  # means, then maxima
    head = [with_bias(layer, layer.weight) for layer in (net.deeper, net.result, net.policy)]
    return [*map(widened, trunk), with_bias(net.hidden, hidden), *head]


def _as_arrays(tensors: list[Tensor]) -> tuple[Trunk, Head]:
    arrays, split = [tensor.numpy() for tensor in tensors], len(Trunk._fields)
    return Trunk(*arrays[:split]), Head(*arrays[split:])


@compiled
def _read_all(
    reader: Reader,
    stones: NDArray[np.int8],
    view_starts: NDArray[np.int64],
    cells: Cells,
    counts: NDArray[np.int64],
    numbers: NDArray[np.int64],
    windows: NDArray[np.int64],
) -> int:
    """Lists the distinct `windows`, points `cells` at their rows, and returns how many there are.

    `numbers` has each window's index in that list, and starts as -1.
    """
    distinct = 0
    for position in range(len(stones)):
        counts[position] = find_cells(reader, stones[position], MINE, cells[position])
        for cell in cells[position, : counts[position]]:
            for column in range(ROWS, len(cell)):
                window, row = divmod(cell[column], reader.rows_a_window)
                window += view_starts[position]
                if numbers[window] < 0:
                    numbers[window], windows[distinct] = distinct, window
                    distinct += 1
                cell[column] = reader.rows_a_window * numbers[window] + row
    return distinct


@compiled
def _run_passes(
    task: _Task,
    positions: _Positions,
    part: NDArray[np.int64],
    work: _Workspace,
    trunk_gradient: Trunk,
    head_gradient: Head,
    losses: Floats,
) -> None:
    """Adds to the gradients and to `losses`, for each position that `part` numbers."""
    tape, layers, errors, features = work.tape, work.layers, work.errors, work.tape.trunk[-1]
    tape.error_board[:] = 0  # or the errors of inactive cells would grow without bound
    for at in part:
        cells = positions.cells[at, : positions.counts[at]]
        trunk_forward(task.trunk, at, cells, tape)
        head_forward(task.head, cells, features, layers)
        legal, policy, wdl = positions.legal[at], positions.policy[at], positions.wdl[at]
        policy_loss, entropy, target_entropy = cross_entropy(
            layers.moves, legal, policy, task.policy_weight, errors.moves
        )
        value_loss, _, _ = cross_entropy(
            layers.results, work.every_result, wdl, task.value_weight, errors.results
        )
        losses[0] += policy_loss
        losses[1] += value_loss
        losses[2] += entropy
        losses[3] += target_entropy
        if task.learning:
            error = tape.trunk_error
            head_backward(task.head, cells, features, layers, errors, head_gradient, error)
            trunk_backward(task.trunk, task.unmix, at, cells, tape, trunk_gradient)
