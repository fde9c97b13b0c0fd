"""Functions and loaded players in a match, against what docs/own-player.md says of them."""

import re

import numpy as np
import pytest
from paths import ROOT

import azero

PAGE = (ROOT / "docs/own-player.md").read_text(encoding="utf-8")


def games_of(match):
    return [result.final.moves for result in match.results]


def test_the_examples_run():
    names = {}
    against_random, _, against_the_net = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    exec(against_random, names)
    assert names["match"].score_low > 0.5
    exec(against_the_net, names)
    assert (names["match"].games, names["match"].player) == (10, "look_ahead")


@pytest.mark.parametrize("workers", [None, 1, 2])
def test_two_lambdas_each_make_their_own_moves(workers):
    match = azero.play_match(
        lambda position: np.int64(min(position.legal_moves())),
        lambda position: position.game.move_name(max(position.legal_moves())),
        "gomoku6",
        games=4,
        workers=workers,
    )
    for result in match.results:
        position = result.opening
        while not position.finished:
            choose = min if position.to_move == result.colour else max
            position = position.play(choose(position.legal_moves()))
        assert position == result.final


@pytest.mark.parametrize("who", ["rollout:sims=30", "gomoku6:sims=8,tactics=off"])
def test_a_loaded_player_plays_as_its_name_does_and_knows_its_game(who):
    by_name = azero.play_match(who, "random", "gomoku6", games=4, workers=1)
    with azero.load_player(who, "gomoku6") as player:
        for _ in range(2):
            assert games_of(azero.play_match(player, "random", games=4)) == games_of(by_name)


def test_a_loaded_player_is_left_open(monkeypatch):
    player, closed = azero.load_player("random", "tictactoe"), []
    monkeypatch.setattr(player, "close", lambda: closed.append(True))
    assert azero.play_match(player, player, games=2).games == 2
    assert not closed


def test_a_loaded_player_of_another_game_is_refused():
    player = azero.load_player("random", "tictactoe")
    with pytest.raises(azero.InputError, match="was loaded for tictactoe"):
        azero.play_match(player, "random", "gomoku6", games=2)


@pytest.mark.parametrize("answer", [None, True, 1.0, -1, 9, (0, 0), "z9", "a1b1", "-", "", 4])
def test_a_bad_move_is_named_with_its_position(answer):
    """The last is legal only once."""
    message = f"<lambda> returned {re.escape(repr(answer))} for the position"
    with pytest.raises(azero.InputError, match=message):
        azero.play_match(lambda _: answer, lambda _: answer, "tictactoe", games=2)


def test_a_functions_own_error_reaches_the_caller():
    with pytest.raises(ZeroDivisionError):
        azero.play_match("random", lambda _: 1 // 0, "tictactoe", games=2)
