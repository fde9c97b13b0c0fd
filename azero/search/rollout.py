"""Drives the compiled UCT for one position at a time."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from azero.games.board import MoveList, load
from azero.games.game import Game
from azero.games.position import Position
from azero.games.proof import UNPROVEN, proof_name, proof_value, step_back
from azero.games.tactics import Workspace, survey_root
from azero.jit.compiled import Struct, compiled
from azero.jit.rng import new_rng
from azero.search.analysis import Analysis, Candidate, Children, Limits, Variation
from azero.search.clock import Clock
from azero.search.own.hooks import Hooks
from azero.search.report import summarise, variations
from azero.search.uct import Ucb1, UctScratch, UctTactics, run_simulations
from azero.search.uct_tree import NO_NODE, ROOT, copy_subtree, find_child, new_tree

_MAX_SIMS = 2**31 - 1  # a node counts its visits in 32 bits
_NODES_PER_SIM = 4  # at most, with the blocks that siblings have outgrown
_SIMS_PER_STEP = 4096


class RolloutSearch:
    def __init__(
        self,
        game: Game,
        selection: Ucb1,
        use_tactics: bool = False,
        reuse: bool = False,
        hooks: Hooks | None = None,
    ) -> None:
        """With `reuse`, it keeps the subtree whenever a position continues the one before."""
        self._game, self._reuse, self._hooks = game, reuse, hooks or Hooks(game)
        self._selection, self._playouts = self._hooks.for_rollouts(selection)
        self._layout, backend = self._selection.layout(), game.backend
        root = backend.new_boards(1)[0]
        self._tactics = UctTactics(root, backend.new_workspace()) if use_tactics else None
        self._tree = new_tree(self._layout, 1, game.actions)
        self._proving_moves: list[int] = []  # where tactics settle the root without a tree
        self.seed(0)

    def seed(self, seed: int) -> None:
        self._seed, self._rng = seed, new_rng(seed)
        self._searched: Position | None = None

    def warm_up(self) -> None:
        """Load all the compiled code now, and not on some move's clock."""
        self.search(Position(self._game), Limits(sims=2))
        if self._reuse:
            find_child(self._tree, self._tree.nodes[ROOT], 0)
            self._keep_subtree(ROOT, 0)
        self.seed(0)

    def search(self, position: Position, limits: Limits) -> int:
        """Grow a tree, and return its best move. One that is interrupted leaves no trace."""
        try:
            return self._search(position, limits)
        except BaseException:
            self.seed(self._seed)
            raise

    def _search(self, position: Position, limits: Limits) -> int:
        clock, scratch = Clock(limits, self._hooks.is_slow), self._new_scratch(position)
        sims = max(1, min(_MAX_SIMS if limits.sims is None else limits.sims, _MAX_SIMS))
        root = self._plant(position, sims, scratch, clock)
        kept, done = int(root["visits"]), 0
        sims = min(sims, _MAX_SIMS - kept)

        def leaf() -> Position:
            line = self._tree.nodes["move"][scratch.path[1 : scratch.depth[0] + 1]]
            return Position(position.game, (*position.moves, *line.tolist()))

        with self._hooks.in_use(self._rng, len(position.moves), leaf):
            while True:
                count = clock.step_size(done, min(_SIMS_PER_STEP, max(1, sims - done)))
                run_simulations(
                    self._tree, scratch, self._tactics, self._selection, self._playouts, count
                )
                done = int(root["visits"]) - kept
                if done >= sims or root["proof"] != UNPROVEN or clock.expired():
                    break
        self._searched, self._simulations, self._seconds = position, done, clock.elapsed()
        return self._best_move()

    def report(self, position: Position, move: int) -> Analysis:
        """The last search in full."""
        root = self._tree.nodes[ROOT]
        moves, line = summarise(self.children(), position, move, proof_name(root["proof"]))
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
            simulations=self._simulations,
            seconds=self._seconds,
            moves=moves,
            line=line,
        )

    def lines(self, count: int) -> list[Variation]:
        return variations(self.children(), self._best_move(), count)

    def children(self, copy: bool = False) -> Children:
        """Reads the tree. With `copy`, the next search does not change what it reads."""
        nodes = self._tree.nodes[: self._tree.used[0]].copy() if copy else self._tree.nodes
        return partial(_children, nodes, self._proving_moves, bool(self._tactics))

    def _new_scratch(self, position: Position) -> UctScratch:
        game, backend = self._game, position.game.backend
        has_states = self._hooks.has_rollout_move  # A board for playouts alone may have none.
        boards = backend.new_boards(2) if has_states else backend.new_playout_boards(2)
        load(position.moves, boards[1], boards[0])
        return UctScratch(
            boards,
            np.zeros(game.max_plies + 1, np.int32),
            np.zeros(1, np.int64),
            np.zeros(game.actions + 1, np.int16),
            np.zeros(game.actions, np.float32),
            np.zeros(game.actions, np.bool_),
            self._rng,
        )

    def _plant(self, position: Position, sims: int, scratch: UctScratch, clock: Clock) -> np.void:
        """Make room for the search, and return its root."""
        proof, options = UNPROVEN, len(position.legal_moves())
        if self._tactics:
            for board in (self._tactics.root, self._tactics.work.boards[0]):
                load(position.moves, position.game.backend.new_boards(1)[0], board)
            proof, options = _survey_root(self._tactics.work, clock.root_nodes(), scratch.moves)
        self._proving_moves = scratch.moves[:options].tolist() if proof != UNPROVEN else []
        actions, layout = self._game.actions, self._layout
        most = (
            clock.memory() // layout.node_bytes // (1 + self._reuse)
        )  # Reuse needs a second tree.
        room = min(sims * (_NODES_PER_SIM + actions * layout.lists_every_move), most)
        index = self._node_of(position) if self._reuse and proof == UNPROVEN else NO_NODE
        if index != NO_NODE and self._tree.nodes[index]["options"] == options:
            self._keep_subtree(index, min(room, max(0, most - self._tree.used[0])))
        else:
            if len(self._tree.nodes) != room + 4 * actions:
                self._tree = new_tree(layout, room + 4 * actions, actions)
            self._tree.used[0], is_chance = 1, position.chances is not None
            self._tree.nodes[ROOT] = (0, 0, 0, 0, options, 0, proof, position.to_move, is_chance)
        return self._tree.nodes[ROOT]

    def _node_of(self, position: Position) -> int:
        """Its node in the last search's tree, if that has searched it. Otherwise NO_NODE."""
        index, moves = ROOT, position.moves_since(self._searched)
        for move in moves:
            if (index := find_child(self._tree, self._tree.nodes[index], move)) == NO_NODE:
                return NO_NODE
        return index if moves and self._tree.nodes[index]["children"] else NO_NODE

    def _keep_subtree(self, index: int, room: int) -> None:
        old, actions = self._tree, self._game.actions
        self._tree = new_tree(self._layout, int(old.used[0]) + room + 4 * actions, actions)
        copy_subtree(old, index, self._tree)

    def _best_move(self) -> int:
        """The most visited. With tactics, a proof comes first."""
        if self._proving_moves:
            return self._proving_moves[0]
        root = self._tree.nodes[ROOT]
        children = self._tree.nodes[root["first_child"] :][: root["children"]]
        totals = np.where(children["player"] == root["player"], 1, -1) * children["total"]
        keys = [totals, children["visits"]]
        if self._tactics and not root["is_chance"]:
            proofs, mover = children[["proof", "player"]].tolist(), int(root["player"])
            exact = np.array([step_back(proof, player, mover) for proof, player in proofs])
            keys.append(np.where(exact == UNPROVEN, 0, exact))
        return int(children["move"][np.lexsort(keys)[-1]])


def _children(
    nodes: Struct, proving_moves: list[int], shows_proofs: bool, index: int
) -> Iterator[tuple[Candidate, int | None]]:
    for move in proving_moves:
        proof = nodes[ROOT]["proof"]
        yield Candidate(move, None, 0, float(proof_value(proof)), proof_name(proof)), None
    first, mover = int(nodes[index]["first_child"]), int(nodes[index]["player"])
    for child in range(first, first + int(nodes[index]["children"])):
        visits, total, _, _, _, move, proof, player, _ = nodes[child].item()
        proof = step_back(proof, player, mover) if shows_proofs else UNPROVEN
        mean = (total if player == mover else -total) / visits
        value = mean if proof == UNPROVEN else float(proof_value(proof))
        yield Candidate(move, None, visits, value, proof_name(proof)), child


@compiled
def _survey_root(work: Workspace, node_limit: int, moves: MoveList) -> tuple[int, int]:
    """Python cannot call an interface itself."""
    return survey_root(work, node_limit, moves)
