"""Positions as arrays, boards that a file draws for itself, and pieces that move."""

import pickle
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from own_games import NIM, PAWNS, write_game

import azero
from azero.games.game import BLACK, WHITE
from azero.games.position import Position
from azero.terminal.board import render_board

GAMES = ("tictactoe", "gomoku8", "standard15", "renju15", "connect4", "othello6", "kalah")


@given(st.sampled_from(GAMES), st.integers(0, 10**6), st.integers(0, 70))
def test_a_position_from_its_own_state_goes_on_as_it_does(name, seed, plies):
    position, rng = Position(name), random.Random(seed)
    while len(position.moves) < plies and not position.finished:
        position = position.play(rng.choice(position.legal_moves()))
    again = Position.from_state(name, position.state, position.to_move)
    for _ in range(3):
        assert (again.state == position.state).all() and not again.state.flags.writeable
        assert (again.to_move, again.winner) == (position.to_move, position.winner)
        assert again.legal_moves() == position.legal_moves()
        assert (azero.encode(again) == azero.encode(position)).all()
        if not position.finished:
            move = rng.choice(position.legal_moves())
            position, again = position.play(move), again.play(move)


@pytest.mark.parametrize("who", ["rollout", "rollout:tactics=on", "connect4"])
def test_a_player_searches_positions_that_no_moves_lead_to(who):
    state = np.zeros((6, 7), int)
    state[3:, 0], state[3:, 6] = 1, 2
    with azero.load_player(who, "connect4") as player:
        player.analyse(Position(player.game))
        for to_move, column in ((WHITE, 6), (BLACK, 0)):
            position = Position.from_state("connect4", state, to_move)
            assert player.choose(position) == azero.analyse(who, position).move == column
        state[3, 0] = 0  # The tree that it has kept is of another start.
        assert player.choose(Position.from_state("connect4", state, BLACK).play(3)) == 6
    assert pickle.loads(pickle.dumps(position)) == position != Position("connect4")


def test_gomoku_is_set_up_with_any_numbers_of_stones():
    position = Position.from_state("tictactoe", [[2, 2, 0], [0, 0, 0], [0, 0, 0]], WHITE)
    assert azero.analyse("tictactoe", position).move == 2


@pytest.mark.parametrize(
    ("game", "state", "to_move", "cause"),
    [
        ("kalah", np.zeros((2, 6)), 0, r"an array \(2, 7\) of int8"),
        ("kalah", np.full((2, 7), 300), 0, "of int8"),
        ("kalah", np.full((2, 7), 0.5), 0, "of int8"),
        ("kalah", [[1], [1, 2]], 0, "of int8"),
        ("kalah", "text", 0, "of int8"),
        ("kalah", None, 0, "of int8"),
        ("kalah", np.ones((2, 7)), "black", "0 for Black"),
        ("kalah", np.ones((2, 7)), 2, "0 for Black"),
        ("tictactoe", np.full((3, 3), 3), 0, "2 for White"),
        ("tictactoe", [[1, 1, 1], [2, 2, 0], [0, 0, 0]], 0, "would have ended"),
    ],
)
def test_a_bad_state_is_refused(game, state, to_move, cause):
    with pytest.raises(azero.InputError, match=cause):
        Position.from_state(game, state, to_move)


@pytest.mark.parametrize("joint", ["", "-", "_to_"])  # The last is found from the stones.
def test_a_piece_s_move_has_an_origin_and_a_target(tmp_path, joint):
    game = azero.make_game(
        write_game(tmp_path, PAWNS, "(y, x) + name", f"(y, x) + '{joint}' + name")
    )
    position = Position.parse(game, f"b4{joint}b3 c1{joint}c2")
    capture = game.notation.read(f"b3{joint}c2")
    assert game.view.origin_of(position.moves, capture) == 9
    assert game.view.cell_of(position.moves, capture) == 6
    assert render_board(position).splitlines()[2:4] == [" 2  .  . (O) .", " 3  .  X  .  ."]
    assert azero.make_game("othello").view.origin_of((), 19) is None


@pytest.mark.parametrize("helper", ["board = 3", "def score(state):\n    return 7"])
def test_a_helper_with_a_name_that_azero_reads_is_refused(tmp_path, helper):
    with pytest.raises(azero.InputError, match="or nothing that is named"):
        azero.make_game(write_game(tmp_path, f"{NIM}{helper}\n"))


def test_a_wrong_score_or_board_is_left_out_with_a_warning(tmp_path, capsys):
    helpers = "def board(state):\n    return 'x'\ndef score(state, player):\n    return 7\n"
    end = Position.parse(write_game(tmp_path, NIM + helpers, name="other.py"), "3333")
    assert (end.score(WHITE), render_board(end)) == (None, "[0]")
    assert capsys.readouterr().err.count("see `azero check`") == 2
