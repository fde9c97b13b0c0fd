"""azero as a Gomocup engine."""

import os
import queue
import random
import re
import subprocess
import sys
import threading
import time

import pytest
from clocks import FakeTime
from hypothesis import given, settings
from hypothesis import strategies as st

from azero.engine.engine import Brain
from azero.engine.settings import MB, ManagerSettings
from azero.formats.gomocup import LineReader
from azero.games.catalog import make_game
from azero.games.gomoku.game import Gomoku
from azero.games.position import Position
from azero.players.player import Player
from azero.players.spec import parse_player
from azero.search.analysis import Analysis, Limits

PROTOCOL_LINE = re.compile(
    r'OK|SWAP|(\d+,\d+ ?)+|(ERROR|UNKNOWN|MESSAGE) .+|name="azero", version=".+"'
)


@pytest.fixture
def clock(monkeypatch):
    return FakeTime(monkeypatch, "engine.engine", "engine.settings", "formats.gomocup")


class FirstFree(Player):
    """Plays the first empty cell, and keeps what it was asked."""

    def __init__(self, text, game, asked):
        super().__init__(parse_player(text), game)
        self.asked = asked
        ms = self.spec.option("ms")
        self.limits = Limits(self.spec.option("sims", None if ms else 400), ms and ms / 1000)

    def _analyse(self, position, limits):
        self.asked.append((position, limits))
        return Analysis(position, position.legal_moves()[0])


def converse(script, player="rollout"):
    """The replies to a script whose lines are separated by `|`, and the searches behind them."""
    replies, asked = [], []
    source, sink = os.pipe()
    lines = LineReader(os.fdopen(source, "rb", buffering=0))
    with os.fdopen(sink, "wb") as pipe:
        pipe.write(script.replace("|", "\r\n").encode() if isinstance(script, str) else script)
    Brain(lambda game, _: FirstFree(player, game, asked), lines, replies.append).run()
    assert all(PROTOCOL_LINE.fullmatch(reply) for reply in replies)
    # The test process is far larger than an engine, which earns it a MESSAGE about memory.
    return [reply for reply in replies if not reply.startswith("MESSAGE")], asked


def board(position):
    count, width = len(position.moves), position.game.width
    return [f"{m % width},{m // width},{1 + (count - i) % 2}" for i, m in enumerate(position.moves)]


@pytest.mark.parametrize(
    ("script", "expected"),
    [
        ("START 20|BEGIN|TURN 1,0|END|BEGIN", "OK 0,0 2,0"),
        ("start 15\r\rturn  0 , 0\n\nTURN 2,0", "OK 1,0 3,0"),
        ("RECTSTART 9,4|TURN 8,3|TURN 3,8", "OK 0,0 ERROR"),
        ("START 9|BEGIN|RESTART|BEGIN|START 8|BEGIN|BEGIN", "OK 0,0 OK 0,0 OK 0,0 ERROR"),
        ("START 9|TURN 0,0|TAKEBACK 0,0|TAKEBACK 1,0|TAKEBACK 0,0|BEGIN", "OK 1,0 ERROR OK OK 0,0"),
        ("START 9|BOARD|DONE", "OK 0,0"),
        (
            "START 9|BOARD|5,5,2|6,6,2|7,7,1|DONE|TAKEBACK 0,0|TAKEBACK 5,5|TAKEBACK 7,7|TURN 5,5",
            "OK 0,0 OK OK OK 0,0",
        ),
        ("BEGIN|TURN 1,1|RESTART|BOARD|1,1,2|DONE|TAKEBACK 1,1", "ERROR " * 5),
        ("START 4|START 23|START x|START|START 5", "ERROR ERROR ERROR ERROR OK"),
        ("START 9|TURN 9,0|TURN -1,0|TURN 1|TURN 0,0|TURN 0,0", "OK ERROR ERROR ERROR 1,0 ERROR"),
        (
            "START 9|BOARD|1,1,1|2,2,1|DONE|BOARD|1,1,3|DONE|BOARD|x|DONE|BEGIN",
            "OK ERROR ERROR ERROR 0,0",
        ),
        ("START 9|BOARD|1,1,1|1,1,2|DONE|BOARD|1,1,2|START 9", "OK ERROR ERROR OK"),
        ("START 9|BOARD|1,1,2|INFO rule 1|DONE", "OK 0,0"),
        ("START 15|SWAP2BOARD|7,7|8,7|9,9|DONE|TURN 1,0", "OK 0,0 2,0"),
        ("START 15|SWAP2BOARD|7,7|DONE|SWAP2BOARD|7,7|7,7|9,9|DONE|BEGIN", "OK ERROR ERROR 0,0"),
        ("INFO|INFO folder C:\\a b|INFO timeout_turn x|YXSTOP|HELLO|START 9", "UNKNOWN OK"),
        ("X" * 50_000 + "|ABOUT", 'UNKNOWN name="azero",'),
    ],
    ids=lambda text: text[:30],
)
def test_commands(script, expected):
    assert [reply.split()[0] for reply in converse(script)[0]] == expected.split()


