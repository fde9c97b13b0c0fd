"""`azero train`'s settings: every mistake is named, and nothing is written."""

import socket
import sys
import types
from importlib.machinery import ModuleSpec
from pathlib import Path
from unittest import mock

import pytest
import tiny
import torch

from azero import configs, make_game
from azero.games.catalog import NAMED_GAMES
from azero.runs.composing import compose
from azero.runs.hydra_app import for_hydra
from azero.runs.sizing import Facts, fit

RECIPES = [path.stem for path in Path(configs.__file__).with_name("recipe").glob("*.yaml")]


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("minuts=5", "did you mean minutes?"),
        ("sims=5", "did you mean selfplay.sims?"),
        ("+colour=red", "unknown key 'colour'"),
        ("++learner.colour=red", "unknown key 'learner.colour'"),
        ("game=chess", "unknown game 'chess'"),
        ("game=null", "unknown game 'null'"),
        ("game=[gomoku8,gomoku9]", "unknown game"),
        ("--config-dir nowhere", "no folder"),
        ("--config-name nothing", "nothing"),
        ("--resolve", "--cfg"),
        ("--cfg job -p nothing", "no such setting"),
        ("game=9x4x4", "game.width="),
        ("recipe=slow", "unknown recipe 'slow'"),
        ("device=tpu", "unknown device 'tpu'"),
        ("gomoku8", "key=value"),
        ("--game gomoku8", "no flag --game"),
        ("game=gomoku8 game.connect=9", "9 in a row does not fit"),
        ("game.width=23", "23x3"),
        ("game.width=null", "game.width"),
        ("game.rule=pente", "'pente'"),
        ("game.rule=renju", "renju is five in a row"),
        ("selfplay.games=0", "selfplay.games=0"),
        ("selfplay.games=100000 selfplay.sims=100000", "lower selfplay.games"),
        ("net.blocks=0", "net.blocks=0"),
        ("net=3", "net"),
        ("net.kind=3", "net.kind=3"),
        ("game.width=wide", "game.width=wide"),
        ("game=gomoku8 game.width=wide", "game.width=wide"),
        ("recipe.search=best", "gumbel, puct or a FILE.py"),
        ("+typed=[seed]", "unknown key 'typed'"),
        ("iterations=0", "iterations=0"),
        ("iterations=2.5", "iterations"),
        ("minutes=-1", "minutes=-1"),
        ("minutes=nan", "minutes=nan"),
        ("minutes=five", "minutes"),
        ("minutes=null", "one budget"),
        ("minutes=1 iterations=1", "one budget"),
        ("seed=-1", "seed=-1"),
        ("seed=", "seed"),
        ("seed=(", "cannot read"),
        ("seed=${nothing}", "seed"),
        ("~seed", "seed"),
        ("~game", "game"),
        ("seed=1,2", "--multirun"),
        ("monitor.opponents=5", "monitor.opponents"),
        ("monitor.opponents=[0]", "monitor.opponents"),
        ("monitor.opponents=[[1]]", "monitor.opponents"),
        ("run=", "needs a path"),
        ("init=nowhere", "'nowhere'"),
        ("ray.gpus=true", "ray.address"),
        ("hydra/launcher=submitit_slurm", "needs --multirun"),
        ("-m seed=1,2 selfplay.games=4,0", "selfplay.games=0"),
        ("-m game=gomoku8,chess", "unknown game 'chess'"),
        ("-m seed=1,2 seed=3", "given twice"),
        ("-m seed=range(0,1000000000)", "1 to 1,000 runs"),
        ("-m seed=range(0,0)", "1 to 1,000 runs"),
        ("-m minutes=interval(1,2)", "hydra/sweeper=optuna"),
        ("-m seed=1,2 hydra.sweep.dir=there", "run="),
        ("-m seed=1,2 hydra/launcher=nothing", "hydra/launcher"),
        ("-m seed=1,2 hydra.launcher.nothing=1", "hydra.launcher.nothing"),
    ],
)
def test_a_mistake_is_named_and_leaves_nothing(cli, tmp_path, words, cause):
    with mock.patch("azero.runs.run.train", side_effect=AssertionError("it was accepted")):
        status, out, err = cli("train", *words.split())
    assert (status, out) == (2, "")
    assert cause in err
    assert err.count("\n") == 1
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("game=gomoku15 learner.window=100000000", "lower learner.window"),
        ("learner.batch=65536 device.batch_factor=1024", "lower learner.batch"),
    ],
)
def test_settings_too_large_for_the_machine_are_refused(cli, tmp_path, words, cause):
    with mock.patch("azero.runs.checks.total_memory", return_value=16 << 30):
        status, _, err = cli("train", "device=cpu", *words.split())
    assert (status, cause in err, list(tmp_path.iterdir())) == (2, True, [])


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_cuda_without_a_gpu_is_an_error(cli, tmp_path):
    status, _, err = cli("train", "device=cuda")
    assert (status, "device=cuda" in err, list(tmp_path.iterdir())) == (2, True, [])


