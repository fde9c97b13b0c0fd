"""Drives the neural search for one game in play: a forest of one tree, kept from move to move."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from azero.game.board import load, new_boards
from azero.game.compiled import compiled
from azero.game.position import Position
from azero.game.proof import UNPROVEN, proof_name, step_back
from azero.game.rules import Game
from azero.search.analysis import Analysis, Candidate, Limits
from azero.search.clock import DEFAULT_MEMORY, Clock
from azero.search.forest import (
    Evaluator,
    Forest,
    Settings,
    bytes_per_evaluation,
    evaluate_batch,
    new_forest,
    tree_of,
)
from azero.search.report import summarise
from azero.search.rng import new_rng
from azero.search.root import begin, best_move, is_done
from azero.search.simulation import COLLIDED, absorb, simulate
from azero.search.tree import NO_NODE, ROOT, SETTLED, Tree, find_child, keep_subtree

_MAX_CACHE_BYTES = 64 << 20
_VISITS_PER_LEAF = 32  # a batch grows with the tree: in a small one, virtual losses mislead
# The clock is read between steps, so a step is bounded even if no leaf needs the net: in its
# simulations, and in the goals of `continuous_threats` for each place in the batch.
_SIMS_PER_STEP, _GOALS_PER_LEAF = 256, 64
_UNLIMITED = 1 << 30


class NeuralSearch:
    def __init__(
        self, game: Game, evaluator: Evaluator, planes: int, settings: Settings, batch: int = 8
    ) -> None:
        self._game, self._evaluator, self._planes = game, evaluator, planes
        self._settings, self._batch = settings, batch
        self._empty = new_boards(game, 1)[0]
        self._rng = new_rng(0)
        self._sims_per_second = 2000.0  # Gumbel must plan its rounds, even against a clock
        self._allocate(DEFAULT_MEMORY)

    def seed(self, seed: int) -> None:
        """Forget the tree and the cache too, since both shape the next search."""
        self._rng[:] = new_rng(seed)
        self._forest.cache.keys[:] = 0
        self._searched: tuple[int, ...] | None = None

    def warm_up(self) -> None:
        """Load all the compiled code now, and not on some move's clock."""
        start = Position(self._game)
        self.report(start, self.search(start, Limits(sims=2)))
        find_child(self._tree, ROOT, 0)
        self._keep_subtree(ROOT)
        self.seed(0)

    def search(self, position: Position, limits: Limits, hurry: bool = False) -> int:
        """Grow the tree, and return its best move. With `hurry`, a forced move is just played."""
        clock = Clock(limits)
        memory = limits.memory or DEFAULT_MEMORY
        if not self._memory <= memory < 2 * self._memory:
            self._allocate(memory)
        forest, budget = self._forest, _UNLIMITED if limits.sims is None else limits.sims
        if self._settings.gumbel and limits.seconds is not None:
            budget = min(budget, int(0.9 * limits.seconds * self._sims_per_second))
        load(position, self._empty, forest.roots[0])
        begin(forest, 0, budget, self._move_root_to(position))
        self._evaluations, done = 0, False
        outputs = evaluate_batch(forest, self._game, self._evaluator)
        while not done:
            done = _step(forest, outputs, hurry, self._evaluations > 0 and clock.expired())
            outputs = evaluate_batch(forest, self._game, self._evaluator)
            self._evaluations += len(outputs)
            done = done or (len(outputs) == 0 and clock.expired())
        self._searched, self._seconds = position.moves, clock.elapsed()
        if self._tree.head["started"] >= _VISITS_PER_LEAF:
            self._sims_per_second = self._tree.head["started"] / self._seconds
        return best_move(self._tree, self._settings)

    def report(self, position: Position, move: int) -> Analysis:
        """The last search in full."""
        root = self._tree.nodes[ROOT]
        value, draw = float(np.clip(root["value"], -1, 1)), float(root["draw"])
        moves, line = summarise(self._children, ROOT, move)
        return Analysis(
            position,
            move,
            value,
            (max(0.0, 1 - draw + value) / 2, draw, max(0.0, 1 - draw - value) / 2),
            proof_name(root["proof"]),
            int(self._tree.head["started"]),
            self._evaluations,
            self._seconds,
            moves,
            line,
        )

    def _allocate(self, memory: int) -> None:
        self._memory = memory * 9 // 10  # so that a slightly lower limit next time keeps the tree
        cache_bytes = min(self._memory // 4, _MAX_CACHE_BYTES)
        self._forest = forest = new_forest(
            self._game,
            self._settings,
            planes=self._planes,
            games=1,
            batch=self._batch,
            evaluations=max(16, (self._memory - cache_bytes) // bytes_per_evaluation(self._game)),
            cache_bytes=cache_bytes,
            seed=0,
        )._replace(rng=self._rng)
        self._tree = Tree(forest.heads[0], forest.nodes[0], forest.edges[0])
        self._searched = None

    def _move_root_to(self, position: Position) -> bool:
        """Keep the subtree of `position`, if it follows from the last one and the tree has it."""
        searched, self._searched = self._searched, None
        if searched is None or self._settings.gumbel:  # Gumbel's rounds assume a fresh root
            return False
        if len(position.moves) <= len(searched) or position.moves[: len(searched)] != searched:
            return False
        index = ROOT
        for move in position.moves[len(searched) :]:
            index = find_child(self._tree, index, move)
            if index == NO_NODE:
                return False
        self._keep_subtree(index)
        return True

    def _keep_subtree(self, root: int) -> None:
        keep_subtree(self._tree, root, np.empty(self._tree.head["nodes_used"], np.int32))

    def _children(self, index: int) -> Iterator[tuple[Candidate, int | None]]:
        nodes = self._tree.nodes
        node, child = nodes[index], int(nodes[index]["first_child"])
        while child != NO_NODE:
            found = nodes[child]
            proof = step_back(int(found["proof"])) if self._settings.tactics else UNPROVEN
            value = float(np.clip(-found["value"], -1, 1)) if found["visits"] else None
            move, prior, visits = int(found["move"]), float(found["prior"]), int(found["visits"])
            yield Candidate(move, prior, visits, value, proof_name(proof)), child
            child = int(found["sibling"])
        if index == ROOT:
            untried = self._tree.edges[node["first_edge"] :][node["tried"] : node["edges"]]
            for move, prior in untried.tolist():
                if node["state"] == SETTLED:  # the net was never asked, so there is no prior
                    value = float(node["value"])
                    yield Candidate(move, None, 0, value, proof_name(node["proof"])), None
                else:
                    yield Candidate(move, prior, 0, None), None


@compiled
def _step(forest: Forest, outputs: NDArray[np.float32], hurry: bool, expired: bool) -> bool:
    """Take the last batch's outputs and gather the next. Returns whether the search is over."""
    absorb(forest, outputs)
    tree, cells = tree_of(forest, 0), forest.roots[0].cells
    if expired or is_done(tree, cells, hurry):
        return True
    leaves = min(1 + tree.nodes[ROOT].visits // _VISITS_PER_LEAF, len(forest.batch.leaves))
    spent = forest.prover.spent
    allowance = spent[0] + _GOALS_PER_LEAF * len(forest.batch.leaves)
    for _ in range(_SIMS_PER_STEP):
        collided = simulate(forest, 0) == COLLIDED
        full = forest.batch.size[0] == leaves or spent[0] >= allowance
        if collided or full or is_done(tree, cells, hurry):
            break
    return False
