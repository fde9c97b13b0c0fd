"""Where the neural search looks for continuous threats: at each leaf, and again as a node grows."""

from azero.game.board import NO_CELL
from azero.game.compiled import Struct, compiled
from azero.game.proof import loss_in, win_in
from azero.game.threes import continuous_threats
from azero.search.forest import Forest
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
_GROWTH, _NODES_A_VISIT = 4, 4
_MAX_NODES = 600  # up to 10 ms on a slow CPU, during which the clock is not read


@compiled
def prove_leaf(forest: Forest, leaf: Struct) -> bool:
    """Settle `leaf`, whose position is `forest.work.boards[0]`, if threats win there."""
    limit = forest.settings.threat_nodes
    move, plies = continuous_threats(forest.prover, forest.work.boards[0], limit)
    if move != NO_CELL:
        leaf.state = SETTLED
        settle(leaf, win_in(plies))
    return move != NO_CELL


@compiled
def is_due(forest: Forest, node: Struct) -> bool:
    """Whether its visits have earned `node` a longer look than its last."""
    limit = forest.settings.threat_nodes
    earned = node.visits >= _GROWTH * node.examined and _NODES_A_VISIT * node.visits > limit > 0
    return earned and node.state == EVALUATED and node.pending == 0


@compiled
def prove_child(forest: Forest, tree: Tree, parent: int) -> int:
    """The child that threats win with, now settled, or NO_NODE. The board is `parent`'s."""
    node = tree.nodes[parent]
    node.examined, limit = node.visits, min(_NODES_A_VISIT * node.visits, _MAX_NODES)
    move, plies = continuous_threats(forest.prover, forest.work.boards[0], limit)
    if move == NO_CELL:
        return NO_NODE
    index = find_child(tree, parent, move)
    if index == NO_NODE:
        untried = edges_of(tree, node)[node.tried :]
        for at in range(len(untried)):
            if untried[at].move == move:
                swap_edges(untried[0], untried[at])
        index = add_child(tree, parent)
    tree.nodes[index].state = SETTLED
    settle(tree.nodes[index], loss_in(plies - 1))
    return index
