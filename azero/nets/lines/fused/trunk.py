"""The blocks, forwards and backwards, for one position.

As in `forward.py`, arrays are read by flat index, a vector of channels at a time. A name that ends
in `_error` is the loss's gradient with respect to that quantity.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.jit.compiled import compiled, inlined
from azero.jit.vectors import LANES, aligned_zeros, if_below, load, repeat, store
from azero.nets.lines.cells import PLACE, PLACES, ROWS, STEPS, Cells, ray, ring
from azero.nets.lines.fixed_point import Floats
from azero.nets.lines.windows import CEILING, LINE_REACH

CENTRE, SIDES, CORNERS, GAIN, BIAS = range(5)  # the rows of `Trunk.spread`
_SIDE_SUM, _CORNER_SUM, _SUMS = 4, 5, 6  # in `Tape.sums`, after the four lines


class Trunk(NamedTuple):
    """The weights up to the last block's output, or their gradients."""

    inputs: Floats  # [position, active cell, channels]: `Grid.features`; empty in gomoku
    features: Floats  # [row, channels]: see `LineNet.describe`
    gates: Floats  # [row, channels]
    spread: Floats  # [block, 5, channels]
    mix: Floats  # [block, inputs + 1, outputs], with the bias last


class Tape(NamedTuple):
    """One thread's record of a forward pass, and its room for the backward pass."""

    board: Floats  # [vector of channels, PLACES, LANES]: activations; zeros between two passes
    error_board: Floats  # the same for errors; only the active cells' mean anything
    trunk: Floats  # [block + 1, active cell, channels]: each block's input, and the last's output
    middle: Floats  # [block, active cell, channels]
    sums: Floats  # [block, active cell, _SUMS, channels]
    trunk_error: Floats  # [active cell, channels]
    middle_error: Floats


