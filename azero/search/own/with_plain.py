"""A user's rules for the plain search, which `--trace` narrates."""

import statistics
from collections import defaultdict

import numpy as np

from azero.games.game import Moves
from azero.games.position import Position
from azero.search import plain
from azero.search.own.definition import Definition, faults_in
from azero.search.plain import Node, Score, Simulation

_Edge = tuple[Moves, int]  # a position, and one of its moves


def plain_move(definition: Definition, position: Position) -> int:
    with faults_in(lambda: position):
        return definition.move_in(
            position.state, position.to_move, np.array(position.legal_moves())
        )


class PlainScore:
    """A `plain.Scorer`. Each `Score` has all of its total in `q`."""

    def __init__(self, definition: Definition, c: float, has_a_net: bool) -> None:
        self._definition, self._c, self._has_a_net = definition, c, has_a_net
        self._results: dict[_Edge, list[float]] = defaultdict(list)
        self._amaf_results: dict[_Edge, list[float]] = defaultdict(list)
        self._known: dict[_Edge, dict[str, float]] = {}  # when each was last scored
        self.wanted = definition.wanted

    def given(self, node: Node, move: int) -> list[float]:
        """The arguments with which that move was last scored."""
        return [self._known[node.position.moves, move][name] for name in self.wanted]

    def __call__(self, node: Node) -> dict[int, Score]:
        scores, untried = {}, plain.untried_value(node) if self._has_a_net else 0.0
        for move, prior in node.priors.items():
            edge = node.position.moves, move
            results, amaf = self._results[edge], self._amaf_results[edge]
            self._known[edge] = known = {
                "q": node.q(move) if results else untried,
                "n": len(results),
                "prior": prior,
                "variance": statistics.pvariance(results) if results else 0.0,
                "amaf_q": statistics.fmean(amaf) if amaf else 0.0,
                "amaf_n": len(amaf),
                "parent_q": node.value,
                "parent_n": node.visits,
                "c": self._c,
            }
            with faults_in(lambda: node.position):
                scores[move] = Score(self._definition.score_of(known), 0, len(results), prior)
        return scores

    def learn(self, done: Simulation, end: Position) -> None:
        """`end` is where the simulation's playout ended, or else its leaf."""
        for node in done.path[:-1]:
            start, mover = node.position, node.position.to_move
            result = plain.seen_from(start, done.path[-1].position, done.value)
            self._results[start.moves, end.moves[len(start.moves)]].append(result)
            plies = range(len(start.moves), len(end.moves))
            for move in {end.moves[ply] for ply in plies if end.mover(ply) == mover}:
                self._amaf_results[start.moves, move].append(result)
