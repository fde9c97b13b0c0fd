"""A user's player that hangs, raises or crashes leaves the board working."""

import contextlib
import io

import psutil
import pytest
from browsing import expect_stones, fresh_tab, play, point, serving, settle
from playwright.sync_api import expect

from azero.games.catalog import make_game
from azero.games.game import BLACK
from azero.games.position import Position
from azero.players.spec import parse_player
from azero.web import apart
from azero.web.app import create_app
from azero.web.roster import Roster

# What it does depends on Black's last move. Before it hangs, it leaves its process's id.
MOODY = """
import os, pathlib

def move(position):
    last = position.game.move_name(position.moves[-1])
    if last == "a1":
        pathlib.Path(__file__).with_name(f"{os.getpid()}.pid").touch()
        while True:
            pass
    if last == "b1":
        raise ValueError("<b>bad</b>\\x1b[2J\\x07 luck")
    if last == "c1":
        os._exit(3)
    if last == "a2":
        raise KeyboardInterrupt
    return max(position.legal_moves())
"""


@pytest.fixture
def moody(tmp_path):
    (tmp_path / "moody.py").write_text(MOODY)
    return str(tmp_path / "moody.py")


@pytest.fixture
def ask(moody):
    with contextlib.closing(Roster([parse_player(moody)])) as roster:
        start = Position(make_game("tictactoe"))
        client = create_app(roster, start, BLACK, None, "127.0.0.1").test_client()

        def ask(position, has_gone=lambda: False):
            body = {"game": "tictactoe", "position": position, "player": moody}
            environ = {"waitress.client_disconnected": has_gone}
            return client.post("/api/move", json=body, environ_base=environ).json

        yield ask


def hanging(folder):
    return [int(file.stem) for file in folder.glob("*.pid")]


def test_a_player_that_hangs_is_ended_when_the_page_has_gone(ask, tmp_path):
    assert "stopped" in ask("a1", has_gone=lambda: bool(hanging(tmp_path)))["error"]
    [process] = hanging(tmp_path)
    assert not psutil.pid_exists(process)
    assert ask("b2") == {"move": "c3"}


def test_a_player_that_hangs_is_ended_at_the_limit(ask, monkeypatch):
    assert ask("b2") == {"move": "c3"}
    with monkeypatch.context() as patch:
        patch.setattr(apart, "PATIENCE", 0)
        assert "gave no move in 0 seconds" in ask("a1")["error"]
    assert ask("b2") == {"move": "c3"}


def test_a_player_that_raises_or_crashes_is_named_and_plays_again(ask):
    for position, said in [("b1", "line 11"), ("c1", "has crashed"), ("a2", "KeyboardInterrupt")]:
        message = ask(position)["error"]
        assert said in message and "moody.py" in message and message.isprintable()
        assert ask("b2") == {"move": "c3"}


def test_a_players_error_cannot_steer_the_terminal(cli, moody, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO("b1\n"))
    shown = "".join(cli("play", moody, "--game", "tictactoe")[1:])
    assert "luck" in shown and "\x1b[2J" not in shown and "\x07" not in shown


def test_the_board_outlasts_a_player_that_hangs_and_keeps_an_errors_message(browser, moody):
    with serving(moody, "--game", "tictactoe") as url, fresh_tab(browser, url) as page:
        for _ in range(7):  # more than the server has threads
            with page.expect_request("**/api/move"):
                point(page, "a1").click()
            page.click("#undo")
            expect_stones(page, 0)
        point(page, "b1").click()
        notice = page.locator("#notice")
        expect(notice).to_contain_text("ValueError: <b>bad</b>")
        page.reload()
        expect(notice).to_contain_text("ValueError: <b>bad</b>")
        page.click("#undo")
        assert settle(page) == ""
        assert play(page, 4) == "b2c3"
