"""Gives a node its edges and its first value, from the tactics or from the net's outputs."""

import math

import numpy as np
from numpy.typing import NDArray

from azero.games.proof import UNPROVEN
from azero.jit.atomics import lock, unlock
from azero.jit.compiled import Struct, compiled
from azero.search.evaluator import RESULTS, Outputs
from azero.search.forest import Settings
from azero.search.tree import (
    EVALUATED,
    FORCED,
    SETTLED,
    Tree,
    add_edges,
    edges_of,
    line_up_best,
    settle,
)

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
def take_outputs(tree: Tree, node: Struct, outputs: Outputs, settings: Settings) -> None:
    """Give a node that has its edges their priors, and give it the net's value."""
    if not settings.uniform_policy:
        set_priors(edges_of(tree, node), outputs, settings.policy_temperature)
        line_up_best(tree, node)
    results = outputs[len(outputs) - RESULTS :]
    highest = max(results[0], results[1], results[2])
    win, draw = math.exp(results[0] - highest), math.exp(results[1] - highest)
    loss = math.exp(results[2] - highest)
    if settings.value_by_playout:  # `net_value` holds the playout's result.
        win, draw, loss = max(node.net_value, 0), 1 - abs(node.net_value), max(-node.net_value, 0)
    lock(node)
    if node.proof == UNPROVEN:
        if node.visits == 0:  # otherwise its subtree was pruned, and left a better value
            node.value, node.draw = (win - loss) / (win + draw + loss), draw / (win + draw + loss)
        node.net_value, node.net_draw, node.state = node.value, node.draw, EVALUATED
    unlock(node)


@compiled
def set_priors(edges: Struct, outputs: Outputs, policy_temperature: float) -> None:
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
