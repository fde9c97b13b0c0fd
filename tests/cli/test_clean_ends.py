"""Full disks, closed pipes and signals end a verb cleanly, and cost nothing that was asked for."""

import contextlib
import os
import shlex
import signal
import subprocess
import sys
from unittest import mock

import mslex
import pytest
import tiny
from records import read_records
from searches import analyse, cheap_search, new_search

from azero.games.catalog import make_game
from azero.games.position import Position
from azero.runs.monitoring import matches
from azero.search.analysis import Limits
from azero.support.errors import Stopped
from azero.support.system import command_line
from azero.workers import stopping

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and signals")
AZERO = (sys.executable, "-m", "azero")
BUFFERED = {name: value for name, value in os.environ.items() if name != "PYTHONUNBUFFERED"}
MATCH = (
    "eval",
    "random",
    "--vs",
    "random",
    "--game",
    "tictactoe",
    "--games",
    "4",
    "--workers",
    "1",
)


def run_into(stdout, *words, **options):
    return subprocess.run(
        [*AZERO, *words], stdout=stdout, stderr=subprocess.PIPE, text=True, env=BUFFERED, **options
    )


def test_a_match_is_saved_although_its_table_cannot_be_written(tmp_path):
    with open("/dev/full", "w") as full:
        done = run_into(full, *MATCH, "--save", "x.sgf", cwd=tmp_path)
    assert (done.returncode, len(read_records(tmp_path / "x.sgf"))) == (1, 4)
    assert done.stderr.splitlines()[-1] == "azero: cannot use the output: No space left on device"


@pytest.mark.parametrize("words", [("show", "gomoku8"), ("--help",), ("train", "--cfg", "job")])
def test_a_closed_pipe_and_a_full_disk(words):
    source, sink = os.pipe()
    os.close(source)
    with os.fdopen(sink, "w") as closed, open("/dev/full", "w") as full:
        quiet, refused = run_into(closed, *words), run_into(full, *words)
    assert (quiet.returncode, quiet.stderr) == (141, "")
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_signal_to_eval_leaves_no_temporary_net(tmp_path, monkeypatch, number):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    words = ("eval", "gomoku8", "--vs", "rollout:ms=600000", "--workers", "2")
    with tiny.started([*AZERO, *words]) as process:
        tiny.wait_until(lambda: list(tmp_path.glob("azero-*/*")), process)
        process.send_signal(number)
        _, err = process.communicate(timeout=120)
    assert (process.returncode, "Traceback" in err) == (128 + number, False)
    assert not list(tmp_path.glob("azero-*"))


def test_ctrl_c_stops_an_exam_in_the_middle_of_a_move(tmp_path):
    play_pair = matches.play_pair

    def interrupted(*arguments):
        signal.raise_signal(signal.SIGINT)
        play_pair(*arguments)
        pytest.fail("the games were played to their end")

    with mock.patch.object(matches, "play_pair", interrupted):
        words = ("iterations=2", "monitor.share=0.1", "monitor.opponents=[50000]")
        assert tiny.attempt(tmp_path, *words).status == 130


def test_a_second_signal_does_not_wait_but_an_echo_does(monkeypatch):
    monkeypatch.setattr(stopping, "time", mock.Mock(monotonic=iter([5.0, 5.01, 6.0]).__next__))
    survived = 0
    with pytest.raises(Stopped), stopping.stop_requests():
        for _ in range(3):
            signal.raise_signal(signal.SIGINT)
            survived += 1
    assert survived == 2


@pytest.mark.parametrize("name", ["rollout", "puct+tactics", "gumbel", "lines"])
def test_an_interrupted_search_leaves_no_trace(name):
    game = make_game("gomoku9")
    position = Position.parse(game, "e5d4")
    used, fresh = (
        cheap_search(game) if name == "lines" else new_search(name, game, batch=8) for _ in range(2)
    )
    interrupt = mock.Mock(side_effect=[False, False, KeyboardInterrupt])
    failing = contextlib.nullcontext()
    if name in ("puct+tactics", "gumbel"):  # with leaves still in the batch
        failing = mock.patch.object(used._evaluator, "net", side_effect=KeyboardInterrupt)
    with failing, pytest.raises(KeyboardInterrupt):
        used.search(position, Limits(sims=50_000, stop=interrupt))
    after, expected = (analyse(search, position, 300, seed=None) for search in (used, fresh))
    assert after.moves == expected.moves


@pytest.mark.parametrize(("platform", "shell"), [("linux", shlex), ("win32", mslex)])
def test_a_printed_command_can_be_pasted(monkeypatch, platform, shell):
    words = ["azero", "eval", "runs\\best (1)", "a&b", "it's"]
    with monkeypatch.context() as patch:
        patch.setattr(sys, "platform", platform)
        line = command_line(*words)
    assert shell.split(line) == words
