"""The line net's forward pass for one position, compiled, in 16-bit vectors.

It follows `model.py` step by step. Each position is computed from scratch, which leaves threads
nothing to share but the weights. Arrays are read by flat index, a vector of channels at a time.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.jit.compiled import compiled, inlined
from azero.jit.vectors import (
    LANES,
    aligned_zeros,
    dot,
    halve,
    load,
    maximum,
    minimum,
    multiply_high,
    narrow,
    repeat,
    saturating_add,
    store,
    weigh_pair,
    widen,
)
from azero.nets.lines.cells import (
    MOVE,
    PLACE,
    PLACES,
    ROWS,
    STEPS,
    Cells,
    Reader,
    find_cells,
    new_cells,
    number_at,
    ray,
    ring,
)
from azero.nets.lines.fixed_point import (
    BIAS,
    CENTRE,
    CORNERS,
    INT_ROOM,
    LINE_LIMIT,
    PART_GAIN,
    SCALE,
    SHORT_ROOM,
    SIDES,
    TOP,
    WHOLE_GAIN,
    Blocks,
    Floats,
    Head,
)
from azero.nets.lines.windows import CEILING, HEAD_WIDTH, TABLE_LIMIT
from azero.search.evaluator import RESULTS

Shorts = NDArray[np.int16]


class Scratch(NamedTuple):
    """One thread's working memory."""

    reader: Reader
    cells: Cells
    trunk: Shorts  # [vector of channels, PLACES, LANES]; all zeros between two passes
    spread: Shorts  # [active cell, channels]: the middle of a block
    sums: NDArray[np.int32]  # [channels]
    floats: Floats  # [3, room]: the head's layers


class Grid(NamedTuple):
    """`model.Grid`, with room for one position. The last two are weights, times SCALE."""

    planes: NDArray[np.uint8]  # [cells, planes]: the position
    stones: NDArray[np.int8]  # [cells]: its stones
    stone_values: Floats  # see `grids.stone_values`
    of_planes: Floats  # [planes, channels]
    of_cells: Floats  # [cells, channels]


