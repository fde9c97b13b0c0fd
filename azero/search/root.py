"""A neural search from the outside: how it starts, when it is done, and what it concludes."""

import numpy as np
from numpy.typing import NDArray

from azero.game import tactics
from azero.game.board import NO_CELL, copy_board
from azero.game.compiled import compiled
from azero.game.proof import UNPROVEN, step_back, win_in
from azero.game.threes import continuous_threats
from azero.search.forest import Forest, Settings, tree_of
from azero.search.gumbel import improved_policy, noisy_score, value_weight
from azero.search.proving import ROOT_FACTOR
from azero.search.puct import visit_policy
from azero.search.simulation import expand
from azero.search.tree import (
    FORCED,
    NEW,
    NO_NODE,
    ROOT,
    SETTLED,
    Tree,
    clear,
    edges_of,
    is_refuted,
)


@compiled
def begin(forest: Forest, game: int, budget: int, keep: bool) -> None:
    """Start a search of `forest.roots[game]`. With `keep`, the tree is already of that position."""
    tree, use_tactics = tree_of(forest, game), forest.settings.tactics
    copy_board(forest.roots[game], forest.work.boards[0])
    effort = tactics.ROOT if use_tactics else tactics.RULES_ONLY
    proof, count = tactics.survey(forest.work, effort, forest.moves)
    if proof == UNPROVEN:
        limit = ROOT_FACTOR * forest.settings.threat_nodes
        move, plies = continuous_threats(forest.prover, forest.roots[game], limit)
        if move != NO_CELL:
            proof, count, forest.moves[0] = win_in(plies), 1, move
    if not keep or proof != UNPROVEN or tree.nodes[ROOT].state in (NEW, SETTLED):
        clear(tree)
        expand(tree, tree.nodes[ROOT], proof, forest.moves[:count], use_tactics)
    tree.head.budget, tree.head.started, tree.head.prepared = budget, 0, False


@compiled
def is_done(tree: Tree, cells: int, hurry: bool) -> bool:
    """With `hurry`, a forced move gets one simulation, which only fetches its value."""
    root, head = tree.nodes[ROOT], tree.head
    if root.proof != UNPROVEN:
        return True
    if root.state == NEW:
        return False
    if head.nodes_used + 2 * cells > len(tree.nodes) or head.edges_used + 2 * cells > len(
        tree.edges
    ):
        return True
    if head.started < (min(1, head.budget) if hurry and root.state == FORCED else head.budget):
        return False
    # If every move tried so far is refuted, go on until one is not, or the loss is proven.
    index = root.first_child
    while index != NO_NODE and is_refuted(tree.nodes[index]):
        index = tree.nodes[index].sibling
    return index != NO_NODE or root.first_child == NO_NODE


@compiled
def best_child(tree: Tree, settings: Settings) -> int:
    """The move that achieves a proof, or else the most visited. NO_NODE if none was tried."""
    root, weight = tree.nodes[ROOT], value_weight(tree, settings.gumbel_scale)
    best, best_rank = NO_NODE, (UNPROVEN - 1, 0, 0.0)
    index = root.first_child
    while index != NO_NODE:
        child = tree.nodes[index]
        exact = step_back(child.proof) if root.proof != UNPROVEN or is_refuted(child) else 0
        tie_break = noisy_score(child, weight) if settings.gumbel else -child.value
        rank = (np.int64(exact), np.int64(child.visits), float(tie_break))
        if rank > best_rank:
            best, best_rank = index, rank  # type: ignore[assignment]
        index = child.sibling
    return best


@compiled
def best_move(tree: Tree, settings: Settings) -> int:
    root, best = tree.nodes[ROOT], best_child(tree, settings)
    if best == NO_NODE or (is_refuted(tree.nodes[best]) and root.tried < root.edges):
        return edges_of(tree, root)[root.tried].move  # the highest prior, or a proof's move
    return tree.nodes[best].move


@compiled
def search_policy(tree: Tree, settings: Settings, policy: NDArray[np.float32]) -> None:
    """Write the training target into `policy` [cells], all zero so far. A lost root has none."""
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
            policy[child.move] = step_back(child.proof) == root.proof
            index = child.sibling
    elif settings.gumbel:
        improved_policy(tree, settings.gumbel_scale, policy)
    else:
        visit_policy(tree, policy)
    total = max(policy.sum(), 1e-30)
    for cell in range(len(policy)):
        policy[cell] /= total
