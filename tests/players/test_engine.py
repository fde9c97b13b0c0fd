"""azero as the manager of an outside engine."""

import json
import shlex
import subprocess
import sys
import time
from pathlib import Path

import pytest
from clocks import FakeTime
from paths import HELPERS

import azero
from azero.games.catalog import make_game
from azero.games.position import Position
from azero.players.engine import START_SECONDS, EnginePlayer
from azero.players.player import Forfeit
from azero.players.spec import parse_player
from azero.search.analysis import Limits
from azero.support.errors import InputError, RunError

GAME = make_game("gomoku9")
OPENING = Position.parse(GAME, "e5")
needs_proc = pytest.mark.skipif(not Path("/proc/self").exists(), reason="needs /proc")


@pytest.fixture(autouse=True)
def clock(monkeypatch):
    modules = ("players.engine", "players.engine_process", "formats.gomocup")
    return FakeTime(monkeypatch, *modules, tick=lambda: 1e-6)


def mock(folder, fault="", options=""):
    words = [sys.executable, "-S", str(HELPERS / "mock_engine.py"), str(folder)]
    return f"engine:{shlex.join(words)} {fault}" + f":{options}" * bool(options)


def open_mock(folder, fault="", options="", game=GAME):
    return EnginePlayer(parse_player(mock(folder, fault, options)), game)


def has_read(folder, command):
    return (folder / "log").exists() and command in (folder / "log").read_text()


def survivors(folder):
    """The mock's processes that are still running, after a fair wait."""

    def running(pid):
        try:
            return ") Z " not in Path(f"/proc/{pid}/stat").read_text()
        except OSError:
            return False

    pids, patience = (folder / "pids").read_text().split(), time.monotonic() + 10
    while any(map(running, pids)) and time.monotonic() < patience:
        time.sleep(0.02)
    return list(filter(running, pids))


def test_the_conversation(tmp_path):
    game = make_game("9x6x5", "standard")
    with open_mock(tmp_path, options="max_node=7", game=game) as player:
        assert player.choose(Position.parse(game, "i6")) == 0
        assert player.choose(Position.parse(game, "i6a1b1"), Limits(seconds=2)) == 2
        assert player.choose(Position.parse(game, "a1b2")) == 1
        player.new_game(0)
        assert player.choose(Position(game)) == 0
    info = "INFO rule 1|INFO timeout_turn 30000|INFO timeout_match 0|INFO max_node 7"
    left = "INFO time_left 2147483647"
    assert "|".join((tmp_path / "log").read_text().splitlines()) == (
        f"RECTSTART 9,6|{info}|{left}|BOARD|8,5,2|DONE|INFO timeout_turn 2000|{left}|TURN 1,0|"
        f"RESTART|{info}|{left}|BOARD|0,0,1|1,1,2|DONE|RESTART|{info}|{left}|BEGIN|END"
    )


@pytest.mark.parametrize("quirk", ["", "no_restart"])
def test_an_engine_that_keeps_its_stones_forfeits_nothing(cli, tmp_path, quirk):
    arguments = ("--game", "gomoku9", "--games", 6, "--workers", 1, "--json")
    status, out, _ = cli("eval", "random", "--vs", mock(tmp_path, quirk), *arguments)
    assert (status, json.loads(out)["forfeits"]) == (0, 0)
    starts = (tmp_path / "log").read_text().splitlines().count("START 9")
    assert starts == (6 if quirk else 1)


def test_an_engine_can_review_a_game(cli, tmp_path):
    arguments = ("e5a1e6b1", "--game", "gomoku9", "--review", "--json")
    status, out, _ = cli("analyze", mock(tmp_path), *arguments)
    moves = [json.loads(line)["move"] for line in out.splitlines()]
    assert (status, moves) == (0, ["a1", "a1", "b1", "b1"])


def test_the_match_clock_is_sent_last_and_runs_down(tmp_path):
    with open_mock(tmp_path, options="timeout_match=60000") as player:
        player.choose(OPENING.play(player.choose(OPENING)).play(80))
    log = (tmp_path / "log").read_text().splitlines()
    assert log[log.index("BOARD") - 1] == "INFO time_left 60000"
    assert int(log[log.index("TURN 8,8") - 1].removeprefix("INFO time_left ")) < 60000


