"""`azero train --multirun`, with Hydra's own launcher and with submitit's."""

import json
import multiprocessing
import os
import re
import shlex
import shutil
import signal
import sys
import urllib.parse
import urllib.request
from pathlib import Path

import pytest
import tiny

SWEEP = ("--multirun", "seed=1,2", "recipe=fast,alphazero", "iterations=2")
JOBS = [f"recipe={recipe},seed={seed}" for recipe in ("alphazero", "fast") for seed in (1, 2)]


@pytest.fixture(scope="module")
def sweep(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sweeps") / "五子棋 (lr=0.01)"
    tiny.train(folder, *SWEEP)
    return folder


def test_each_job_is_the_run_that_its_settings_give(sweep, tmp_path):
    assert sorted(path.name for path in sweep.iterdir() if path.is_dir()) == JOBS
    assert len({str(tiny.weights(sweep / job)) for job in JOBS}) == 4
    tiny.train(tmp_path, "iterations=2", "recipe=alphazero", "seed=2")
    assert tiny.weights(tmp_path) == tiny.weights(sweep / "recipe=alphazero,seed=2")


def test_eval_compares_a_sweeps_settings(sweep, cli):
    status, out, _ = cli(
        "eval", f"{sweep}:sims=0", "--anchor", "random", "--games", 2, "--workers", 1, "--json"
    )
    rated = {(row["player"], row["seeds"]) for row in map(json.loads, out.splitlines())}
    assert (status, rated) == (0, {("recipe=fast", 2), ("recipe=alphazero", 2)})


@pytest.mark.skipif(os.name != "posix", reason="needs process groups")
def test_tensorboard_shows_one_hparams_row_a_job_even_after_a_resume(sweep, tmp_path):
    folder = shutil.copytree(sweep, tmp_path / "sweep")
    tiny.train(folder, *SWEEP[:-1], "iterations=3")
    serve = ["--logdir", folder, "--host", "127.0.0.1", "--port", "0"]
    with tiny.started([sys.executable, "-m", "tensorboard.main", *serve]) as server:
        url = next(found[0] for line in server.stderr if (found := re.search(r"http:\S+/", line)))
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        statuses = ["STATUS_UNKNOWN", "STATUS_SUCCESS", "STATUS_FAILURE", "STATUS_RUNNING"]
        request = json.dumps({"sliceSize": 10, "allowedStatuses": statuses})
        url += f"data/plugin/hparams/session_groups?{urllib.parse.urlencode({'request': request})}"
        rows = {}

        def last_steps():
            with opener.open(url) as answer:
                rows.update({row["name"]: row for row in json.load(answer)["sessionGroups"]})
            return [m["trainingStep"] for row in rows.values() for m in row["metricValues"]]

        tiny.wait_until(lambda: last_steps() == [3] * 8, server, seconds=60)
        with opener.open(
            url.partition("session_groups")[0] + "experiment?request=%7B%7D"
        ) as answer:
            columns = [column["name"] for column in json.load(answer)["hparamInfos"]]
        assert columns[:2] == ["recipe", "seed"]
        server.terminate()
        server.wait()
    assert sorted(rows) == JOBS
    for job, row in rows.items():
        config = tiny.record(folder / job)["config"]
        assert row["hparams"]["seed"] == config["seed"]
        assert row["hparams"]["recipe.search"] == config["recipe"]["search"]
        shown = {value["name"]["tag"]: value["value"] for value in row["metricValues"]}
        logged = tiny.metrics(folder / job)[-1]["held_out/policy"]
        assert shown["held_out/policy"] == pytest.approx(logged)


def test_a_signal_stops_the_whole_sweep_and_the_printed_command_finishes_it(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with tiny.after_save(lambda cycle: cycle == 2 and signal.raise_signal(signal.SIGINT)):
        status, out, _ = tiny.attempt(None, "-m", "seed=1,2,3", "iterations=2")
    (folder,) = Path("runs").iterdir()
    assert (status, [tiny.saved(folder / f"seed={seed}") for seed in (1, 2, 3)]) == (130, [2, 0, 0])
    again = shlex.split(re.search("whole sweep: azero train (.*)", out)[1])
    assert "spent its budget" in tiny.train(None, *again).out
    assert [tiny.saved(folder / f"seed={seed}") for seed in (1, 2, 3)] == [2, 2, 2]


def test_a_job_that_fails_spares_the_others_and_no_worker_is_left(tmp_path):
    words = ("-m", "learner.rate=1e30,0.001", "iterations=2")
    status, _, err = tiny.attempt(tmp_path, *words, processes=True)
    assert (status, "NaN" in err, tiny.saved(tmp_path / "learner.rate=0.001")) == (1, True, 2)
    assert not multiprocessing.active_children()


def test_a_sweep_can_start_from_a_checkpoint(sweep, tmp_path):
    init = sweep / JOBS[-1]
    words = ("-m", f"init={init}", "seed=5,6", "iterations=1", "learner.rate=0")
    tiny.train(tmp_path, *words, without=("net.blocks", "net.channels"))
    assert tiny.weights(tmp_path / "seed=6") == tiny.weights(init)
    assert f"init={init}" in tiny.record(tmp_path / "seed=6")["overrides"]


def test_a_sweep_and_a_run_do_not_share_a_folder(sweep):
    before = tiny.contents(sweep)
    assert "holds a sweep" in tiny.attempt(sweep, "iterations=2").err
    assert "is a single run" in tiny.attempt(sweep / JOBS[0], *SWEEP).err
    assert "net.blocks=2" in tiny.attempt(sweep, *SWEEP, "net.blocks=2").err
    assert tiny.contents(sweep) == before


@pytest.mark.skipif(shutil.which("srun") is not None, reason="Slurm is here")
def test_the_slurm_launcher_without_slurm_is_a_message(tmp_path):
    pytest.importorskip("submitit")
    status, _, err = tiny.attempt(tmp_path, *SWEEP, "hydra/launcher=submitit_slurm")
    assert (status, "srun" in err) == (1, True)


@pytest.mark.skipif(sys.platform != "linux", reason="finds the job through /proc")
def test_a_job_that_submitit_requeues_resumes(tmp_path):
    pytest.importorskip("submitit")
    words, folder = ("seed=1", "iterations=30"), tmp_path / "sweep (1)"
    launcher = ("-m", "hydra/launcher=submitit_local")
    with tiny.started(tiny.command(folder, *launcher, *words)) as process:
        tiny.wait_until(lambda: tiny.saved(folder / "0") >= 2, process)
        (log,) = folder.glob(".submitit/*/*.out")
        controller = log.parent.name
        job = Path(f"/proc/{controller}/task/{controller}/children").read_text()
        os.kill(int(job), signal.SIGUSR2)  # what Slurm sends before it pre-empts a job
        _, err = process.communicate(timeout=240)
    assert process.returncode == 0, err
    assert re.search("Requeued job.*Resuming after cycle", log.read_text(), re.DOTALL)
    tiny.train(tmp_path / "alone", *words)
    assert tiny.weights(folder / "0") == tiny.weights(tmp_path / "alone")
