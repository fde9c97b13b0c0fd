"""Chance nodes in the neural search. `tree.py` gives one its value, which is the expectation.

The net is never asked about one. A simulation passes through it, to the next player's decision.
"""

import numpy as np
from numpy.typing import NDArray

from azero.games.board import Odds
from azero.games.proof import UNPROVEN
from azero.jit.atomics import lock, unlock
from azero.jit.compiled import Struct, compiled
from azero.jit.rng import Rng, random_unit
from azero.search.tree import CHANCE, NO_NODE, Tree, add_child, add_edges, edges_of, swap_edges


@compiled
def expand_chance(tree: Tree, node: Struct, outcomes: NDArray[np.int16], odds: Odds) -> None:
    lock(node)
    add_edges(tree, node, outcomes)
    edges = edges_of(tree, node)
    for index in range(len(edges)):
        edges[index].prior = odds[index]
    if node.proof == UNPROVEN:
        node.state = CHANCE
    unlock(node)


@compiled
def select_outcome(tree: Tree, parent: int, rng: Rng) -> int:
    """A random outcome, in proportion to how far its visits lag behind its share of them.

    So the first visit is a fair roll, and six visits see every face of a die. Rolling afresh each
    time would add noise to the value.
    """
    node, visits = tree.nodes[parent], 1
    index = node.first_child
    while index != NO_NODE:
        visits += tree.nodes[index].visits + tree.nodes[index].pending
        index = tree.nodes[index].sibling

    chosen, total = NO_NODE, 0.0
    index = node.first_child
    while index != NO_NODE:
        child = tree.nodes[index]
        lag = max(child.prior * visits - child.visits - child.pending, 1e-9)
        total += lag
        if random_unit(rng) * total < lag:
            chosen = index
        index = child.sibling

    untried, chosen_edge = edges_of(tree, node)[node.tried :], -1
    for at in range(len(untried)):
        lag = untried[at].prior * visits
        total += lag
        if random_unit(rng) * total < lag:
            chosen_edge = at
    if chosen_edge < 0:
        return chosen
    swap_edges(untried[0], untried[chosen_edge])
    return add_child(tree, parent)