def new_tape(blocks: int, cells: int, channels: int) -> Tape:
    board, layer = (channels // LANES, PLACES, LANES), (cells + 1, channels)
    return Tape(
        board=aligned_zeros(board, np.float32),
        error_board=aligned_zeros(board, np.float32),
        trunk=aligned_zeros((blocks + 1, *layer), np.float32),
        middle=aligned_zeros((blocks, *layer), np.float32),
        sums=aligned_zeros((blocks, cells, _SUMS, channels), np.float32),
        trunk_error=aligned_zeros(layer, np.float32),
        middle_error=aligned_zeros(layer, np.float32),
    )


@compiled
def trunk_forward(net: Trunk, position: int, cells: Cells, tape: Tape) -> None:
    """Leaves the active cells' final features in `tape.trunk[-1]`."""
    count, channels = len(cells), net.features.shape[1]
    for cell in range(count):
        for at in range(0, channels, LANES):
            total = (
                load(net.inputs[position], cell * channels + at) if len(net.inputs) else _zeros()
            )
            for direction in range(len(STEPS)):
                total += load(net.features, cells[cell, ROWS + direction] * channels + at)
            store(tape.trunk[0], cell * channels + at, _relu6(total))
    for block in range(len(net.mix)):
        before, after = tape.trunk[block], tape.trunk[block + 1]
        _put_on_board(before, cells, tape.board)
        _spread(net, block, cells, tape)
        _multiply(tape.middle[block], net.mix[block], count, after)
        for at in range(0, channels, LANES):
            bias = load(net.mix[block], channels * channels + at)
            for index in range(at, count * channels, channels):
                store(after, index, _relu6(load(after, index) + bias + load(before, index)))
    for at in range(0, channels, LANES):
        for cell in range(count):
            store(tape.board, at * PLACES + cells[cell, PLACE], _zeros())


@compiled
def trunk_backward(
    net: Trunk, unmix: Floats, position: int, cells: Cells, tape: Tape, gradient: Trunk
) -> None:
    """From `tape.trunk_error`, adds to `gradient`. `unmix` is each block's `mix`, transposed."""
    count, channels, error = len(cells), net.features.shape[1], tape.trunk_error
    for block in range(len(net.mix) - 1, -1, -1):
        _through_relu6(tape.trunk[block + 1], count, error)
        _add_outer_products(tape.middle[block], error, count, gradient.mix[block])
        _multiply(error, unmix[block], count, tape.middle_error)
        _through_relu6(tape.middle[block], count, tape.middle_error)
        _put_on_board(error, cells, tape.error_board)  # the residual connection passes it on
        _spread_backward(net, block, cells, tape, gradient)
        for at in range(0, channels, LANES):
            for cell in range(count):
                passed_back = load(tape.error_board, at * PLACES + cells[cell, PLACE])
                store(error, cell * channels + at, passed_back)
    _through_relu6(tape.trunk[0], count, error)
    if len(net.inputs):
        for index in range(0, count * channels, LANES):
            store(gradient.inputs[position], index, load(error, index))
    for cell in range(count):
        for direction in range(len(STEPS)):
            row = cells[cell, ROWS + direction] * channels
            for at in range(0, channels, LANES):
                add_to(gradient.features, row + at, load(error, cell * channels + at))


@compiled
def _spread(net: Trunk, block: int, cells: Cells, tape: Tape) -> None:
    """The first half of a block: the 3x3 convolution, and the gated sums along lines."""
    channels, weights = net.features.shape[1], net.spread[block]
    board, sums, middle = tape.board, tape.sums[block], tape.middle[block]
    for at in range(0, channels, LANES):
        for cell in range(len(cells)):
            index, kept = at * PLACES + cells[cell, PLACE], cell * _SUMS * channels + at
            sides = ring(board, index, STEPS[0], STEPS[1])
            corners = ring(board, index, STEPS[2], STEPS[3])
            lines = _zeros()
            for direction in range(len(STEPS)):
                line = ray(board, index, STEPS[direction]) + ray(board, index, -STEPS[direction])
                lines += line * load(net.gates, cells[cell, ROWS + direction] * channels + at)
                store(sums, kept + direction * channels, line)
            store(sums, kept + _SIDE_SUM * channels, sides)
            store(sums, kept + _CORNER_SUM * channels, corners)
            total = load(weights, BIAS * channels + at)
            total += load(board, index) * load(weights, CENTRE * channels + at)
            total += sides * load(weights, SIDES * channels + at)
            total += corners * load(weights, CORNERS * channels + at)
            total += lines * load(weights, GAIN * channels + at)
            store(middle, cell * channels + at, _relu6(total))


@compiled
def _spread_backward(net: Trunk, block: int, cells: Cells, tape: Tape, gradient: Trunk) -> None:
    """Each cell hands its error back to the cells that it read, on `tape.error_board`."""
    channels, weights, board = net.features.shape[1], net.spread[block], tape.error_board
    inputs, sums = tape.trunk[block], tape.sums[block]
    for at in range(0, channels, LANES):
        centre = sides = corners = gain = bias = _zeros()  # the gradients of those weights
        for cell in range(len(cells)):
            index, kept = at * PLACES + cells[cell, PLACE], cell * _SUMS * channels + at
            error = load(tape.middle_error, cell * channels + at)
            bias += error
            centre += error * load(inputs, cell * channels + at)
            sides += error * load(sums, kept + _SIDE_SUM * channels)
            corners += error * load(sums, kept + _CORNER_SUM * channels)
            add_to(board, index, error * load(weights, CENTRE * channels + at))
            lines_error = error * load(weights, GAIN * channels + at)
            for direction in range(len(STEPS)):
                row = cells[cell, ROWS + direction] * channels + at
                gate, line = load(net.gates, row), load(sums, kept + direction * channels)
                gain += error * gate * line
                add_to(gradient.gates, row, lines_error * line)
                to_line = lines_error * gate
                to_ring = error * load(weights, (SIDES + direction // 2) * channels + at)
                for distance in range(1, LINE_REACH + 1):
                    share = to_line + to_ring if distance == 1 else to_line
                    add_to(board, index + distance * STEPS[direction], share)
                    add_to(board, index - distance * STEPS[direction], share)
        add_to(gradient.spread[block], CENTRE * channels + at, centre)
        add_to(gradient.spread[block], SIDES * channels + at, sides)
        add_to(gradient.spread[block], CORNERS * channels + at, corners)
        add_to(gradient.spread[block], GAIN * channels + at, gain)
        add_to(gradient.spread[block], BIAS * channels + at, bias)


@compiled
def _multiply(inputs: Floats, matrix: Floats, count: int, out: Floats) -> None:
    """`out = inputs @ matrix` in the first `count` rows. Two rows share each load of weights."""
    channels = inputs.shape[1]
    for at in range(0, channels, LANES):
        for cell in range(0, count, 2):
            first = second = _zeros()
            upper, lower = inputs[cell], inputs[cell + 1]
            for channel in range(channels):
                weights = load(matrix, channel * channels + at)
                first += repeat(upper[channel]) * weights
                second += repeat(lower[channel]) * weights
            store(out, cell * channels + at, first)
            store(out, (cell + 1) * channels + at, second)


@compiled
def _add_outer_products(inputs: Floats, errors: Floats, count: int, gradient: Floats) -> None:
    """`gradient[:-1] += inputs.T @ errors` over the first `count` rows, and the bias's too."""
    channels = inputs.shape[1]
    for at in range(0, channels, LANES):
        for channel in range(0, channels, 2):
            first = second = _zeros()
            for cell in range(count):
                error = load(errors, cell * channels + at)
                first += repeat(inputs[cell, np.uint64(channel)]) * error
                second += repeat(inputs[cell, np.uint64(channel + 1)]) * error
            add_to(gradient, channel * channels + at, first)
            add_to(gradient, (channel + 1) * channels + at, second)
        total = _zeros()
        for cell in range(count):
            total += load(errors, cell * channels + at)
        add_to(gradient, channels * channels + at, total)


@compiled
def _through_relu6(outputs: Floats, count: int, error: Floats) -> None:
    """No error passes back through an output that was clipped."""
    zeros, ceiling = _zeros(), repeat(np.float32(CEILING))
    for index in range(0, count * outputs.shape[1], LANES):
        output = load(outputs, index)
        unless_high = if_below(output, ceiling, load(error, index), zeros)
        store(error, index, if_below(zeros, output, unless_high, zeros))


@compiled
def _put_on_board(values: Floats, cells: Cells, board: Floats) -> None:
    channels = values.shape[1]
    for at in range(0, channels, LANES):
        for cell in range(len(cells)):
            store(board, at * PLACES + cells[cell, PLACE], load(values, cell * channels + at))


@inlined
def add_to(array: NDArray[np.float32], index: int, vector: Any) -> None:
    store(array, index, load(array, index) + vector)


@inlined
def _relu6(vector: Any) -> Any:
    zeros, ceiling = repeat(np.float32(0)), repeat(np.float32(CEILING))
    positive = if_below(vector, zeros, zeros, vector)
    return if_below(ceiling, positive, ceiling, positive)


@inlined
def _zeros() -> Any:
    return repeat(np.float32(0))
