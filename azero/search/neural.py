"""Drives the neural search for one game in play: a forest of one tree, kept from move to move."""

import math
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import numpy as np

from azero.games.board import load
from azero.games.game import Game
from azero.games.position import Position
from azero.games.proof import UNPROVEN, proof_name, step_back
from azero.jit.compiled import Struct, compiled
from azero.jit.rng import new_rng
from azero.search import pruning
from azero.search.analysis import Analysis, Candidate, Children, Limits, Variation
from azero.search.clock import Clock
from azero.search.evaluator import Context, Evaluator
from azero.search.forest import (
    Forest,
    Settings,
    for_another_thread,
    interrupted_at,
    new_forest,
    tree_of,
)
from azero.search.own.hooks import Hooks
from azero.search.report import summarise, variations
from azero.search.root import begin, best_move, is_done
from azero.search.simulation import COLLIDED, absorb, simulate
from azero.search.tree import NO_NODE, NODE, ROOT, SETTLED, Tree, find_child, is_full

_VISITS_PER_LEAF = 32  # a batch grows with the tree: in a small one, virtual losses mislead
# The clock is read between steps, so a step is bounded even if no leaf joins a batch: in its
# simulations, and in the positions that `prove` examines for each place in the batch.
_SIMS_PER_STEP, _PROOF_POSITIONS_PER_LEAF = 128, 64
_UNLIMITED = 1 << 30

_MAX_CACHE_BYTES = 64 << 20
_MAX_EDGES = 1 << 30  # they are numbered in 32 bits
_NARROW_EDGES = 16  # a node's share of the edges, when most nodes omit their unlikely moves
_FEWEST_NODES_A_MOVE = 16  # room for the root's moves and their proofs, however little is allowed
_FEWEST_SIMS = 1024
_NODES_A_SIM = 16  # generous: a tree that is kept from move to move holds several searches
_SIMS_A_SECOND = 100_000  # for one thread, at a guess; a tree that fills up is pruned
_NODE_BYTES = NODE.itemsize + pruning.SCRATCH_BYTES


class Room(NamedTuple):
    """How much memory a search sets aside. It follows the budget, up to the limit."""

    nodes: int
    edges: int
    cache_bytes: int
    size: int  # of all that, in bytes


