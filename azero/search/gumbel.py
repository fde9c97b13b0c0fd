"""Gumbel search at the root (Danihelka et al. 2022).

It samples a few moves, halves them round by round, and improves the policy from their values.
That is an improvement even with a few dozen simulations, when visit counts say almost nothing.
"""

import math

import numpy as np
from numpy.typing import NDArray

from azero.jit.compiled import Struct, compiled
from azero.jit.rng import Rng, random_gumbel
from azero.search.tree import (
    NO_NODE,
    ROOT,
    Tree,
    add_child,
    edges_of,
    is_refuted,
    move_value,
    swap_edges,
)

VISIT_OFFSET = 50  # c_visit in the paper


@compiled
def sample_moves(tree: Tree, rng: Rng, noise: NDArray[np.float32]) -> None:
    """Give the root a child for each of the moves highest in logit + Gumbel noise."""
    root = tree.nodes[ROOT]
    edges = edges_of(tree, root)
    for index in range(len(edges)):
        noise[edges[index].move] = math.log(edges[index].prior) + random_gumbel(rng)
    budget = tree.head.budget
    tree.head.considered = min(8 if budget <= 32 else 16, len(edges), budget)
    for taken in range(tree.head.considered):
        best = taken
        for index in range(taken, len(edges)):
            if noise[edges[index].move] > noise[edges[best].move]:
                best = index
        swap_edges(edges[taken], edges[best])
        child = tree.nodes[add_child(tree, ROOT)]
        child.gumbel = noise[child.move] - math.log(child.prior)


@compiled
def scheduled_visits(moves: int, budget: int, simulation: int) -> int:
    """Sequential halving: how many visits the move that takes this simulation already has."""
    if moves == 1:
        return simulation
    rounds, visits = math.ceil(math.log2(moves) - 1e-9), 0
    while True:
        each = max(1, budget // (rounds * moves))
        if simulation < each * moves:
            return visits + simulation // moves
        simulation -= each * moves
        visits += each
        moves = max(2, moves // 2)


@compiled
def select_gumbel(tree: Tree, scale: float) -> int:
    """The best of the children that sequential halving visits next."""
    head, root = tree.head, tree.nodes[ROOT]
    due = scheduled_visits(head.considered, head.budget, head.started)
    weight = value_weight(tree, scale)
    best, best_score = NO_NODE, -1e18
    index = root.first_child
    while index != NO_NODE:
        child = tree.nodes[index]
        if child.visits + child.pending == due and noisy_score(root, child, weight) > best_score:
            best, best_score = index, noisy_score(root, child, weight)
        index = child.sibling
    return best


@compiled
def value_weight(tree: Tree, scale: float) -> float:
    """The paper's sigma, in logits for one unit of value.

    Values are not rescaled, since in a drawn position that would magnify noise.
    """
    most, index = 0, tree.nodes[ROOT].first_child
    while index != NO_NODE:
        most = max(most, tree.nodes[index].visits)
        index = tree.nodes[index].sibling
    return (VISIT_OFFSET + most) * scale


@compiled
def noisy_score(root: Struct, child: Struct, weight: float) -> float:
    if is_refuted(root, child):
        return -1e9
    return child.gumbel + math.log(child.prior) + weight * move_value(root, child)


@compiled
def mixed_value(tree: Tree) -> float:
    """The value assumed for unvisited moves: the net's own, mixed with those of visited ones."""
    root = tree.nodes[ROOT]
    visits, mass, total = 0, 1e-30, 0.0
    index = root.first_child
    while index != NO_NODE:
        child = tree.nodes[index]
        if child.visits > 0:
            visits += child.visits
            mass += child.prior
            total += child.prior * move_value(root, child)
        index = child.sibling
    return (root.net_value + visits * total / mass) / (1 + visits)


@compiled
def improved_policy(tree: Tree, scale: float, policy: NDArray[np.float32]) -> None:
    """Write prior * exp(weight * value) into `policy` [actions], so far all 0. Not normalised."""
    root = tree.nodes[ROOT]
    edges, weight, unvisited = edges_of(tree, root), value_weight(tree, scale), mixed_value(tree)
    for index in range(len(edges)):
        policy[edges[index].move] = math.log(edges[index].prior) + weight * unvisited
    index = root.first_child
    while index != NO_NODE:
        child = tree.nodes[index]
        if child.visits > 0:
            policy[child.move] = noisy_score(root, child, weight) - child.gumbel
        index = child.sibling
    highest = -1e18
    for index in range(len(edges)):
        highest = max(highest, policy[edges[index].move])
    for index in range(len(edges)):
        policy[edges[index].move] = math.exp(max(policy[edges[index].move] - highest, -80.0))
