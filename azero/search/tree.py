"""The neural search's tree, in preallocated arrays. Values are for the player to move at a node.

A node's legal moves are *edges*, which hold only a prior. An edge becomes a child node when the
search first tries it, so the hundreds of moves that it never tries cost six bytes each.

A node stands for a move, and usually also for the position after it. The exception is a
*transposition*, where another order of moves reached that position first. The later node is then
only the move: its field `position` points to the earlier node, which has the children, and it keeps
a copy of that node's value. In every other node, `position` is the node's own index.

Threads share a tree. A node's lock guards its state, edges, list of children and value. Its counts
are atomic, and a parent reads its children's values without their locks.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.games.proof import (
    DRAW,
    UNPROVEN,
    WIN,
    conclude,
    conclude_chance,
    proof_value,
    step_back,
)
from azero.jit.atomics import acquire_fence, add_to, lock, release_fence, unlock
from azero.jit.compiled import Struct, compiled, implements, inlined, interface

ROOT, NO_NODE = 0, -1

# A node's states
NEW = 0  # nothing is known yet
WAITING = 1  # for the net
EVALUATED = 2
FORCED = 3  # it has one move, so the net is not asked and the value is that move's
SETTLED = 4  # proven by the rules or by tactics
TRANSPOSED = 5  # another node holds its position
CHANCE = 6  # its edges are outcomes, and their priors are probabilities; the net is not asked

NODE = np.dtype(
    [
        # The move, which is all that its parent reads:
        ("sibling", np.int32),
        ("visits", np.int32),
        ("pending", np.int32),  # virtual losses: simulations that have yet to back up
        ("prior", np.float32),
        ("value", np.float32),  # for `player`, in [-1, 1]: see `_refresh`
        ("draw", np.float32),  # the mean chance of a draw
        ("proof", np.int16),
        ("move", np.int16),
        ("player", np.int8),  # who is to move after it
        # The position:
        ("state", np.int8),
        ("edges", np.int16),
        ("position", np.int32),
        ("lock", np.int32),
        ("first_child", np.int32),
        ("first_edge", np.int32),
        ("tried", np.int16),  # edges that have a child; the next edge is the best of the rest
        ("omitted", np.int16),  # unlikely moves that have no edge yet
        ("searched", np.int32),  # its visits, by whichever order of moves they came
        ("examined", np.int32),  # `searched` when `prove` last looked at it
        ("net_value", np.float32),
        ("net_draw", np.float32),
        ("gumbel", np.float32),  # the noise on this move, at a Gumbel root
        ("key", np.int64),  # a hash of the position; see `key_after`
    ],
    align=True,
)
EDGE = np.dtype([("move", np.int16), ("prior", np.float32)])
HEAD = np.dtype(
    [
        ("nodes_used", np.int64),
        ("edges_used", np.int64),
        ("reserve", np.int64),  # the most nodes, or edges, that simulations under way may add
        ("budget", np.int64),  # simulations that this search should run
        ("started", np.int64),  # simulations begun below the root
        ("considered", np.int64),  # moves that a Gumbel root sampled
        ("prepared", np.bool_),  # the root has its noise
        ("paused", np.bool_),  # tells the helping threads to return
    ],
    align=True,
)


class Tree(NamedTuple):
    head: Struct
    nodes: Struct  # [nodes]
    edges: Struct  # [edges]
    # Transposition table: the low bits of a position's hash index the newest node with those bits.
    slots: NDArray[np.int32]  # [a power of two, or 0 if there is no table]


@compiled
def clear(tree: Tree) -> None:
    tree.head.nodes_used, tree.head.edges_used = 1, 0
    for slot in range(len(tree.slots)):
        tree.slots[slot] = NO_NODE
    reset(tree.nodes[ROOT], ROOT)
    tree.nodes[ROOT].key = 0


@compiled
def reset(node: Struct, index: int) -> None:
    node.position, node.first_child, node.sibling = index, NO_NODE, NO_NODE
    node.first_edge = node.edges = node.tried = node.omitted = node.lock = 0
    node.pending = node.visits = node.searched = node.examined = 0
    node.gumbel = node.net_value = node.net_draw = node.value = node.draw = 0
    node.proof, node.state = UNPROVEN, NEW


@compiled
def is_full(tree: Tree) -> bool:
    head = tree.head
    return min(len(tree.nodes) - head.nodes_used, len(tree.edges) - head.edges_used) < head.reserve


@inlined
def edges_of(tree: Tree, node: Struct) -> Struct:
    return tree.edges[node.first_edge : node.first_edge + node.edges]


@compiled
def add_edges(tree: Tree, node: Struct, moves: NDArray[np.int16]) -> None:
    node.first_edge, node.edges = add_to(tree.head, "edges_used", len(moves)), len(moves)
    edges = edges_of(tree, node)
    for index in range(len(moves)):
        edges[index].move, edges[index].prior = moves[index], 1 / len(moves)


@compiled
def add_child(tree: Tree, parent: int) -> int:
    """Turn the next untried edge of `parent` into a node."""
    node, index = tree.nodes[parent], add_to(tree.head, "nodes_used", 1)
    child, edge = tree.nodes[index], tree.edges[node.first_edge + node.tried]
    reset(child, index)
    child.move, child.prior, child.sibling = edge.move, edge.prior, node.first_child
    child.player = 1 - node.player  # until a simulation has played the move, and knows
    release_fence()
    node.first_child = index
    node.tried += 1
    line_up_best(tree, node)
    return index


@compiled
def newest_child(node: Struct) -> int:
    """`node.first_child`, for a thread that does not hold the node's lock."""
    index = node.first_child
    acquire_fence()
    return index


