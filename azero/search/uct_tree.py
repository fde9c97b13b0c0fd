"""Rollout MCTS's tree. Siblings lie side by side in a *block*, so selection is one vector loop."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.games.board import MoveList
from azero.jit.compiled import Struct, compiled, inlined

ROOT, NO_NODE = 0, -1
MEAN = 0  # the first row of a tree's `stats`: a move's mean result, for the player who makes it

UCT_NODE = np.dtype(
    [
        ("visits", np.int32),
        ("total", np.int32),  # the sum of results, for `player`
        ("first_child", np.int32),
        ("children", np.int16),
        ("options", np.int16),  # moves to choose from, tried or not
        ("move", np.int16),
        ("proof", np.int16),  # for `player`
        ("player", np.int8),  # who is to move after the move
        ("is_chance", np.bool_),  # whether that is a roll, and no choice
    ]
)


class Layout(NamedTuple):
    """What a selection rule needs of the tree."""

    rows: int  # of `stats`
    dtype: type[np.floating[Any]]
    refuted: float  # the mean of a move that is proven to lose
    lists_every_move: bool  # If so, untried moves have places too, after the children.

    @property
    def node_bytes(self) -> int:
        return UCT_NODE.itemsize + self.rows * np.dtype(self.dtype).itemsize


class UctTree(NamedTuple):
    nodes: Struct  # [nodes]
    stats: NDArray[Any]  # [rows, nodes]: MEAN, and then the selection rule's own
    used: NDArray[np.int64]  # [1]: nodes handed out
    scores: NDArray[Any]  # [actions]: room for `select` to work in
    refuted: float
    lists_every_move: bool


def new_tree(layout: Layout, nodes: int, actions: int) -> UctTree:
    return UctTree(
        np.empty(nodes, UCT_NODE),
        np.empty((layout.rows, nodes), layout.dtype),
        np.zeros(1, np.int64),
        np.zeros(actions, layout.dtype),
        layout.refuted,
        layout.lists_every_move,
    )


@compiled
def find_child(tree: UctTree, node: Struct, move: int) -> int:
    for index in range(node.first_child, node.first_child + node.children):
        if tree.nodes[index].move == move:
            return index
    return NO_NODE


@compiled
def add_child(tree: UctTree, node: Struct, move: int) -> int:
    """Siblings move to a block twice the size when theirs is full, as a list's items do."""
    count = node.children
    if not _is_listed(tree, node):
        if count & (count - 1) == 0:
            _move_block(tree, tree, node, count, min(max(1, 2 * count), node.options))
        _blank(tree, node.first_child + count, move)
    node.children += 1
    return node.first_child + count


@compiled
def list_moves(tree: UctTree, node: Struct, moves: MoveList) -> None:
    """Give each of a new node's moves its place at once."""
    _move_block(tree, tree, node, 0, node.options)
    for index in range(node.options):
        _blank(tree, node.first_child + index, moves[index])


@compiled
def copy_subtree(source: UctTree, root: int, target: UctTree) -> None:
    """Fill `target` from its root on, level by level. It needs the room that `source` used."""
    _copy_node(source, root, target, ROOT)
    target.used[0], index = 1, ROOT
    while index < target.used[0]:
        node = target.nodes[index]
        if node.children and _is_listed(source, node):
            _move_block(source, target, node, node.options, node.options)
        elif node.children:
            size = 1
            while size < node.children:
                size *= 2
            size = min(size, node.options)
            _move_block(source, target, node, node.children, size)
            for spare in range(node.children, size):
                _blank(target, node.first_child + spare, 0)
        index += 1


@inlined
def _is_listed(tree: UctTree, node: Struct) -> bool:
    return tree.lists_every_move and not node.is_chance


@inlined
def _move_block(source: UctTree, target: UctTree, node: Struct, count: int, size: int) -> None:
    """Give `node` a new block of that `size` in `target`, with the first `count` of its old one."""
    old, node.first_child = node.first_child, target.used[0]
    target.used[0] += size
    for index in range(count):
        _copy_node(source, old + index, target, node.first_child + index)


@inlined
def _copy_node(source: UctTree, old: int, target: UctTree, new: int) -> None:
    target.nodes[new] = source.nodes[old]
    for row in range(len(source.stats)):
        target.stats[row, new] = source.stats[row, old]


@inlined
def _blank(tree: UctTree, index: int, move: int) -> None:
    node = tree.nodes[index]
    node.visits = node.total = node.first_child = node.children = 0
    node.move = move
    for row in range(len(tree.stats)):
        tree.stats[row, index] = 0
