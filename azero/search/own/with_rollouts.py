"""A user's `score` as the selection rule of rollout MCTS. The tree's `stats` are its table."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.games.board import Trail
from azero.jit.compiled import Struct, compiled, implements
from azero.search.own.calls import HUGE, Scorer, Table, best_column
from azero.search.own.definition import AMAF_N, AMAF_Q, PRIOR, VARIANCE, Definition, N, Q
from azero.search.selection import learn, select
from azero.search.uct_tree import NO_NODE, Layout, UctTree


class RolloutScore(NamedTuple):
    scorer: Scorer
    untried: Table  # [rows, 1]: it stands for every untried move, unless they are listed
    trail: Trail  # of the playout, if AMAF is wanted
    played: NDArray[np.bool_]  # [2, actions]: scratch, for each player's moves in a simulation
    lists_every_move: bool

    def layout(self) -> Layout:
        return Layout(len(self.untried), np.float64, -1.0, self.lists_every_move)


def rollout_score(definition: Definition, scorer: Scorer, trail: Trail) -> RolloutScore:
    last_row = AMAF_N if definition.wants_amaf else max([N, *np.flatnonzero(scorer.wants)])
    played = np.zeros((2, len(scorer.scores)), np.bool_)
    untried = np.zeros((last_row + 1, 1))
    return RolloutScore(scorer, untried, trail, played, definition.tells_untried_moves_apart)


@implements(select, RolloutScore)
def _select(rule: RolloutScore, tree: UctTree, parent: int) -> int:
    """NO_NODE asks for an untried move: the first of those listed, or else any."""
    node, scorer = tree.nodes[parent], rule.scorer
    if node.children == 0:  # The moves do not differ yet.
        return NO_NODE
    first, value = node.first_child, node.total / node.visits
    count = node.options if tree.lists_every_move else node.children
    if scorer.wants[PRIOR]:
        rule.untried[PRIOR, 0] = 1 / node.options
        for index in range(first, first + count):
            tree.stats[PRIOR, index] = 1 / node.options
    untried = -2 * HUGE
    if count < node.options:
        _, untried = best_column(scorer, rule.untried, 0, 1, value, node.visits)
        if untried == HUGE:
            return NO_NODE
    best, score = best_column(scorer, tree.stats, first, count, value, node.visits)
    if best >= node.children:
        _swap_untried(tree, first + node.children, first + best)
        return NO_NODE
    return NO_NODE if untried >= score else first + best


@compiled
def _swap_untried(tree: UctTree, one: int, other: int) -> None:
    tree.nodes[one].move, tree.nodes[other].move = tree.nodes[other].move, tree.nodes[one].move
    for row in tree.stats:
        row[one], row[other] = row[other], row[one]


@implements(learn, RolloutScore)
def _learn(rule: RolloutScore, tree: UctTree, path: NDArray[np.int32], value: float) -> None:
    player = tree.nodes[path[-1]].player
    for depth in range(1, len(path)):
        index = path[depth]
        visits = tree.stats[N, index] = tree.nodes[index].visits
        if rule.scorer.wants[VARIANCE]:
            result = value if tree.nodes[path[depth - 1]].player == player else -value
            known = tree.stats[VARIANCE, index]
            tree.stats[VARIANCE, index] = new_variance(known, tree.stats[Q, index], visits, result)
    if len(tree.stats) > AMAF_N:
        _learn_amaf(rule, tree, path, value)


@compiled
def new_variance(variance: float, mean: float, count: int, result: float) -> float:
    """Welford's update. The `mean` and the `count` already include the `result`."""
    return variance * (count - 1) / count + (result - mean) ** 2 / max(count - 1, 1)


@compiled
def _learn_amaf(rule: RolloutScore, tree: UctTree, path: NDArray[np.int32], value: float) -> None:
    """All moves as first: each move gets the result if its player made it at any later time."""
    played, trail, player = rule.played, rule.trail, tree.nodes[path[-1]].player
    played[:] = False
    for ply in range(trail.length[0]):
        played[trail.movers[ply], trail.moves[ply]] = True
    trail.length[0] = 0
    for depth in range(len(path) - 2, -1, -1):
        node: Struct = tree.nodes[path[depth]]
        played[node.player, tree.nodes[path[depth + 1]].move] = True
        result = value if node.player == player else -value
        for index in range(
            node.first_child, node.first_child + node.options * (not node.is_chance)
        ):
            if played[node.player, tree.nodes[index].move]:
                tree.stats[AMAF_N, index] += 1
                change = (result - tree.stats[AMAF_Q, index]) / tree.stats[AMAF_N, index]
                tree.stats[AMAF_Q, index] += change
