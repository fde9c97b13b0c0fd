"""The line net has compiled code of its own for playing and learning, and stores no graph."""

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from azero.games.game import Game, Outline
from azero.nets.checkpoint import Checkpoint
from azero.nets.kind import Kind, check_weights, with_idle_blocks
from azero.nets.lines import grids
from azero.nets.lines.facts import fact_count, has_facts, is_five_in_a_row
from azero.nets.lines.windows import HEAD_WIDTH, STEM_WIDTH, all_windows, rows_a_window
from azero.nets.shape import Shape, Sizes, with_biases
from azero.search.evaluator import Evaluator
from azero.store.tensorfile import Tensors
from azero.support.user_code import UserCode

if TYPE_CHECKING:
    import onnx

    from azero.nets.module import Net, Passes


class LinesKind(Kind):
    runs_in_search = any_board = True

    def module(self, shape: Shape, game: Outline, code: UserCode | None) -> "Net":
        from azero.nets.lines.model import LineNet

        return LineNet(shape, game)

    def fitted(self, shape: Shape, game: Game) -> Shape:
        if not has_facts(game):
            grids.stone_values(game)  # which raises if the net cannot play this game
        return replace(shape, directed=grids.is_directed(game))

    def reads_threat_planes(self, game: Outline) -> bool:
        """In gomoku, its table has the threats."""
        return not has_facts(game)

    def is_made_for(self, game: Game) -> bool:
        return is_five_in_a_row(game) if has_facts(game) else grids.beats_resnet(game)

    def starting_weights(self, checkpoint: Checkpoint, game: Outline) -> Tensors:
        """It has one more input in renju, which starts at zero."""
        name = "stem.threat_features.weight"
        wider = np.pad(checkpoint.weights[name], ((0, 0), (0, 1)))
        return checkpoint.weights | {name: wider[:, : fact_count(game)]}

    def deepened(self, weights: Tensors, fresh: Tensors) -> Tensors:
        name = "gains.weight"  # which has a row for each block
        gains = np.concatenate([weights[name], fresh[name][len(weights[name]) :]])
        return with_idle_blocks(weights, fresh, "mix") | {name: gains}

    def cpu_passes(self, net: "Net", game: Outline, threads: int) -> "Passes":
        from azero.nets.lines.fused.passes import FusedPasses
        from azero.nets.lines.model import LineNet

        assert isinstance(net, LineNet)
        return FusedPasses(net, game, threads).losses

    def graph(self, shape: Shape, game: Outline, code: UserCode | None) -> bytes:
        return b""

    def check(self, checkpoint: Checkpoint) -> None:
        grids.check_sizes(checkpoint.game)
        check_weights(checkpoint.weights, weight_shapes(checkpoint.shape, checkpoint.game))

    def export(self, checkpoint: Checkpoint) -> "onnx.ModelProto":
        from azero.nets.onnx.tracing import trace

        net = self.module(checkpoint.shape, checkpoint.game, None).on("cpu")
        net.set_weights(checkpoint.weights)
        return trace(net, checkpoint.game, checkpoint.planes, not net.grid, with_weights=True)

    def evaluator(self, checkpoint: Checkpoint, game: Game, int8: bool, threads: int) -> Evaluator:
        from azero.nets.lines.evaluator import LineEvaluator

        return LineEvaluator(checkpoint, game)

    def blank_evaluator(self, shape: Shape, game: Game) -> Evaluator:
        sizes = weight_shapes(shape, game)
        zeros = {name: np.zeros(size, np.float32) for name, size in sizes.items()}
        return self.evaluator(Checkpoint(game, shape, zeros, b""), game, int8=False, threads=1)


def weight_shapes(shape: Shape, game: Outline) -> Sizes:
    """What a checkpoint must hold, known without importing torch."""
    channels, halves = shape.channels, len(all_windows().window_of)
    rows = rows_a_window(shape.directed)
    layers: Sizes = {
        "stem.threat_features": (STEM_WIDTH, fact_count(game)),
        "stem.mix": (STEM_WIDTH, STEM_WIDTH),
        "stem.out": (rows * channels, STEM_WIDTH),
        "hidden": (HEAD_WIDTH, 2 * channels),
        "deeper": (HEAD_WIDTH, HEAD_WIDTH),
        "result": (3, HEAD_WIDTH),
        "policy": (channels, HEAD_WIDTH),
        "gates": (rows * channels, STEM_WIDTH),
    }
    for index in range(shape.blocks):
        layers[f"blocks.{index}.spread"] = (channels, 3)
        layers[f"blocks.{index}.mix"] = (channels, channels, 1, 1)
    others: Sizes = {
        "stem.half_features.weight": (halves, STEM_WIDTH),
        "gains.weight": (shape.blocks, channels),
    }
    if not has_facts(game):
        others["grid.planes.weight"] = (channels, game.planes(shape.threat_planes))
        others["grid.cells"] = (game.cells, channels)
        others["grid.stone_values"] = (game.planes(False), 2)
    return with_biases(layers) | others


KIND = LinesKind()
