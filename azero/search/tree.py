"""The neural search's tree, in preallocated arrays. Values are for the player to move at a node.

A node's legal moves are *edges*, which hold only a prior. An edge becomes a child node when the
search first tries it, so the hundreds of moves that it never tries cost six bytes each.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.game.compiled import Struct, compiled, inlined
from azero.game.proof import DRAW, UNPROVEN, conclude, proof_value, step_back

ROOT, NO_NODE = 0, -1

# A node's states
NEW = 0  # nothing is known yet
WAITING = 1  # for the net
EVALUATED = 2
FORCED = 3  # it has one move, so the net is not asked and the value is that move's
SETTLED = 4  # proven by the rules or by tactics

NODE = np.dtype(
    [
        ("parent", np.int32),  # NO_NODE at the root
        ("first_child", np.int32),
        ("sibling", np.int32),
        ("first_edge", np.int32),
        ("edges", np.int16),
        ("tried", np.int16),  # edges that have a child; the next edge is the best of the rest
        ("move", np.int16),  # the one that led here
        ("proof", np.int16),
        ("state", np.int16),
        ("pending", np.int16),  # simulations through here that are waiting for the net
        ("visits", np.int32),
        ("examined", np.int32),  # its visits when continuous threats were last looked for
        ("prior", np.float32),
        ("gumbel", np.float32),  # the noise on this move, at a Gumbel root
        ("net_value", np.float32),
        ("net_draw", np.float32),
        ("value", np.float32),  # the mean over the subtree, in [-1, 1]
        ("draw", np.float32),  # the mean chance of a draw
    ]
)
EDGE = np.dtype([("move", np.int16), ("prior", np.float32)])
HEAD = np.dtype(
    [
        ("nodes_used", np.int64),
        ("edges_used", np.int64),
        ("budget", np.int64),  # simulations that this search should run
        ("started", np.int64),  # simulations begun below the root
        ("prepared", np.bool_),  # the root has its noise
        ("considered", np.int64),  # moves that a Gumbel root sampled
    ]
)


class Tree(NamedTuple):
    head: Struct
    nodes: Struct  # [nodes]; a child always comes after its parent
    edges: Struct  # [edges]


@compiled
def clear(tree: Tree) -> None:
    tree.head.nodes_used = tree.head.edges_used = 0
    _add_node(tree, NO_NODE)


@compiled
def _add_node(tree: Tree, parent: int) -> int:
    index = tree.head.nodes_used
    tree.head.nodes_used += 1
    node = tree.nodes[index]
    node.parent, node.first_child, node.sibling = parent, NO_NODE, NO_NODE
    node.first_edge = node.edges = node.tried = node.pending = node.visits = 0
    node.gumbel = node.net_value = node.net_draw = node.value = node.draw = 0
    node.proof, node.state, node.examined = UNPROVEN, NEW, 0
    return index


@inlined
def edges_of(tree: Tree, node: Struct) -> Struct:
    return tree.edges[node.first_edge : node.first_edge + node.edges]


@compiled
def add_edges(tree: Tree, node: Struct, moves: NDArray[np.int16]) -> None:
    node.first_edge, node.edges = tree.head.edges_used, len(moves)
    tree.head.edges_used += len(moves)
    edges = edges_of(tree, node)
    for index in range(len(moves)):
        edges[index].move, edges[index].prior = moves[index], 1 / len(moves)


@compiled
def add_child(tree: Tree, parent: int) -> int:
    """Turn the next untried edge of `parent` into a node."""
    node, index = tree.nodes[parent], _add_node(tree, parent)
    child, edge = tree.nodes[index], tree.edges[node.first_edge + node.tried]
    child.move, child.prior, child.sibling = edge.move, edge.prior, node.first_child
    node.first_child = index
    node.tried += 1
    line_up_best(tree, node)
    return index


@compiled
def find_child(tree: Tree, parent: int, move: int) -> int:
    """NO_NODE if `move` has not been tried."""
    index = tree.nodes[parent].first_child
    while index != NO_NODE and tree.nodes[index].move != move:
        index = tree.nodes[index].sibling
    return index


@compiled
def line_up_best(tree: Tree, node: Struct) -> None:
    """Untried moves differ only in their prior, so selection needs just the highest."""
    untried = edges_of(tree, node)[node.tried :]
    best, highest = 0, -1.0
    for index in range(len(untried)):
        if untried[index].prior > highest:
            best, highest = index, untried[index].prior
    if best > 0:
        swap_edges(untried[0], untried[best])


@compiled
def swap_edges(one: Struct, other: Struct) -> None:
    one.move, other.move = other.move, one.move
    one.prior, other.prior = other.prior, one.prior


@compiled
def is_refuted(child: Struct) -> bool:
    """The move to `child` is proven to lose."""
    return child.proof > DRAW


@compiled
def settle(node: Struct, proof: int) -> None:
    node.proof, node.value, node.draw = proof, proof_value(proof), proof == DRAW


@compiled
def mark_pending(tree: Tree, leaf: int, change: int) -> None:
    while leaf != NO_NODE:
        tree.nodes[leaf].pending += change
        leaf = tree.nodes[leaf].parent


@compiled
def back_up(tree: Tree, leaf: int, proofs: bool) -> None:
    """Count a visit to `leaf`, and bring every node above it up to date."""
    node = tree.nodes[leaf]
    node.visits += 1
    while node.parent != NO_NODE:
        node = tree.nodes[node.parent]
        node.visits += 1
        _refresh(tree, node, proofs)


@compiled
def _refresh(tree: Tree, node: Struct, proofs: bool) -> None:
    """Average the node's own evaluation and its children's values, weighted by visits.

    That equals the textbook's running mean. Taking it afresh lets a proof correct the past: a
    proven child counts at its exact value, and a refuted move as one visit however many it had.
    """
    weight = 1.0 if node.state == EVALUATED else 0.0
    value, draw = node.net_value * weight, node.net_draw * weight
    best, unproven = UNPROVEN, node.edges
    index = node.first_child
    while index != NO_NODE:
        child = tree.nodes[index]
        visits = 1 if is_refuted(child) else child.visits
        weight += visits
        value -= visits * child.value
        draw += visits * child.draw
        if child.proof != UNPROVEN:
            best = max(best, step_back(child.proof))
            unproven -= 1
        index = child.sibling
    node.value, node.draw = value / weight, draw / weight
    if proofs and conclude(best, unproven) != UNPROVEN:
        settle(node, best)


@compiled
def keep_subtree(tree: Tree, root: int, renumbered: NDArray[np.int32]) -> None:
    """Make `root` the root, and free the rest. `renumbered` [nodes used] is scratch space."""
    nodes, kept = tree.nodes, 0
    for index in range(tree.head.nodes_used):
        inside = index == root or (index > root and renumbered[nodes[index].parent] != NO_NODE)
        renumbered[index] = kept if inside else NO_NODE
        kept += inside
    edges_used = 0
    for index in range(root, tree.head.nodes_used):
        if renumbered[index] == NO_NODE:
            continue
        nodes[renumbered[index]] = nodes[index]
        node = nodes[renumbered[index]]
        node.parent = _follow(renumbered, node.parent)
        node.first_child = _follow(renumbered, node.first_child)
        node.sibling = _follow(renumbered, node.sibling)
        for offset in range(node.edges):  # edges lie in the order of their nodes, so none is lost
            tree.edges[edges_used + offset] = tree.edges[node.first_edge + offset]
        node.first_edge = edges_used
        edges_used += node.edges
    tree.head.nodes_used, tree.head.edges_used = kept, edges_used


@compiled
def _follow(renumbered: NDArray[np.int32], index: int) -> int:
    return NO_NODE if index == NO_NODE else renumbered[index]
