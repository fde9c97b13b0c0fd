"""The search for a net that answers at once: transpositions, narrow nodes, pruning and threads."""

import random
from functools import cache

import numpy as np
import pytest
import reference
from searches import NEURAL, analyse, cheap_search, new_search, visits

from azero.games.catalog import make_game
from azero.games.position import Position
from azero.games.proof import UNPROVEN
from azero.search.analysis import Limits
from azero.search.puct import Puct
from azero.search.tree import NO_NODE, ROOT, TRANSPOSED

NINE = make_game("gomoku9")
QUIET = Position.parse(NINE, "e5d4a1i9")
VALUES = {"win": 1, "draw": 0, "loss": -1}


def check_tree(search, position):
    """Every node stands for one position, however it is reached. Counts the transpositions."""
    tree, stones, transpositions = search._tree, {}, 0
    todo = [(ROOT, position.moves)]
    while todo:
        index, moves = todo.pop()
        node, here = tree.nodes[index], (frozenset(moves[::2]), frozenset(moves[1::2]))
        assert index < tree.head["nodes_used"] and node["pending"] == node["lock"] == 0
        if index in stones:
            assert stones[index] == here
            continue
        stones[index] = here
        if node["state"] == TRANSPOSED:
            transpositions += 1
            todo.append((int(node["position"]), moves))
            continue
        edges = tree.edges["move"][node["first_edge"] :][: node["edges"]].tolist()
        assert len(set(edges) - set(moves)) == len(edges)
        child, tried = node["first_child"], []
        while child != NO_NODE:
            tried.append(int(tree.nodes[child]["move"]))
            todo.append((int(child), (*moves, tried[-1])))
            child = tree.nodes[child]["sibling"]
        if node["proof"] == UNPROVEN:
            assert sorted(tried) == sorted(edges[: node["tried"]])
    return transpositions


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("memory", [1, 64 << 20])
@pytest.mark.parametrize("gumbel", [False, True])
def test_the_budget_is_spent_exactly_and_the_tree_stays_sound(threads, memory, gumbel):
    search, position = cheap_search(NINE, threads, gumbel=gumbel), QUIET
    found = analyse(search, position, 12_000, memory=memory)
    assert sum(visits(found).values()) == found.simulations == 12_000
    transpositions = check_tree(search, position)
    assert transpositions > 0 or memory == 1  # pruning may leave none
    for _ in range(4):  # with the tree kept
        position = position.play(found.move)
        found = analyse(search, position, 1500, None, memory)
        assert found.simulations == 1500 or found.proof
        check_tree(search, position)


@pytest.mark.parametrize("name", NEURAL)
def test_a_full_tree_does_not_end_a_batched_search(name):
    search = new_search(name, NINE, batch=8)
    assert analyse(search, QUIET, 3000, memory=1).simulations == 3000
    check_tree(search, QUIET)


def test_one_thread_repeats_itself():
    search = cheap_search(NINE)
    first, again = (analyse(search, QUIET, 5000, memory=1) for _ in range(2))
    assert (first.moves, first.line) == (again.moves, again.line)


def test_transpositions_spare_the_net():
    game = make_game("4x4x4")
    evaluations = [
        analyse(cheap_search(game, tactics=False, transpositions=on), Position(game), 20_000)
        for on in (False, True)
    ]
    assert evaluations[1].evaluations < 0.95 * evaluations[0].evaluations


def test_a_narrow_node_has_every_move_once_it_is_the_root():
    search = cheap_search(NINE, logit_gap=0.01)
    position = QUIET.play(analyse(search, QUIET, 50).move)
    found = analyse(search, position, 1, seed=None)
    assert sum(visits(found).values()) > 1
    assert sorted(move.move for move in found.moves) == position.legal_moves()
    assert sum(move.prior for move in found.moves) == pytest.approx(1, abs=1e-4)


def test_visits_a_move_makes_a_sure_net_try_its_other_moves():
    def tried(visits_a_move):
        search = cheap_search(NINE, selection=Puct(0.01, 0.5, 2.0), visits_a_move=visits_a_move)
        return len(visits(analyse(search, QUIET, 160)))

    assert tried(0) < 10
    assert [tried(8), tried(4)] == [20, 40]


@cache
def endgames(name, rule, free):
    game, rng, found = make_game(name, rule), random.Random(0), []
    while len(found) < 12:
        moves = reference.random_game(game, rng)[0]
        if len(moves) > game.cells - free:
            found.append(Position(game, tuple(moves[: game.cells - free])))
    return found


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("logit_gap", [0.01, 5.0])
@pytest.mark.parametrize("case", [("3x3x3", "freestyle", 8), ("5x4x4", "standard", 9)], ids=str)
def test_proofs_are_exact(threads, logit_gap, case):
    search = cheap_search(make_game(*case[:2]), threads, logit_gap=logit_gap)
    for position in endgames(*case):
        found = analyse(search, position, 200_000)
        assert VALUES[found.proof] == reference.minimax(position)[0], position
        assert -reference.minimax(position.play(found.move))[0] == VALUES[found.proof]


def test_threads_stop_when_asked_and_the_next_search_runs():
    search, polls = cheap_search(NINE, 2), iter(range(10**6))
    move = search.search(QUIET, Limits(stop=lambda: next(polls) > 5))
    assert move in QUIET.legal_moves()
    check_tree(search, QUIET)
    assert analyse(search, QUIET, 300).simulations == 300
    assert np.isfinite(search._tree.nodes[ROOT]["value"])