@pytest.mark.parametrize(
    ("code", "rule"), [(1, "standard"), (4, "renju"), (8, "caro"), (9, "caro-exact")]
)
def test_the_rule_is_the_managers(code, rule):
    _, [(position, _)] = converse(f"START 15|INFO rule {code}|BEGIN")
    assert position.game.rule == rule


@pytest.mark.parametrize(
    ("rule", "name"), [(2, "continuous"), (12, "rule '12'"), ("x", "rule 'x'")]
)
def test_other_rules_are_refused_at_the_move(rule, name):
    replies, _ = converse(f"INFO rule {rule}|START 15|BEGIN|INFO rule 0|BEGIN")
    assert replies[0] == "OK" and replies[1].startswith("ERROR") and name in replies[1]
    assert replies[2] == "0,0"


@pytest.mark.parametrize("seed", range(5))
def test_board_in_any_order_with_an_overline(seed):
    position = Position.parse(make_game("gomoku9", "standard"), "a1a9b1c9c1e9e1g9f1i9d1")
    stones = board(position)
    if seed:  # otherwise in an order that passes through exactly five
        random.Random(seed).shuffle(stones)
    request = "|".join(["BOARD", *(stones if seed else sorted(stones)), "DONE"])
    replies, [(seen, _)] = converse(f"START 9|INFO rule 1|{request}|INFO rule 0|{request}")
    assert replies == ["OK", "6,0", "ERROR the game is over"]
    assert seen.game == position.game
    assert all(set(seen.moves[side::2]) == set(position.moves[side::2]) for side in (0, 1))


def test_a_shuffled_board_continues_the_game_so_the_tree_survives():
    _, asked = converse("START 9|TURN 4,4|TURN 5,5|BOARD|6,6,2|1,0,1|5,5,2|0,0,1|4,4,2|DONE")
    assert str(asked[-1][0]) == "e5a1f6b1g7"


@pytest.mark.parametrize(
    ("player", "info", "sims", "seconds"),
    [
        ("rollout", "max_node 0|INFO timeout_match 0|INFO time_left 2147483647", 400, None),
        ("rollout", "timeout_turn 20000", None, 19.5),
        ("rollout", "timeout_turn 0", None, 0),
        ("rollout", "time_left -5", None, 0),
        ("rollout", "max_node 5000", 5000, None),
        ("rollout", "timeout_match 1000000", None, 49.5),
        ("rollout", "time_left 400000|INFO timeout_turn 30000", None, 19.5),
        ("rollout", "time_left 200000|INFO time_increment 5000", None, 14.49),
        ("rollout:sims=50", "timeout_turn 20000|INFO max_node 70", 50, 19.5),
        ("rollout:sims=50", "max_node 30", 30, None),
        ("rollout:ms=5000", "timeout_turn 20000", None, 5),
        ("rollout:ms=50000", "timeout_turn 20000", None, 19.5),
    ],
)
def test_budgets(clock, player, info, sims, seconds):
    _, [(_, limits)] = converse(f"START 15|INFO {info}|BEGIN", player)
    assert limits.sims == sims
    assert limits.seconds == (seconds and pytest.approx(seconds, abs=0.02))


@pytest.mark.parametrize("match_ms", [1000, 10_000, 180_000])
def test_the_match_clock_lasts_a_full_board(match_ms):
    clock, game, spent = ManagerSettings(timeout_match=match_ms), Gomoku(20, 20, 5), 0.0
    for stones in range(0, game.cells, 2):
        seconds = clock.move_seconds(Position(game, tuple(range(stones)))) + 0.002
        clock.charge(seconds)
        spent += seconds
    assert 0.7 * match_ms < 1000 * spent < match_ms