class NeuralSearch:
    def __init__(
        self,
        evaluator: Evaluator,
        settings: Settings,
        threads: int = 1,
        reuse: bool = True,
        hooks: Hooks | None = None,
    ) -> None:
        """`threads` share the tree, which takes an evaluator that answers at once.

        With `reuse`, it keeps the subtree whenever a position continues the one before.
        """
        self._game, self._evaluator = evaluator.game, evaluator
        self._hooks = hooks or Hooks(self._game)
        self._settings = self._hooks.for_a_net(settings)
        self._threads = 1 if evaluator.batch else threads
        self._reuse = reuse and not settings.gumbel  # Gumbel's rounds assume a fresh root.
        self._rng = new_rng(0)
        self._sims_per_second = 2000.0  # Gumbel must plan its rounds, even against a clock
        self._allocate(Room(0, 0, 0, 0))
        self.seed(0)

    def seed(self, seed: int) -> None:
        """Forget the tree and the cache too, since both shape the next search."""
        self._seed, self._rng[:] = seed, new_rng(seed)
        self._evaluator.forget(self._contexts[0])
        self._forest.waiting.size[0], self._tree.head["paused"] = 0, False
        self._searched: Position | None = None

    def warm_up(self) -> None:
        """Load all the compiled code now, and not on some move's clock."""
        self.search(Position(self._game), Limits(sims=2))
        find_child(self._tree, ROOT, 0)
        self.lines(1)
        pruning.keep_subtree(self._tree, ROOT)
        self.seed(0)

    def search(self, position: Position, limits: Limits, hurry: bool = False) -> int:
        """Grow the tree, and return its best move. With `hurry`, a forced move is just played."""
        try:
            with self._hooks.in_use(self._rng, len(position.moves), partial(self._leaf, position)):
                return self._search(position, limits, hurry)
        except BaseException:  # such as Ctrl-C, which leaves simulations half done
            self.seed(self._seed)
            raise

    def _leaf(self, root: Position) -> Position:
        _, line = interrupted_at(self._forest, len(self._hooks.played_out()))
        return Position(root.game, (*root.moves, *line))

    def _search(self, position: Position, limits: Limits, hurry: bool) -> int:
        clock = Clock(limits, self._hooks.is_slow)
        room = room_for(self._game, self._settings, self._evaluator.batch, limits, self._threads)
        # Allocating forgets the tree, so within a game the room is kept if it will do.
        suits = room.nodes <= self._room.nodes and self._room.size <= clock.memory()
        if room != self._room and not (suits and self._searched is not None):
            self._allocate(room)
        budget = _UNLIMITED if limits.sims is None else limits.sims
        if self._settings.gumbel and limits.seconds is not None:
            budget = min(budget, int(0.9 * limits.seconds * self._sims_per_second))
        for context in self._contexts:
            context.evaluations[0] = 0
        load(position.moves, position.game.backend.new_boards(1)[0], self._forest.roots[0])
        begin(self._forest, 0, budget, self._move_root_to(position, clock), clock.root_nodes())
        self._grow(clock, hurry)
        while is_full(self._tree) and not is_done(self._tree, hurry) and self._make_room(clock):
            self._grow(clock, hurry)
        self._searched, self._seconds = position, clock.elapsed()
        if self._tree.head["started"] >= _VISITS_PER_LEAF:
            self._sims_per_second = self._tree.head["started"] / self._seconds
        return best_move(self._tree, self._settings)

    def _grow(self, clock: Clock, hurry: bool) -> None:
        """Simulate until the search is done, the time is up or the tree is full."""
        head = self._tree.head
        if self._threads > 1 and not self._take_step(0, clock, hurry, 0):
            head["paused"] = False
            with ThreadPoolExecutor(self._threads - 1) as pool:
                helpers = [
                    pool.submit(self._help, n, clock, hurry) for n in range(1, self._threads)
                ]
                try:
                    while not (clock.expired() or self._take_step(0, clock, hurry, self._threads)):
                        pass
                finally:
                    head["paused"] = True
            for helper in helpers:
                helper.result()
            head["paused"] = False
            if clock.expired():
                return
        # One thread runs the last few simulations, so that their number comes out exact.
        while not (self._take_step(0, clock, hurry, 0) or clock.expired()):
            pass

    def _help(self, thread: int, clock: Clock, hurry: bool) -> None:
        while not self._take_step(thread, clock, hurry, self._threads):
            pass

    def _take_step(self, thread: int, clock: Clock, hurry: bool, spare: int) -> bool:
        """Returns whether to stop. It leaves the last `spare` simulations of the budget alone."""
        forest, context = self._forests[thread], self._contexts[thread]
        sims = _SIMS_PER_STEP  # A step decides what a batch holds, so that must not vary with time.
        if not self._evaluator.batch:
            sims = clock.step_size(int(self._tree.head["started"]), sims)
        stop = _step(forest, context, hurry, spare, sims)
        if forest.waiting.size[0] == 0:
            return stop
        absorb(forest, self._evaluator.answer(context))
        return False

    def _make_room(self, clock: Clock) -> bool:
        if clock.expired() or not clock.affords(self._pruning_seconds()):
            return False
        pruning.make_room(self._tree)
        return not is_full(self._tree)

    def _pruning_seconds(self) -> float:
        return pruning.SECONDS_A_NODE * self._tree.head["nodes_used"]

    def report(self, position: Position, move: int) -> Analysis:
        """The last search in full."""
        root = self._tree.nodes[ROOT]
        value, draw = float(np.clip(root["value"], -1, 1)), float(root["draw"])
        moves, line = summarise(self.children(), position, move, proof_name(root["proof"]))
        return Analysis(
            position,
            move,
            value,
            (max(0.0, 1 - draw + value) / 2, draw, max(0.0, 1 - draw - value) / 2),
            proof_name(root["proof"]),
            int(self._tree.head["started"]),
            sum(int(context.evaluations[0]) for context in self._contexts),
            self._seconds,
            moves,
            line,
        )

    def lines(self, count: int) -> list[Variation]:
        return variations(self.children(), best_move(self._tree, self._settings), count)

    def children(self, copy: bool = False) -> Children:
        """Reads the tree. With `copy`, the next search does not change what it reads."""
        tree, root = self._tree, self._tree.nodes[ROOT]
        nodes = tree.nodes[: tree.head["nodes_used"]].copy() if copy else tree.nodes
        untried = tree.edges[root["first_edge"] :][root["tried"] : root["edges"]]
        return partial(
            _children, nodes, untried[["move", "prior"]].tolist(), self._settings.tactics
        )

    def _allocate(self, room: Room) -> None:
        game, batch, self._room = self._game, self._evaluator.batch, room
        self._forest = forest = new_forest(
            game,
            self._settings,
            trees=1,
            nodes=room.nodes,
            edges=room.edges,
            batch=batch,
            seed=0,
            threads=self._threads,
        )._replace(rng=self._rng)
        self._forests = [
            forest,
            *(for_another_thread(forest, game, n) for n in range(1, self._threads)),
        ]
        self._contexts = [
            self._evaluator.new_context(batch, room.cache_bytes) for _ in self._forests
        ]
        self._tree = Tree(forest.heads[0], forest.nodes[0], forest.edges[0], forest.slots[0])
        self._searched = None

    def _move_root_to(self, position: Position, clock: Clock) -> bool:
        """Keep the subtree of `position`, if it follows from the last one and the tree has it."""
        moves, self._searched = position.moves_since(self._searched), None
        if not (moves and self._reuse):
            return False
        index = ROOT
        for move in moves:
            index = find_child(self._tree, index, move)
            if index == NO_NODE:
                return False
            index = int(self._tree.nodes[index]["position"])
        if self._tree.nodes[index]["searched"] == 0 or not clock.affords(self._pruning_seconds()):
            return False
        pruning.keep_subtree(self._tree, index)
        return True


