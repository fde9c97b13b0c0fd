"""Frees a tree's memory: what the game has left behind, or a full tree's smallest subtrees."""

import numpy as np
from numpy.typing import NDArray

from azero.games.proof import UNPROVEN
from azero.jit.compiled import Struct, compiled
from azero.search.transpositions import register
from azero.search.tree import (
    CHANCE,
    EVALUATED,
    FORCED,
    NEW,
    NO_NODE,
    ROOT,
    SETTLED,
    Tree,
    move_proof,
)

SCRATCH_BYTES = 24  # that pruning needs for each node
SECONDS_A_NODE = 5e-7  # a cautious guess, for a search that is on the clock
_FEWEST_VISITS = 8

Indices = NDArray[np.int32]


def make_room(tree: Tree) -> None:
    """Drop the smallest subtrees until half of the tree is free. Each leaves its value behind."""
    head, visits = tree.head, _FEWEST_VISITS
    while True:
        keep_subtree(tree, ROOT, visits)
        nodes, edges = len(tree.nodes) - head["reserve"], len(tree.edges) - head["reserve"]
        roomy = 2 * head["nodes_used"] <= nodes and 2 * head["edges_used"] <= edges
        if roomy or visits > tree.nodes[ROOT]["searched"]:
            return
        visits *= 4


def keep_subtree(tree: Tree, root: int, fewest_visits: int = 0) -> None:
    """Make `root` the root. A node with fewer than `fewest_visits` loses its children."""
    renumbered = np.full(tree.head["nodes_used"], NO_NODE, np.int32)
    _mark(tree, root, fewest_visits, renumbered, np.empty_like(renumbered))
    _pack_nodes(tree, root, renumbered)
    starts = tree.nodes["first_edge"][: tree.head["nodes_used"]]
    _pack_edges(tree, np.argsort(starts, kind="stable"))  # nearly in order, which is quick


@compiled
def _mark(tree: Tree, root: int, fewest_visits: int, marks: Indices, stack: Indices) -> None:
    """Set `marks` to 0 for each node that stays."""
    stack[0], marks[root], height = root, 0, 1
    while height:
        height -= 1
        node = tree.nodes[stack[height]]
        transposed = node.position != stack[height]
        if not transposed and stack[height] != root and node.searched < fewest_visits:
            _drop_children(tree, node)
        index = node.position if transposed else node.first_child
        while index != NO_NODE:
            if marks[index] == NO_NODE:
                stack[height], marks[index] = index, 0
                height += 1
            index = NO_NODE if transposed else tree.nodes[index].sibling


@compiled
def _drop_children(tree: Tree, node: Struct) -> None:
    """A proven node keeps the one child that shows its proof. Any other is expanded anew."""
    kept = NO_NODE
    if node.proof != UNPROVEN:
        kept = node.first_child
        while kept != NO_NODE:
            child = tree.nodes[kept]
            if move_proof(node, child) == node.proof:
                child.sibling = NO_NODE
                break
            kept = child.sibling
    node.first_child, node.state = kept, NEW if node.proof == UNPROVEN else SETTLED
    node.edges = node.tried = node.omitted = node.searched = 0


@compiled
def _pack_nodes(tree: Tree, root: int, renumbered: Indices) -> None:
    """Nodes keep their order, so each moves towards the front and overwrites none that stays."""
    nodes, count = tree.nodes, 1
    for index in range(len(renumbered)):
        if renumbered[index] != NO_NODE and index != root:
            renumbered[index] = count
            count += 1
    nodes[ROOT] = nodes[root]
    for index in range(len(renumbered)):
        if renumbered[index] > ROOT:
            nodes[renumbered[index]] = nodes[index]
    tree.head.nodes_used = count
    nodes[ROOT].sibling, nodes[ROOT].visits = NO_NODE, nodes[ROOT].searched

    for slot in range(len(tree.slots)):
        tree.slots[slot] = NO_NODE
    for index in range(count):
        node = nodes[index]
        node.position = renumbered[node.position]
        if node.first_child != NO_NODE:
            node.first_child = renumbered[node.first_child]
        if node.sibling != NO_NODE:
            node.sibling = renumbered[node.sibling]
        if index != ROOT and node.state in (EVALUATED, FORCED, CHANCE):
            register(tree, index)


@compiled
def _pack_edges(tree: Tree, order: NDArray[np.int64]) -> None:
    """`order` lists the nodes by where their edges start."""
    used = 0
    for index in order:
        node = tree.nodes[index]
        for offset in range(node.edges):
            tree.edges[used + offset] = tree.edges[node.first_edge + offset]
        node.first_edge = used
        used += node.edges
    tree.head.edges_used = used
