"""Runs that take a fraction of a second, whatever the presets say, and ways to look at them."""

import contextlib
import io
import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import Future
from typing import NamedTuple
from unittest import mock

from azero.cli.main import main
from azero.nets.finding import find_checkpoint
from azero.nets.loading import load_checkpoint
from azero.runs.workers.jobs import run_job

SIZES = {
    "game.width": 5,
    "game.height": 5,
    "game.connect": 4,
    "net.blocks": 1,
    "net.channels": 8,
    "selfplay.games": 8,
    "selfplay.sims": 8,
    "learner.batch": 32,
    "learner.reuse": 2,
    "learner.rate": 0.005,
    "learner.window": 300,
    "monitor.share": 0,
    "monitor.opponents": "[5]",
    "device": "cpu",
    "device.workers": 1,
    "device.threads": 1,
}
GOMOKU_KEYS = ("game.width", "game.height", "game.connect")
ENDLESS = "iterations=1000000"


def settings(*words, without=()):
    """`words`, after the sizes that they leave open."""
    typed = {word.partition("=")[0] for word in words} | set(without)
    return [f"{key}={value}" for key, value in SIZES.items() if key not in typed] + list(words)


class Outcome(NamedTuple):
    status: int
    out: str
    err: str


class WorkersHere:
    """Does the real jobs, without the seconds that it takes to start a process."""

    def __init__(self, crew):
        self.count = crew.workers

    def submit(self, job):
        future = Future()
        future.set_result(run_job(job, "cpu"))
        return future

    def close(self):
        pass


def workers_here():
    return mock.patch("azero.runs.run.open_workers", WorkersHere)


def attempt(folder, *words, processes=False, without=()):
    """`azero train` in this process. With `processes`, self-play has its usual workers."""
    out, err = io.StringIO(), io.StringIO()
    with (
        contextlib.nullcontext() if processes else workers_here(),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        run = [f"run={folder}"] if folder else []
        status = main(["train", *settings(*words, without=without), *run])
    return Outcome(status, out.getvalue(), err.getvalue())


def train(folder, *words, **options):
    outcome = attempt(folder, *words, **options)
    assert outcome.status == 0, outcome.err
    return outcome


@contextlib.contextmanager
def after_save(action):
    """Calls `action(cycle)` each time a run in this process has saved a cycle."""
    from azero.runs.folder.saves import Saves

    write = Saves.write

    def write_and_act(self, net, *more):
        write(self, net, *more)
        action(net.progress.cycle)

    with mock.patch.object(Saves, "write", write_and_act):
        yield


@contextlib.contextmanager
def started(command):
    """A process in a group of its own. `communicate` returns once its workers have gone too."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(command, start_new_session=True, **pipes) as process:
        try:
            yield process
        finally:
            if process.poll() is None:
                os.killpg(process.pid, signal.SIGKILL)


def command(folder, *words, without=()):
    words = settings(*words, without=without)
    return [sys.executable, "-m", "azero", "train", *words, f"run={folder}"]


def wait_until(condition, process=None, seconds=240):
    deadline = time.monotonic() + seconds
    while not condition():
        assert process is None or process.poll() is None, process.communicate()
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


def cycles(folder):
    return sorted(int(path.stem.removeprefix("cycle-")) for path in folder.glob("cycle-*"))


def saved(run):
    """The newest saved cycle."""
    return max(cycles(run / "saves"), default=0)


def net(run):
    return load_checkpoint(find_checkpoint(str(run)))


def weights(run):
    return {name: weight.tobytes() for name, weight in net(run).weights.items()}


def metrics(run):
    """A run that is still going may be in the middle of a line."""
    whole_lines = (run / "metrics.jsonl").read_text().split("\n")[:-1]
    return [json.loads(line) for line in whole_lines]


def record(run):
    return json.loads((run / "run.json").read_text())


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != ".lock")
    return {path: path.read_bytes() for path in files}