def _children(
    nodes: Struct, untried: list[tuple[int, float]], shows_proofs: bool, index: int
) -> Iterator[tuple[Candidate, int | None]]:
    """`untried` has the root's other moves, with their priors."""
    node, child = nodes[index], int(nodes[index]["first_child"])
    while child != NO_NODE:
        found = nodes[child]
        player, mover = int(found["player"]), int(node["player"])
        proof = step_back(int(found["proof"]) if shows_proofs else UNPROVEN, player, mover)
        mean = float(found["value"] if player == mover else -found["value"])
        value = min(max(mean, -1.0), 1.0) if found["visits"] else None
        move, prior, visits = int(found["move"]), float(found["prior"]), int(found["visits"])
        yield Candidate(move, prior, visits, value, proof_name(proof)), int(found["position"])
        child = int(found["sibling"])
    for move, prior in untried if index == ROOT else ():
        if node["state"] == SETTLED:  # the net was never asked, so there is no prior
            yield Candidate(move, None, 0, float(node["value"]), proof_name(node["proof"])), None
        else:
            yield Candidate(move, prior, 0, None), None


@compiled
def _step(forest: Forest, context: Context, hurry: bool, spare: int, sims: int) -> bool:
    """Run some simulations, or gather a batch. Returns whether there is nothing more to do."""
    tree, room = tree_of(forest, 0), max(1, len(forest.waiting.trees) - 1)
    head, spent = tree.head, forest.prover.spent
    leaves = min(1 + tree.nodes[ROOT].visits // _VISITS_PER_LEAF, room)
    allowance = spent[0] + _PROOF_POSITIONS_PER_LEAF * room
    for _ in range(sims):
        if head.paused or is_full(tree) or is_done(tree, hurry):
            return True
        if spare and head.started + spare >= head.budget:
            return True
        collided = simulate(forest, context, 0) == COLLIDED
        waiting = forest.waiting.size[0]
        if waiting == leaves or (collided and waiting) or spent[0] >= allowance:
            break
    return False


def room_for(game: Game, settings: Settings, batch: int, limits: Limits, threads: int) -> Room:
    """Similar budgets get the same room, so that a tree can be kept from one to the next."""
    memory = Clock(limits).memory() * 9 // 10  # so that a slightly lower limit keeps it too
    cache_bytes = min(memory // 4, _MAX_CACHE_BYTES) if batch else 0
    # Most nodes are forced, proven or transposed, and have one edge or none.
    edges_a_node = min(_NARROW_EDGES, game.actions)
    if not settings.logit_gap:
        edges_a_node = max(edges_a_node, game.actions // 4)
    node_bytes = _NODE_BYTES + edges_a_node * settings.selection.edge_type().itemsize
    nodes = (memory - cache_bytes) / node_bytes
    nodes = min(nodes, _MAX_EDGES / edges_a_node, _NODES_A_SIM * _sims(limits, threads))
    whole = max(int(nodes), _FEWEST_NODES_A_MOVE * max(game.actions, game.max_plies))
    return Room(whole, whole * edges_a_node, cache_bytes, whole * node_bytes + cache_bytes)


def _sims(limits: Limits, threads: int) -> float:
    """The most simulations that the budget is likely to allow, rounded up to a power of two."""
    sims = math.inf if limits.sims is None else limits.sims
    if limits.seconds is not None:
        sims = min(sims, limits.seconds * _SIMS_A_SECOND * threads)
    return sims if math.isinf(sims) else 2 ** math.ceil(math.log2(max(sims, _FEWEST_SIMS)))
