"""A neural search from the outside: how it starts, when it is done, and what it concludes."""

import math

import numpy as np
from numpy.typing import NDArray

from azero.games import tactics
from azero.games.board import NO_MOVE, chances, copy_board, to_move
from azero.games.proof import UNPROVEN, win_in
from azero.jit.compiled import compiled
from azero.search.chance import expand_chance
from azero.search.expansion import expand_without_net
from azero.search.forest import Forest, Settings, tree_of
from azero.search.gumbel import improved_policy, noisy_score, value_weight
from azero.search.proving import ROOT_FACTOR
from azero.search.puct import visit_policy
from azero.search.tree import (
    CHANCE,
    FORCED,
    NEW,
    NO_NODE,
    ROOT,
    SETTLED,
    WAITING,
    Tree,
    clear,
    edges_of,
    is_refuted,
    move_proof,
    move_value,
    newest_child,
)

_WELL_VISITED_SHARE = 0.05  # of the root's visits


@compiled
def begin(forest: Forest, number: int, budget: int, keep: bool, root_nodes: int) -> None:
    """Start a search of `forest.roots[number]`.

    With `keep`, it reuses the tree, whose root must be that position already. `root_nodes` limits
    `survey_root`.
    """
    tree, settings = tree_of(forest, number), forest.settings
    copy_board(forest.roots[number], forest.work.boards[0])
    if settings.tactics:
        proof, count = tactics.survey_root(forest.work, root_nodes, forest.moves)
    else:
        proof, count = tactics.survey(forest.work, tactics.RULES_ONLY, forest.moves)
    if proof == UNPROVEN:
        limit = ROOT_FACTOR * settings.threat_nodes
        move, plies = tactics.prove(forest.prover, forest.roots[number], limit)
        if move != NO_MOVE:
            proof, count, forest.moves[0] = win_in(plies), 1, move
    root = tree.nodes[ROOT]
    if not keep or proof != UNPROVEN or root.state == SETTLED:
        clear(tree)
    root.player = to_move(forest.roots[number])
    if root.state == NEW and proof == UNPROVEN and chances(forest.roots[number], forest.outputs):
        expand_chance(tree, root, forest.moves[:count], forest.outputs)
    elif root.state == NEW:
        expand_without_net(tree, root, proof, forest.moves[:count], settings.tactics)
    tree.head.budget, tree.head.started, tree.head.prepared = budget, 0, False


@compiled
def is_done(tree: Tree, hurry: bool) -> bool:
    """With `hurry`, a forced move gets one simulation, which only fetches its value."""
    root, head = tree.nodes[ROOT], tree.head
    if root.proof != UNPROVEN:
        return True
    if root.state in (NEW, WAITING):
        return False
    if head.started < (min(1, head.budget) if hurry and root.state == FORCED else head.budget):
        return False
    if root.state == CHANCE:
        return head.started > 0
    # If every move tried so far is refuted, go on until one is not, or the loss is proven.
    index = first = newest_child(root)
    while index != NO_NODE and is_refuted(root, tree.nodes[index]):
        index = tree.nodes[index].sibling
    return index != NO_NODE or first == NO_NODE


@compiled
def best_child(tree: Tree, settings: Settings) -> int:
    """The move that achieves a proof, or else the most visited. NO_NODE if none was tried.

    With `lcb_factor`, the well visited moves compete on their value, less a margin for its error.
    """
    root, weight = tree.nodes[ROOT], value_weight(tree, settings.gumbel_scale)
    is_a_choice = root.state != CHANCE
    cautious = is_a_choice and settings.lcb_factor > 0 and not settings.gumbel
    well_visited = _WELL_VISITED_SHARE * root.searched
    best, best_rank = NO_NODE, (UNPROVEN - 1, 0.0, 0.0)
    index = root.first_child
    while index != NO_NODE:
        child = tree.nodes[index]
        is_settled = root.proof != UNPROVEN or (is_a_choice and is_refuted(root, child))
        exact = move_proof(root, child) if is_settled else 0
        visits = float(child.visits)
        tie_break = noisy_score(root, child, weight) if settings.gumbel else move_value(root, child)
        if cautious and visits > well_visited:
            tie_break -= settings.lcb_factor / math.sqrt(visits)
            visits = well_visited + 1
        rank = (np.int64(exact), float(visits), float(tie_break))
        if rank > best_rank:
            best, best_rank = index, rank  # type: ignore[assignment]
        index = child.sibling
    return best


@compiled
def best_move(tree: Tree, settings: Settings) -> int:
    root, best = tree.nodes[ROOT], best_child(tree, settings)
    may_choose_another = root.state != CHANCE and root.tried < root.edges
    if best == NO_NODE or (may_choose_another and is_refuted(root, tree.nodes[best])):
        return edges_of(tree, root)[root.tried].move  # the highest prior, or a proof's move
    return tree.nodes[best].move


@compiled
def chosen_value(tree: Tree, settings: Settings) -> tuple[float, float]:
    """The position's value for the player to move, and its chance of a draw: the best move's.

    The root's own mean is too low, since it includes every bad move that the search tried.
    """
    root, best = tree.nodes[ROOT], best_child(tree, settings)
    if root.proof != UNPROVEN or best == NO_NODE or is_refuted(root, tree.nodes[best]):
        return root.value, root.draw
    return move_value(root, tree.nodes[best]), tree.nodes[best].draw


@compiled
def search_policy(tree: Tree, settings: Settings, policy: NDArray[np.float32]) -> None:
    """Write the training target into `policy` [actions], all zero so far. A lost root has none."""
    root = tree.nodes[ROOT]
    edges = edges_of(tree, root)
    if root.proof != UNPROVEN and root.value < 0:
        return
    if root.state in (SETTLED, FORCED):
        for index in range(len(edges)):
            policy[edges[index].move] = 1
    elif root.proof != UNPROVEN:
        index = root.first_child
        while index != NO_NODE:
            child = tree.nodes[index]
            policy[child.move] = move_proof(root, child) == root.proof
            index = child.sibling
    elif settings.gumbel:
        improved_policy(tree, settings.gumbel_scale, policy)
    else:
        visit_policy(tree, policy)
    total = max(policy.sum(), 1e-30)
    for move in range(len(policy)):
        policy[move] /= total
