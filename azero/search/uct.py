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
    playout,
    random_move,
    to_move,
)
from azero.games.proof import DRAW, UNPROVEN, WIN, conclude, conclude_chance, proof_value, step_back
from azero.games.tactics import AT_LEAF, THREATS, Workspace, survey
from azero.jit.compiled import Struct, compiled, implements
from azero.jit.rng import Rng, random_below
from azero.search.selection import Rule, select

ROOT, NO_NODE = 0, -1
_NEVER = -1e9  # the mean of a move that is proven to lose: no parent will choose it

UCT_NODE = np.dtype(
    [
        ("visits", np.int32),
        ("total", np.int32),  # the sum of results, for the player who made the move
        ("first_child", np.int32),  # siblings lie side by side, so selection is one vector loop
        ("children", np.int16),
        ("options", np.int16),  # moves to choose from, tried or not
        ("move", np.int16),
        ("proof", np.int16),  # for `player`
        ("player", np.int8),  # who is to move after the move
        ("is_chance", np.bool_),  # whether that is a roll, and no choice
    ]
)


class Ucb1(NamedTuple):
    c: float = 1.4  # about sqrt(2), on values from -1 to 1


class UctTree(NamedTuple):
    nodes: Struct  # [nodes]
    mean: NDArray[np.float32]  # [nodes]: total / visits
    spread: NDArray[np.float32]  # [nodes]: 1 / sqrt(visits)
    used: NDArray[np.int64]  # [1]: nodes handed out
    scores: NDArray[np.float32]  # [actions]: room for `select` to work in


class UctScratch(NamedTuple):
    boards: Struct  # [2]: the root, and the one that a simulation plays on
    path: NDArray[np.int32]  # [max_plies + 1]: the nodes that this simulation passed
    moves: MoveList
    odds: Odds
    tried: NDArray[np.bool_]  # [actions]
    rng: Rng


class UctTactics(NamedTuple):
    root: Struct
    work: Workspace


@compiled
def run_simulations(
    tree: UctTree, scratch: UctScratch, tactics: UctTactics | None, rule: Rule, count: int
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
        while (node.children == node.options or node.is_chance) and node.proof == UNPROVEN:
            if node.is_chance:
                new_move = random_move(board, scratch.rng, scratch.moves, scratch.odds)
                child = _find_child(tree, node, new_move)
                if child == NO_NODE:
                    break
            else:
                child = select(rule, tree, path[depth])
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
            depth += 1
            path[depth] = _add_child(tree, node, new_move)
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
            value = playout(board, scratch.rng, scratch.moves, scratch.odds)
        else:
            value = proof_value(node.proof)

        # Backup
        nodes[ROOT].visits += 1
        for level in range(depth):
            mover = nodes[path[level]].player
            _add_result(tree, path[level + 1], value if mover == node.player else -value)
        if tactics is not None:
            _spread_proof(tree, path, depth)


@implements(select, Ucb1)
def _select_ucb1(rule: Ucb1, tree: UctTree, parent: int) -> int:
    """The child with the highest Q + c sqrt(ln N / n)."""
    node, scores = tree.nodes[parent], tree.scores
    first, count = node.first_child, node.children
    mean, spread = tree.mean[first : first + count], tree.spread[first : first + count]
    weight, best = np.float32(rule.c * math.sqrt(math.log(node.visits))), np.float32(2 * _NEVER)
    for index in range(count):
        score = weight * spread[index] + mean[index]
        scores[index] = score
        best = score if score > best else best
    chosen = count
    for index in range(count):  # no early exit, so that this loop is vectorised too
        chosen = min(chosen, index if scores[index] == best else count)
    return first + chosen


@compiled
def _find_child(tree: UctTree, node: Struct, move: int) -> int:
    for index in range(node.first_child, node.first_child + node.children):
        if tree.nodes[index].move == move:
            return index
    return NO_NODE


@compiled
def _untried_move(tree: UctTree, node: Struct, scratch: UctScratch) -> int:
    """A random one of `scratch.moves` that is not yet a child."""
    children, tried = tree.nodes[node.first_child :][: node.children], scratch.tried
    for move in range(len(tried)):
        tried[move] = False
    for index in range(len(children)):
        tried[children[index].move] = True
    while True:
        move = scratch.moves[random_below(scratch.rng, node.options)]
        if not tried[move]:
            return move


@compiled
def _add_child(tree: UctTree, node: Struct, move: int) -> int:
    """Siblings move to a block twice the size when theirs is full, as a list's items do."""
    count = node.children
    if count & (count - 1) == 0:
        old, new = node.first_child, tree.used[0]
        for index in range(count):
            tree.nodes[new + index] = tree.nodes[old + index]
            tree.mean[new + index] = tree.mean[old + index]
            tree.spread[new + index] = tree.spread[old + index]
        node.first_child = new
        tree.used[0] += min(max(1, 2 * count), node.options)
    node.children += 1
    child = tree.nodes[node.first_child + count]
    child.visits = child.total = child.first_child = child.children = 0
    child.move = move
    return node.first_child + count


@compiled
def _add_result(tree: UctTree, index: int, value: int) -> None:
    node = tree.nodes[index]
    node.visits += 1
    node.total += value
    tree.mean[index] = node.total / node.visits
    tree.spread[index] = 1 / math.sqrt(node.visits)


@compiled
def _spread_proof(tree: UctTree, path: NDArray[np.int32], depth: int) -> None:
    """MCTS-Solver: carry the leaf's proof, if it has one, as far up the path as it decides."""
    while depth > 0 and tree.nodes[path[depth]].proof != UNPROVEN:
        node, child = tree.nodes[path[depth - 1]], tree.nodes[path[depth]]
        proof = step_back(child.proof, child.player, node.player)
        tree.mean[path[depth]] = _NEVER if proof < DRAW else proof_value(proof)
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
