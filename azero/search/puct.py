"""PUCT: which move a simulation takes, and what the root's visits say."""

import math

import numpy as np
from numpy.typing import NDArray

from azero.game.compiled import compiled
from azero.search.rng import Rng, random_bits
from azero.search.tree import (
    NO_NODE,
    ROOT,
    Tree,
    add_child,
    edges_of,
    is_refuted,
    line_up_best,
)

FIRST_PLAY_DISCOUNT = 0.2  # KataGo's: how much worse than its parent an untried move is assumed
NOISE_ALPHA_TOTAL = 10.83  # AlphaZero's 0.03 on 361 points, shared among the legal moves


@compiled
def select_puct(tree: Tree, parent: int, c: float) -> int:
    """The child with the highest Q + c P sqrt(T) / (1 + N), which may be a new one.

    A simulation that waits for the net counts as a lost visit, which steers the next elsewhere.
    """
    node = tree.nodes[parent]
    weight = c * math.sqrt(max(node.visits + node.pending - 1, 0) + 0.01)
    best, best_score, explored = NO_NODE, -1e9, 0.0
    index = node.first_child
    while index != NO_NODE:
        child = tree.nodes[index]
        if not is_refuted(child):
            visits = child.visits + child.pending
            mean = -(child.value * child.visits + child.pending) / max(visits, 1)
            score = mean + weight * child.prior / (1 + visits)
            explored += child.prior
            if score > best_score:
                best, best_score = index, score
        index = child.sibling
    if node.tried < node.edges:
        mean = node.value - FIRST_PLAY_DISCOUNT * math.sqrt(explored)
        if mean + weight * tree.edges[node.first_edge + node.tried].prior > best_score:
            return add_child(tree, parent)
    return best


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
    """Write each move's visits into `policy` [cells], which starts at zero. Not normalised."""
    index = tree.nodes[ROOT].first_child
    while index != NO_NODE:
        child = tree.nodes[index]
        policy[child.move] = 0 if is_refuted(child) else child.visits
        index = child.sibling
