"""A win by continuous threats must be real, and the search must find and finish it."""

import random
from functools import cache
from itertools import pairwise

import pytest
import reference
from searches import analyse, flat_net, new_search, survey
from test_tactics import all_positions, crowded_positions, play_out_loss, play_out_win, worth

from azero.games.board import load
from azero.games.catalog import make_game
from azero.games.gomoku.board import NO_CELL, new_boards
from azero.games.gomoku.rules import RULES
from azero.games.gomoku.tactics.threes import continuous_threats, new_prover
from azero.games.position import Position
from azero.games.proof import DRAW, UNPROVEN
from azero.search.analysis import Limits

TWO_OPEN_TWOS = "g8a1h8o1i6a15i7o15"  # i8 makes two open threes


@cache
def room(game):
    return new_prover(game), *new_boards(game, 2)


def threats(position, limit):
    prover, empty, board = room(position.game)
    load(position.moves, empty, board)
    return continuous_threats(prover, board, limit)


def play_out_threats(position, move, rng):
    """Every reply that is listed must lose, and so must a sample of those that are not."""
    after = position.play(move)
    proof, replies = survey(after)
    assert proof < DRAW, position
    listed = replies if proof == UNPROVEN else []
    others = [reply for reply in after.legal_moves() if reply not in listed]
    for reply in rng.sample(others, min(3, len(others))):
        play_out_loss(after, reply)
    for reply in listed:
        answered = after.play(reply)
        assert not answered.finished, position
        proof, moves = survey(answered)
        if proof == UNPROVEN:
            follow_up, _ = threats(answered, 20_000)
            assert follow_up != NO_CELL, answered
            play_out_threats(answered, follow_up, rng)
        else:
            play_out_win(answered, moves[0])


@pytest.mark.parametrize(
    "game", reference.games_of(["7x6x4", "gomoku9", "gomoku15"], RULES), ids=str
)
def test_claimed_wins_hold_when_played_out(game):
    rng, wins = random.Random(0), 0
    for position in crowded_positions(game, 500):
        if survey(position)[0] == UNPROVEN and (move := threats(position, 100)[0]) != NO_CELL:
            play_out_threats(position, move, rng)
            wins += 1
    assert wins >= 10


def test_every_claim_on_a_tiny_board_agrees_with_minimax():
    wins = 0
    for position in all_positions(make_game("4x3x3")):
        if survey(position)[0] == UNPROVEN:
            move, plies = threats(position, 1000)
            if move != NO_CELL:
                assert worth(position, move) == 1, position
                assert plies >= reference.minimax(position)[1], position
                wins += 1
    assert wins > 0


def test_a_double_three_is_a_win_that_fours_alone_do_not_see():
    position = Position.parse(make_game("gomoku15"), TWO_OPEN_TWOS)
    assert survey(position)[0] == UNPROVEN
    move, plies = threats(position, 30)
    assert (str(position.play(move)), plies) == (TWO_OPEN_TWOS + "i8", 5)


def test_threes_are_too_slow_against_an_open_three():
    position = Position.parse(make_game("gomoku15"), "g8c2h8d2i6a15i7e2")
    assert threats(position, 1000)[0] == NO_CELL


def test_a_search_that_goes_beyond_its_room_gives_up():
    game = make_game("gomoku15")
    prover, empty, board = room(game)
    load(Position.parse(game, TWO_OPEN_TWOS).moves, empty, board)
    cramped = prover._replace(goals=prover.goals[: game.cells + 1])
    assert continuous_threats(cramped, board, 1000)[0] == NO_CELL


def test_the_search_wins_every_game_that_it_has_proved():
    """Many of these proofs are beyond a leaf's and a root's first look."""
    game, late = make_game("gomoku9"), 0
    attacker, defender = (new_search("puct+threats", game, flat_net, batch=4) for _ in range(2))
    for start in crowded_positions(game, 400):
        if survey(start)[0] != UNPROVEN or threats(start, 600)[0] == NO_CELL:
            continue
        found, position = analyse(attacker, start, 3000), start
        assert found.proof == "win", start
        late += found.simulations > 0
        while not position.finished:
            search = attacker if position.to_move == start.to_move else defender
            position = position.play(analyse(search, position, 3000, seed=None).move)
        assert position.winner == ("black", "white")[start.to_move], start
    assert late > 0


def test_the_clock_is_read_after_a_bounded_amount_of_proving():
    """Proven leaves never wait for the net, so a whole search could pass without a look at it."""
    game = make_game("gomoku15")
    search, spent = new_search("puct+threats", game, flat_net, batch=8), []

    def note_work():
        spent.append(int(search._forest.prover.spent[0]))
        return False

    for start in crowded_positions(game, 60):
        search.search(start, Limits(sims=600, stop=note_work))
    assert spent[-1] > 50_000
    assert max(after - before for before, after in pairwise(spent)) < 1500
