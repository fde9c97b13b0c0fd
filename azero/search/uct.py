"""Rollout MCTS, compiled: UCT with one uniformly random playout for each new leaf.

This is the yardstick. Unless tactics are switched on, it knows nothing but the rules. Where chance
moves, each simulation rolls afresh, so the mean of their results tends to the expectation.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.games.board import (
    NO_MOVE,
    MoveList,
    Odds,
    chances,
    copy_board,
    legal_moves,
    outcome,
    play,
    random_move,
    to_move,
)
from azero.games.proof import DRAW, UNPROVEN, WIN, conclude, conclude_chance, proof_value, step_back
from azero.games.tactics import AT_LEAF, THREATS, Workspace, survey
from azero.jit.compiled import Struct, compiled, implements, inlined
from azero.jit.rng import Rng, random_below, shuffle
from azero.search.playouts import Playouts, play_out
from azero.search.selection import Rule, first_highest, learn, select
from azero.search.uct_tree import (
    MEAN,
    NO_NODE,
    ROOT,
    Layout,
    UctTree,
    add_child,
    find_child,
    list_moves,
)

_SPREAD = 1  # Ucb1's own row of the tree's `stats`: 1 / sqrt(visits)
_NEVER = -1e9


class Ucb1(NamedTuple):
    c: float = 1.4  # about sqrt(2), on values from -1 to 1

    def layout(self) -> Layout:
        return Layout(rows=2, dtype=np.float32, refuted=_NEVER, lists_every_move=False)


class UctScratch(NamedTuple):
    boards: Struct  # [2]: the root, and the one that a simulation plays on
    path: NDArray[np.int32]  # [max_plies + 1]: the nodes that this simulation passed
    depth: NDArray[np.int64]  # [1]: how far down it has come, in case a user's rule fails
    moves: MoveList
    odds: Odds
    tried: NDArray[np.bool_]  # [actions]
    rng: Rng


class UctTactics(NamedTuple):
    root: Struct
    work: Workspace


@compiled
def run_simulations(
    tree: UctTree,
    scratch: UctScratch,
    tactics: UctTactics | None,
    rule: Rule,
    playouts: Playouts,
    count: int,
) -> None:
    nodes, path, board = tree.nodes, scratch.path, scratch.boards[1]
    for _ in range(count):
        if nodes[ROOT].proof != UNPROVEN:
            return
        copy_board(scratch.boards[0], board)
        if tactics is not None:
            copy_board(tactics.root, tactics.work.boards[0])

        # Selection
        node, depth, new_move = nodes[ROOT], 0, NO_MOVE
        while node.proof == UNPROVEN:
            scratch.depth[0] = depth
            if node.is_chance:
                new_move = random_move(board, scratch.rng, scratch.moves, scratch.odds)
                child = find_child(tree, node, new_move)
            else:
                child = select(rule, tree, path[depth])
            if child == NO_NODE:
                break
            depth += 1
            path[depth], node = child, nodes[child]
            play(board, node.move)
            if tactics is not None:
                play(tactics.work.boards[0], node.move)

        # Expansion. Once memory is full the tree stops growing, and the search goes on.
        if node.proof == UNPROVEN and tree.used[0] + node.options <= len(nodes):
            if not node.is_chance:
                if tactics is not None:
                    survey(tactics.work, THREATS, scratch.moves)
                else:
                    legal_moves(board, scratch.moves)
                new_move = _untried_move(tree, node, scratch)
            scratch.depth[0] = depth = depth + 1
            path[depth] = add_child(tree, node, new_move)
            node = nodes[path[depth]]
            play(board, node.move)
            node.player = to_move(board)
            if tactics is not None:
                play(tactics.work.boards[0], node.move)
                node.proof, node.options = survey(tactics.work, AT_LEAF, scratch.moves)
            else:
                node.proof = outcome(board)
                node.options = legal_moves(board, scratch.moves) if node.proof == UNPROVEN else 0
            node.is_chance = node.proof == UNPROVEN and chances(board, scratch.odds)

        # Simulation
        if node.proof == UNPROVEN:
            value = play_out(playouts, board, scratch.rng, scratch.moves, scratch.odds)
        else:
            value = proof_value(node.proof)

        # Backup
        _back_up(tree, path[: depth + 1], value)
        learn(rule, tree, path[: depth + 1], value)
        if tactics is not None:
            _spread_proof(tree, path, depth)


@implements(select, Ucb1)
def _select_ucb1(rule: Ucb1, tree: UctTree, parent: int) -> int:
    """The child with the highest Q + c sqrt(ln N / n). NO_NODE asks for an untried move."""
    node, scores = tree.nodes[parent], tree.scores
    first, count = node.first_child, node.children
    if count < node.options:
        return NO_NODE
    mean = tree.stats[MEAN][first : first + count]
    spread = tree.stats[_SPREAD][first : first + count]
    weight = np.float32(rule.c * math.sqrt(math.log(node.visits)))
    for index in range(count):
        scores[index] = weight * spread[index] + mean[index]
    return first + first_highest(scores, count)


@implements(learn, Ucb1)
def _learn_spreads(rule: Ucb1, tree: UctTree, path: NDArray[np.int32], value: float) -> None:
    for index in path[1:]:
        tree.stats[_SPREAD, index] = 1 / math.sqrt(tree.nodes[index].visits)


@inlined
def _untried_move(tree: UctTree, node: Struct, scratch: UctScratch) -> int:
    """A random one of `scratch.moves` that is not yet a child, unless the rule has chosen."""
    if tree.lists_every_move:
        if node.children == 0:
            shuffle(scratch.rng, scratch.moves[: node.options])
            list_moves(tree, node, scratch.moves)
        return tree.nodes[node.first_child + node.children].move
    children, tried = tree.nodes[node.first_child :][: node.children], scratch.tried
    for move in range(len(tried)):
        tried[move] = False
    for index in range(len(children)):
        tried[children[index].move] = True
    while True:
        move = scratch.moves[random_below(scratch.rng, node.options)]
        if not tried[move]:
            return move


@inlined
def _back_up(tree: UctTree, path: NDArray[np.int32], value: int) -> None:
    """`value` is for the player to move at the path's last node."""
    player = mover = tree.nodes[path[-1]].player
    for index in path:
        node = tree.nodes[index]
        node.visits += 1
        node.total += value if node.player == player else -value
        tree.stats[MEAN, index] = (
            node.total if node.player == mover else -node.total
        ) / node.visits
        mover = node.player


@compiled
def _spread_proof(tree: UctTree, path: NDArray[np.int32], depth: int) -> None:
    """MCTS-Solver: carry the leaf's proof, if it has one, as far up the path as it decides."""
    while depth > 0 and tree.nodes[path[depth]].proof != UNPROVEN:
        node, child = tree.nodes[path[depth - 1]], tree.nodes[path[depth]]
        proof = step_back(child.proof, child.player, node.player)
        tree.stats[MEAN, path[depth]] = tree.refuted if proof < DRAW else proof_value(proof)
        depth -= 1
        best, worst, unproven = UNPROVEN, WIN, node.options
        for index in range(node.first_child, node.first_child + node.children):
            child = tree.nodes[index]
            proof = step_back(child.proof, child.player, node.player)
            best, worst = max(best, proof), min(worst, proof)
            unproven -= child.proof != UNPROVEN
        if node.is_chance:
            node.proof = conclude_chance(best, worst, unproven)
        else:
            node.proof = conclude(best, unproven)
