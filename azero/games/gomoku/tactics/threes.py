"""Victory by continuous threats (VCT): fours and open threes, until no defence is left.

Each win found is certain, because the defender gets every reply that `survey` cannot rule out.
Finding none proves nothing. This is proof-number search (Allis et al. 1994): each position has a
cost, the work that its proof still seems to need, and the cheapest proof is always pursued.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.games import tactics as any_tactics
from azero.games.gomoku.board import (
    DIRECTION_BITS,
    MAKES_FOUR,
    MAKES_OPEN_THREE,
    NO_CELL,
    copy_board,
    empty_count,
    legal_cells,
    play,
    to_move,
)
from azero.games.gomoku.rules import GomokuRules
from azero.games.gomoku.tactics.fours import Workspace, new_workspace
from azero.games.gomoku.tactics.survey import survey
from azero.games.gomoku.tactics.threats import makes
from azero.games.proof import DRAW, UNPROVEN, WIN
from azero.games.tactics import AT_LEAF, THREATS
from azero.jit.compiled import Struct, compiled, implements

GOAL = np.dtype(
    [
        ("parent", np.int32),
        ("first_child", np.int32),  # the others follow it
        ("children", np.int16),
        ("move", np.int16),  # the one that led here
        ("cost", np.float32),  # 0 once the attacker's win is proven
        ("plies", np.int32),  # to that win
    ]
)
_MAX_GOALS = 1 << 16
_HOPELESS = 1e9
# First guesses at a cost, fitted to find the most wins in positions from self-play. They decide
# only what is tried first.
_REPLY_COST, _THREAT_COST, _DEARER_A_PLY = 0.67, 41.0, 0.1
_FOUR, _THREE, _TWO, _FOLLOW_UP = 1.0, 0.6, 0.13, 0.33
_MOST_THREES = 2.4  # in one direction: a third line adds less than the second did


class Prover(NamedTuple):
    work: Workspace
    goals: Struct  # [_MAX_GOALS]: a tree, with its root first
    moves: NDArray[np.int16]  # [cells + 1]: scratch
    spent: NDArray[np.int64]  # [1]: the goals expanded so far, by all searches


def new_prover(game: GomokuRules) -> Prover:
    moves = np.zeros(game.cells + 1, np.int16)
    return Prover(new_workspace(game), np.empty(_MAX_GOALS, GOAL), moves, np.zeros(1, np.int64))


@implements(any_tactics.prove, Prover)
@compiled
def continuous_threats(prover: Prover, start: Struct, node_limit: int) -> tuple[int, int]:
    """A winning first move and the plies to the win, or NO_CELL. `survey` left `start` unproven."""
    goals, board, used = prover.goals, prover.work.boards[0], 1
    root = goals[0]
    root.children = 0
    for _ in range(node_limit):
        copy_board(start, board)
        index, depth, last_threat = 0, 0, NO_CELL
        while goals[index].children:
            index = _most_urgent(goals, goals[index], depth % 2 == 0)
            play(board, goals[index].move)
            last_threat = last_threat if depth % 2 else goals[index].move
            depth += 1
        goals[index].first_child = used
        _expand(prover, index, depth, last_threat)
        used += goals[index].children
        prover.spent[0] += 1
        for level in range(depth, -1, -1):
            _update(goals, goals[index], level % 2 == 0)
            index = goals[index].parent
        if root.cost == 0:
            return goals[_most_urgent(goals, root, True)].move, root.plies
        if root.cost >= _HOPELESS or used + board.cells > len(goals):
            break
    return NO_CELL, 0


@compiled
def threats_and_replies(prover: Prover, out: np.ndarray) -> int:
    """List the win that `continuous_threats` has just found, as far as `survey` cannot see it.

    The defender holds out for as long as it can.
    """
    goals, index, count = prover.goals, 0, 0
    while goals[index].children:
        goal = goals[index]
        index = _most_urgent(goals, goal, True)
        if count % 2:
            for reply in range(goal.first_child, goal.first_child + goal.children):
                if goals[reply].plies > goals[index].plies:
                    index = reply
        out[count] = goals[index].move
        count += 1
    return count


@compiled
def _most_urgent(goals: Struct, goal: Struct, attacking: bool) -> int:
    """The attacker's cheapest threat, or the reply that is dearest to refute."""
    best, sign = goal.first_child, 1 if attacking else -1
    for index in range(best + 1, best + goal.children):
        if sign * goals[index].cost < sign * goals[best].cost:
            best = index
    return best


@compiled
def _update(goals: Struct, goal: Struct, attacking: bool) -> None:
    """One threat that wins is enough, but every reply must be refuted."""
    if goal.children and attacking:
        best = goals[_most_urgent(goals, goal, True)]
        goal.cost, goal.plies = best.cost, best.plies + 1
    elif goal.children:
        goal.cost = goal.plies = 0
        for index in range(goal.first_child, goal.first_child + goal.children):
            goal.cost += goals[index].cost
            goal.plies = max(goal.plies, goals[index].plies + 1)


@compiled
def _expand(prover: Prover, index: int, depth: int, last_threat: int) -> None:
    """Settle a goal, or give it the attacker's threats or the defender's replies as children."""
    board, goal, attacking = prover.work.boards[0], prover.goals[index], depth % 2 == 0
    proof, count = survey(prover.work, AT_LEAF if attacking else THREATS, prover.moves)
    goal.cost = _HOPELESS
    if proof != UNPROVEN:
        if proof != DRAW and (proof > DRAW) == attacking:
            goal.cost, goal.plies = 0, WIN - abs(proof)
        return
    legal = legal_cells(board, prover.work.options[0]) if board.fouls else empty_count(board)
    if not attacking and count == legal:  # nothing is threatened
        return
    for move in prover.moves[:count]:
        cost = 1.0 if attacking else _REPLY_COST
        if attacking and count > 1:  # a forced block need not be a threat: an old one may stand
            if not makes(board, to_move(board), move, MAKES_FOUR | MAKES_OPEN_THREE):
                continue
            cost += _THREAT_COST * math.exp(-_promise(board, move, last_threat))
        child = prover.goals[goal.first_child + goal.children]
        child.parent, child.move, child.children, child.plies = index, move, 0, 0
        child.cost = cost * (1 + _DEARER_A_PLY * depth)
        goal.children += 1


@compiled
def _promise(board: Struct, move: int, last_threat: int) -> float:
    """A threat promises more if it builds in other directions too, or on the threat before."""
    promise = 0.0
    for direction in range(4):
        counters = board.threats[to_move(board), move] >> DIRECTION_BITS * direction
        fours, threes, twos = counters >> 4 & 15, counters >> 8 & 15, counters >> 12 & 15
        if fours:
            promise += _FOUR
        elif threes:
            promise += _THREE * min(threes, _MOST_THREES)
        else:
            promise += _TWO * twos
    dx = abs(move % board.width - last_threat % board.width)
    dy = abs(move // board.width - last_threat // board.width)
    in_line = (dx == 0 or dy == 0 or dx == dy) and max(dx, dy) < board.connect
    if in_line or last_threat == NO_CELL:
        promise += _FOLLOW_UP
    return promise
