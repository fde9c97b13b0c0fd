"""The memory of many neural searches that share one batch for the net."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.game.board import new_boards
from azero.game.compiled import Struct, inlined
from azero.game.fours import Workspace, new_workspace
from azero.game.rules import Game
from azero.game.threes import Prover, new_prover
from azero.search.cache import Cache, new_cache
from azero.search.rng import Rng, new_rng
from azero.search.tree import EDGE, HEAD, NODE, Tree

# Planes [batch, height, width, planes] to outputs [batch, cells + 3]: a logit for each move, then
# for a win, a draw and a loss. That is all a search knows of the net.
Evaluator = Callable[[NDArray[np.uint8]], NDArray[np.float32]]

LEAF = np.dtype([("game", np.int32), ("node", np.int32), ("key", np.int64), ("symmetry", np.int64)])


class Settings(NamedTuple):
    c: float = 1.25  # PUCT's exploration constant
    tactics: bool = True
    gumbel: bool = False  # at the root, in place of PUCT
    gumbel_scale: float = 0.1
    noise: float = 0.0  # Dirichlet noise's share of a PUCT root's prior
    threat_nodes: int = 0  # for `continuous_threats` at each leaf; it needs `tactics`


class Batch(NamedTuple):
    """Leaves that wait for the net."""

    size: NDArray[np.int64]  # [1]
    leaves: Struct  # [batch]
    planes: NDArray[np.uint8]  # [batch, cells, planes]


class Forest(NamedTuple):
    settings: Settings
    roots: Struct  # [games]: the boards being searched
    heads: Struct  # [games]
    nodes: Struct  # [games, nodes]
    edges: Struct  # [games, edges]
    batch: Batch
    cache: Cache
    rng: Rng
    work: Workspace  # the board that a simulation plays on, and room for tactics
    prover: Prover
    moves: NDArray[np.int16]  # [cells + 1]: scratch
    numbers: NDArray[np.float32]  # [cells + 3]: scratch


def new_forest(
    game: Game,
    settings: Settings,
    *,
    planes: int,
    games: int,
    batch: int,
    evaluations: int,
    cache_bytes: int,
    seed: int | Sequence[int],
) -> Forest:
    """Each tree has room for `evaluations` nodes with every move, and for the forced ones between.

    The arrays are not touched until they are used, so ample room costs nothing.
    """
    return Forest(
        settings,
        new_boards(game, games),
        np.zeros(games, HEAD),
        np.empty((games, 4 * evaluations + 3 * game.cells), NODE),
        np.empty((games, (evaluations + 4) * game.cells), EDGE),
        Batch(
            np.zeros(1, np.int64),
            np.zeros(batch, LEAF),
            np.zeros((batch, game.cells, planes), np.uint8),
        ),
        new_cache(game, cache_bytes),
        new_rng(seed),
        new_workspace(game),
        new_prover(game),
        np.zeros(game.cells + 1, np.int16),
        np.zeros(game.cells + 3, np.float32),
    )


def bytes_per_evaluation(game: Game) -> int:
    return 4 * NODE.itemsize + game.cells * EDGE.itemsize


def evaluate_batch(forest: Forest, game: Game, evaluator: Evaluator) -> NDArray[np.float32]:
    """The net's outputs for the waiting leaves, if there are any."""
    size = forest.batch.size[0]
    if size == 0:
        return np.empty((0, game.cells + 3), np.float32)
    return evaluator(forest.batch.planes[:size].reshape(size, game.height, game.width, -1))


@inlined
def tree_of(forest: Forest, game: int) -> Tree:
    return Tree(forest.heads[game], forest.nodes[game], forest.edges[game])
