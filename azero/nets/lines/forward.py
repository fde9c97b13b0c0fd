"""The line net's forward pass for one position, compiled, in 16-bit vectors.

It follows `model.py` step by step. Each position is computed from scratch, which leaves threads
nothing to share but the weights. Arrays are read by flat index, a vector of channels at a time.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.games.gomoku.rules import DIRECTIONS, Gomoku
from azero.jit.compiled import compiled, inlined
from azero.jit.vectors import (
    LANES,
    aligned,
    dot,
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
from azero.nets.lines.fixed_point import (
    CEILING,
    INT_ROOM,
    SCALE,
    SHORT_ROOM,
    Blocks,
    Floats,
    Head,
)
from azero.nets.lines.windows import EMPTY, HEAD_WIDTH, MINE, REACH, THEIRS, WALL

Shorts = NDArray[np.int16]
_ROW = LANES  # of the walled board: room for the widest board and its walls, in one vector
_STEPS = tuple(sign * (dy * _ROW + dx) for dx, dy in DIRECTIONS for sign in (1, -1))


class Table(NamedTuple):
    half_of: NDArray[np.uint16]  # see `Windows`
    window_of: NDArray[np.uint16]
    rows: Shorts  # [view, window, straight or diagonal, channels]


class Scratch(NamedTuple):
    """One thread's working memory."""

    walled: Shorts  # [height + walls, _ROW]
    codes: NDArray[np.int16]  # [8, LANES]: the halves of each cell in one row of the board
    trunk: Shorts  # [height + 2, width + 2, channels], with a border of zeros
    spread: Shorts  # [cells + 1, channels]: the middle of a block
    places: NDArray[np.int64]  # [cells + 1]: each cell's flat index in `trunk`, and a spare one
    sums: NDArray[np.int32]  # [channels]
    floats: Floats  # [3, room]: the head's layers


def new_scratch(game: Gomoku, channels: int) -> Scratch:
    """`trunk` has a further row, for the spare cell that makes the number of cells even."""
    y, x = np.divmod(np.arange(game.cells), game.width)
    places = np.append((y + 1) * (game.width + 2) + x + 1, (game.height + 2) * (game.width + 2))
    return Scratch(
        aligned(np.full((game.height + 2 * REACH + 1, _ROW), WALL, np.int16)),
        aligned(np.zeros((len(_STEPS), LANES), np.int16)),
        aligned(np.zeros((game.height + 3, game.width + 2, channels), np.int16)),
        aligned(np.zeros((game.cells + 1, channels), np.int16)),
        places * channels,
        aligned(np.zeros(channels, np.int32)),
        aligned(np.zeros((3, max(2 * channels, HEAD_WIDTH)), np.float32)),
    )


@compiled
def forward(
    table: Table,
    blocks: Blocks,
    head: Head,
    scratch: Scratch,
    stones: NDArray[np.int8],
    mover: int,
    outputs: Floats,
) -> None:
    """`stones` [cells] and `mover` are 1 for Black and 2 for White. `outputs` is [cells + 3]."""
    height, width = scratch.trunk.shape[0] - 3, scratch.trunk.shape[1] - 2
    for y in range(height):
        row, walled = stones[y * width :], scratch.walled[REACH + y, REACH:]
        for x in range(width):
            walled[x] = EMPTY if row[x] == 0 else MINE if row[x] == mover else THEIRS
    view = min(mover, len(table.rows)) - 1
    for y in range(height):
        _read_halves(scratch.walled, y, scratch.codes)
        places = scratch.places[y * width : (y + 1) * width]
        _stem(table, view, scratch.codes, places, scratch.trunk)
    for block in range(len(blocks.mix_shift)):
        _spread(blocks.spread[block], scratch.trunk, scratch.spread)
        _mix(blocks, block, scratch.spread, scratch.places, scratch.trunk)
    _heads(head, scratch, outputs)


@compiled
def _read_halves(walled: Shorts, y: int, codes: Shorts) -> None:
    """The code of each half, for a whole row of the board at once."""
    centre, base = (REACH + y) * _ROW + REACH, repeat(np.int16(4))
    for half in range(len(_STEPS)):
        code = repeat(np.int16(0))
        for distance in range(REACH, -1, -1):
            code = code * base + load(walled, centre + distance * _STEPS[half])
        store(codes, half * LANES, code)


@compiled
def _stem(table: Table, view: int, codes: Shorts, places: NDArray[np.int64], trunk: Shorts) -> None:
    channels, rows = trunk.shape[2], table.rows[view]
    for x in range(len(places)):
        row = _window(table, codes, 0, x) * 2 * channels
        column = _window(table, codes, 1, x) * 2 * channels
        falling = _window(table, codes, 2, x) * 2 * channels + channels
        rising = _window(table, codes, 3, x) * 2 * channels + channels
        for at in range(0, channels, LANES):
            total = load(rows, row + at) + load(rows, column + at)
            total += load(rows, falling + at) + load(rows, rising + at)
            store(trunk, places[x] + at, _clip(total, repeat(np.int16(CEILING * SCALE))))


