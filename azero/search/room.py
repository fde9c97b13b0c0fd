"""How much memory a neural search sets aside. It follows the budget, up to the limit."""

import math
from typing import NamedTuple

from azero.games.game import Game
from azero.search.analysis import Limits
from azero.search.clock import Clock
from azero.search.forest import Settings
from azero.search.pruning import SCRATCH_BYTES
from azero.search.tree import EDGE, NODE

_MAX_CACHE_BYTES = 64 << 20
_MAX_EDGES = 1 << 30  # they are numbered in 32 bits
_NARROW_EDGES = 16  # a node's share of the edges, when most nodes omit their unlikely moves
_FEWEST_NODES_A_MOVE = 16  # room for the root's moves and their proofs, however little is allowed
_FEWEST_SIMS = 1024
_NODES_A_SIM = 16  # generous: a tree that is kept from move to move holds several searches
_SIMS_A_SECOND = 100_000  # for one thread, at a guess; a tree that fills up is pruned
_NODE_BYTES = NODE.itemsize + SCRATCH_BYTES


class Room(NamedTuple):
    nodes: int
    edges: int
    cache_bytes: int

    def size(self) -> int:
        return self.nodes * _NODE_BYTES + self.edges * EDGE.itemsize + self.cache_bytes


def room_for(game: Game, settings: Settings, batch: int, limits: Limits, threads: int) -> Room:
    """Similar budgets get the same room, so that a tree can be kept from one to the next."""
    memory = Clock(limits).memory() * 9 // 10  # so that a slightly lower limit keeps it too
    cache_bytes = min(memory // 4, _MAX_CACHE_BYTES) if batch else 0
    # Most nodes are forced, proven or transposed, and have one edge or none.
    edges_a_node = min(_NARROW_EDGES, game.actions)
    if not settings.logit_gap:
        edges_a_node = max(edges_a_node, game.actions // 4)
    nodes = (memory - cache_bytes) / (_NODE_BYTES + edges_a_node * EDGE.itemsize)
    nodes = min(nodes, _MAX_EDGES / edges_a_node, _NODES_A_SIM * _sims(limits, threads))
    whole = max(int(nodes), _FEWEST_NODES_A_MOVE * max(game.actions, game.max_plies))
    return Room(whole, whole * edges_a_node, cache_bytes)


def _sims(limits: Limits, threads: int) -> float:
    """The most simulations that the budget is likely to allow, rounded up to a power of two."""
    sims = math.inf if limits.sims is None else limits.sims
    if limits.seconds is not None:
        sims = min(sims, limits.seconds * _SIMS_A_SECOND * threads)
    return sims if math.isinf(sims) else 2 ** math.ceil(math.log2(max(sims, _FEWEST_SIMS)))