@pytest.mark.parametrize(
    ("damage", "cause"),
    [(lambda data: data[:-9], "truncated"), (lambda data: b"PK\x03\x04" + data, "never opens")],
)
def test_a_bad_checkpoint_starts_no_run(cli, untrained, tmp_path, damage, cause):
    Path("net").write_bytes(damage(untrained("gomoku8").read_bytes()))
    status, _, err = cli("train", "init=net")
    assert (status, cause in err, (tmp_path / "runs").exists()) == (2, True, False)


@pytest.mark.parametrize("sweep", [[], ["-m", "seed=1,2"]])
@pytest.mark.parametrize("run", ["notes", "notes/run", "x" * 300], ids=["file", "below", "long"])
def test_a_place_that_cannot_be_a_folder_is_refused(run, sweep):
    Path("notes").write_text("mine")
    status, _, err = tiny.attempt(run, "iterations=1", *sweep)
    assert (status, "as a run folder" in err, Path("notes").read_text()) == (2, True, "mine")


def test_another_programs_files_are_not_overwritten(tmp_path):
    Path("metrics.jsonl").write_text('{"epoch": 1}\n')
    before = tiny.contents(tmp_path)
    status, _, err = tiny.attempt(".", "iterations=1")
    assert (status, "metrics.jsonl" in err, tiny.contents(tmp_path)) == (2, True, before)


@pytest.mark.parametrize("recipe", RECIPES)
@pytest.mark.parametrize("game", NAMED_GAMES)
def test_every_preset_trains_when_shrunk(tmp_path, game, recipe):
    words = (f"game={game}", f"recipe={recipe}", "iterations=1", "selfplay.games=2")
    tiny.train("run", *words, without=tiny.GOMOKU_KEYS)
    assert tiny.net(tmp_path / "run").game == make_game(game)


def test_the_settings_can_be_printed_without_training(cli, tmp_path):
    status, out, _ = cli("train", "--cfg", "job", "game=gomoku8", "iterations=7")
    assert (status, list(tmp_path.iterdir())) == (0, [])
    assert {"iterations: 7", "minutes: null", "  width: 8"} <= set(out.splitlines())


def resolved(*words):
    config = compose(for_hydra(words))
    return fit(config, Facts(2, config.device.name)).device


def test_settings_cannot_be_changed_and_fitting_leaves_them_as_they_were_asked():
    asked = compose(["game=gomoku8"])
    before = asked.model_dump()
    assert fit(asked, Facts(cores=8, further_targets=True)).model_dump() != before
    assert asked.model_dump() == before
    with pytest.raises(ValueError, match="frozen"):
        asked.learner.window = 1


def test_a_clusters_batches_suit_its_workers_and_not_the_learner():
    ray, one = "ray.address=auto", "device.threads=1"
    cpu, cuda = resolved("device=cpu", one), resolved("device=cuda", "device.lanes=4")
    on_cores = resolved("device=cuda", ray)
    on_gpus = resolved("device=cpu", one, ray, "ray.gpus=true")
    assert (on_cores.games_factor, on_cores.batch_factor) == (cpu.games_factor, cuda.batch_factor)
    assert (on_gpus.games_factor, on_gpus.batch_factor) == (cuda.games_factor, cpu.batch_factor)
    assert on_cores.workers is on_gpus.workers is None
    assert resolved("device=cpu", ray, "device.workers=7").workers == 7


def test_a_cluster_needs_ray(cli, monkeypatch, tmp_path):
    monkeypatch.setitem(sys.modules, "ray", None)
    status, _, err = cli("train", "ray.address=auto")
    assert (status, "azero[ray]" in err, list(tmp_path.iterdir())) == (2, True, [])


@pytest.fixture
def hollow_ray(monkeypatch):
    """Ray itself is only ever started in the cluster's test."""
    hollow = types.ModuleType("ray")
    hollow.__spec__ = ModuleSpec("ray", None)
    monkeypatch.setitem(sys.modules, "ray", hollow)


@pytest.mark.parametrize("address", ["local", "ray://127.0.0.1:1", "127.0.0.1:99999", "127.0.0.1"])
def test_an_address_that_is_not_a_clusters_never_reaches_ray(cli, hollow_ray, address):
    status, _, err = cli("train", f"ray.address={address}")
    assert (status, "HOST:PORT" in err) == (2, True)


def test_a_cluster_that_is_not_there_is_refused_at_once(cli, hollow_ray, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        status, _, err = cli("train", f"ray.address=127.0.0.1:{deaf.getsockname()[1]}")
    assert (status, "cannot reach" in err, list(tmp_path.iterdir())) == (2, True, [])
