"""Gives a node its edges and its first value, from the tactics or from the net's outputs."""

import math

import numpy as np
from numpy.typing import NDArray

from azero.games.proof import UNPROVEN
from azero.jit.atomics import lock, unlock
from azero.jit.compiled import Struct, compiled
from azero.search.evaluator import RESULTS, Outputs
from azero.search.tree import (
    EVALUATED,
    FORCED,
    NO_NODE,
    SETTLED,
    Tree,
    add_edges,
    edges_of,
    line_up_best,
    settle,
    swap_edges,
)

_WIDE_VISITS = 100  # A node with this many visits gets an edge for every move.
_LOWEST_LOGIT = -30.0  # below the best move's; keeps every prior above zero

Moves = NDArray[np.int16]


@compiled
def expand_without_net(tree: Tree, node: Struct, proof: int, moves: Moves, skip: bool) -> bool:
    """Expand a proven node, or with `skip` one with a single move. False if the net is needed."""
    if proof == UNPROVEN and not (skip and len(moves) == 1):
        return False
    lock(node)
    add_edges(tree, node, moves)
    if proof != UNPROVEN:
        node.state = SETTLED
        settle(node, proof)
    elif node.proof == UNPROVEN:  # another thread may have proved it meanwhile
        node.state = FORCED
    unlock(node)
    return True


@compiled
def likely_moves(moves: Moves, outputs: Outputs, gap: float) -> int:
    """Move to the front those within `gap` of the best logit, and return how many they are."""
    highest = np.float32(-1e30)
    for index in range(len(moves)):
        logit = outputs[np.uint16(moves[index])]
        highest = logit if logit > highest else highest
    lowest, count = highest - np.float32(gap), 0
    for index in range(len(moves)):
        moves[np.uint64(count)] = move = moves[index]
        count += outputs[np.uint16(move)] >= lowest  # an `if` would be mispredicted
    return max(count, 1)


@compiled
def take_outputs(tree: Tree, node: Struct, outputs: Outputs, policy_temperature: float) -> None:
    """Give a node that has its edges their priors, and give it the net's value."""
    _set_priors(edges_of(tree, node), outputs, policy_temperature)
    line_up_best(tree, node)
    results = outputs[len(outputs) - RESULTS :]
    highest = max(results[0], results[1], results[2])
    win, draw = math.exp(results[0] - highest), math.exp(results[1] - highest)
    loss = math.exp(results[2] - highest)
    lock(node)
    if node.proof == UNPROVEN:
        if node.visits == 0:  # otherwise its subtree was pruned, and left a better value
            node.value, node.draw = (win - loss) / (win + draw + loss), draw / (win + draw + loss)
        node.net_value, node.net_draw, node.state = node.value, node.draw, EVALUATED
    unlock(node)


@compiled
def _set_priors(edges: Struct, outputs: Outputs, policy_temperature: float) -> None:
    """The softmax over a node's own moves, so an illegal move's logit is ignored."""
    highest, total, sharpness = outputs[edges[0].move], 0.0, np.float32(1 / policy_temperature)
    for index in range(len(edges)):
        highest = max(highest, outputs[edges[index].move])
    for index in range(len(edges)):
        logit = max((outputs[edges[index].move] - highest) * sharpness, np.float32(_LOWEST_LOGIT))
        edges[index].prior = math.exp(logit)
        total += edges[index].prior
    for index in range(len(edges)):
        edges[index].prior /= total


@compiled
def needs_widening(tree: Tree, node: Struct, is_root: bool) -> bool:
    """It omits moves, and it is the root, is well visited, or has nothing else to search."""
    if node.omitted == 0 or node.state != EVALUATED:
        return False
    if node.searched >= _WIDE_VISITS or is_root:
        return True
    if node.tried < node.edges:
        return False
    index = node.first_child
    while index != NO_NODE and tree.nodes[index].proof != UNPROVEN:
        index = tree.nodes[index].sibling
    return index == NO_NODE


@compiled
def widen(
    tree: Tree, node: Struct, moves: Moves, outputs: Outputs, policy_temperature: float
) -> None:
    """Replace a node's edges by one for each of `moves`, and keep its children."""
    lock(node)
    if node.omitted:
        add_edges(tree, node, moves)
        edges = edges_of(tree, node)
        _set_priors(edges, outputs, policy_temperature)
        index, node.omitted = node.first_child, 0
        for tried in range(node.tried):
            child = tree.nodes[index]
            for at in range(tried, len(edges)):
                if edges[at].move == child.move:
                    swap_edges(edges[tried], edges[at])
                    break
            child.prior, index = edges[tried].prior, child.sibling
        line_up_best(tree, node)
    unlock(node)
