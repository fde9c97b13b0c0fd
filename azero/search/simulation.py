"""One simulation of the neural search: select a leaf, expand it, evaluate it, and back it up.

This is `plain.py`'s simulation, with what a fast search adds: threads, transpositions and proofs.
If the net takes batches, the leaf is queued, and `absorb` finishes the simulation later.
"""

import numpy as np
from numpy.typing import NDArray

from azero.games import tactics
from azero.games.board import chances, copy_board, key_after, play, to_move
from azero.games.proof import UNPROVEN
from azero.jit.atomics import add_to, lock, unlock
from azero.jit.compiled import Struct, compiled, inlined
from azero.jit.rng import shuffle
from azero.search.chance import expand_chance, select_outcome
from azero.search.evaluator import Context, Outputs, enqueue, evaluate
from azero.search.expansion import expand_without_net, take_outputs
from azero.search.forest import Forest, Settings, tree_of
from azero.search.gumbel import sample_moves, select_gumbel
from azero.search.playouts import play_out
from azero.search.proving import is_due, prove_child, prove_leaf
from azero.search.puct import add_dirichlet_noise
from azero.search.selection import learn, select
from azero.search.transpositions import link_transposition, register
from azero.search.tree import (
    CHANCE,
    EVALUATED,
    FORCED,
    NEW,
    NO_NODE,
    ROOT,
    WAITING,
    Tree,
    add_child,
    add_edges,
    back_up,
    is_full,
)
from azero.search.widening import likely_moves, needs_widening, owes_a_try, widen

Path = NDArray[np.int32]  # the nodes from the root down to a leaf

# The ways in which a simulation can end:
COMPLETE = 0  # Its leaf has a value.
QUEUED = 1  # Its leaf has joined the net's next batch.
COLLIDED = 2  # It ran into another simulation's leaf, or out of room, and does not count.
# Until then, the step that comes next:
_SELECT, _EXPAND, _EVALUATE = 3, 4, 5


@compiled
def simulate(forest: Forest, context: Context, number: int) -> int:
    """Run a simulation in the tree of that number, and return how it ended."""
    tree, path = tree_of(forest, number), forest.waiting.paths[forest.waiting.size[0]]
    copy_board(forest.roots[number], forest.work.boards[0])
    add_to(tree.nodes[ROOT], "pending", 1)
    path[0], depth, step, has_widened = ROOT, 0, _SELECT, False
    while step == _SELECT:  # Expansion may find a forced move, chance or a transposition.
        step, depth, has_widened = _select(forest, context, tree, path, depth, has_widened)
        leaf, moves = tree.nodes[path[depth]].position, 0
        if step == _EXPAND:
            step, moves = _expand(forest, tree, leaf)
        if step == _EVALUATE:
            step = _evaluate(forest, context, tree, leaf, moves)
    _back_up(forest, tree, number, path[: depth + 1], step)
    return step


@inlined
def _select(
    forest: Forest, context: Context, tree: Tree, path: Path, depth: int, has_widened: bool
) -> tuple[int, int, bool]:
    """Walk down from `path[depth]` to a leaf, and play each move on the board."""
    nodes, board, step = tree.nodes, forest.work.boards[0], _SELECT
    while step == _SELECT:
        node = nodes[path[depth]]
        index = node.position  # The node's own index, unless it is a transposition.
        position = nodes[index]  # the node that holds the position and its children
        if _has_value_for(position, node):
            step = COMPLETE
        elif position.state == NEW and _claim(position):
            if depth and index == path[depth]:
                position.key = key_after(board, nodes[path[depth - 1]].key, node.move)
            step = _EXPAND
        elif position.state != EVALUATED and position.state != FORCED and position.state != CHANCE:
            step = COLLIDED
        elif not has_widened and needs_widening(tree, position, depth == 0, forest.settings):
            has_widened = True  # Once in a simulation bounds the memory that it can take.
            widen(forest, context, tree, position)
        else:
            child = _visit_child(forest, tree, index)
            if child == NO_NODE:  # Every move is refuted, as the backup will find.
                step = COMPLETE
            else:
                depth += 1
                path[depth] = child
                play(board, nodes[child].move)
                nodes[child].player = to_move(board)
    return step, depth, has_widened


@inlined
def _expand(forest: Forest, tree: Tree, leaf: int) -> tuple[int, int]:
    """List the leaf's moves in `forest.moves`. Returns the next step, and how many they are.

    Selection has added the leaf already, and `_evaluate` turns these moves into its edges.
    The net is not needed for a transposition, a proven position, chance or a forced move.
    """
    node, use_tactics, step, count = tree.nodes[leaf], forest.settings.tactics, _SELECT, 0
    if not link_transposition(tree, leaf):
        effort = tactics.AT_LEAF if use_tactics else tactics.RULES_ONLY
        proof, count = tactics.survey(forest.work, effort, forest.moves)
        moves = forest.moves[: count if proof == UNPROVEN else 0]
        if proof == UNPROVEN and chances(forest.work.boards[0], forest.outputs):
            expand_chance(tree, node, moves, forest.outputs)
            if is_full(tree):  # The tree's reserve does not cover a long run of rolls.
                step = COLLIDED
        elif not expand_without_net(tree, node, proof, moves, use_tactics):
            step = _EVALUATE
        if step != _EVALUATE and leaf != ROOT:
            register(tree, leaf)
    return step, count


