"""A user's `score` as the selection rule of the neural search. Each selection fills a table."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.jit.compiled import Struct, compiled, implements, inlined
from azero.search.own.calls import Scorer, Table, best_column
from azero.search.own.definition import AMAF_N, AMAF_Q, OF_A_MOVE, PRIOR, VARIANCE, N, Q
from azero.search.own.with_rollouts import new_variance
from azero.search.selection import learn, select
from azero.search.tree import (
    CHANCE,
    EDGE,
    ROOT,
    Tree,
    add_child,
    edges_of,
    is_refuted,
    move_value,
    swap_edges,
)

Played = NDArray[np.bool_]

OWN_EDGE = np.dtype(
    [
        ("move", np.int16),
        ("prior", np.float32),
        # Of the leaves' values, in the simulations that took this move here:
        ("mean", np.float32),
        ("variance", np.float32),
        # And in those in which its player took it here or further down the tree:
        ("amaf_q", np.float32),
        ("amaf_n", np.int32),
    ]
)


class NetScore(NamedTuple):
    scorer: Scorer
    fpu_reduction: float  # see `Puct`
    table: Table  # [rows, actions]: a column for each edge
    children: NDArray[np.int32]  # [actions]: the node of each edge that has been tried
    # [2, actions]: scratch, for each player's moves in a simulation. None if `score` wants neither
    # the variance nor AMAF, so that the usual edges will do. They take a quarter of the memory.
    played: Played | None

    def edge_type(self) -> np.dtype[Any]:
        return EDGE if self.played is None else OWN_EDGE


def net_score(scorer: Scorer, fpu_reduction: float) -> NetScore:
    actions = len(scorer.scores)
    table, children = np.zeros((len(OF_A_MOVE), actions)), np.zeros(actions, np.int32)
    played = np.zeros((2, actions), np.bool_) if scorer.wants[VARIANCE:].any() else None
    return NetScore(scorer, fpu_reduction, table, children, played)


@implements(swap_edges, OWN_EDGE)
def _swap_edges(one: Struct, other: Struct) -> None:
    """Only untried edges are swapped, and those have no mean or variance yet."""
    one.move, other.move = other.move, one.move
    one.prior, other.prior = other.prior, one.prior
    one.amaf_q, other.amaf_q = other.amaf_q, one.amaf_q
    one.amaf_n, other.amaf_n = other.amaf_n, one.amaf_n


@implements(select, NetScore)
def _select(rule: NetScore, tree: Tree, parent: int) -> int:
    node, table = tree.nodes[parent], rule.table
    edges, tried = edges_of(tree, node), node.tried
    if parent == ROOT and tree.head.started >= tree.head.budget and tried < len(edges):
        return add_child(tree, parent)  # The search goes on only as every move so far loses.
    visits, explored = _fill_in_children(rule, tree, node)
    untried_value = node.value - rule.fpu_reduction * math.sqrt(explored)
    untried_q, untried_n = table[Q][tried : len(edges)], table[N][tried : len(edges)]
    for at in range(len(untried_q)):
        untried_q[at], untried_n[at] = untried_value, 0
    priors = table[PRIOR]
    for at in range(len(edges)):
        priors[at] = edges[at].prior
    _fill_in_the_rest(rule.played, table, edges, tried)
    best, _ = best_column(rule.scorer, table, 0, len(edges), node.value, 1 + visits)
    if best < tried:
        return rule.children[best]
    swap_edges(edges[tried], edges[best])
    return add_child(tree, parent)


@inlined
def _fill_in_children(rule: NetScore, tree: Tree, node: Struct) -> tuple[int, float]:
    """Returns the sums of their visits and priors. A simulation under way counts as a loss."""
    index, total, explored = node.first_child, 0, 0.0
    for at in range(node.tried - 1, -1, -1):  # The newest child is the first in the list.
        child = tree.nodes[index]
        visits = child.visits + child.pending
        rule.table[Q, at] = (move_value(node, child) * child.visits - child.pending) / max(
            visits, 1
        )
        rule.table[N, at], rule.children[at] = visits, index
        total += visits
        explored += 0 if is_refuted(node, child) else child.prior
        index = child.sibling
    return total, explored


@compiled
def _fill_in_the_rest(played: Played | None, table: Table, edges: Struct, tried: int) -> None:
    if played is None:
        return
    for at in range(len(edges)):
        edge = edges[at]
        if tried == 0:  # This is the node's first selection, so its edges hold no figures yet.
            edge.mean = edge.variance = edge.amaf_q = edge.amaf_n = 0
        table[VARIANCE, at], table[AMAF_Q, at] = edge.variance, edge.amaf_q
        table[AMAF_N, at] = edge.amaf_n


@implements(learn, NetScore)
def _learn(rule: NetScore, tree: Tree, path: NDArray[np.int32], value: float) -> None:
    _learn_the_rest(rule.played, tree, path, value)


@compiled
def _learn_the_rest(
    played: Played | None, tree: Tree, path: NDArray[np.int32], value: float
) -> None:
    if played is None:
        return
    player = tree.nodes[path[-1]].player
    played[:] = False
    for depth in range(len(path) - 2, -1, -1):
        node, child = tree.nodes[tree.nodes[path[depth]].position], tree.nodes[path[depth + 1]]
        if node.state == CHANCE:
            continue
        played[node.player, child.move] = True
        result, edges = value if node.player == player else -value, edges_of(tree, node)
        for at in range(len(edges)):
            edge = edges[at]
            if edge.move == child.move:
                edge.mean += (result - edge.mean) / child.visits
                edge.variance = new_variance(edge.variance, edge.mean, child.visits, result)
            if played[node.player, edge.move]:
                edge.amaf_n += 1
                edge.amaf_q += (result - edge.amaf_q) / edge.amaf_n
