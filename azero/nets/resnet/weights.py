"""The sizes of a ResNet's weights, which are known without importing torch."""

from azero.games.game import Outline
from azero.nets.shape import Shape, Sizes, with_biases

VALUE_HIDDEN = 64  # the width of the ResNet's value head
SPARE_FEATURES = 4  # of each cell, from which the ResNet rates the moves that belong to no cell


def weight_shapes(shape: Shape, game: Outline) -> Sizes:
    channels, kernel = shape.channels, shape.kernel
    layers: Sizes = {
        "stem": (channels, game.planes(shape.threat_planes), 1, 1),
        "hidden": (VALUE_HIDDEN, 2 * channels),
        "result": (3, VALUE_HIDDEN),
    }
    for index in range(shape.blocks):
        layers[f"blocks.{index}.first"] = (channels, channels, kernel, kernel)
        layers[f"blocks.{index}.second"] = (channels, channels, kernel, kernel)
    a_cell, others = divmod(game.actions, game.cells)
    policy: Sizes = {"policy.weight": (a_cell, channels)} if a_cell else {}
    if others:
        policy["spare.weight"] = (SPARE_FEATURES, channels)
        layers["other_moves"] = (others, SPARE_FEATURES * game.cells)
    return with_biases(layers) | policy
