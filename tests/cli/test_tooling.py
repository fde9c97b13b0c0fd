"""Odd paths, shared folders, few cores, and a compile cache that is missing or damaged."""

import io
import multiprocessing
import os
import re
import subprocess
import sys
from pathlib import Path
from unittest import mock

import pytest
import tiny
import torch


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("run", ["runs/五子棋 (1) lr=0.01", "runs/a,b [it's] ${x}", "1e3"])
def test_ordinary_paths_work_in_every_verb(cli, monkeypatch, run):
    tiny.train(run, "iterations=1", "game.connect=5")
    assert tiny.saved(Path(run)) == 1
    tiny.train(f"{run} 2", "-m", "seed=1,2", "iterations=1", f"init={run}")
    assert tiny.saved(Path(f"{run} 2/seed=2")) == 1
    monkeypatch.setattr(sys, "stdin", io.StringIO("c3\nquit\n"))
    for words in (
        ("eval", f"{run}:sims=2", "--vs", run + ":sims=0", "--games", 2, "--workers", 1),
        ("analyze", f"{run}:sims=2", "c3"),
        ("play", f"{run}:sims=2"),
        ("show", f"{run}/nets/cycle-000001.safetensors", f"{run}/games/cycle-000001.sgf"),
        ("export", run, f"{run}.onnx"),
    ):
        status, out, err = cli(*words)
        assert (status, bool(out)) == (0, True), err
    assert Path(f"{run}.onnx").is_file()


def test_an_engine_takes_such_a_path_too(azero):
    tiny.train(run := "runs/五子棋 (lr=0.01)", "iterations=1", "game.connect=5")
    engine = azero("brain", f"{run}:sims=0", stdin="START 5\nBEGIN\n")
    assert re.fullmatch("[0-4],[0-4]", engine.stdout.splitlines()[-1])


def test_an_engine_with_no_cache_to_write_speaks_only_the_protocol(azero, tmp_path):
    Path("not a folder").touch()
    env = os.environ | {"NUMBA_CACHE_DIR": str(tmp_path / "not a folder")}
    script = "START 5\nINFO max_memory 0\nBEGIN\n"  # the compiler takes most of the usual 350 MB
    engine = azero("brain", "rollout:sims=10,tactics=off", stdin=script, env=env)
    ok, message, move = engine.stdout.splitlines()
    assert message.startswith("MESSAGE ")
    assert (engine.returncode, engine.stderr, ok) == (0, "", "OK")
    assert set(move.split(",")) <= set("01234")


def test_a_truncated_cache_is_compiled_again(tmp_path):
    script = tmp_path / "double.py"
    script.write_text(
        "from azero.jit.compiled import compiled\n"
        "@compiled\n"
        "def double(x): return 2 * x\n"
        "print(double(21))\n"
    )
    env = {name: value for name, value in os.environ.items() if name != "AZERO_QUIET_COMPILE"}
    env["NUMBA_CACHE_DIR"] = str(tmp_path / "cache")

    def compiles():
        done = subprocess.run([sys.executable, script], capture_output=True, text=True, env=env)
        assert done.stdout == "42\n", done.stderr
        return "compiling" in done.stderr

    assert compiles()
    for suffix in ("nbi", "nbc"):  # Numba's index, and its code
        (path,) = tmp_path.rglob(f"*.{suffix}")
        path.write_bytes(path.read_bytes()[:30])
        assert compiles()
    assert not compiles()


def test_two_runs_started_in_one_second_get_their_own_folders():
    with mock.patch("time.strftime", return_value="noon"):
        tiny.train(None, "iterations=1")
        tiny.train(None, "iterations=2")
    assert sorted(map(tiny.saved, Path("runs").iterdir())) == [1, 2]


@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="needs CPU affinity")
def test_one_allowed_core_means_one_worker_and_one_thread():
    cores, seen = os.sched_getaffinity(0), []

    def look(_):
        seen.append((len(multiprocessing.active_children()), torch.get_num_threads()))

    os.sched_setaffinity(0, {min(cores)})
    try:
        with tiny.after_save(look):
            defaults = ("device.workers", "device.threads")
            tiny.train("run", "iterations=1", processes=True, without=defaults)
    finally:
        os.sched_setaffinity(0, cores)
    assert seen == [(1, 1)]
    assert tiny.record(Path("run"))["config"]["device"]["lanes"] == 1


def test_workers_follow_joblibs_count_which_knows_a_containers_quota(monkeypatch):
    monkeypatch.setattr("joblib.cpu_count", lambda: 3)
    tiny.train("run", "iterations=1", without=["device.workers"])
    assert tiny.record(Path("run"))["config"]["device"]["workers"] == 3


def test_telemetry_is_off_before_onnx_runtime_is_imported():
    script = (
        "import os, sys\n"
        "def watch(event, arguments):\n"
        "    if event == 'import' and arguments[0] == 'onnxruntime':\n"
        "        print(os.environ.get('ORT_DISABLE_TELEMETRY'), flush=True)\n"
        "        os._exit(0)\n"
        "sys.addaudithook(watch)\n"
        "import azero\n"
        "azero.load_player('tictactoe')\n"
    )
    env = {key: value for key, value in os.environ.items() if key != "ORT_DISABLE_TELEMETRY"}
    done = subprocess.run([sys.executable, "-c", script], env=env, capture_output=True, text=True)
    assert done.stdout == "1\n"
