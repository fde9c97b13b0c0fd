"""The compiled PUCT: against the plain one, in batches, from move to move, and with its cache."""

import numpy as np
import pytest
import reference
from boards import identify
from searches import NEURAL, C, analyse, flat_net, hashed_net, judge_with, new_search, visits

from azero.games.board import load
from azero.games.catalog import make_game
from azero.games.gomoku.board import new_boards
from azero.games.position import Position
from azero.search import plain
from azero.search.analysis import Limits
from azero.search.batched import new_cache, recall, remember
from azero.search.forest import Settings
from azero.search.neural import room_for

EIGHT = make_game("gomoku8")
# Black has one corner and White the other three, so no two positions that follow are mirror
# images. The cache then changes nothing, although the hashed net is not symmetric.
LOPSIDED = [
    ("5x4x4", "freestyle", "a1e1b2a4c2e4"),
    ("5x4x3", "standard", "a1e1b1a4d2e4c4"),
    ("4x3x3", "freestyle", "a1d1b1a3d2d3"),
    ("9x8x5", "freestyle", "a1i1d4a8e4i8f4"),
]


def check_same_tree(candidates, node):
    for move in candidates:
        assert move.prior == pytest.approx(node.priors[move.move], abs=1e-5)
        if child := node.children.get(move.move):
            assert (move.visits, move.value) == (
                child.visits,
                pytest.approx(-child.value, abs=1e-4),
            )
            check_same_tree(move.replies, child)
        else:
            assert move.visits == 0


@pytest.mark.parametrize("sims", [1, 20, 400])
@pytest.mark.parametrize(("name", "rule", "moves"), LOPSIDED)
def test_the_tree_is_the_plain_searchs_tree(name, rule, moves, sims):
    position = Position.parse(make_game(name, rule), moves)
    found = analyse(new_search("puct", position.game), position, sims)
    root = plain.search(position, sims, plain.puct(C), judge_with(hashed_net))
    assert sum(visits(found).values()) == found.simulations == sims
    assert found.value == pytest.approx(root.value, abs=1e-4)
    assert visits(found)[found.move] == max(visits(found).values())
    check_same_tree(found.moves, root)


@pytest.mark.parametrize(("name", "rule", "moves"), [LOPSIDED[0], LOPSIDED[3]])
def test_a_kept_tree_grows_as_the_plain_subtree_would(name, rule, moves):
    position = Position.parse(make_game(name, rule), moves)
    search, scorer, judge = new_search("puct", position.game), plain.puct(C), judge_with(hashed_net)
    found, node = analyse(search, position, 200), plain.search(position, 200, scorer, judge)
    for plies in (1, 2):
        for move in found.line[:plies]:
            node = node.children[move]
        assert node.visits > 1
        for _ in range(200):
            plain.simulate(node, scorer, judge)
        found = analyse(search, node.position, 200, seed=None)
        assert sum(visits(found).values()) == node.visits - 1
        check_same_tree(found.moves, node)


@pytest.mark.parametrize("moves", ["d4e5", "d4", "e5d4c3", "-"])
def test_the_tree_is_dropped_unless_the_position_follows_from_it(moves):
    search = new_search("puct", EIGHT)
    analyse(search, Position.parse(EIGHT, "d4e5"), 100)
    assert sum(visits(analyse(search, Position.parse(EIGHT, moves), 50, None)).values()) == 50


@pytest.mark.parametrize("name", ["puct+tactics", "gumbel+tactics"])
@pytest.mark.parametrize("seed", range(3))
def test_a_proven_win_is_carried_through_with_the_tree_kept(name, seed):
    game = make_game("4x4x3")
    search, defender = new_search(name, game, batch=8), new_search("rollout+tactics", game)
    position, proofs = Position(game), []
    search.seed(seed)
    while not position.finished:
        if position.to_move:
            position = position.play(analyse(defender, position, 200, seed).move)
        else:
            proofs.append(found := analyse(search, position, 3000, seed=None))
            position = position.play(found.move)
    assert {found.proof for found in proofs} == {"win"}
    assert position.winner == "black"


@pytest.mark.parametrize("name", NEURAL)
def test_batches_spend_the_budget_exactly(name):
    sizes = []

    def net(planes):
        sizes.append(len(planes))
        return hashed_net(planes)

    found = analyse(new_search(name, EIGHT, net, batch=8), Position.parse(EIGHT, "d4e5"), 700)
    assert max(sizes) == 8
    assert sum(sizes) == found.evaluations <= 701
    assert sum(visits(found).values()) == found.simulations == 700


