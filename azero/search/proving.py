"""Where the neural search seeks a proof: as a node grows, and before a leaf joins a batch."""

from azero.games.board import NO_MOVE
from azero.games.proof import UNPROVEN, loss_in, win_in
from azero.games.tactics import prove
from azero.jit.atomics import lock, unlock
from azero.jit.compiled import Struct, compiled
from azero.search.forest import Forest, Settings
from azero.search.tree import (
    EVALUATED,
    NO_NODE,
    SETTLED,
    Tree,
    add_child,
    edges_of,
    find_child,
    settle,
    swap_edges,
)

ROOT_FACTOR = 10  # a root gets this many times a leaf's nodes
_GROWTH = 4  # a node is looked at again once its visits have grown this many times
_MAX_NODES = 600  # up to 10 ms on a slow CPU, during which the clock is not read


@compiled
def prove_leaf(forest: Forest, leaf: Struct) -> bool:
    """Settle `leaf`, whose position is `forest.work.boards[0]`, if tactics prove a win there."""
    limit = forest.settings.threat_nodes
    move, plies = prove(forest.prover, forest.work.boards[0], limit)
    if move != NO_MOVE:
        leaf.state = SETTLED
        settle(leaf, win_in(plies))
    return move != NO_MOVE


@compiled
def is_due(settings: Settings, node: Struct) -> bool:
    """Whether its visits have earned `node` a longer look than its last."""
    earned = settings.threats_a_visit * node.searched > settings.threat_nodes > 0
    grown = node.searched >= _GROWTH * node.examined
    return earned and grown and node.state == EVALUATED and node.omitted == 0


@compiled
def prove_child(forest: Forest, tree: Tree, parent: int) -> int:
    """The child that tactics win with, now settled, or NO_NODE. The board is `parent`'s."""
    node = tree.nodes[parent]
    node.examined = node.searched
    limit = min(int(forest.settings.threats_a_visit * node.searched), _MAX_NODES)
    move, plies = prove(forest.prover, forest.work.boards[0], limit)
    if move == NO_MOVE:
        return NO_NODE
    lock(node)
    index = find_child(tree, parent, move)
    if index == NO_NODE:
        untried = edges_of(tree, node)[node.tried :]
        for at in range(len(untried)):
            if untried[at].move == move:
                swap_edges(untried[0], untried[at])
        index = add_child(tree, parent)
    unlock(node)
    position = tree.nodes[tree.nodes[index].position]
    lock(position)
    if position.proof == UNPROVEN:
        position.state = SETTLED
        settle(position, loss_in(plies - 1))
    unlock(position)
    return index
