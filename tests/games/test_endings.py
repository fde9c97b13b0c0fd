"""A proven result comes with a line that a person can play to the end of the game."""

import json
import random

import pytest

import azero
from azero.games.game import COLOURS
from azero.games.position import Position
from azero.search.analysis import Limits

EIGHT_FOURS = "e10o9e12d9f11d12g9e9g10f8g12f10g13g11h8h9h10h11h12i12i11j6m3k10j11j10g3k15a12d15"


def check_line(found):
    end = found.position
    for move in found.line:
        end = end.play(move)
    mover = found.position.to_move
    winners = {"win": COLOURS[mover], "loss": COLOURS[1 - mover], "draw": "draw"}
    assert (found.line[0], end.winner) == (found.move, winners[found.proof]), found.position


@pytest.mark.parametrize("who", ["gomoku15", "gomoku15-resnet", "rollout:tactics=on"])
def test_a_long_run_of_fours_is_found_at_the_root(who):
    found = azero.analyse(azero.load_player(who, "gomoku15"), EIGHT_FOURS)
    assert (found.proof, found.simulations <= 1) == ("win", True)
    assert len(found.line) >= 15
    check_line(found)


@pytest.mark.parametrize(
    ("who", "game", "games", "memory"),
    [
        ("gomoku15:sims=1500", azero.make_game("gomoku15"), 12, None),
        ("gomoku15:sims=6000", azero.make_game("13x13x5", "standard"), 3, 1),
        ("gomoku9:sims=100", azero.make_game("gomoku9"), 6, None),
        ("rollout:sims=500,tactics=on", azero.make_game("gomoku8"), 6, None),
        ("tictactoe", azero.make_game("tictactoe"), 10, None),
        ("perfect", azero.make_game("tictactoe"), 10, None),
    ],
    ids=str,
)
def test_every_proof_in_a_game_plays_out(who, game, games, memory):
    player, rng, proofs = azero.load_player(who, game), random.Random(0), 0
    for seed in range(games):
        player.new_game(seed)
        position = Position(game, tuple(rng.sample(range(game.cells), 3)))
        while not position.finished and len(position.moves) < 60:
            found = player.analyse(position, Limits(sims=player.limits.sims, memory=memory))
            if found.proof:
                check_line(found)
                proofs += 1
            blunder = rng.random() < 0.1  # without some, the small boards are drawn
            position = position.play(rng.choice(position.legal_moves()) if blunder else found.move)
    assert proofs >= games


def test_a_line_that_strays_from_the_proof_is_followed_only_as_far_as_it_wins():
    game = azero.make_game("gomoku9", "standard")
    position = Position.parse(game, "f4b3i8e6d5f1d4d3e4g4e3c5g5h6f5f6g6")
    line = game.theory.play_out(
        position.moves, (61, 12, 2, 23, 15, 40, 43, 13, 4, 47, 55, 28, 29), "loss"
    )
    assert line[:3] == (61, 12, 2)
    assert Position(game, position.moves + line).winner == "black"


def test_the_command_line_shows_the_whole_line(cli):
    line = json.loads(cli("analyze", "gomoku15", EIGHT_FOURS, "--json")[1])["line"]
    assert (
        Position.parse(azero.make_game("gomoku15"), EIGHT_FOURS + "".join(line)).winner == "black"
    )
    assert " ".join(line) in " ".join(cli("analyze", "gomoku15", EIGHT_FOURS)[1].split())