@needs_proc
@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("crash", "exited with status 1: out of cheese"),
        ("hang", "in time"),
        ("chatter", "in time"),
        ("flood", "flooded"),
        ("endless_line", "flooded"),
        ("taken", "4,4 is already taken"),
        ("off", "9,0 is off the 9x9 board"),
        ("garbage", r"not '\\x1b"),
        ("error", "ERROR no"),
        ("twice", "'8,8' out of turn"),
    ],
)
def test_a_fault_forfeits_one_game_and_leaves_nothing(tmp_path, monkeypatch, clock, fault, reason):
    with open_mock(tmp_path, fault, "timeout_turn=10") as player:
        with monkeypatch.context() as patch, pytest.raises(Forfeit, match=reason):
            if reason == "in time":  # time flies, once the engine has read what it will not answer
                patch.setattr(clock, "tick", lambda: has_read(tmp_path, "DONE"))
            player.choose(OPENING.play(player.choose(OPENING)).play(79))
        assert survivors(tmp_path) == []
        player.new_game(1)
        assert player.choose(OPENING) == 0
    assert survivors(tmp_path) == []


@needs_proc
@pytest.mark.parametrize(
    ("fault", "reason", "seconds"),
    [
        ("mute", "did not answer in time", START_SECONDS),
        ("loading", "did not answer in time", START_SECONDS),
        ("stillborn", "exited with status 1: no weights", 0),
    ],
)
def test_a_start_that_fails_is_an_error_and_no_result(cli, tmp_path, clock, fault, reason, seconds):
    if seconds:
        clock.tick = lambda: has_read(tmp_path, "START") * seconds / 400
    arguments = ("--game", "gomoku9", "--games", 2, "--workers", 1, "--json")
    status, out, err = cli("eval", "random", "--vs", mock(tmp_path, fault), *arguments)
    assert (status, out, f"failed to start: it {reason}" in err) == (1, "", True), err
    assert survivors(tmp_path) == []


def test_a_start_that_fails_in_a_worker_is_an_error_too():
    engine = f"engine:{shlex.join([sys.executable, '-S', '-c', 'pass'])}"
    with pytest.raises(RunError, match="failed to start"):
        azero.play_match("random", engine, "gomoku9", games=4, workers=2)


@needs_proc
@pytest.mark.parametrize("quirk", ["suggest", "one_game", "linger"])
def test_quirks_are_not_faults(tmp_path, quirk):
    with open_mock(tmp_path, quirk) as player:
        for seed in range(2):
            player.new_game(seed)
            assert player.choose(OPENING) == 0
    assert survivors(tmp_path) == []


@needs_proc
def test_a_hung_engine_does_not_outlive_a_killed_manager(tmp_path):
    code = (
        "import os, sys; from azero.players.engine import *; from azero.players.spec import *; "
        "import azero; game = azero.make_game('gomoku9'); "
        "player = EnginePlayer(parse_player(sys.argv[1]), game); "
        "player.choose(Position(game), Limits(stop=lambda: os._exit(7)))"
    )
    assert subprocess.run([sys.executable, "-c", code, mock(tmp_path, "hang")]).returncode == 7
    assert survivors(tmp_path) == []


def test_mistakes_are_not_forfeits(tmp_path):
    for text, game, cause in [
        (f"engine:{tmp_path}/missing", GAME, "cannot start"),
        (f"engine:{__file__}", GAME, "cannot start"),
        ("engine:a 'b", GAME, "cannot read the command"),
        (mock(tmp_path), make_game("gomoku6"), "five in a row"),
        (mock(tmp_path, options="rule=4"), GAME, "--rule"),
        (mock(tmp_path, options="timeout_turn=1s"), GAME, "milliseconds"),
    ]:
        with pytest.raises(InputError, match=cause):
            EnginePlayer(parse_player(text), game)
    with open_mock(tmp_path, "refuse") as player, pytest.raises(InputError, match="only 15"):
        player.choose(OPENING)


@pytest.mark.skipif(sys.platform == "win32", reason="needs a shell script")
def test_a_path_with_spaces_needs_no_quotes(tmp_path):
    program = tmp_path / "pbrain 五 (1)"
    program.write_text(f"#!/bin/sh\nexec {mock(tmp_path).removeprefix('engine:')}\n")
    program.chmod(0o755)
    with EnginePlayer(parse_player(f"engine:{program}"), GAME) as player:
        assert player.choose(OPENING) == 0


def test_eval_reports_a_forfeit(cli, tmp_path):
    arguments = ("--game", "gomoku9", "--games", 2, "--workers", 1, "--json")
    status, out, _ = cli("eval", "random", "--vs", mock(tmp_path, "crash"), *arguments)
    result = json.loads(out)
    assert (status, result["games"], result["forfeits"]) == (0, 2, 1)