def test_the_net_alone_plays_its_highest_prior():
    position = Position.parse(EIGHT, "a1a3b1b3c1c3d1d3")
    found = analyse(new_search("puct", EIGHT), position, 0)
    priors, value = judge_with(hashed_net)(position)
    assert found.move == max(priors, key=priors.get)
    assert (found.evaluations, found.proof, found.value) == (
        1,
        None,
        pytest.approx(value, abs=1e-5),
    )


def test_without_tactics_nothing_is_proven():
    position = Position.parse(make_game("tictactoe"), "a1a2b1b2")
    found = analyse(new_search("puct", position.game), position, 300)
    assert found.simulations == 300
    assert {found.proof, *(move.proof for move in found.moves)} == {None}


@pytest.mark.parametrize("name", ["puct+tactics", "gumbel+tactics"])
def test_a_proven_root_needs_no_net_and_a_forced_move_only_its_value(name):
    search = new_search(name, EIGHT)
    found = analyse(search, Position.parse(EIGHT, "c5a1d5h1e5a8"), 100)
    assert (found.proof, found.evaluations, found.wdl) == ("win", 0, (1, 0, 0))
    forced = Position.parse(EIGHT, "a1e5b1e6c1f5d1")
    found = search.report(forced, search.search(forced, Limits(sims=100), hurry=True))
    assert (found.move, found.simulations, found.evaluations) == (4, 1, 1)


def test_dirichlet_noise_takes_its_share_of_the_prior_afresh_in_each_search():
    search, position = new_search("puct", EIGHT, flat_net, noise=0.25), Position(EIGHT)
    draws = []
    for _ in range(100):
        found = analyse(search, position, 2, seed=None)
        draws.append([(move.prior - 0.75 / 64) / 0.25 for move in found.moves])
    assert np.sum(draws, 1) == pytest.approx(1, abs=1e-4)
    assert np.min(draws) > -1e-6
    assert len({max(draw) for draw in draws}) == 100
    assert np.var(draws) == pytest.approx(63 / 64**2 / (10.83 + 1), rel=0.2)


@pytest.mark.parametrize("name", NEURAL)
def test_a_search_that_is_out_of_time_still_has_a_move(name):
    search, position = new_search(name, EIGHT), Position.parse(EIGHT, "a1")
    for limits in (Limits(seconds=0), Limits(stop=lambda: True)):
        assert search.search(position, limits) in position.legal_moves()


@pytest.mark.parametrize("name", ["gomoku8", "9x4x4"])
def test_one_evaluation_serves_every_mirror_image(name):
    game = make_game(name)
    search, position = new_search("puct", game), Position.parse(game, "a1c2b4")
    first = analyse(search, position, 0)
    assert first.evaluations == 1
    for image in reference.mirrors(game):
        found = analyse(search, reference.mirrored(position, image), 0, seed=None)
        assert (found.evaluations, found.wdl) == (0, first.wdl)
        expected = {image[move.move]: move.prior for move in first.moves}
        assert {move.move: move.prior for move in found.moves} == pytest.approx(expected, rel=1e-5)
    for other in ("c2a1b4", "a1c2b3", "a1c2"):
        assert analyse(search, Position.parse(game, other), 0, seed=None).evaluations == 1
    assert analyse(search, position, 0, seed=0).evaluations == 1


@pytest.mark.parametrize("slots", [0, 1])
def test_a_cache_that_is_too_small_forgets_and_never_confuses(slots):
    cache, (empty, board) = new_cache(EIGHT, 400 * slots), new_boards(EIGHT, 2)
    assert len(cache.keys) == slots
    outputs, names = np.arange(67, dtype=np.float32), []
    for moves in ("-", "a2"):
        load(Position.parse(EIGHT, moves).moves, empty, board)
        names.append(identify(cache, board))
        assert not recall(cache, *names[-1], outputs)
        remember(cache, *names[-1], outputs)
    assert [recall(cache, *name, outputs) for name in names] == [False, slots == 1]


def test_memory_follows_the_budget():
    game = make_game("gomoku15")
    limits = (Limits(sims=400), Limits(seconds=0.1), Limits(sims=10**8), Limits(memory=50 << 20))
    sizes = [room_for(game, Settings(), 8, each, 1).size >> 20 for each in limits]
    assert sizes[0] < 80 < sizes[1] < 200 < sizes[2] <= 1024
    assert 40 < sizes[3] <= 50