def new_scratch(reader: Reader, channels: int) -> Scratch:
    cells = new_cells(reader)
    return Scratch(
        reader,
        cells,
        aligned_zeros((channels // LANES, PLACES, LANES), np.int16),
        aligned_zeros((len(cells), channels), np.int16),
        aligned_zeros((channels,), np.int32),
        aligned_zeros((3, max(2 * channels, HEAD_WIDTH)), np.float32),
    )


@compiled
def forward(
    table: Shorts,
    blocks: Blocks,
    head: Head,
    scratch: Scratch,
    stones: NDArray[np.int8],
    mover: int,
    grid: Grid | None,
    outputs: Floats,
) -> None:
    """`stones` [cells] and `mover` are 1 for Black and 2 for White. `outputs` is [actions + 3]."""
    view = min(mover, len(table)) - 1
    count = find_cells(scratch.reader, stones, mover, scratch.cells)
    cells, trunk = scratch.cells[:count], scratch.trunk
    if grid is not None:
        _take_features(grid, cells, scratch)
    _stem(table[view], cells, trunk, grid)
    for block in range(len(blocks.mix_shift)):
        _spread(blocks.spread[block], table[view], cells, trunk, scratch.spread)
        _mix(blocks, block, scratch.spread, scratch.cells[: count + count % 2], trunk)
    _pool(cells, scratch)
    _head(head, scratch.floats, outputs[len(outputs) - RESULTS :])
    _policy(cells, scratch, outputs[: len(outputs) - RESULTS])
    for at in range(0, len(trunk) * LANES, LANES):
        for cell in range(count):
            store(trunk, at * PLACES + cells[cell, PLACE], repeat(np.int16(0)))


@compiled
def _take_features(grid: Grid, cells: Cells, scratch: Scratch) -> None:
    """Start the trunk with each cell's own features."""
    channels, limit = len(scratch.sums), np.float32(TABLE_LIMIT * SCALE)
    floats, shorts = scratch.floats[0], scratch.spread[0]
    for cell in range(len(cells)):
        number = number_at(scratch.reader, cells[cell, PLACE])
        planes = grid.planes[number]
        for at in range(0, channels, LANES):
            total = load(grid.of_cells, number * channels + at)
            for plane in range(len(planes)):
                weights = load(grid.of_planes, plane * channels + at)
                total += repeat(np.float32(planes[plane])) * weights
            store(floats, 0, total)
            for lane in range(LANES):
                shorts[lane] = np.int32(min(max(floats[lane], -limit), limit))
            store(scratch.trunk, at * PLACES + cells[cell, PLACE], load(shorts, 0))


@compiled
def _stem(table: Shorts, cells: Cells, trunk: Shorts, grid: Grid | None) -> None:
    """Sum what each cell's four windows say. With `grid`, their features are in the trunk."""
    channels = len(trunk) * LANES
    for at in range(0, channels, LANES):
        for cell in range(len(cells)):
            total = repeat(np.int16(0))
            for direction in range(len(STEPS)):
                total += load(table, cells[cell, ROWS + direction] * 2 * channels + at)
            index = at * PLACES + cells[cell, PLACE]
            if grid is not None:  # Numba settles this when it compiles.
                total = saturating_add(load(trunk, index), total)
            store(trunk, index, _clip(total, repeat(np.int16(CEILING * SCALE))))


@compiled
def _spread(weights: Shorts, table: Shorts, cells: Cells, trunk: Shorts, out: Shorts) -> None:
    """The first half of a block: the 3x3 convolution, and the gated sums along lines."""
    channels, four = len(trunk) * LANES, repeat(np.int16(4))
    for at in range(0, channels, LANES):
        centre, sides = load(weights[CENTRE], at), load(weights[SIDES], at)
        corners, bias = load(weights[CORNERS], at), load(weights[BIAS], at)
        whole_gain, part_gain = load(weights[WHOLE_GAIN], at), load(weights[PART_GAIN], at)
        limit, top = load(weights[LINE_LIMIT], at), load(weights[TOP], at)
        for cell in range(len(cells)):
            index = at * PLACES + cells[cell, PLACE]
            straight = diagonal = repeat(np.int16(0))
            for direction in range(len(STEPS)):
                step = STEPS[direction]
                gate = load(table, (cells[cell, ROWS + direction] * 2 + 1) * channels + at)
                half_sum = halve(ray(trunk, index, step) + ray(trunk, index, -step))
                if direction < 2:
                    straight += multiply_high(half_sum, gate)
                else:
                    diagonal += multiply_high(half_sum, gate)
            lines = saturating_add(straight, diagonal)
            lines = minimum(maximum(lines, repeat(np.int16(0)) - limit), limit)
            total = bias + multiply_high(load(trunk, index) * four, centre)
            total += multiply_high(ring(trunk, index, STEPS[0], STEPS[1]), sides)
            total += multiply_high(ring(trunk, index, STEPS[2], STEPS[3]), corners)
            total = saturating_add(total, lines * whole_gain + multiply_high(lines, part_gain))
            store(out, cell * channels + at, _clip(total, top))


@compiled
def _mix(blocks: Blocks, block: int, inputs: Shorts, cells: Cells, trunk: Shorts) -> None:
    """The 1x1 convolution, added to the trunk. Two cells at a time share each load of weights."""
    channels, shift = len(trunk) * LANES, blocks.mix_shift[block]
    for at in range(0, channels, LANES):
        weights = blocks.mix[block, at // LANES]
        for cell in range(0, len(cells), 2):
            first = second = load(blocks.mix_bias, block * channels + at)
            for start in range(0, channels, LANES):
                row, column = cell * channels + start, start * LANES
                for pair in range(0, LANES, 2):  # a constant number of turns, which LLVM unrolls
                    first += weigh_pair(weights, column + pair * LANES, inputs, row + pair)
                    second += weigh_pair(
                        weights, column + pair * LANES, inputs, row + channels + pair
                    )
            _add_to_trunk(trunk, at * PLACES + cells[cell, PLACE], narrow(first, shift))
            _add_to_trunk(trunk, at * PLACES + cells[cell + 1, PLACE], narrow(second, shift))


@inlined
def _add_to_trunk(trunk: Shorts, index: int, change: Any) -> None:
    total = saturating_add(load(trunk, index), change)
    store(trunk, index, _clip(total, repeat(np.int16(CEILING * SCALE))))


@inlined
def _clip(vector: Any, ceiling: Any) -> Any:
    return minimum(maximum(vector, repeat(np.int16(0))), ceiling)


@compiled
def _pool(cells: Cells, scratch: Scratch) -> None:
    """Each channel's mean, and then each one's maximum, into the first row of `scratch.floats`."""
    channels, pooled = len(scratch.sums), scratch.floats[0]
    maxima = scratch.spread[0]  # the blocks are done with it
    for at in range(0, channels, LANES):
        total, highest = repeat(np.int32(0)), repeat(np.int16(0))
        for cell in range(len(cells)):
            features = load(scratch.trunk, at * PLACES + cells[cell, PLACE])
            total, highest = total + widen(features), maximum(highest, features)
        store(scratch.sums, at, total)
        store(maxima, at, highest)
    for channel in range(channels):
        pooled[channel] = np.float32(scratch.sums[channel]) / np.float32(max(len(cells), 1) * SCALE)
        pooled[channels + channel] = np.float32(maxima[channel]) / np.float32(SCALE)


@compiled
def _head(head: Head, floats: Floats, results: Floats) -> None:
    """Gives the result's logits, and leaves the policy's weights in the last row of `floats`."""
    pooled, summary, last = floats[0], floats[1], floats[2]
    linear(head.hidden, pooled, summary)
    for unit in range(HEAD_WIDTH):
        summary[unit] = max(summary[unit], np.float32(0))
    linear(head.deeper, summary, last)
    for unit in range(HEAD_WIDTH):
        summary[unit] += max(last[unit], np.float32(0))
    linear(head.result, summary, last)
    for result in range(len(results)):
        results[result] = last[result]
    linear(head.policy, summary, last)


@compiled
def _policy(cells: Cells, scratch: Scratch, logits: Floats) -> None:
    channels, weights, rounded = len(scratch.sums), scratch.floats[2], scratch.spread[0]
    size = np.float32(1e-3)
    for channel in range(channels):
        size += abs(weights[channel])
    scale = np.float32(min(SHORT_ROOM, INT_ROOM / (CEILING * SCALE)) / size)
    for channel in range(channels):
        rounded[channel] = np.rint(weights[channel] * scale)
    for number in range(len(logits)):
        logits[number] = 0
    for cell in range(len(cells)):
        logit = 0
        for at in range(0, channels, LANES):
            logit += dot(load(scratch.trunk, at * PLACES + cells[cell, PLACE]), load(rounded, at))
        logits[np.uint32(cells[cell, MOVE])] += np.float32(logit) / (scale * np.float32(SCALE))


@compiled
def linear(layer: Floats, inputs: Floats, outputs: Floats) -> None:
    """`layer` is [inputs + 1, outputs], with its bias last."""
    count, width = layer.shape[0] - 1, layer.shape[1]
    for at in range(0, width, LANES):
        total = load(layer, count * width + at)
        for index in range(count):
            total += repeat(inputs[index]) * load(layer, index * width + at)
        store(outputs, at, total)
