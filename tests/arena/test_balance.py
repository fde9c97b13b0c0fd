"""A game's balance, against games whose values are known."""

import json

import pytest
import tiny
from own_games import write_game

import azero
from azero.arena import balance

# Whoever takes the last stone wins. So the first player loses exactly if 4 divides STONES.
TAKE = """
import numpy as np
STONES, MOST = 14, 3
MOVES = [f"take{count}" for count in range(1, MOST + 1)]
def start(): return np.array([STONES], np.int8)
def legal_moves(state, player): return np.arange(min(MOST, state[0]))
def play(state, move, player): state[0] -= move + 1
def outcome(state, player): return -1 if state[0] == 0 else None
def observe(state, player): return np.full((1, 1, 1), state[0], np.uint8)
"""
QUICK = ("--balance", "--workers", 1)


def test_random_play_agrees_with_the_exact_figures():
    first, *moves = azero.balance("random", "tictactoe", games=1000, workers=1)
    assert first["first_score_low"] < 737 / 1260 + 4 / 63 < first["first_score_high"]
    assert first["draws"] / 1000 == pytest.approx(8 / 63, abs=0.03)
    assert first["mean_length"] == pytest.approx(7.626, abs=0.12)
    assert first["too_weak"] and not first["too_uniform"]
    assert [(row["first_move"], len(row["mirrors"])) for row in moves] == [
        ("b2", 0),
        ("a1", 3),
        ("b1", 3),
    ]
    assert [row["chosen"] for row in moves] == pytest.approx([1 / 9, 4 / 9, 4 / 9], abs=0.05)


def test_perfect_play_draws_tic_tac_toe(cli):
    status, out, _ = cli("eval", "perfect", "--game", "tictactoe", *QUICK)
    assert status == 0 and "scores 0.50" in out and "100% of the games are drawn" in out
    assert "neither side is clearly ahead" in out


def test_a_list_of_options_finds_who_wins_each_variant(cli, tmp_path):
    game, plot = f"{write_game(tmp_path, TAKE)}:STONES=14,16", tmp_path / "balance.svg"
    who = "rollout:sims=20000,tactics=on"
    status, out, _ = cli(
        "eval", who, "--game", game, *QUICK, "--games", 20, "--json", "--plot", plot
    )
    rows = [json.loads(line) for line in out.splitlines()]
    scores = {(r["game"][-2:], r["strength"], r["first_move"]): r["first_score"] for r in rows}
    assert status == 0 and rows[0]["strength"] == "sims=20000"
    assert [scores["14", "sims=20000", move] for move in (None, "take1", "take2", "take3")] == [
        1,
        0,
        1,
        0,
    ]
    assert scores["16", "sims=20000", None] == 0
    assert {key[1] for key in scores} == {"sims=20000", "sims=2000", "sims=200", "random"}
    assert "STONES=14" in plot.read_text() and "STONES=16" in plot.read_text()


@pytest.mark.parametrize("tactics", ["off", "on"])
def test_skill_widens_the_gap_in_a_won_game(cli, tactics):
    out = cli("eval", f"gomoku6:sims=30,tactics={tactics}", *QUICK, "--games", 60)[1]
    assert "favours the first player" in out and "Skill widens the gap" in out


def test_one_game_played_over_and_over_shows_nothing(cli, tmp_path):
    (path := tmp_path / "lowest.py").write_text("def move(p): return p.legal_moves()[0]")
    status, out, err = cli("eval", path, "--game", "tictactoe", *QUICK, "--json")
    first = json.loads(out.splitlines()[0])
    assert (status, first["first_score"], first["too_uniform"]) == (0, 1, True)
    assert first["first_score_low"] < 0.5
    assert "too uniform" in err and "too weak" in err and "favours" not in err


def test_each_run_of_a_sweep_plays_its_own_game(cli, tmp_path, workers_here):
    words = tiny.settings("game=pig", "iterations=1", without=tiny.GOMOKU_KEYS)
    assert cli("train", "--multirun", *words, "game.options.GOAL=4,8", f"run={tmp_path}/s")[0] == 0
    rows = azero.balance(f"{tmp_path}/s:sims=2", games=4, workers=1)
    assert list(dict.fromkeys(row["game"] for row in rows)) == ["pig:GOAL=4", "pig:GOAL=8"]
    assert "<img" in rows._repr_html_() and "GOAL=8" in rows._repr_html_()
    chosen = azero.balance(f"{tmp_path}/s:sims=2", "pig:GOAL=8", games=4, workers=1)
    assert chosen == [row for row in rows if row["game"] == "pig:GOAL=8"]


def test_too_many_first_moves_are_cut_and_said_to_be(cli, monkeypatch):
    monkeypatch.setattr(balance, "MOST_FIRST_MOVES", 2)
    _, out, err = cli("eval", "gomoku6:sims=20", *QUICK, "--games", 2, "--json")
    moves = [row["first_move"] for row in map(json.loads, out.splitlines()) if row["first_move"]]
    assert len(moves) == 2 and "c3" in moves and "Of 6 first moves" in err


@pytest.mark.parametrize(
    "words", [["--vs", "random"], ["--swap2"], ["--games", "0"], ["--ratings"]]
)
def test_what_does_not_fit_is_refused(words, cli):
    assert cli("eval", "random", "--game", "gomoku8", *QUICK, *words)[:2] == (2, "")


def test_play_match_takes_openings(tmp_path):
    (path := tmp_path / "openings.txt").write_text("a1b2\nc3\n")
    for openings in (["a1b2", azero.Position("tictactoe", "c3")], path):
        match = azero.play_match("random", "random", "tictactoe", openings=openings, workers=1)
        assert sorted(str(result.opening) for result in match.results) == ["a1b2"] * 2 + ["c3"] * 2
    for openings in ([], ["a1a1"], ["a1a2b1b2c1"], [azero.Position("gomoku6")], 3):
        with pytest.raises(azero.InputError):
            azero.play_match("random", "random", "tictactoe", openings=openings, workers=1)
