"""One simulation of the neural search, in two halves with the net's batch between them."""

import math

import numpy as np
from numpy.typing import NDArray

from azero.game import tactics
from azero.game.board import copy_board, play
from azero.game.compiled import Struct, compiled
from azero.game.planes import encode
from azero.game.proof import UNPROVEN
from azero.search.cache import identify, recall, remember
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
    SETTLED,
    WAITING,
    Tree,
    add_edges,
    back_up,
    edges_of,
    line_up_best,
    mark_pending,
    settle,
)

# How a simulation ends
COMPLETE = 0  # at a proof, or at a position in the cache
QUEUED = 1  # its leaf joined the batch
COLLIDED = 2  # at a leaf already in the batch, so it does not count

_LOWEST_LOGIT = -30.0  # below the best move's; keeps every prior above zero


@compiled
def simulate(forest: Forest, game: int) -> int:
    """Walk from the root to a leaf, and either back its value up or queue it for the net."""
    tree, board, settings = tree_of(forest, game), forest.work.boards[0], forest.settings
    copy_board(forest.roots[game], board)
    index = ROOT
    node = tree.nodes[index]
    while node.proof == UNPROVEN and node.state in (EVALUATED, FORCED):
        index = _select(forest, tree, index)
        node = tree.nodes[index]
        play(board, node.move)
        if node.state == NEW:
            effort = tactics.LEAF if settings.tactics else tactics.RULES_ONLY
            proof, count = tactics.survey(forest.work, effort, forest.moves)
            expand(tree, node, proof, forest.moves[: count * (proof == UNPROVEN)], settings.tactics)
    if node.state == WAITING:
        return COLLIDED
    tree.head.started += index != ROOT

    if node.proof == UNPROVEN:
        key, symmetry = identify(forest.cache, board)
        if recall(forest.cache, key, symmetry, forest.numbers):
            _take_outputs(tree, node, forest.numbers)
        elif index == ROOT or not prove_leaf(forest, node):
            batch = forest.batch
            leaf = batch.leaves[batch.size[0]]
            leaf.game, leaf.node, leaf.key, leaf.symmetry = game, index, key, symmetry
            encode(board, batch.planes[batch.size[0]])
            batch.size[0] += 1
            node.state = WAITING
            mark_pending(tree, index, 1)
            return QUEUED
    back_up(tree, index, settings.tactics)
    return COMPLETE


@compiled
def absorb(forest: Forest, outputs: NDArray[np.float32]) -> None:
    """Finish the queued simulations with the net's `outputs` [batch, cells + 3]."""
    for row in range(forest.batch.size[0]):
        leaf = forest.batch.leaves[row]
        tree = tree_of(forest, leaf.game)
        remember(forest.cache, leaf.key, leaf.symmetry, outputs[row])
        _take_outputs(tree, tree.nodes[leaf.node], outputs[row])
        mark_pending(tree, leaf.node, -1)
        back_up(tree, leaf.node, forest.settings.tactics)
    forest.batch.size[0] = 0


@compiled
def expand(tree: Tree, node: Struct, proof: int, moves: NDArray[np.int16], skip: bool) -> None:
    """Record what `survey` found. With `skip`, a single move is followed without the net."""
    add_edges(tree, node, moves)
    if proof != UNPROVEN:
        node.state = SETTLED
        settle(node, proof)
    elif skip and len(moves) == 1:
        node.state = FORCED


@compiled
def _select(forest: Forest, tree: Tree, parent: int) -> int:
    settings, head = forest.settings, tree.head
    if is_due(forest, tree.nodes[parent]):
        winner = prove_child(forest, tree, parent)
        if winner != NO_NODE:
            return winner
    if parent != ROOT:
        return select_puct(tree, parent, settings.c)
    if not head.prepared:
        head.prepared = True
        if settings.gumbel:
            sample_moves(tree, forest.rng, forest.numbers)
        elif settings.noise > 0:
            add_dirichlet_noise(tree, settings.noise, forest.rng, forest.numbers)
    if settings.gumbel and head.started < head.budget:
        return select_gumbel(tree, settings.gumbel_scale)
    return select_puct(tree, ROOT, settings.c)


@compiled
def _take_outputs(tree: Tree, node: Struct, outputs: NDArray[np.float32]) -> None:
    """Priors are the softmax over the node's own moves, so an illegal move's logit is ignored."""
    edges = edges_of(tree, node)
    highest, total = outputs[edges[0].move], 0.0
    for index in range(len(edges)):
        highest = max(highest, outputs[edges[index].move])
    for index in range(len(edges)):
        logit = max(outputs[edges[index].move] - highest, np.float32(_LOWEST_LOGIT))
        edges[index].prior = math.exp(logit)
        total += edges[index].prior
    for index in range(len(edges)):
        edges[index].prior /= total
    line_up_best(tree, node)

    highest = max(outputs[-3], outputs[-2], outputs[-1])
    win, draw = math.exp(outputs[-3] - highest), math.exp(outputs[-2] - highest)
    loss = math.exp(outputs[-1] - highest)
    node.value = node.net_value = (win - loss) / (win + draw + loss)
    node.draw = node.net_draw = draw / (win + draw + loss)
    node.state = EVALUATED
