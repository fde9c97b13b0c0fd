"""A neural search's settings and memory: the trees, and what each thread works with."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.games.board import Odds
from azero.games.game import Game, Moves
from azero.games.tactics import Prover, Workspace
from azero.jit.compiled import Struct, inlined
from azero.jit.rng import Rng, new_rng
from azero.jit.vectors import aligned
from azero.search.evaluator import RESULTS
from azero.search.playouts import Playouts
from azero.search.puct import Puct
from azero.search.selection import Rule
from azero.search.tree import HEAD, NODE, ROOT, Tree

_MAX_SLOTS = 1 << 20  # for transpositions; each fresh tree has to clear them


class Settings(NamedTuple):
    selection: Rule = Puct()
    tactics: bool = True
    gumbel: bool = False  # at the root, in place of `selection`
    gumbel_scale: float = 0.1
    noise: float = 0.0  # Dirichlet noise's share of a PUCT root's prior
    threat_nodes: int = 0  # for `tactics.prove` at a leaf that would wait for the net
    threats_a_visit: float = 4.0  # and how many more a node earns with each visit
    policy_temperature: float = 1.0  # softens the net's priors
    # How far a node's value moves from the mean towards that of its most visited move.
    best_child_weight: float = 0.0
    lcb_factor: float = 0.0  # If above 0, the move with the best lower confidence bound is played.
    # If above 0, a node tries a further move at least once in so many visits, whatever its prior.
    visits_a_move: int = 0
    # These two are for a net that answers at once:
    transpositions: bool = False  # Two orders of the same moves share one node.
    logit_gap: float = 0.0  # If above 0, a new node omits moves this far below its best logit.
    # Ablations:
    uniform_policy: bool = False  # Every move gets the same prior, whatever the net says.
    value_by_playout: bool = False  # A leaf's value is that of one playout, and not the net's.
    playouts: Playouts = None


FOR_A_CHEAP_NET = Settings(
    selection=Puct(c=0.9, c_growth=0.3, fpu_reduction=0.1),
    threats_a_visit=0.25,
    policy_temperature=1.25,
    best_child_weight=0.4,
    lcb_factor=1.0,
    transpositions=True,
    logit_gap=5.5,
)


class Waiting(NamedTuple):
    """Simulations whose leaves are in the evaluator's queue, in its order."""

    size: NDArray[np.int64]  # [1]
    trees: NDArray[np.int64]  # [batch + 1]
    depths: NDArray[np.int64]  # [batch + 1]
    paths: NDArray[np.int32]  # [batch + 1, max_plies + 1]; the first free row is in use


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
    moves: NDArray[np.int16]  # [actions + 1]: scratch
    outputs: NDArray[np.float32]  # [actions + 3]: the net's; also scratch for the root's noise
    odds: Odds  # scratch for playouts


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
    """Each tree has room for that many `nodes` and `edges`, and also for the simulations under way.

    The arrays are not touched until they are used, so ample room costs nothing.
    """
    heads = np.zeros(trees, HEAD)
    heads["reserve"] = reserve = 2 * (game.actions + game.max_plies) * threads
    slots = min(1 << nodes.bit_length(), _MAX_SLOTS) if settings.transpositions else 0
    return Forest(
        settings,
        game.backend.new_boards(trees),
        heads,
        np.empty((trees, nodes + reserve), NODE),
        np.empty((trees, edges + reserve), settings.selection.edge_type()),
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
        np.zeros((batch + 1, game.max_plies + 1), np.int32),
    )
    return {
        "waiting": waiting,
        "rng": new_rng(seed),
        "work": game.backend.new_workspace(),
        "prover": game.backend.new_prover(),
        "moves": np.zeros(game.actions + 1, np.int16),
        "outputs": aligned(np.zeros(game.actions + RESULTS, np.float32)),
        "odds": np.zeros(game.actions, np.float32),
    }


def interrupted_at(forest: Forest, played_out: int) -> tuple[int, Moves]:
    """After an error in a simulation: the number of its tree, and its moves from the root.

    Its playout had made `played_out` moves. Any simulations in later trees have yet to start.
    """
    is_planted = forest.heads["nodes_used"] > 0
    number = int(np.flatnonzero(is_planted & (forest.nodes["pending"][:, ROOT] > 0))[-1])
    depth = forest.work.boards[0]["ply"] - forest.roots[number]["ply"] - played_out
    path = forest.waiting.paths[forest.waiting.size[0], 1 : depth + 1]
    return number, tuple(forest.nodes["move"][number, path].tolist())


@inlined
def tree_of(forest: Forest, number: int) -> Tree:
    return Tree(
        forest.heads[number], forest.nodes[number], forest.edges[number], forest.slots[number]
    )
