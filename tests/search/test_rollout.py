"""Rollout MCTS is the yardstick: it must be the textbook's, with no help and no handicap."""

import random
from collections import Counter

import pytest
from boards import playouts
from searches import analyse, new_search, visits

from azero.games.catalog import make_game
from azero.games.position import Position
from azero.jit.rng import new_rng
from azero.search import plain
from azero.search.analysis import Limits

TICTACTOE, SIX = make_game("tictactoe"), make_game("gomoku6")


def test_playouts_end_as_uniformly_random_games_do():
    rng, count, start = new_rng(0), 20_000, Position(TICTACTOE)
    results = Counter(playouts(start, count, rng))
    shares = [results[result] / count for result in (1, -1, 0)]
    assert shares == pytest.approx([737 / 1260, 121 / 420, 8 / 63], abs=0.012)


def test_a_playout_is_valued_for_the_player_to_move():
    """White either takes b2 and wins, or leaves it to Black, who wins with it."""
    position, rng = Position.parse(TICTACTOE, "a1b1c3b3a2a3c2"), new_rng(0)
    assert set(playouts(position, 50, rng)) == {1, -1}
    position = Position.parse(TICTACTOE, "a1b1c1b2a2c2c3a3")
    assert playouts(position, 1, rng) == [0]
    position = Position.parse(TICTACTOE, "a2a1c2b1b3b2a3")  # White wins on either free cell
    assert set(playouts(position, 50, rng)) == {1}


def test_each_simulation_takes_the_move_that_the_plain_search_scores_highest():
    search, position = new_search("rollout", SIX), Position.parse(SIX, "c3d4")
    for sims in range(34, 1500, 13):
        before, after = (analyse(search, position, count) for count in (sims, sims + 1))
        root = plain.Node(position, dict.fromkeys(position.legal_moves(), 0.0), visits=sims)
        for move in before.moves:
            total = -move.value * move.visits
            after_it = position.play(move.move)
            root.children[move.move] = plain.Node(after_it, visits=move.visits, total=total)
        scores = {move: score.q + score.u for move, score in plain.uct(1.4)(root).items()}
        [taken] = Counter(visits(after)) - Counter(visits(before))
        assert scores[taken] == pytest.approx(max(scores.values()), abs=1e-5)


def test_whole_searches_share_their_visits_as_the_plain_ones_do():
    search, position = new_search("rollout", TICTACTOE), Position.parse(TICTACTOE, "a1b2c3")
    ours, theirs, rng = Counter(), Counter(), random.Random(0)
    for seed in range(60):
        ours.update(visits(analyse(search, position, 150, seed)))
        root = plain.search(position, 150, plain.uct(1.4), plain.random_playout(rng))
        theirs.update({move: child.visits for move, child in root.children.items()})
    assert dict(ours) == pytest.approx(dict(theirs), abs=0.03 * 60 * 150)


def test_untried_moves_come_first_and_in_random_order():
    search, position = new_search("rollout", TICTACTOE), Position.parse(TICTACTOE, "b2")
    assert visits(analyse(search, position, 8)) == dict.fromkeys(position.legal_moves(), 1)
    firsts = Counter(analyse(search, position, 1, seed).move for seed in range(800))
    assert dict(firsts) == pytest.approx(dict.fromkeys(position.legal_moves(), 100), abs=35)


def test_without_tactics_it_proves_nothing_and_does_not_see_a_win():
    search, position = new_search("rollout", SIX), Position.parse(SIX, "a1a3b1b3c1c3")
    found = analyse(search, position, 500)
    assert (found.simulations, sum(visits(found).values())) == (500, 500)
    assert {found.proof, *(move.proof for move in found.moves)} == {None}
    assert len({analyse(search, position, 1, seed).move for seed in range(20)}) > 10


@pytest.mark.parametrize("name", ["rollout", "rollout+tactics"])
def test_the_seed_alone_decides(name):
    search, position = new_search(name, make_game("gomoku8")), Position(make_game("gomoku8"))
    first, other, again = (analyse(search, position, 300, seed).moves for seed in (1, 2, 1))
    assert first == again != other


@pytest.mark.parametrize("name", ["rollout", "rollout+tactics"])
def test_the_search_goes_on_when_memory_is_full(name):
    game = make_game("gomoku8")
    found = analyse(new_search(name, game), Position(game), 5000, memory=1)
    assert sum(visits(found).values()) == 5000


@pytest.mark.parametrize("limits", [Limits(seconds=0), Limits(stop=lambda: True)])
def test_a_search_that_is_stopped_at_once_still_has_a_move(limits):
    position = Position.parse(SIX, "a1")
    assert new_search("rollout", SIX).search(position, limits) in position.legal_moves()
