"""Gumbel search at the root, against worked examples of Danihelka et al.'s formulas."""

from collections import Counter

import numpy as np
import pytest
from searches import analyse, flat_net, new_search, visits

from azero.games.catalog import make_game
from azero.games.position import Position
from azero.games.proof import UNPROVEN, win_in
from azero.search.gumbel import improved_policy, mixed_value
from azero.search.tree import EDGE, HEAD, NO_NODE, NODE, Tree

TICTACTOE, EIGHT = make_game("tictactoe"), make_game("gomoku8")
PRIORS = np.array([0.5, 0.3, 0.15, 0.05])


def example(counts=(3, 1)):
    """The net's value is 0.1, and the first two moves have Q = 0.2 and 0.6."""
    nodes, edges = np.zeros(3, NODE), np.zeros(4, EDGE)
    edges["move"], edges["prior"] = range(4), PRIORS
    nodes["proof"], nodes["sibling"] = UNPROVEN, [NO_NODE, 2, NO_NODE]
    root, children = nodes[0], nodes[1:]
    root["first_child"], root["edges"], root["tried"], root["net_value"] = 1, 4, 2, 0.1
    children["move"], children["prior"], children["gumbel"] = [0, 1], PRIORS[:2], [2, -1]
    children["visits"], children["value"], children["player"] = counts, [-0.2, -0.6], 1
    return Tree(np.zeros(1, HEAD)[0], nodes, edges, np.zeros(0, np.int32))


def target(tree, scale):
    policy = np.zeros(4, np.float32)
    improved_policy(tree, scale, policy)
    return policy / policy.sum()


def test_the_mixed_value():
    assert mixed_value(example()) == pytest.approx(0.3)
    assert mixed_value(example((0, 0))) == pytest.approx(0.1)


def test_the_target_uses_raw_values_and_no_noise():
    expected = PRIORS * np.exp((50 + 3) * 0.1 * np.array([0.2, 0.6, 0.3, 0.3]))
    assert target(example(), 0.1) == pytest.approx(expected / expected.sum(), rel=1e-4)


def test_the_target_is_the_papers_once_the_scale_is_divided_by_the_range_of_values():
    expected = [0.00815, 0.97959, 0.00920, 0.00307]
    assert target(example(), 0.1 / (0.6 - 0.2)) == pytest.approx(expected, abs=1e-5)


def test_with_no_visits_the_target_is_the_prior():
    assert target(example((0, 0)), 0.1) == pytest.approx(PRIORS, rel=1e-5)


def test_a_refuted_move_has_no_share_of_the_target():
    tree = example()
    tree.nodes[1]["proof"], tree.nodes[1]["value"] = win_in(3), 1
    assert target(tree, 0.1)[0] < 1e-30


@pytest.mark.parametrize("batch", [1, 8])
@pytest.mark.parametrize(
    ("game", "moves", "sims", "expected"),
    [
        (TICTACTOE, "a1b1c1b2a2", 16, [6, 6, 2, 2]),
        (EIGHT, "-", 32, [11, 11, 3, 3, 1, 1, 1, 1]),
        (EIGHT, "-", 64, [15, 15, 7, 7] + [3] * 4 + [1] * 8),
        (EIGHT, "-", 256, [60, 60, 28, 28] + [12] * 4 + [4] * 8),
        (EIGHT, "-", 3, [1, 1, 1]),
        (TICTACTOE, "a1b1c1b2a2a3c2", 16, [8, 8]),
        (TICTACTOE, "a1b1c1b2a2a3c2c3", 16, [16]),
    ],
)
def test_sequential_halving(game, moves, sims, expected, batch):
    found = analyse(new_search("gumbel", game, batch=batch), Position.parse(game, moves), sims)
    assert sorted(visits(found).values(), reverse=True) == expected
    assert visits(found)[found.move] == expected[0]


def test_noise_is_fresh_in_each_search_and_follows_the_seed():
    search, start = new_search("gumbel", EIGHT, flat_net), Position(EIGHT)
    first, second, again = (visits(analyse(search, start, 16, seed)) for seed in (1, None, 1))
    assert first == again
    assert set(first) != set(second)


def test_when_values_are_equal_the_move_is_a_sample_from_the_prior():
    def net(planes):
        outputs = flat_net(planes)
        outputs[:, :-3] = -30
        outputs[:, 20:24] = np.log(PRIORS)
        return outputs

    search, position = new_search("gumbel", EIGHT, net), Position.parse(EIGHT, "a2")
    moves = Counter(analyse(search, position, 4, seed=None).move for _ in range(800))
    assert [moves[move] / 800 for move in range(20, 24)] == pytest.approx(PRIORS, abs=0.05)