@inlined
def _evaluate(forest: Forest, context: Context, tree: Tree, leaf: int, count: int) -> int:
    """Give the leaf its priors and its value from the net, or queue it for the net's next batch."""
    node, board, settings = tree.nodes[leaf], forest.work.boards[0], forest.settings
    moves, step = forest.moves[:count], COMPLETE
    if settings.uniform_policy:  # Moves with equal priors are tried in this order.
        shuffle(forest.rng, moves)
    is_answered = evaluate(context, board, forest.outputs)
    if is_answered:
        if settings.logit_gap and leaf != ROOT:
            moves = moves[: likely_moves(moves, forest.outputs, settings.logit_gap)]
        add_edges(tree, node, moves)
        node.omitted = count - len(moves)
    elif leaf == ROOT or not prove_leaf(forest, node):  # A batch costs more than a try at a proof.
        add_edges(tree, node, moves)
        enqueue(context, board)
        step = QUEUED
    if settings.value_by_playout and node.proof == UNPROVEN:
        node.net_value = play_out(settings.playouts, board, forest.rng, forest.moves, forest.odds)
    if is_answered:
        take_outputs(tree, node, forest.outputs, settings)
    if step == COMPLETE and leaf != ROOT:
        register(tree, leaf)
    return step


@inlined
def _back_up(forest: Forest, tree: Tree, number: int, path: Path, ending: int) -> None:
    """Update the nodes on the path. Or else leave it waiting for its batch, or take it back."""
    waiting = forest.waiting
    if ending == COMPLETE:
        _complete(tree, path, forest.settings)
    elif ending == QUEUED:
        waiting.trees[waiting.size[0]], waiting.depths[waiting.size[0]] = number, len(path) - 1
        waiting.size[0] += 1
    else:
        for index in path:
            add_to(tree.nodes[index], "pending", -1)
        if len(path) > 1:
            add_to(tree.head, "started", -1)


@compiled
def absorb(forest: Forest, outputs: Outputs) -> None:
    """Finish the queued simulations with the net's `outputs` [batch, actions + 3]."""
    waiting, settings = forest.waiting, forest.settings
    for row in range(waiting.size[0]):
        tree = tree_of(forest, waiting.trees[row])
        path = waiting.paths[row, : waiting.depths[row] + 1]
        take_outputs(tree, tree.nodes[path[-1]], outputs[row], settings)
        _complete(tree, path, settings)
    waiting.size[0] = 0


@inlined
def _complete(tree: Tree, path: Path, settings: Settings) -> None:
    back_up(tree, path, settings.tactics, settings.best_child_weight)
    learn(settings.selection, tree, path, tree.nodes[path[-1]].value)


@compiled
def _claim(node: Struct) -> bool:
    """Whether this thread is the one to expand `node`."""
    lock(node)
    mine = node.state == NEW
    if mine:
        node.state = WAITING
    unlock(node)
    return mine


@inlined
def _has_value_for(position: Struct, node: Struct) -> bool:
    """Whether a simulation that has reached `position` through `node` need go no deeper.

    Either it is proven, or another order of moves has searched it more often than this one.
    """
    return position.proof != UNPROVEN or position.searched >= node.visits + node.pending


@inlined
def _visit_child(forest: Forest, tree: Tree, parent: int) -> int:
    """Count this simulation as pending in one child, and return that child, or NO_NODE."""
    node, child = tree.nodes[parent], NO_NODE
    if is_due(forest.settings, node):
        child = prove_child(forest, tree, parent)  # A move that wins needs no selection.
    lock(node)
    if child == NO_NODE:
        child = _choose_child(forest, tree, parent)
    if child != NO_NODE:
        add_to(tree.nodes[child], "pending", 1)
        if parent == ROOT:
            add_to(tree.head, "started", 1)
    unlock(node)
    return child


@inlined
def _choose_child(forest: Forest, tree: Tree, parent: int) -> int:
    """The selection rule chooses, unless chance or a Gumbel root does, or a new move is due."""
    node, settings, child = tree.nodes[parent], forest.settings, NO_NODE
    if node.state == CHANCE:
        child = select_outcome(tree, parent, forest.rng)
    elif parent == ROOT:
        child = _select_at_root(forest, tree)
    if child == NO_NODE and node.tried < node.edges and owes_a_try(node, settings):
        child = add_child(tree, parent)
    if child == NO_NODE:
        child = select(settings.selection, tree, parent)
    return child


@compiled
def _select_at_root(forest: Forest, tree: Tree) -> int:
    """Add the root's noise, once. Returns Gumbel's choice, or else NO_NODE."""
    settings, head = forest.settings, tree.head
    if not head.prepared:
        head.prepared = True
        if settings.gumbel:
            sample_moves(tree, forest.rng, forest.outputs)
        elif settings.noise > 0:
            add_dirichlet_noise(tree, settings.noise, forest.rng, forest.outputs)
    if settings.gumbel and head.started < head.budget:
        return select_gumbel(tree, settings.gumbel_scale)
    return NO_NODE
