"""With a cheap net, a new node keeps only its likely moves, and gets the rest if it needs them.

Most nodes get one or two visits. So asking the net again for a few of them is cheaper than keeping
a prior for every move of every leaf.
"""

import numpy as np

from azero.games import tactics
from azero.games.proof import UNPROVEN
from azero.jit.atomics import lock, unlock
from azero.jit.compiled import Struct, compiled, inlined
from azero.search.evaluator import Context, Outputs, evaluate
from azero.search.expansion import Moves, set_priors
from azero.search.forest import Forest, Settings
from azero.search.tree import (
    EVALUATED,
    NO_NODE,
    Tree,
    add_edges,
    edges_of,
    line_up_best,
    newest_child,
    swap_edges,
)

_WIDE_VISITS = 100  # A node with this many visits gets an edge for every move.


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


@inlined
def owes_a_try(node: Struct, settings: Settings) -> bool:
    """Whether a node has had so many visits that it must try one more of its moves.

    A net can be sure and wrong in a position that self-play never reached. PUCT alone would then
    never try the move that wins at once, if the net gave it a prior of almost 0.
    """
    return 0 < settings.visits_a_move * node.tried < node.searched


@compiled
def needs_widening(tree: Tree, node: Struct, is_root: bool, settings: Settings) -> bool:
    """It omits moves, and it is the root, is well visited, or has nothing else to search."""
    if node.omitted == 0 or node.state != EVALUATED:
        return False
    if node.searched >= _WIDE_VISITS or is_root:
        return True
    if node.tried < node.edges:
        return False
    if owes_a_try(node, settings):
        return True
    index = newest_child(node)
    while index != NO_NODE and tree.nodes[index].proof != UNPROVEN:
        index = tree.nodes[index].sibling
    return index == NO_NODE


@compiled
def widen(forest: Forest, context: Context, tree: Tree, node: Struct) -> None:
    """Give a node the unlikely moves that it has left out so far."""
    effort = tactics.THREATS if forest.settings.tactics else tactics.RULES_ONLY
    _, count = tactics.survey(forest.work, effort, forest.moves)
    if evaluate(context, forest.work.boards[0], forest.outputs):
        moves, temperature = forest.moves[:count], forest.settings.policy_temperature
        _replace_edges(tree, node, moves, forest.outputs, temperature)


@compiled
def _replace_edges(
    tree: Tree, node: Struct, moves: Moves, outputs: Outputs, policy_temperature: float
) -> None:
    """Replace a node's edges by one for each of `moves`, and keep its children."""
    lock(node)
    if node.omitted:
        add_edges(tree, node, moves)
        edges = edges_of(tree, node)
        set_priors(edges, outputs, policy_temperature)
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