@compiled
def find_child(tree: Tree, parent: int, move: int) -> int:
    """NO_NODE if `move` has not been tried."""
    index = tree.nodes[parent].first_child
    while index != NO_NODE and tree.nodes[index].move != move:
        index = tree.nodes[index].sibling
    return index


@compiled
def line_up_best(tree: Tree, node: Struct) -> None:
    """Untried moves differ only in their prior, so selection needs just the highest."""
    untried = edges_of(tree, node)[node.tried :]
    best, highest = 0, -1.0
    for index in range(len(untried)):
        if untried[index].prior > highest:
            best, highest = index, untried[index].prior
    if best > 0:
        swap_edges(untried[0], untried[best])


@interface
def swap_edges(one: Struct, other: Struct) -> None:
    """A selection rule may have edges of its own, with further statistics."""


@implements(swap_edges, EDGE)
def _swap_edges(one: Struct, other: Struct) -> None:
    one.move, other.move = other.move, one.move
    one.prior, other.prior = other.prior, one.prior


@compiled
def move_value(parent: Struct, child: Struct) -> float:
    """The child's value, for the player to move at `parent`."""
    return child.value if child.player == parent.player else -child.value


@compiled
def move_proof(parent: Struct, child: Struct) -> int:
    """Likewise its proof."""
    return step_back(child.proof, child.player, parent.player)


@compiled
def is_refuted(parent: Struct, child: Struct) -> bool:
    """The move to `child` is proven to lose."""
    return UNPROVEN < child.proof < DRAW if child.player == parent.player else child.proof > DRAW


@compiled
def settle(node: Struct, proof: int) -> None:
    node.proof, node.value, node.draw = proof, proof_value(proof), proof == DRAW


@compiled
def back_up(tree: Tree, path: NDArray[np.int32], proofs: bool, best_child_weight: float) -> None:
    """Count a visit to each node on `path`, from the leaf up, and bring each up to date."""
    for depth in range(len(path) - 1, -1, -1):
        node = tree.nodes[path[depth]]
        position = tree.nodes[node.position]
        lock(position)
        if position.proof == UNPROVEN and position.state == CHANCE:
            _take_expectation(tree, position, proofs)
        elif position.proof == UNPROVEN:
            _refresh(tree, position, proofs, best_child_weight)
        node.value, node.draw, node.proof = position.value, position.draw, position.proof
        unlock(position)
        add_to(node, "visits", 1)
        add_to(node, "pending", -1)


@compiled
def _refresh(tree: Tree, node: Struct, proofs: bool, best_child_weight: float) -> None:
    """Average the node's own evaluation and its children's values, weighted by visits.

    That equals the textbook's running mean. Taking it afresh lets a proof correct the past: a
    proven child counts at its exact value, and a refuted move as one visit however many it had.
    The mean includes moves that were only explored, so it is then drawn to the most visited move.
    """
    searched = 1 if node.state == EVALUATED else 0
    weight = float(searched)
    value, draw = node.net_value * weight, node.net_draw * weight
    most, favourite = 0, 0.0
    best, unproven = UNPROVEN, node.edges + node.omitted
    index = node.first_child
    while index != NO_NODE:
        child = tree.nodes[index]
        searched += child.visits
        visits = 1 if is_refuted(node, child) else child.visits
        weight += visits
        if visits > most:
            most, favourite = visits, move_value(node, child)
        value += visits * move_value(node, child)
        draw += visits * child.draw
        if child.proof != UNPROVEN:
            best = max(best, move_proof(node, child))
            unproven -= 1
        index = child.sibling
    if weight > 0:  # a node that was pruned knows nothing yet
        node.value, node.draw, node.searched = value / weight, draw / weight, searched
        node.value += best_child_weight * most / weight * (favourite - node.value)
        # Even without proofs, a node whose every move ends the game in a loss has none to search.
        if (proofs or best < DRAW) and conclude(best, unproven) != UNPROVEN:
            settle(node, best)


@compiled
def _take_expectation(tree: Tree, node: Struct, proofs: bool) -> None:
    """Average the outcomes that have a value so far, weighted by their probabilities."""
    searched, weight, value, draw = 0, 0.0, 0.0, 0.0
    best, worst, unproven = UNPROVEN, WIN, node.edges
    index = node.first_child
    while index != NO_NODE:
        child = tree.nodes[index]
        if child.visits > 0:
            searched += child.visits
            weight += child.prior
            value += child.prior * move_value(node, child)
            draw += child.prior * child.draw
            if child.proof != UNPROVEN:
                proof = move_proof(node, child)
                best, worst, unproven = max(best, proof), min(worst, proof), unproven - 1
        index = child.sibling
    if weight > 0:
        node.value, node.draw, node.searched = value / weight, draw / weight, searched
        proof = conclude_chance(best, worst, unproven)
        if proofs and proof != UNPROVEN:
            settle(node, proof)
