"""`azero play` in the terminal."""

import io
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from paths import ROOT
from plain_games import write_race
from records import read_records

from azero.games.catalog import make_game
from azero.games.position import Position
from azero.players.opponents import Opponent, suited_to
from azero.players.spec import parse_player
from azero.terminal.board import render_board


@pytest.fixture
def play(cli, monkeypatch, tmp_path):
    """Type `lines` into a game, in an empty folder. Returns what was printed."""
    monkeypatch.chdir(tmp_path)

    def run(args, *lines):
        monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{line}\n" for line in lines)))
        status, out, err = cli("play", *(args.split() if isinstance(args, str) else args))
        assert status == 0, err
        return out

    return run


def saved(path):
    (record,) = read_records(path)
    return record


def test_renju_shows_its_forbidden_points_and_refuses_them(play):
    out = play("random --game renju15 --position f3a15g3c15h4e15h6g15 --rows bottom", "h3", "pass")
    assert " 3  .  .  .  .  .  X  X  *  ." in out and "Forbidden for Black (*): h3" in out
    assert "h3 is forbidden: it is a double three" in out and "pass is forbidden" in out


def test_swap2_from_either_seat(play):
    out = play("gomoku15 --swap2", "h8", "h8 a1 h9", "undo", "g7", "save game.sgf")
    assert "place 3 stones, not 1" in out and "takes Black.\nYou are White (O)." in out
    assert "no move of yours" in out and saved(Path("game.sgf")).white == "human"
    out = play("gomoku15 --swap2 --white --seed 1", "black", "new", "quit")
    assert len(set(re.findall("places (.*)", out))) == 2 and "White (O) plays" in out


def test_the_board_marks_the_last_move_and_the_winning_line():
    game = make_game("4x3x3")
    going, won = (render_board(Position.parse(game, text)) for text in ("a1d3", "a1d3b1a2c1"))
    assert going == "    a  b  c  d\n 1  X  .  .  .\n 2  .  .  .  .\n 3  .  .  . (O)"
    assert won == "    a  b  c  d\n 1 [X][X][X] .\n 2  O  .  .  .\n 3  .  .  .  O"


def test_a_game_starts_without_questions_and_ends_with_the_input(play):
    out = play("", "D4")
    assert out.startswith("gomoku8: 5 in a row wins. You are Black (X)")
    assert len(re.findall(r"White \(O\) plays [a-h][1-8]\.", out)) == 1
    assert "\x1b" not in out


@pytest.mark.parametrize(
    ("args", "moves", "result"),
    [
        ("--position a1a2b1b2", ["c1"], "Black (X) wins. You win."),
        ("--position a1a2b1b2", ["c3"], "White (O) wins. You lose."),
        ("--position a1a2b1b2 --white", [], "Black (X) wins. You lose."),
        ("--position a1b2b1c1a3a2c2b3", ["c3"], "The game is a draw."),
    ],
)
def test_the_result_is_told_and_play_stops(play, args, moves, result):
    out = play(f"perfect {args}", *moves, "b3", "hint")
    assert result in out and out.count("the game is over") == 2


def test_the_default_opponent_is_the_nearest_net_with_the_same_k():
    names = ("gomoku6", "gomoku8", "gomoku15")
    nets = [Opponent(parse_player(name), make_game(name)) for name in names]
    offered = [Opponent(parse_player("rollout")), *nets]
    games = ("gomoku9", "20x20x5", "9x4x4", "7x7x7")
    best = [suited_to(make_game(game), offered)[0].spec.who for game in games]
    assert best == ["gomoku8", "gomoku15", "gomoku6", "rollout"]


def test_a_net_plays_its_own_game(play, untrained, tmp_path):
    play([untrained("gomoku6"), "--white"], "save game.sgf")
    record = saved(tmp_path / "game.sgf")
    assert (record.game.name, len(record.moves), record.white) == ("gomoku6", 1, "human")


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("j1", "off the 8x8 board"),
        ("a9", "off the 8x8 board"),
        ("e5", "already taken"),
        ("a1 a2", "one move at a time"),
        ("4,4", "cannot read"),
        ("hello", "neither a point"),
        ("save", "name the file"),
        ("save game.txt", ".sgf or .psq"),
        ("save absent/game.sgf", "folder does not exist"),
        ("save ga\0me.sgf", "cannot write"),
    ],
)
def test_a_mistake_gets_a_reason_and_another_try(play, tmp_path, line, reason):
    assert reason in play("random --position d4e5", line, "h8", "save game.sgf")
    assert re.fullmatch(r"d4e5h8\w\d", str(saved(tmp_path / "game.sgf").position()))


@pytest.mark.parametrize(("colour", "left"), [("", 0), ("--white", 1)])
def test_undo_takes_back_a_move_and_its_reply(play, tmp_path, colour, left):
    out = play(f"random --seed 1 {colour}", "a1", "undo", "undo", "save game.sgf")
    assert out.count("no move of yours") == 1 and "taken" not in out
    assert len(saved(tmp_path / "game.sgf").moves) == left