def test_a_short_turn_is_mostly_used():
    assert 0.16 <= ManagerSettings(timeout_turn=200).move_seconds(Position(Gomoku(9, 9, 5))) <= 0.18


def test_the_tree_gets_the_memory_that_is_left():
    assert 100 * MB < ManagerSettings().tree_memory(footprint=200 * MB) < 150 * MB
    limits = [converse(f"START 9|INFO max_memory {size}|BEGIN")[1][0][1] for size in (0, 1, 10**11)]
    assert limits[0].memory is None and limits[1].memory < 10 * MB < 10**10 < limits[2].memory


@pytest.mark.parametrize(
    ("ahead", "during", "expected"),
    [
        ("", "INFO folder x\nINFO timeout_turn 0\n", ["0,0"]),
        ("", "YXSTOP\n", ["0,0"]),
        ("", "RESTART\nYXSTOP\n", ["0,0", "OK"]),
        ("", "END\n", []),
        ("END\n", "", ["0,0"]),
    ],
)
def test_an_endless_search_can_be_stopped(clock, ahead, during, expected):
    source, sink = os.pipe()

    class Endless(FirstFree):
        def _analyse(self, position, limits):
            assert not limits.stop()
            clock.now += 1
            os.write(sink, during.encode())
            os.close(sink)
            patience = time.monotonic() + 30
            while not limits.stop():
                assert time.monotonic() < patience
                time.sleep(0.002)
            return super()._analyse(position, limits)

    os.write(sink, f"INFO max_memory 0\nSTART 9\nBEGIN\n{ahead}".encode())
    replies, lines = [], LineReader(os.fdopen(source, "rb", buffering=0))
    Brain(lambda game, _: Endless("rollout", game, []), lines, replies.append).run()
    assert replies == ["OK", *expected]


WORDS = "START RECTSTART RESTART BEGIN TURN TURN TAKEBACK BOARD DONE INFO ABOUT SWAP2BOARD"
NUMBERS = st.lists(st.integers(-1, 6).map(str), max_size=3).map(",".join)
KEYS = st.sampled_from(
    ["rule", "timeout_turn", "time_left", "max_node", "max_memory", "thread_num"]
)
LINES = st.one_of(
    st.tuples(st.sampled_from([*WORDS.split(), ""]), NUMBERS).map(" ".join),
    st.tuples(st.just("INFO"), KEYS, st.integers().map(str) | st.text(max_size=3)).map(" ".join),
    st.tuples(st.integers(0, 4), st.integers(0, 4)).map(lambda xy: "TURN {},{}".format(*xy)),
).map(str.encode)


@settings(max_examples=200)
@given(st.lists(LINES | st.binary(max_size=8), max_size=40))
def test_fuzzed_input_never_stops_the_engine(lines):
    script = b"\n".join([b"START 5", *lines, b"INFO rule 0", b"START 6", b"BEGIN"])
    replies, asked = converse(script)
    assert replies[-2:] == ["OK", "0,0"]
    assert all(len(set(position.moves)) == len(position.moves) for position, _ in asked)


def test_the_program_plays_a_net_on_another_board_without_torch(untrained):
    """Through real pipes, one reply at a time, with stderr merged as Piskvork does."""
    code = (
        "import sys; from azero.cli.main import pbrain; "
        "print('a banner') if pbrain() or 'torch' in sys.modules else None"
    )
    four = Position.parse(Gomoku(20, 20, 5), "t20a1t19a3t18a5t17a7")
    command = [sys.executable, "-c", code, f"{untrained('gomoku8')}:sims=20"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, text=True, **pipes) as engine:
        lines = queue.Queue()
        reader = threading.Thread(target=lambda: [lines.put(line) for line in engine.stdout])
        reader.start()
        try:
            print("INFO max_memory 0", "START 20", sep="\r\n", file=engine.stdin, flush=True)
            assert lines.get(timeout=300) == "OK\n"
            print("BOARD", *board(four), "DONE", sep="\r\n", file=engine.stdin, flush=True)
            assert lines.get(timeout=60) == "MESSAGE proven win, 0 visits, eval +M1 pv t16\n"
            assert lines.get(timeout=60) == "19,15\n"
            print("END", file=engine.stdin, flush=True)
            assert engine.wait(60) == 0
        finally:
            engine.kill()
            reader.join()
    assert lines.empty()


