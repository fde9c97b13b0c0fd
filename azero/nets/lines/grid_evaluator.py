"""The line net as an evaluator for a game other than gomoku, which it sees through its planes."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.games.board import Snapshots, observe
from azero.games.game import Game
from azero.games.snapshots import encode
from azero.jit.compiled import Struct, compiled, implements
from azero.nets.checkpoint import Checkpoint
from azero.nets.lines import fixed_point
from azero.nets.lines.cells import reader_for
from azero.nets.lines.fixed_point import Blocks, Head
from azero.nets.lines.forward import Inputs, Scratch, Shorts, forward, new_scratch
from azero.nets.lines.windows import EMPTY, MINE, THEIRS
from azero.search.evaluator import RESULTS, Evaluator, Outputs, enqueue, evaluate


class GridContext(NamedTuple):
    evaluations: NDArray[np.int64]  # [1]
    table: Shorts
    blocks: Blocks
    head: Head
    scratch: Scratch
    inputs: Inputs
    stone_values: NDArray[np.float32]  # see `grids.stone_values`
    stones: NDArray[np.int8]  # [cells]


class GridEvaluator(Evaluator):
    def __init__(self, checkpoint: Checkpoint, game: Game) -> None:
        super().__init__(game)
        self._shape, self._planes = checkpoint.shape, checkpoint.planes
        self._table = fixed_point.window_table(checkpoint, game)
        self._blocks, self._head = fixed_point.blocks(checkpoint), fixed_point.head(checkpoint)
        self._input_weights = fixed_point.input_weights(checkpoint)
        self._stone_values = np.array(checkpoint.weights["grid.stone_values"])

    def judge(self, snapshots: Snapshots) -> Outputs:
        outputs = np.empty((len(snapshots), self.game.actions + RESULTS), np.float32)
        planes = encode(self.game, snapshots, self._planes)[0]
        rows = planes.reshape(len(planes), self.game.cells, self._planes)
        _judge_all(self.new_context(0, 0), rows, outputs)
        return outputs

    def new_context(self, batch: int, cache_bytes: int) -> GridContext:
        cells = self.game.cells
        return GridContext(
            np.zeros(1, np.int64),
            self._table,
            self._blocks,
            self._head,
            new_scratch(reader_for(self.game, self._shape), self._table.shape[-1]),
            Inputs(np.zeros((cells, self._planes), np.uint8), *self._input_weights),
            self._stone_values,
            np.zeros(cells, np.int8),
        )


@compiled
def _judge_all(context: GridContext, planes: NDArray[np.uint8], outputs: Outputs) -> None:
    for at in range(len(planes)):
        for cell in range(planes.shape[1]):
            for plane in range(planes.shape[2]):
                context.inputs.planes[cell, plane] = planes[at, cell, plane]
        _judge(context, outputs[at])


@compiled
def _judge(context: GridContext, outputs: Outputs) -> None:
    """The position whose planes are in `context.inputs`."""
    inputs, values, stones = context.inputs, context.stone_values, context.stones
    for cell in range(len(stones)):
        is_mine = is_theirs = False
        for plane in range(len(values)):
            is_mine |= inputs.planes[cell, plane] == values[plane, 0]
            is_theirs |= inputs.planes[cell, plane] == values[plane, 1]
        stones[cell] = THEIRS if is_theirs else MINE if is_mine else EMPTY
    table, scratch = context.table, context.scratch
    forward(table, context.blocks, context.head, scratch, stones, MINE, inputs, outputs)


@implements(evaluate, GridContext)
def _at_once(context: GridContext, board: Struct, outputs: Outputs) -> bool:
    observe(board, context.inputs.planes)
    _judge(context, outputs)
    context.evaluations[0] += 1
    return True


@implements(enqueue, GridContext)
def _never_needed(context: GridContext, board: Struct) -> None:
    """`evaluate` declines nothing."""