@pytest.mark.parametrize("opponent", ["perfect", "random", "rollout"])
def test_a_hint_finds_the_win(play, opponent):
    assert "Hint: c1" in play(f"{opponent} --game tictactoe --position a1a2b1b2", "hint")


@pytest.mark.parametrize("name", ["五子棋 (1).sgf", "game.psq"])
def test_a_saved_game_can_be_continued(play, tmp_path, name):
    play("random --game 9x4x4 --rule standard --position a1b1", f"save {name}")
    out = play(["random", "--position", name], "i4", "save later.sgf")
    assert out.startswith("9x4x4: exactly 4 in a row")
    assert str(saved(tmp_path / "later.sgf").position()).startswith("a1b1i4")


def test_save_writes_over_its_own_file_and_no_other(play, tmp_path):
    (tmp_path / "old.sgf").write_text("precious")
    lines = ("save old.sgf", "save new.sgf", "a1", "save new.sgf", "quit", "save late.sgf")
    assert play("random", *lines).count("already exists") == 1
    assert (tmp_path / "old.sgf").read_text() == "precious"
    assert len(saved(tmp_path / "new.sgf").moves) == 2
    assert not (tmp_path / "late.sgf").exists()


def test_a_new_game_cannot_be_saved_over_the_last_one(play, tmp_path):
    assert "already exists" in play("random", "a1", "save game.sgf", "new", "save game.sgf")
    assert len(saved(tmp_path / "game.sgf").moves) == 2


@pytest.mark.parametrize(
    ("args", "cause"),
    [
        ("random rollout", "one PLAYER"),
        ("--port 1", "add --web"),
        ("--web --port 70000", "no port 70000"),
        ("perfect --game gomoku8", "perfect"),
        ("perfect --game gomoku8 --web --port 0", "perfect"),
        ("random --position z1", "off the 8x8 board"),
    ],
)
def test_bad_arguments_are_refused(cli, args, cause):
    status, out, err = cli("play", *args.split())
    assert (status, out) == (2, "") and cause in err


@pytest.mark.skipif(os.name != "posix", reason="sends SIGINT")
@pytest.mark.parametrize(("args", "ready"), [("", "Type a point"), ("--web --port 0", "Play at")])
def test_ctrl_c_leaves_without_a_traceback(args, ready):
    web = ["--no-browser"] if args else []
    with subprocess.Popen(
        [sys.executable, "-u", "-m", "azero", "play", "random", *args.split(), *web],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # `&` ignores it
    ) as game:
        try:
            assert any(ready in line for line in game.stdout)
            game.send_signal(signal.SIGINT)
            assert game.wait(60) in (0, 130)
            assert "Traceback" not in game.stderr.read()
        finally:
            game.kill()


def test_each_roll_is_shown_and_is_in_the_record(play):
    args = "random --game pig:GOAL=20 --seed 3"
    lines = [*["roll", "roll", "hold"] * 30, "save game.txt"]
    out, record = play(args, *lines), saved(Path("game.txt"))
    names = record.game.notation.line(record.moves)
    assert re.findall(r"rolls?: (\d)", out) == [name for name in names if name.isdigit()]
    assert "You roll: " in out and "White (O) rolls: " in out and "Just rolled: " in out
    assert (record.game.name, record.result is None) == ("pig:GOAL=20", False)
    Path("game.txt").unlink()
    assert play(args, *lines) == out


def test_a_player_cannot_choose_a_roll_and_undo_returns_to_a_choice(play):
    start = ["random", "--game", "pig", "--position", "roll 6"]
    out = play(start, "6", "roll", "undo", "save one.txt", "undo", "undo", "save two.txt")
    assert "6 is not legal here" in out and "no move of yours to take back" in out
    assert [str(saved(Path(name)).position()) for name in ("one.txt", "two.txt")] == ["roll 6", "-"]


def test_a_game_that_begins_with_a_roll_has_labels_on_its_stones(play):
    out = play(["random", "--game", ROOT / "docs/examples/einstein.py"], "undo", "hint", "help")
    assert set(re.findall(r"[XO]\d", out)) == {stone + n for stone in "XO" for n in "123456"}
    assert "You roll: " in out and "no move of yours" in out
    assert re.search(r"Hint: (\S+)", out)[1] in re.search("You can play: (.*)", out)[1].split()


def test_words_of_a_long_name_are_enough_if_they_fit_one_move(play):
    args = "random --game openspiel:backgammon --seed 1"
    name = play(args, "moves").partition("Your move> ")[2].split()[0]
    out = play(args, "-", "24/99", name.replace("_", " "), "undo", name.partition("_")[0])
    assert "'24/99' is neither a move" in out and out.count(f"You play {name}.") == 1
    assert out.count("White (O) plays") == 2


def test_azero_picks_a_timed_opponent_for_an_uncompiled_game(play, tmp_path):
    assert "against rollout:ms=2000." in play(["--game", write_race(tmp_path)])
    assert "against rollout." in play("--game othello:SIDE=4")
