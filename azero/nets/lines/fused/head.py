"""The head and the loss, forwards and backwards, for one position. See `trunk.py` for the names."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.jit.compiled import compiled
from azero.jit.vectors import LANES, add_up, aligned_zeros, if_below, load, repeat, store
from azero.nets.lines.cells import MOVE, Cells
from azero.nets.lines.fixed_point import Floats, Head
from azero.nets.lines.forward import linear
from azero.nets.lines.fused.trunk import add_to
from azero.nets.lines.windows import HEAD_WIDTH


class Layers(NamedTuple):
    """The head's activations in the order that they are computed, or their errors."""

    pooled: Floats  # [2 * channels]: each channel's mean, and then each one's maximum
    hidden: Floats  # [HEAD_WIDTH]
    deeper: Floats
    summary: Floats
    results: Floats  # [LANES]: the three logits come first
    move_weights: Floats  # [channels]
    moves: Floats  # [actions]: logits


def new_layers(actions: int, channels: int) -> Layers:
    sizes = (2 * channels, HEAD_WIDTH, HEAD_WIDTH, HEAD_WIDTH, LANES, channels, actions)
    return Layers(*(aligned_zeros((size,), np.float32) for size in sizes))


@compiled
def head_forward(head: Head, cells: Cells, features: Floats, layers: Layers) -> None:
    """`features` are [active cell, channels]."""
    count, channels = len(cells), features.shape[1]
    for at in range(0, channels, LANES):
        total = highest = repeat(np.float32(0))
        for cell in range(count):
            here = load(features, cell * channels + at)
            total, highest = total + here, if_below(highest, here, here, highest)
        store(layers.pooled, at, total * repeat(np.float32(1 / max(count, 1))))
        store(layers.pooled, channels + at, highest)
    linear(head.hidden, layers.pooled, layers.hidden)
    for unit in range(HEAD_WIDTH):
        layers.hidden[unit] = max(layers.hidden[unit], np.float32(0))
    linear(head.deeper, layers.hidden, layers.deeper)
    for unit in range(HEAD_WIDTH):
        layers.summary[unit] = layers.hidden[unit] + max(layers.deeper[unit], np.float32(0))
    linear(head.result, layers.summary, layers.results)
    linear(head.policy, layers.summary, layers.move_weights)
    layers.moves[:] = 0
    for cell in range(count):
        products = repeat(np.float32(0))
        for at in range(0, channels, LANES):
            products += load(features, cell * channels + at) * load(layers.move_weights, at)
        layers.moves[cells[cell, MOVE]] += add_up(products)


@compiled
def head_backward(
    head: Head,
    cells: Cells,
    features: Floats,
    layers: Layers,
    errors: Layers,
    gradient: Head,
    features_error: Floats,
) -> None:
    """From the errors of `results` and `moves`, adds to `gradient` and fills `features_error`."""
    count, channels, zeros = len(cells), features.shape[1], repeat(np.float32(0))
    for at in range(0, channels, LANES):
        total = zeros
        for cell in range(count):
            logit_error = repeat(errors.moves[cells[cell, MOVE]])
            total += logit_error * load(features, cell * channels + at)
        store(errors.move_weights, at, total)

    errors.summary[:] = 0
    _linear_backward(head.result, layers.summary, errors.results, gradient.result, errors.summary)
    _linear_backward(
        head.policy, layers.summary, errors.move_weights, gradient.policy, errors.summary
    )
    for unit in range(HEAD_WIDTH):
        errors.deeper[unit] = errors.summary[unit] if layers.deeper[unit] > 0 else 0
        errors.hidden[unit] = errors.summary[unit]
    _linear_backward(head.deeper, layers.hidden, errors.deeper, gradient.deeper, errors.hidden)
    for unit in range(HEAD_WIDTH):
        errors.hidden[unit] = errors.hidden[unit] if layers.hidden[unit] > 0 else 0
    errors.pooled[:] = 0
    _linear_backward(head.hidden, layers.pooled, errors.hidden, gradient.hidden, errors.pooled)

    for at in range(0, channels, LANES):
        from_mean = load(errors.pooled, at) * repeat(np.float32(1 / max(count, 1)))
        highest, unclaimed = load(layers.pooled, channels + at), load(errors.pooled, channels + at)
        for cell in range(count):  # the first cell that has a channel's maximum takes its error
            from_maximum = if_below(load(features, cell * channels + at), highest, zeros, unclaimed)
            unclaimed = unclaimed - from_maximum
            from_logit = repeat(errors.moves[cells[cell, MOVE]]) * load(layers.move_weights, at)
            store(features_error, cell * channels + at, from_mean + from_maximum + from_logit)


@compiled
def _linear_backward(
    layer: Floats, inputs: Floats, outputs_error: Floats, gradient: Floats, inputs_error: Floats
) -> None:
    """Adds to `gradient` and to `inputs_error`."""
    count, width = layer.shape[0] - 1, layer.shape[1]
    for index in range(count):
        products = repeat(np.float32(0))
        for at in range(0, width, LANES):
            error = load(outputs_error, at)
            products += error * load(layer, index * width + at)
            add_to(gradient, index * width + at, error * repeat(inputs[index]))
        inputs_error[index] += add_up(products)
    for at in range(0, width, LANES):
        add_to(gradient, count * width + at, load(outputs_error, at))


@compiled
def cross_entropy(
    logits: Floats, legal: NDArray[np.bool_], target: Floats, weight: float, error: Floats
) -> tuple[float, float, float]:
    """The loss, the entropy of the net's choice, and the target's entropy.

    `error` becomes the gradient of `weight` times the loss. A target of all zeros gives none.
    """
    highest = np.float32(-1e30)
    for move in range(len(target)):
        highest = max(highest, logits[move]) if legal[move] else highest
    # Most cells are inactive. They all have a logit of 0, so one exponential serves them all.
    inactive = np.exp(min(-highest, np.float32(0)))
    total = mean_logit = target_total = target_logit = target_entropy = 0.0
    for move in range(len(target)):
        logit = logits[move] - highest
        error[move] = 0 if not legal[move] else inactive if logits[move] == 0 else np.exp(logit)
        total += error[move]
        mean_logit += error[move] * logit
        if target[move] > 0:
            target_total += target[move]
            target_logit += target[move] * logit
            target_entropy -= target[move] * np.log(target[move])
    for move in range(len(target)):
        error[move] = weight * (error[move] * target_total / total - target[move])
    loss = target_total * np.log(total) - target_logit
    return loss, np.log(total) - mean_logit / total, target_entropy
