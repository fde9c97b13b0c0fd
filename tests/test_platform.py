"""A user's main jobs work on this system, and leave no process running.

`scripts/emulate` runs this file under Wine and under qemu, where azero is installed from its wheel.
So it needs nothing else from the checkout, and nothing that only POSIX has.
"""

import contextlib
import functools
import json
import multiprocessing
import os
import re
import subprocess
import sys
import threading
import time
import urllib.request

import numpy as np
import psutil
import pytest

import azero
from azero.support.system import command_line
from azero.workers.pool import Pool

PATIENCE = float(os.environ.get("AZERO_TEST_PATIENCE", 400))  # seconds for one command
TRAIN = ("train", "game=gomoku8", "device.workers=2", "selfplay.games=4", "selfplay.sims=8")
TRAIN += ("learner.batch=16", "monitor.opponents=[1]", "device=cpu", "run=a run")
# Ctrl-C goes to every process on a console, and on Windows only one of those can send it. So azero
# gets a console of its own, and sends it once a file appears.
OWN_CONSOLE = {"start_new_session": True}
if sys.platform == "win32":
    OWN_CONSOLE = {"creationflags": subprocess.CREATE_NO_WINDOW}
INTERRUPTIBLE = """
import os, signal, sys, threading, time
from azero.cli.main import main

def watch():
    while not os.path.exists("ctrl-c"):
        time.sleep(0.05)
    os.remove("ctrl-c")
    os.kill(0, signal.CTRL_C_EVENT if sys.platform == "win32" else signal.SIGINT)

signal.signal(signal.SIGINT, signal.default_int_handler)
threading.Thread(target=watch, daemon=True).start()
sys.exit(main())
"""


class Command:
    """A running `azero`, and every process that it has been seen to start."""

    def __init__(self, folder, *words, typed=""):
        self.folder, self.children = folder, set()
        (folder / "in").write_text(typed)
        with (
            open(folder / "in") as stdin,
            open(folder / "out", "w") as stdout,
            open(folder / "err", "w") as stderr,
        ):
            words = [sys.executable, "-P", "-c", INTERRUPTIBLE, *words]
            self.process = psutil.Popen(
                words, cwd=folder, stdin=stdin, stdout=stdout, stderr=stderr, **OWN_CONSOLE
            )

    def text(self, name="out"):
        return (self.folder / name).read_text(errors="replace")

    def wait_until(self, condition):
        deadline = time.monotonic() + PATIENCE
        while True:
            has_ended = self.process.poll() is not None
            if found := condition():
                break
            assert not has_ended, self.text() + self.text("err")
            if time.monotonic() > deadline:
                self.process.kill()
                pytest.fail(f"it took too long: {self.text()}{self.text('err')}")
            with contextlib.suppress(psutil.NoSuchProcess):
                self.children.update(self.process.children(recursive=True))
            time.sleep(0.05)
        return found

    def interrupt(self):
        (self.folder / "ctrl-c").touch()

    def finish(self, status=0, may_print_traceback=False):
        self.wait_until(lambda: self.process.poll() is not None)
        assert self.process.returncode == status, self.text() + self.text("err")
        assert may_print_traceback or "Traceback" not in self.text("err")
        _, alive = psutil.wait_procs(self.children, timeout=30)
        assert [each for each in alive if each.status() != psutil.STATUS_ZOMBIE] == []
        return self.text()


@pytest.fixture
def folder(tmp_path):
    (path := tmp_path / "Zoë's files").mkdir()
    return path


def test_a_run_is_interrupted_resumed_and_evaluated(folder):
    training = Command(folder, *TRAIN, "iterations=1000000")
    training.wait_until(lambda: len(list(folder.glob("a run/games/*"))) >= 3)
    training.interrupt()
    assert "Every finished cycle is saved" in training.finish(status=130)
    assert len(training.children) >= 2

    saved = max(int(each.stem[6:]) for each in folder.glob("a run/saves/*.safetensors"))
    resumed = Command(folder, *TRAIN, f"iterations={saved + 2}").finish()
    assert f"Resuming after cycle {saved}:" in resumed
    cycles = [row["cycle"] for row in azero.load_metrics(folder / "a run")]
    assert cycles[-saved - 2 :] == list(range(1, saved + 3))

    words = ("a run:sims=8,tactics=on", "--vs", "random", "--games", "8", "--workers", "2")
    match = json.loads(Command(folder, "eval", *words, "--json").finish())
    assert match["games"] == 8 and match["score"] > 0.5


