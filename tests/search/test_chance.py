"""Every search on small games of chance, against expectimax."""

import functools
import random

import numpy as np
import pytest
from own_games import write_game
from searches import analyse, visits

from azero.games.catalog import make_game
from azero.games.position import Position
from azero.search import plain
from azero.search.batched import BatchedEvaluator
from azero.search.forest import Settings
from azero.search.neural import NeuralSearch
from azero.search.puct import Puct
from azero.search.rollout import RolloutSearch
from azero.search.uct import Ucb1

# A random tree of four plies. Its state is a node's number, and a node's children follow from that.
TREE = """
import numpy as np

SEED = 0
COMPILE = False
MOVES = ["a", "b", "c"]
EXTRA_TURNS = True
INNER, NODES = 40, 121
RNG = np.random.default_rng(SEED)
IS_CHANCE = RNG.random(INNER) < 0.45
ODDS = RNG.dirichlet([2, 2, 2], INNER)
AGAIN = RNG.random(NODES) < 0.3
ALIKE = RNG.random(NODES) < 0.6
FOR_BLACK = np.where(ALIKE, RNG.integers(-1, 2, 14).repeat(9)[5:], RNG.integers(-1, 2, NODES))

def start():
    return np.zeros(1, np.int16)

def legal_moves(state, player):
    return [0, 1, 2]

def chances(state):
    return ODDS[state[0]] if IS_CHANCE[state[0]] else None

def play(state, move, player):
    state[0] = 3 * state[0] + 1 + move
    return AGAIN[state[0]]

def outcome(state, player):
    return None if state[0] < INNER else FOR_BLACK[state[0]] * (1 - 2 * player)

def observe(state, player):
    return (np.arange(NODES) == state[0]).reshape(1, 1, -1)
"""
SEARCHES = ("rollout", "rollout+tactics", "puct", "puct+tactics", "gumbel+tactics")
PROOFS = {"win": 1, "draw": 0, "loss": -1}


@pytest.fixture(scope="module")
def trees(tmp_path_factory):
    file = write_game(tmp_path_factory.mktemp("tree"), TREE)
    return [make_game(f"{file}:SEED={seed}") for seed in range(4)]


def new_search(name, game):
    if name.startswith("rollout"):
        return RolloutSearch(game, Ucb1(1.4), "+" in name)

    def net(planes):
        return np.zeros((len(planes), game.actions + 3), np.float32)

    settings = Settings(Puct(1.25), "+" in name, name.startswith("gumbel"), 0.1)
    return NeuralSearch(BatchedEvaluator(game, net, game.planes(True), 1), settings)


@functools.cache
def expectimax(position):
    if position.finished:
        return plain.result(position)
    values = {move: value_of(position, move) for move in position.legal_moves()}
    if position.chances:
        return sum(chance * values[move] for move, chance in position.chances.items())
    return max(values.values())


def value_of(position, move):
    after = position.play(move)
    return expectimax(after) * (1 if after.to_move == position.to_move else -1)


def inner_positions(game, depth):
    level = found = [Position(game)]
    for _ in range(depth):
        level = [position.play(move) for position in level for move in position.legal_moves()]
        found = found + level
    return found


@pytest.mark.parametrize("name", SEARCHES)
def test_values_converge_to_the_expectation(trees, name):
    errors = {100: [], 20_000: []}
    for game in trees:
        search = new_search(name, game)
        for sims, found in errors.items():
            for position in inner_positions(game, 1):
                analysis = analyse(search, position, sims)
                found.append(abs(analysis.move_value - expectimax(position)))
                if sims > 100 and not position.chances:
                    assert value_of(position, analysis.move) > expectimax(position) - 0.05
    assert max(errors[20_000]) < 0.06
    assert np.mean(errors[20_000]) < np.mean(errors[100]) / 2


@pytest.mark.parametrize("name", [name for name in SEARCHES if "+" in name])
def test_no_proof_is_wrong_and_chance_can_be_proven(trees, name):
    proven_rolls = 0
    for game in trees:
        search = new_search(name, game)
        for position in inner_positions(game, 3):
            analysis = analyse(search, position, 500)
            if analysis.proof:
                assert PROOFS[analysis.proof] == pytest.approx(expectimax(position))
                proven_rolls += bool(position.chances)
            for each in analysis.moves:
                if each.proof:
                    assert PROOFS[each.proof] == pytest.approx(value_of(position, each.move))
    assert proven_rolls > 3


def test_the_plain_search_converges_too(trees):
    for game in trees:
        judge = plain.random_playout(random.Random(0))
        for position in inner_positions(game, 1)[1:]:
            root = plain.search(position, 3000, plain.puct(1.0), judge)
            assert root.value == pytest.approx(expectimax(position), abs=0.1)


def test_six_visits_see_about_every_face_of_a_die():
    position = Position(make_game("pig:GOAL=20"), "roll")
    seen = visits(analyse(new_search("puct", position.game), position, 600))
    assert sorted(seen) == position.legal_moves()
    assert max(seen.values()) - min(seen.values()) <= 3


@pytest.mark.parametrize("name", ["rollout", "puct"])
def test_a_roll_that_wins_unless_it_is_a_one(name):
    """Each player wins with 5 in 6, so the first wins with p = 5/6 + (1 - p) / 6, which is 6/7."""
    position = Position(make_game("pig:GOAL=2"), "roll")
    value = analyse(new_search(name, position.game), position, 20_000).value
    assert value == pytest.approx(2 * 6 / 7 - 1, abs=0.02)
