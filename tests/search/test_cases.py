"""Faults that are common in such trainers, each for both colours, every symmetry and search."""

import random

import numpy as np
import pytest
import reference
from boards import playout_board, wins_with
from searches import (
    NEURAL,
    SEARCHES,
    WITH_TACTICS,
    C,
    analyse,
    flat_net,
    hashed_net,
    judge_with,
    new_search,
    survey,
    visits,
)

from azero import load_player
from azero.games.catalog import make_game
from azero.games.game import COLOURS
from azero.games.position import Position
from azero.games.proof import UNPROVEN, loss_in
from azero.games.tactics import RULES_ONLY
from azero.search import plain

TICTACTOE, NINE = make_game("tictactoe"), make_game("gomoku9")


def variants(game, moves, answer):
    """Each image of a position and its answer. An idle first move swaps the colours."""
    for idle in ("", "c3" if game == TICTACTOE else "h6"):
        position, [move] = Position.parse(game, idle + moves), game.notation.parse(answer)
        for image in reference.mirrors(game):
            yield reference.mirrored(position, image), image[move]


def check_answer(search, game, moves, answer, sims):
    for position, move in variants(game, moves, answer):
        assert analyse(search, position, sims).move == move, position


@pytest.mark.parametrize("moves", ["a1a2b1b2", "a1b2b1"])
@pytest.mark.parametrize("name", SEARCHES)
def test_values_keep_their_sign_at_every_depth(name, moves):
    check_answer(new_search(name, TICTACTOE, flat_net), TICTACTOE, moves, "c1", 400)


@pytest.mark.parametrize("moves", ["a1a2b1b2", "a1b2b1"])
def test_values_keep_their_sign_in_the_plain_searches(moves):
    rollout = plain.uct(1.4), plain.random_playout(random.Random(0))
    for scorer, judge in (rollout, (plain.puct(C), judge_with(flat_net))):
        for position, move in variants(TICTACTOE, moves, "c1"):
            children = plain.search(position, 200, scorer, judge).children
            assert max(children, key=lambda move: children[move].visits) == move


@pytest.mark.parametrize(
    ("moves", "last", "rule", "won"),
    [
        ("e1i9d2g9c3e9b4c9", "a5", "freestyle", True),
        ("e1i9d2g9c3e9b4c9", "a5", "standard", True),
        ("a1a9b1c9c1e9e1g9f1i9", "d1", "freestyle", True),
        ("a1a9b1c9c1e9e1g9f1i9", "d1", "standard", False),
        ("g1a9h1c9i1e9a2g9", "b2", "freestyle", False),  # a row does not run on into the next
    ],
)
def test_lines_on_the_edge_and_joined_runs(moves, last, rule, won):
    for position, move in variants(make_game("gomoku9", rule), moves, last):
        after = position.play(move)
        assert after.winner == (COLOURS[position.to_move] if won else None)
        assert survey(after, RULES_ONLY)[0] == (loss_in(0) if won else UNPROVEN)
        assert wins_with(playout_board(position), move) == won


@pytest.mark.parametrize("sims", [0, 1, 50])
@pytest.mark.parametrize("name", WITH_TACTICS)
def test_tactics_block_a_four_on_the_edge(name, sims):
    check_answer(new_search(name, NINE), NINE, "a1e5b1e6c1f5d1", "e1", sims)


@pytest.mark.parametrize("search", ["puct", "gumbel"])
def test_an_untrained_net_blocks_a_four_on_the_edge(untrained, search):
    player = load_player(f"{untrained('gomoku9')}:sims=8,tactics=on,search={search}")
    for position, move in variants(NINE, "a1e5b1e6c1f5d1", "e1"):
        assert player.choose(position) == move


@pytest.mark.parametrize("name", SEARCHES)
def test_a_win_comes_before_a_block(name):
    def timid_net(planes):
        """It sees both fives, and would rather block."""
        outputs = flat_net(planes)
        outputs[:, :-3] = (7 * planes[..., 1] + 8 * planes[..., 9]).reshape(len(planes), -1)
        return outputs

    sims = 3000 if name == "rollout" else 100
    check_answer(new_search(name, NINE, timid_net), NINE, "a1a3b1b3c1c3d1d3", "e1", sims)


@pytest.mark.parametrize("sims", [0, 1, 30])
@pytest.mark.parametrize("logit", [1000, -1000])
@pytest.mark.parametrize("name", NEURAL)
def test_extreme_logits_give_a_legal_move_and_finite_numbers(name, logit, sims):
    def wild_net(planes):
        outputs = hashed_net(planes)
        outputs[:, :-3] += logit * (planes[..., 0] + planes[..., 8]).reshape(
            len(planes), -1
        ).astype(int)
        outputs[:, [40, -1]] += logit
        return outputs

    search = new_search(name, NINE, wild_net, noise=0.25)
    for position, _ in variants(NINE, "a1b3", "e5"):
        found = analyse(search, position, sims)
        assert sorted(move.move for move in found.moves) == position.legal_moves()
        assert found.move in position.legal_moves()
        assert sum(move.prior for move in found.moves) == pytest.approx(1, abs=1e-4)
        assert sum(found.wdl) == pytest.approx(1, abs=1e-4)
        assert all(-1 <= move.value <= 1 for move in found.moves if move.visits)


@pytest.mark.parametrize("name", NEURAL)
def test_the_first_visit_follows_the_prior(name):
    for position, move in variants(NINE, "a1b3", "i9"):

        def sure_net(planes, move=move):
            outputs = flat_net(planes)
            outputs[:, move] = np.log(0.99 / 0.01 * 78)
            return outputs

        assert visits(analyse(new_search(name, NINE, sure_net), position, 1)) == {move: 1}