@pytest.mark.parametrize("progress", ["", "of 100000 games"], ids=["starting", "playing"])
def test_a_match_is_interrupted(folder, progress):
    (folder / "openings.txt").write_text("d4")
    words = ("random", "--vs", "random", "--game", "gomoku8", "--openings", "openings.txt")
    match = Command(folder, "eval", *words, "--games", "100000", "--workers", "2")
    match.wait_until(lambda: len(match.children) >= 2 and progress in match.text("err"))
    match.interrupt()
    # On Windows, Ctrl-C also reaches a worker whose Python is still starting.
    match.finish(status=130, may_print_traceback=sys.platform == "win32" and not progress)


def test_a_pool_closes_although_its_workers_have_not_finished_starting():
    pool = Pool(functools.partial(contextlib.nullcontext, len), "a worker died")
    pool.grow(2)
    pool.submit(bytes(1_000_000))
    while len(multiprocessing.active_children()) < 2:
        time.sleep(0.001)
    closing = threading.Thread(target=pool.close, daemon=True)
    closing.start()
    closing.join(60)
    assert not closing.is_alive() and not multiprocessing.active_children()


def test_the_shipped_line_net_agrees_with_torch(folder):
    import torch

    position = azero.Position("gomoku15", "h8i9h9h10g8")
    words = ("gomoku15:sims=0,tactics=off", str(position), "--json")
    analysis = json.loads(Command(folder, "analyze", *words).finish())
    print("win, draw, loss:", analysis["wdl"], "and the best move:", analysis["moves"][0])
    with torch.no_grad():
        logits = azero.load_module("gomoku15")(torch.from_numpy(azero.encode(position)))[0]
    best = max(position.legal_moves(), key=lambda move: logits[move])
    assert analysis["move"] == position.game.move_name(best)
    assert np.allclose(analysis["wdl"], logits[-3:].softmax(0), atol=0.02)


def test_the_engine_takes_a_win(folder):
    stones = [f"{x},{y},{side}" for x in range(4) for y, side in ((0, 1), (9, 2))]
    typed = "\n".join(["START 15", "BOARD", *stones, "DONE", "END", ""])
    lines = Command(folder, "brain", "gomoku15:sims=50", typed=typed).finish().splitlines()
    assert (lines[0], lines[-1]) == ("OK", "4,0")


def test_workers_play_an_engine_and_close_it(folder):
    # The first START compiles, which a match does not wait for.
    Command(folder, "brain", "random", typed="START 8\nBEGIN\nEND\n").finish()
    engine = command_line(sys.executable, "-P", "-m", "azero", "brain", "random")
    words = ("random", "--vs", f"engine:{engine}:timeout_turn=30000", "--game", "gomoku8")
    playing = Command(folder, "eval", *words, "--games", "4", "--workers", "2", "--json")
    match = json.loads(playing.finish())
    assert (match["games"], match["forfeits"]) == (4, 0)
    assert len(playing.children) >= 3


def test_the_board_is_served_and_stopped(folder):
    server = Command(folder, "play", "gomoku15", "--web", "--no-browser", "--port", "0")
    address = server.wait_until(lambda: re.search(r"http://\S+", server.text()))[0]
    fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    search = {"game": "gomoku15", "position": "a1a9b1b9c1c9d1d9", "player": "gomoku15", "sims": 50}
    request = urllib.request.Request(
        f"{address}api/search", json.dumps(search).encode(), {"Content-Type": "application/json"}
    )
    try:
        assert "<title>azero" in fetch(address).read().decode()
        assert fetch(f"{address}static/main.js").headers.get_content_type() == "text/javascript"
        assert json.load(fetch(request))["move"] == "e1"
    finally:
        server.interrupt()
    server.finish()
