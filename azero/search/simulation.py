"""One simulation of the neural search. If its leaf joins a batch, `absorb` finishes it later."""

from azero.games import tactics
from azero.games.board import copy_board, key_after, play
from azero.games.proof import UNPROVEN
from azero.jit.atomics import add_to, lock, unlock
from azero.jit.compiled import Struct, compiled, inlined
from azero.search.evaluator import Desk, Outputs, enqueue, evaluate
from azero.search.expansion import (
    expand_without_net,
    likely_moves,
    needs_widening,
    take_outputs,
    widen,
)
from azero.search.forest import Forest, tree_of
from azero.search.gumbel import sample_moves, select_gumbel
from azero.search.proving import is_due, prove_child, prove_leaf
from azero.search.puct import add_dirichlet_noise, select_puct
from azero.search.tree import (
    EVALUATED,
    FORCED,
    NEW,
    NO_NODE,
    ROOT,
    TRANSPOSED,
    WAITING,
    Tree,
    add_edges,
    back_up,
    find_twin,
    register,
)

# What a step of a simulation leads to. All but the last end it.
COMPLETE = 0  # its leaf has a value
QUEUED = 1  # its leaf joined the batch
COLLIDED = 2  # with another simulation's leaf, so it does not count
_GO_ON = 3


@compiled
def simulate(forest: Forest, desk: Desk, number: int) -> int:
    """Walk from the root of that tree to a leaf, and back its value up or queue it for the net."""
    tree, board, waiting = tree_of(forest, number), forest.work.boards[0], forest.waiting
    nodes, path = tree.nodes, waiting.paths[waiting.size[0]]
    copy_board(forest.roots[number], board)
    add_to(nodes[ROOT], "pending", 1)
    depth, path[0], outcome, widened = 0, ROOT, _GO_ON, False
    while outcome == _GO_ON:
        node = nodes[path[depth]]
        index = node.twin
        twin = nodes[index]
        # If other orders of moves have searched the twin further, its value is news enough.
        if twin.proof != UNPROVEN or twin.searched >= node.visits + node.pending:
            outcome = COMPLETE
        elif twin.state == NEW and _claim(twin):
            if depth and index == path[depth]:
                twin.key = key_after(board, nodes[path[depth - 1]].key, node.move)
            outcome = _expand(forest, desk, tree, index)
        elif twin.state != EVALUATED and twin.state != FORCED:
            outcome = COLLIDED
        elif not widened and needs_widening(tree, twin, depth == 0):
            widened = True  # once in a simulation, which bounds the room that it takes
            _widen(forest, desk, tree, twin)
        else:
            child = _select(forest, tree, index)
            if child == NO_NODE:  # every move is refuted, as the backup will find
                outcome = COMPLETE
                break
            depth += 1
            path[depth] = child
            play(board, nodes[child].move)

    _finish(forest, tree, number, depth, outcome)
    return outcome


@inlined
def _finish(forest: Forest, tree: Tree, number: int, depth: int, outcome: int) -> None:
    """Back the simulation up, leave it waiting for its batch, or take it back."""
    waiting = forest.waiting
    path = waiting.paths[waiting.size[0], : depth + 1]
    if outcome == COMPLETE:
        back_up(tree, path, forest.settings.tactics, forest.settings.lean)
    elif outcome == QUEUED:
        waiting.trees[waiting.size[0]], waiting.depths[waiting.size[0]] = number, depth
        waiting.size[0] += 1
    else:
        for index in path:
            add_to(tree.nodes[index], "pending", -1)
        if depth:
            add_to(tree.head, "started", -1)


@compiled
def absorb(forest: Forest, outputs: Outputs) -> None:
    """Finish the queued simulations with the net's `outputs` [batch, actions + 3]."""
    waiting, settings = forest.waiting, forest.settings
    for row in range(waiting.size[0]):
        tree = tree_of(forest, waiting.trees[row])
        path = waiting.paths[row, : waiting.depths[row] + 1]
        take_outputs(tree, tree.nodes[path[-1]], outputs[row], settings.softness)
        back_up(tree, path, settings.tactics, settings.lean)
    waiting.size[0] = 0


@compiled
def _claim(node: Struct) -> bool:
    """Whether this thread is the one to expand `node`."""
    lock(node)
    mine = node.state == NEW
    if mine:
        node.state = WAITING
    unlock(node)
    return mine


@compiled
def _expand(forest: Forest, desk: Desk, tree: Tree, index: int) -> int:
    """Ask the cheapest source first: a twin, the tactics, the evaluator, and last a batch."""
    node, board, settings = tree.nodes[index], forest.work.boards[0], forest.settings
    twin = find_twin(tree, node.key)
    if twin != NO_NODE and index != ROOT and node.visits == 0:
        lock(node)
        if node.proof == UNPROVEN:
            node.twin, node.state = twin, TRANSPOSED
        unlock(node)
        return _GO_ON

    effort = tactics.AT_LEAF if settings.tactics else tactics.RULES_ONLY
    proof, count = tactics.survey(forest.work, effort, forest.moves)
    moves, outcome = forest.moves[: count if proof == UNPROVEN else 0], COMPLETE
    if expand_without_net(tree, node, proof, moves, settings.tactics):
        outcome = _GO_ON
    elif evaluate(desk, board, forest.numbers):
        if settings.narrow and index != ROOT:
            moves = moves[: likely_moves(moves, forest.numbers, settings.narrow)]
        add_edges(tree, node, moves)
        node.omitted = count - len(moves)
        take_outputs(tree, node, forest.numbers, settings.softness)
    elif index == ROOT or not prove_leaf(forest, node):
        add_edges(tree, node, moves)
        enqueue(desk, board)
        return QUEUED
    if index != ROOT:
        register(tree, index)
    return outcome


@compiled
def _widen(forest: Forest, desk: Desk, tree: Tree, node: Struct) -> None:
    """Asking the net again is cheaper than keeping a prior for every move of every leaf."""
    effort = tactics.THREATS if forest.settings.tactics else tactics.RULES_ONLY
    _, count = tactics.survey(forest.work, effort, forest.moves)
    if evaluate(desk, forest.work.boards[0], forest.numbers):
        widen(tree, node, forest.moves[:count], forest.numbers, forest.settings.softness)


@inlined
def _select(forest: Forest, tree: Tree, parent: int) -> int:
    """The child to visit, which is then pending, or NO_NODE."""
    node, child = tree.nodes[parent], NO_NODE
    if is_due(forest.settings, node):
        child = prove_child(forest, tree, parent)
    lock(node)
    if child == NO_NODE and parent == ROOT:
        child = _select_at_root(forest, tree)
    if child == NO_NODE:
        child = select_puct(tree, parent, forest.settings)
    if child != NO_NODE:
        add_to(tree.nodes[child], "pending", 1)
        if parent == ROOT:
            add_to(tree.head, "started", 1)
    unlock(node)
    return child


@compiled
def _select_at_root(forest: Forest, tree: Tree) -> int:
    """Add the root's noise, once. Returns Gumbel's choice, or NO_NODE to leave it to PUCT."""
    settings, head = forest.settings, tree.head
    if not head.prepared:
        head.prepared = True
        if settings.gumbel:
            sample_moves(tree, forest.rng, forest.numbers)
        elif settings.noise > 0:
            add_dirichlet_noise(tree, settings.noise, forest.rng, forest.numbers)
    if settings.gumbel and head.started < head.budget:
        return select_gumbel(tree, settings.gumbel_scale)
    return NO_NODE