def test_a_net_for_another_game_is_refused_at_once(azero, untrained):
    result = azero("brain", untrained("gomoku6"), stdin="START 15\n")
    assert (result.returncode, result.stdout) == (2, "")
    assert "always five" in result.stderr


@pytest.mark.parametrize(
    ("side", "name"), [(5, "gomoku8"), (8, "gomoku8"), (11, "gomoku9"), (12, "gomoku15")]
)
def test_the_default_net_fits_the_board(monkeypatch, side, name):
    from azero.players import opponents

    shipped = ["tictactoe", "gomoku6", "gomoku8", "gomoku9", "gomoku15"]
    monkeypatch.setattr(opponents, "shipped_names", lambda: shipped)
    assert opponents.best_shipped(Gomoku(side, side, 5)) == name


@pytest.mark.parametrize(
    ("side", "rule", "name"),
    [
        (15, "freestyle", "gomoku15"),
        (15, "standard", "standard15"),
        (8, "standard", "gomoku8"),
        (9, "renju", "renju15"),
        (20, "caro-exact", "caro15"),
    ],
)
def test_the_default_net_fits_the_rule(side, rule, name):
    from azero.players.opponents import best_shipped

    assert best_shipped(Gomoku(side, side, 5, rule)) == name


@pytest.mark.parametrize("side", range(5, 23))
def test_the_engine_and_play_choose_the_same_net(side):
    from azero.players.opponents import best_shipped, built_in_opponents, suited_to

    game = Gomoku(side, side, 5)
    assert suited_to(game, built_in_opponents())[0].spec.who == best_shipped(game)


def test_the_environment_names_the_player_and_memory_may_exceed_the_machines(azero, untrained):
    script = "START 9\nINFO max_memory 34359738368000\nINFO timeout_turn 80000000\nBEGIN\nEND\n"
    for who, reply in [(untrained("gomoku9"), r"OK\nMESSAGE .*\n\d,\d\n"), ("gomoku6", "")]:
        done = azero("brain", stdin=script, env=os.environ | {"AZERO_PLAYER": str(who)})
        assert re.fullmatch(reply, done.stdout), done.stderr


def test_a_long_session_loads_no_library_late_and_keeps_no_old_player():
    """On Windows, loading a native library can hang while a thread waits on stdin."""
    code = """
import gc, sys
from azero.cli.main import pbrain
from azero.formats.gomocup import LineReader
def native():
    files = {str(getattr(module, "__file__", "")) for module in list(sys.modules.values())}
    return {file for file in files if file.endswith(".so")}
before, start = set(), LineReader.__init__
LineReader.__init__ = lambda *args: before.update(native()) or start(*args)
from azero.search.neural import NeuralSearch
searches, made = __import__("weakref").WeakSet(), NeuralSearch.__init__
most = []
NeuralSearch.__init__ = lambda s, *a: searches.add(s) or most.append(len(searches)) or made(s, *a)
pbrain()
print(sorted(native() - before), max(most), len(most))
"""
    script = "INFO max_node 5\n" + "".join(f"START {n}\nBEGIN\n" for n in (15, 20, 9, 15, 20))
    done = subprocess.run(
        [sys.executable, "-c", code], input=script, capture_output=True, text=True
    )
    assert done.stdout.splitlines()[-1] == "[] 1 5", done.stderr


def test_a_board_whose_fields_are_colours_gets_a_move_for_white():
    _, asked = converse("START 15|BOARD|7,7,1|6,8,2|8,7,1|9,7,2|7,9,1|DONE")
    assert [(str(position), position.to_move) for position, _ in asked] == [("h8g9i8j8h10", 1)]


def test_about_is_answered_before_anything_slow_is_imported():
    code = """
import os, sys
from azero.cli.main import pbrain
write = os.write
os.write = lambda to, line: write(to, f"{'numba' in sys.modules} ".encode() + line)
pbrain()
"""
    script = "ABOUT\r\nSTART 15\r\nABOUT\r\n"
    done = subprocess.run(
        [sys.executable, "-c", code], input=script, capture_output=True, text=True
    )
    assert re.fullmatch(r"False name=.*\nTrue OK\nTrue name=.*\n", done.stdout), done.stderr
