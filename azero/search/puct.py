"""PUCT: which move a simulation takes, and what the root's visits say."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.jit.compiled import compiled, implements
from azero.jit.rng import Rng, random_bits
from azero.search.selection import learn, select
from azero.search.tree import (
    EDGE,
    NO_NODE,
    ROOT,
    Tree,
    add_child,
    edges_of,
    is_refuted,
    line_up_best,
    move_value,
)

GROWTH_VISITS = 500  # KataGo's: beyond about this many, `c_growth` begins to tell
NOISE_ALPHA_TOTAL = 10.83  # AlphaZero's 0.03 on 361 points, shared among the legal moves


class Puct(NamedTuple):
    c: float = 1.25  # the exploration constant
    c_growth: float = 0.0  # If set, c rises with the logarithm of the visits, as in AlphaZero.
    # First-play urgency: an untried move is taken to be up to this much worse than its parent.
    fpu_reduction: float = 0.2

    def edge_type(self) -> np.dtype[Any]:
        return EDGE


@implements(select, Puct)
def _select_puct(rule: Puct, tree: Tree, parent: int) -> int:
    """The child with the highest Q + c P sqrt(N) / (1 + n). NO_NODE if every move is refuted.

    N is the parent's visits, n the move's, and P its prior. Another simulation that is under way
    counts as a virtual loss, which steers this one elsewhere.
    """
    node = tree.nodes[parent]
    total = max(node.searched - 1 + max(node.pending - 1, 0), 0)
    c = rule.c
    if total > GROWTH_VISITS // 32:  # the logarithm is slow, and is nearly 0 until then
        c += rule.c_growth * math.log(1 + total / GROWTH_VISITS)
    weight = c * math.sqrt(total + 0.01)  # above 0, so that the prior decides the first visit
    best, best_score, explored = NO_NODE, -1e9, 0.0
    index = node.first_child
    while index != NO_NODE:
        child = tree.nodes[index]
        if not is_refuted(node, child):
            visits = child.visits + child.pending
            mean = (move_value(node, child) * child.visits - child.pending) / max(visits, 1)
            score = mean + weight * child.prior / (1 + visits)
            explored += child.prior
            if score > best_score:
                best, best_score = index, score
        index = child.sibling
    if node.tried < node.edges:
        mean = node.value - rule.fpu_reduction * math.sqrt(explored)
        if mean + weight * tree.edges[node.first_edge + node.tried].prior > best_score:
            return add_child(tree, parent)
    return best


@implements(learn, Puct)
def _nothing_more(rule: Puct, tree: Tree, path: NDArray[np.int32], value: float) -> None:
    """PUCT needs only the visits and the values."""


@compiled
def add_dirichlet_noise(tree: Tree, share: float, rng: Rng, draws: NDArray[np.float32]) -> None:
    """Mix noise into the root's prior, so that self-play also tries what the net dislikes."""
    edges = edges_of(tree, tree.nodes[ROOT])
    np.random.seed(random_bits(rng))  # Numba's own generator, which has a gamma distribution
    total = 0.0
    for index in range(len(edges)):
        draws[index] = np.random.standard_gamma(NOISE_ALPHA_TOTAL / len(edges))
        total += draws[index]
    for index in range(len(edges)):
        edges[index].prior += share * (draws[index] / total - edges[index].prior)
    line_up_best(tree, tree.nodes[ROOT])


@compiled
def visit_policy(tree: Tree, policy: NDArray[np.float32]) -> None:
    """Write each move's visits into `policy` [actions], which starts at zero. Not normalised."""
    root = tree.nodes[ROOT]
    index = root.first_child
    while index != NO_NODE:
        child = tree.nodes[index]
        policy[child.move] = 0 if is_refuted(root, child) else child.visits
        index = child.sibling
