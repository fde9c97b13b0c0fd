"""Signals, kills and locks: a run ends cleanly, and leaves no process behind."""

import multiprocessing
import os
import re
import shlex
import signal
import subprocess
import sys
import time
from unittest import mock

import pytest
import tiny

from azero.support.errors import Stopped
from azero.workers import pool, stopping

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals")


def test_each_signal_and_a_kill_end_a_run_that_the_next_start_resumes(tmp_path):
    run, cycle = tmp_path / "best (1)", 0
    for number in (signal.SIGKILL, signal.SIGINT, signal.SIGTERM, signal.SIGUSR1):
        with tiny.started(tiny.command(run, tiny.ENDLESS)) as process:
            tiny.wait_until(lambda cycle=cycle: tiny.saved(run) > cycle + 1, process)
            status, _, err = tiny.attempt(run, tiny.ENDLESS)
            assert (status, "in use by another run" in err) == (2, True)
            if number == signal.SIGKILL:
                process.kill()
            else:  # to the workers too, as a terminal or a scheduler sends it; and again
                os.killpg(process.pid, number)
                os.killpg(process.pid, number)
            out, err = process.communicate(timeout=60)
        assert process.returncode == (-number if number == signal.SIGKILL else 128 + number)
        assert "Traceback" not in err
        assert "warning" not in err.lower()
        assert cycle == 0 or f"Resuming after cycle {cycle}:" in out
        cycle = tiny.saved(run)
    assert [row["cycle"] for row in tiny.metrics(run)] == list(range(1, cycle + 1))
    again = shlex.split(re.search("To continue: (.*)", out)[1])
    assert again == ["azero", *tiny.command(run, tiny.ENDLESS)[3:]]


def test_a_killed_progress_bar_leaves_no_semaphore_where_processes_are_not_forked():
    script = """
import multiprocessing, os, signal
from azero.support.progress_bar import ProgressBar

multiprocessing.set_start_method("spawn")
ProgressBar(disable=True)
os.kill(os.getpid(), signal.SIGKILL)
"""
    killed = subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60)
    assert (killed.returncode, killed.stderr) == (-signal.SIGKILL, b"")


def test_a_second_signal_inside_a_finaliser_prints_nothing_and_still_stops(monkeypatch):
    class Interrupted:
        def __del__(self):
            signal.raise_signal(signal.SIGTERM)

    printed = []
    monkeypatch.setattr(sys, "unraisablehook", printed.append)
    monkeypatch.setattr(stopping, "_ECHO_SECONDS", -1)  # so that every signal raises at once
    with pytest.raises(Stopped), stopping.stop_requests():
        Interrupted()
    assert printed == []


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_a_signal_inside_a_finaliser_still_stops_any_verb(name, monkeypatch, request):
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)  # A background job ignores it.
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, usual))

    class Interrupted:
        def __del__(self):
            signal.raise_signal(signal.Signals[name])

    printed = []
    monkeypatch.setattr(sys, "unraisablehook", printed.append)
    with pytest.raises(KeyboardInterrupt) as stop, stopping.stop_at_once():
        Interrupted()
        for _ in range(3000):
            time.sleep(0.01)
    assert getattr(stop.value, "signal", signal.SIGINT) == signal.Signals[name]
    assert printed == []


def test_a_run_puts_the_signal_handlers_back_and_leaves_a_callers_own_alone(tmp_path):
    heard = []
    usual = signal.getsignal(signal.SIGINT)
    before = signal.signal(signal.SIGUSR1, lambda number, _: heard.append(number))
    try:
        with tiny.after_save(lambda _: signal.raise_signal(signal.SIGUSR1)):
            tiny.train(tmp_path, "iterations=2")
    finally:
        signal.signal(signal.SIGUSR1, before)
    assert heard == [signal.SIGUSR1] * 2
    assert signal.getsignal(signal.SIGINT) is usual


def test_a_killed_worker_is_replaced_and_changes_nothing(tmp_path):
    killed = []

    def kill_the_worker(cycle):
        if cycle == 2:
            killed.extend(multiprocessing.active_children())
            killed[0].kill()

    with tiny.after_save(kill_the_worker):
        tiny.train(tmp_path / "killed", "iterations=6", processes=True)
    tiny.train(tmp_path / "alone", "iterations=6")
    assert [worker.exitcode for worker in killed] == [-signal.SIGKILL]
    assert tiny.weights(tmp_path / "killed") == tiny.weights(tmp_path / "alone")
    assert not multiprocessing.active_children()


def test_workers_that_keep_dying_end_the_run(tmp_path):
    spawn = pool.spawn
    with mock.patch.object(pool, "spawn", lambda *_: spawn(id)):  # one that exits at once
        status, _, err = tiny.attempt(tmp_path, "iterations=2", processes=True)
    assert (status, "workers keep dying" in err) == (1, True)
    assert not multiprocessing.active_children()
