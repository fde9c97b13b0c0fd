"""Drives the compiled UCT for one position at a time. Every search has a fresh tree."""

from collections.abc import Iterator

import numpy as np

from azero.games.board import MoveList, load
from azero.games.game import Game
from azero.games.position import Position
from azero.games.proof import UNPROVEN, proof_name, proof_value, step_back
from azero.games.tactics import Workspace, survey_root
from azero.jit.compiled import compiled
from azero.jit.rng import new_rng
from azero.search.analysis import Analysis, Candidate, Limits, Variation
from azero.search.clock import Clock
from azero.search.report import summarise, variations
from azero.search.selection import Rule
from azero.search.uct import ROOT, UCT_NODE, UctScratch, UctTactics, UctTree, run_simulations

_MAX_SIMS = 2**31 - 1  # a node counts its visits in 32 bits
_NODES_PER_SIM = 4  # at most, with the blocks that siblings have outgrown
_CHUNK, _TIMED_CHUNK = 4096, 128  # simulations between looks at the clock


class RolloutSearch:
    def __init__(self, game: Game, selection: Rule, use_tactics: bool = False) -> None:
        self._game, self._selection = game, selection
        backend = game.backend
        root = backend.new_boards(1)[0]
        self._tactics = UctTactics(root, backend.new_workspace()) if use_tactics else None
        self._tree = _new_tree(game, 1)
        self._proving_moves: list[int] = []  # where tactics settle the root without a tree
        self.seed(0)

    def seed(self, seed: int) -> None:
        self._seed, self._rng = seed, new_rng(seed)

    def search(self, position: Position, limits: Limits) -> int:
        """Grow a tree, and return its best move. One that is interrupted leaves no trace."""
        try:
            return self._search(position, limits)
        except BaseException:
            self.seed(self._seed)
            raise

    def _search(self, position: Position, limits: Limits) -> int:
        clock, game = Clock(limits), self._game
        sims = max(1, min(_MAX_SIMS if limits.sims is None else limits.sims, _MAX_SIMS))
        boards = position.game.backend.new_playout_boards(2)
        load(position.moves, boards[1], boards[0])
        scratch = UctScratch(
            boards,
            np.zeros(game.max_plies + 1, np.int32),
            np.zeros(game.actions + 1, np.int16),
            np.zeros(game.actions, np.float32),
            np.zeros(game.actions, np.bool_),
            self._rng,
        )
        root = self._plant(position, sims, clock.memory(), scratch, clock)
        chunk = _CHUNK if limits.seconds is None else _TIMED_CHUNK
        if not game.backend.is_compiled:  # One playout may then take many milliseconds.
            chunk = 1
        while True:
            count = min(chunk, sims - int(root["visits"]))
            run_simulations(self._tree, scratch, self._tactics, self._selection, count)
            if root["visits"] >= sims or root["proof"] != UNPROVEN or clock.expired():
                break
        self._seconds = clock.elapsed()
        return self._best_move()

    def report(self, position: Position, move: int) -> Analysis:
        """The last search in full."""
        root = self._tree.nodes[ROOT]
        moves, line = summarise(self._children, position, move, proof_name(root["proof"]))
        value = moves[0].value or 0
        if root["proof"] != UNPROVEN:
            value = proof_value(root["proof"])
        elif odds := position.chances:
            tried = sum(odds[each.move] for each in moves)
            value = sum(odds[each.move] * (each.value or 0) for each in moves) / tried
        return Analysis(
            position,
            move,
            float(value),
            proof=proof_name(root["proof"]),
            simulations=int(root["visits"]),
            seconds=self._seconds,
            moves=moves,
            line=line,
        )

    def lines(self, count: int) -> list[Variation]:
        return variations(self._children, self._best_move(), count)

    def _plant(
        self, position: Position, sims: int, memory: int, scratch: UctScratch, clock: Clock
    ) -> np.void:
        wanted = min(_NODES_PER_SIM * sims, memory // (UCT_NODE.itemsize + 8))
        if len(self._tree.nodes) != wanted + 4 * self._game.actions:
            self._tree = _new_tree(self._game, wanted + 4 * self._game.actions)
        proof, options = UNPROVEN, len(position.legal_moves())
        if self._tactics:
            for board in (self._tactics.root, self._tactics.work.boards[0]):
                load(position.moves, position.game.backend.new_boards(1)[0], board)
            proof, options = _survey_root(self._tactics.work, clock.root_nodes(), scratch.moves)
        self._proving_moves = scratch.moves[:options].tolist() if proof != UNPROVEN else []
        self._tree.used[0] = 1
        is_chance = position.chances is not None
        self._tree.nodes[ROOT] = (0, 0, 0, 0, options, 0, proof, position.to_move, is_chance)
        return self._tree.nodes[ROOT]

    def _best_move(self) -> int:
        """The most visited. With tactics, a proof comes first."""
        if self._proving_moves:
            return self._proving_moves[0]
        root = self._tree.nodes[ROOT]
        children = self._tree.nodes[root["first_child"] :][: root["children"]]
        keys = [children["total"], children["visits"]]
        if self._tactics and not root["is_chance"]:
            proofs, mover = children[["proof", "player"]].tolist(), int(root["player"])
            exact = np.array([step_back(proof, player, mover) for proof, player in proofs])
            keys.append(np.where(exact == UNPROVEN, 0, exact))
        return int(children["move"][np.lexsort(keys)[-1]])

    def _children(self, index: int) -> Iterator[tuple[Candidate, int | None]]:
        nodes = self._tree.nodes
        if self._proving_moves:
            proof = nodes[ROOT]["proof"]
            for move in self._proving_moves:
                yield Candidate(move, None, 0, float(proof_value(proof)), proof_name(proof)), None
        first, mover = int(nodes[index]["first_child"]), int(nodes[index]["player"])
        for child in range(first, first + int(nodes[index]["children"])):
            visits, total, _, _, _, move, proof, player, _ = nodes[child].item()
            proof = step_back(proof, player, mover) if self._tactics else UNPROVEN
            value = total / visits if proof == UNPROVEN else float(proof_value(proof))
            yield Candidate(move, None, visits, value, proof_name(proof)), child


@compiled
def _survey_root(work: Workspace, node_limit: int, moves: MoveList) -> tuple[int, int]:
    """Python cannot call an interface itself."""
    return survey_root(work, node_limit, moves)


def _new_tree(game: Game, nodes: int) -> UctTree:
    mean, spread = np.empty(nodes, np.float32), np.empty(nodes, np.float32)
    used, scores = np.zeros(1, np.int64), np.zeros(game.actions, np.float32)
    return UctTree(np.empty(nodes, UCT_NODE), mean, spread, used, scores)
