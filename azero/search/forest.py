"""A neural search's settings and memory: the trees, and what each thread works with."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.game.board import new_boards
from azero.game.fours import Workspace, new_workspace
from azero.game.rules import Game
from azero.game.threes import Prover, new_prover
from azero.jit.compiled import Struct, inlined
from azero.jit.vectors import aligned
from azero.search.rng import Rng, new_rng
from azero.search.tree import EDGE, HEAD, NODE, Tree

_MAX_SLOTS = 1 << 20  # for transpositions; each fresh tree has to clear them


class Settings(NamedTuple):
    c: float = 1.25  # PUCT's exploration constant
    tactics: bool = True
    gumbel: bool = False  # at the root, in place of PUCT
    gumbel_scale: float = 0.1
    noise: float = 0.0  # Dirichlet noise's share of a PUCT root's prior
    threat_nodes: int = 0  # for `continuous_threats` at a leaf that would wait for the net
    threats_a_visit: float = 4.0  # and how many more a node earns with each visit
    c_growth: float = 0.0  # see `select_puct`
    first_play: float = 0.2  # KataGo's: how much worse than its parent an untried move is assumed
    softness: float = 1.0  # the temperature of the priors
    lean: float = 0.0  # how far a node's value moves from the mean towards its favourite move's
    caution: float = 0.0  # if above 0, the move played has the best lower bound on its value
    # These two are for a net that answers at once:
    transpositions: bool = False  # two orders of the same moves share one node
    narrow: float = 0.0  # if above 0, a young node omits the moves this many logits below its best


FOR_A_CHEAP_NET = Settings(
    c=0.9,
    threats_a_visit=0.25,
    c_growth=0.3,
    first_play=0.1,
    softness=1.25,
    lean=0.4,
    caution=1.0,
    transpositions=True,
    narrow=5.5,
)


class Waiting(NamedTuple):
    """Simulations whose leaves are in the evaluator's queue, in its order."""

    size: NDArray[np.int64]  # [1]
    trees: NDArray[np.int64]  # [batch + 1]
    depths: NDArray[np.int64]  # [batch + 1]
    paths: NDArray[np.int32]  # [batch + 1, cells + 1]; the first free row is the current one's


class Forest(NamedTuple):
    settings: Settings
    # Threads share these:
    roots: Struct  # [trees]: the boards being searched
    heads: Struct  # [trees]
    nodes: Struct  # [trees, nodes]
    edges: Struct  # [trees, edges]
    slots: NDArray[np.int32]  # [trees, slots]
    # Each thread has its own:
    waiting: Waiting
    rng: Rng
    work: Workspace  # the board that a simulation plays on, and room for tactics
    prover: Prover
    moves: NDArray[np.int16]  # [cells + 1]: scratch
    numbers: NDArray[np.float32]  # [cells + 3]: scratch


def new_forest(
    game: Game,
    settings: Settings,
    *,
    trees: int,
    nodes: int,
    edges: int,
    batch: int,
    seed: int | Sequence[int],
    threads: int = 1,
) -> Forest:
    """Each tree has room for so many `nodes` and `edges`, and for the simulations under way.

    The arrays are not touched until they are used, so ample room costs nothing.
    """
    heads = np.zeros(trees, HEAD)
    heads["reserve"] = reserve = 4 * game.cells * threads
    slots = min(1 << nodes.bit_length(), _MAX_SLOTS) if settings.transpositions else 0
    return Forest(
        settings,
        new_boards(game, trees),
        heads,
        np.empty((trees, nodes + reserve), NODE),
        np.empty((trees, edges + reserve), EDGE),
        np.empty((trees, slots), np.int32),
        **_private(game, batch, seed),
    )


def for_another_thread(forest: Forest, game: Game, seed: int) -> Forest:
    return forest._replace(**_private(game, 0, seed))


def _private(game: Game, batch: int, seed: int | Sequence[int]) -> dict[str, Any]:
    """The fields that each thread has for itself."""
    waiting = Waiting(
        np.zeros(1, np.int64),
        np.zeros(batch + 1, np.int64),
        np.zeros(batch + 1, np.int64),
        np.zeros((batch + 1, game.cells + 1), np.int32),
    )
    return {
        "waiting": waiting,
        "rng": new_rng(seed),
        "work": new_workspace(game),
        "prover": new_prover(game),
        "moves": np.zeros(game.cells + 1, np.int16),
        "numbers": aligned(np.zeros(game.cells + 3, np.float32)),
    }


@inlined
def tree_of(forest: Forest, number: int) -> Tree:
    return Tree(
        forest.heads[number], forest.nodes[number], forest.edges[number], forest.slots[number]
    )