@compiled
def _window(table: Table, codes: Shorts, direction: int, x: int) -> int:
    lane = np.uint64(x)  # an unsigned index needs no wrap-round check
    ahead = table.half_of[np.uint16(codes[2 * direction, lane])]
    behind = table.half_of[np.uint16(codes[2 * direction + 1, lane])]
    return np.int64(table.window_of[ahead, behind])  # type: ignore[return-value]


@compiled
def _spread(weights: Shorts, trunk: Shorts, out: Shorts) -> None:
    """Walks along each row. `ends` are the sums of the cells above and below."""
    height, width, channels = trunk.shape[0] - 3, trunk.shape[1] - 2, trunk.shape[2]
    down, four = (width + 2) * channels, repeat(np.int16(4))
    for at in range(0, channels, LANES):
        centre, sides = load(weights, at), load(weights, channels + at)
        corners, bias = load(weights, 2 * channels + at), load(weights, 3 * channels + at)
        ceiling = load(weights, 4 * channels + at)
        for y in range(height):
            index = (y + 1) * down + channels + at
            left = left_ends = repeat(np.int16(0))
            here, ends = load(trunk, index), load(trunk, index - down) + load(trunk, index + down)
            for cell in range(y * width, (y + 1) * width):
                index += channels
                right = load(trunk, index)
                right_ends = load(trunk, index - down) + load(trunk, index + down)
                total = bias + multiply_high(here * four, centre)
                total += multiply_high(left + ends + right, sides)
                total += multiply_high(left_ends + right_ends, corners)
                store(out, cell * channels + at, _clip(total, ceiling))
                left, left_ends, here, ends = here, ends, right, right_ends


@compiled
def _mix(
    blocks: Blocks, block: int, inputs: Shorts, places: NDArray[np.int64], trunk: Shorts
) -> None:
    """The 1x1 convolution, added to the trunk. Two cells at a time share each load of weights."""
    channels, shift = trunk.shape[2], blocks.mix_shift[block]
    for at in range(0, channels, LANES):
        weights = blocks.mix[block, at // LANES]
        for cell in range(0, len(places) - 1, 2):
            first = second = load(blocks.mix_bias, block * channels + at)
            for start in range(0, channels, LANES):
                row, column = cell * channels + start, start * LANES
                for pair in range(0, LANES, 2):  # a constant number of turns, which LLVM unrolls
                    first += weigh_pair(weights, column + pair * LANES, inputs, row + pair)
                    second += weigh_pair(
                        weights, column + pair * LANES, inputs, row + channels + pair
                    )
            _add_to_trunk(trunk, places[cell] + at, narrow(first, shift))
            _add_to_trunk(trunk, places[cell + 1] + at, narrow(second, shift))


@inlined
def _add_to_trunk(trunk: Shorts, index: int, change: Any) -> None:
    total = saturating_add(load(trunk, index), change)
    store(trunk, index, _clip(total, repeat(np.int16(CEILING * SCALE))))


@inlined
def _clip(vector: Any, ceiling: Any) -> Any:
    return minimum(maximum(vector, repeat(np.int16(0))), ceiling)


@compiled
def _heads(head: Head, scratch: Scratch, outputs: Floats) -> None:
    trunk, places, cells = scratch.trunk, scratch.places, len(scratch.places) - 1
    channels, width = trunk.shape[2], head.deeper.shape[1]
    pooled, summary, last = scratch.floats[0], scratch.floats[1], scratch.floats[2]
    shorts = scratch.spread[0]  # the blocks are done with it

    for at in range(0, channels, LANES):
        total, highest = repeat(np.int32(0)), repeat(np.int16(0))
        for cell in range(cells):
            features = load(trunk, places[cell] + at)
            total, highest = total + widen(features), maximum(highest, features)
        store(scratch.sums, at, total)
        store(shorts, at, highest)
    for channel in range(channels):
        pooled[channel] = np.float32(scratch.sums[channel]) / np.float32(cells * SCALE)
        pooled[channels + channel] = np.float32(shorts[channel]) / np.float32(SCALE)

    _linear(head.hidden, pooled, summary)
    for unit in range(width):
        summary[unit] = max(summary[unit], np.float32(0))
    _linear(head.deeper, summary, last)
    for unit in range(width):
        summary[unit] += max(last[unit], np.float32(0))
    _linear(head.result, summary, last)
    for result in range(3):
        outputs[cells + result] = last[result]

    _linear(head.policy, summary, last)
    size = np.float32(1e-3)
    for channel in range(channels):
        size += abs(last[channel])
    scale = np.float32(min(SHORT_ROOM, INT_ROOM / (CEILING * SCALE)) / size)
    for channel in range(channels):
        shorts[channel] = np.rint(last[channel] * scale)
    for cell in range(cells):
        logit = 0
        for at in range(0, channels, LANES):
            logit += dot(load(trunk, places[cell] + at), load(shorts, at))
        outputs[cell] = np.float32(logit) / (scale * np.float32(SCALE))


@compiled
def _linear(layer: Floats, inputs: Floats, outputs: Floats) -> None:
    count, width = layer.shape[0] - 1, layer.shape[1]
    for at in range(0, width, LANES):
        total = load(layer, count * width + at)
        for index in range(count):
            total += repeat(inputs[index]) * load(layer, index * width + at)
        store(outputs, at, total)
