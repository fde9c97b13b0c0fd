"""What a release wrote must open in every later one. Add to `fixtures/`; never regenerate it."""

import json
import shutil
import zlib
from pathlib import Path

import numpy as np
import pytest
import tiny
from boards import stones_of
from paths import FIXTURES
from small_nets import as_batch, configure, self_play

import azero
from azero.nets.finding import find_checkpoint
from azero.nets.loading import load_checkpoint, open_evaluator
from azero.runs.folder.learner_state import restore, state_of
from azero.store.layout import run_checkpoints
from azero.store.migration import migrate
from azero.store.run_file import run_overrides
from azero.store.tensorfile import FORMAT_VERSION, unpack
from azero.training.learner import Learner


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def release(request, tmp_path):
    return shutil.copytree(FIXTURES / f"format-{request.param}", tmp_path / "copy")


def check_answers(release, net, game=None):
    expected = json.loads((release / "expected.json").read_text())
    player = azero.load_player(f"{release / net}:sims=0,tactics=off,int8=off", game)
    analysis = azero.analyse(player, expected["position"])
    priors = {str(candidate.move): candidate.prior for candidate in analysis.moves}
    assert priors == pytest.approx(expected["priors"], abs=1e-4)
    assert analysis.value == pytest.approx(expected["value"], abs=1e-4)


def test_a_checkpoint_says_what_it_said_then(release):
    check_answers(release, "net.safetensors")


def test_a_users_net_computes_what_it_did_then():
    expected = json.loads((FIXTURES / "format-2/own.json").read_text())
    net = load_checkpoint(FIXTURES / "format-2/own.safetensors")
    stones = stones_of(azero.Position.parse(net.game, expected["position"]))
    assert open_evaluator(net).judge(stones[None])[0] == pytest.approx(expected["logits"], abs=1e-4)


def test_a_checkpoint_starts_a_new_run(release, tmp_path, workers_here):
    settings = (f"init={release / 'net.safetensors'}", "iterations=1", "monitor.share=0")
    run = azero.train(*settings, run=tmp_path / "new", progress=False)
    shapes = [
        load_checkpoint(path).shape
        for path in (find_checkpoint(str(run)), release / "net.safetensors")
    ]
    assert shapes[0] == shapes[1]


def test_a_run_opens_whole_and_continues(release, cli, workers_here):
    run, expected = release / "run", json.loads((release / "expected.json").read_text())
    assert len(azero.load_samples(run)["wdl"]) == expected["samples"]
    assert cli("show", *run_checkpoints(run), *(run / "games").iterdir())[0] == 0

    before = (run / "metrics.jsonl").read_text()
    status, out, err = cli("train", *run_overrides(run), "iterations=3", f"run={run}")
    assert status == 0
    assert "Resuming after cycle 2" in out
    assert "warning" not in err
    assert (run / "metrics.jsonl").read_text().startswith(before)
    assert load_checkpoint(find_checkpoint(str(run))).progress.cycle == 3


def test_a_run_of_a_users_game_still_knows_that_game_and_continues(tmp_path, cli, workers_here):
    folder = shutil.copytree(FIXTURES / "format-2/own-game", tmp_path / "copy")
    run, game = folder / "run", folder / "nim.py"
    samples = azero.load_samples(run, str(game))
    assert len(samples["wdl"]) == load_checkpoint(find_checkpoint(str(run))).progress.positions
    others = [word for word in run_overrides(run) if not word.startswith(("game=", "iterations="))]
    status, out, err = cli("train", *others, f"game={game}", "iterations=3", f"run={run}")
    assert (status, "Resuming after cycle 2" in out, "warning" in err) == (0, True, False)


@pytest.mark.parametrize(("name", "named"), [("connect4", []), ("own-net", ["net=net.py"])])
def test_a_run_continues_with_its_own_settings(
    name, named, tmp_path, monkeypatch, cli, workers_here
):
    monkeypatch.chdir(shutil.copytree(FIXTURES / "format-2" / name, tmp_path / "copy"))
    before = load_checkpoint(find_checkpoint("run"))
    assert len(azero.load_samples("run")["wdl"]) == before.progress.positions
    assert cli("show", *Path("run/games").iterdir())[0] == 0
    status, out, err = cli("train", "run=run", "iterations=3", *named)
    assert (status, "Resuming after cycle 2" in out, "warning" in err) == (0, True, False)
    assert [line.split()[1] for line in out.splitlines() if "Changed" in line] == ["iterations"]


@pytest.mark.parametrize(
    ("name", "game"), [("data", None), ("grid", None), ("kalah", None), ("own-game", "boxes.py")]
)
def test_each_kind_of_run_opens_whole_answers_as_it_did_and_continues(
    name, game, tmp_path, monkeypatch, cli, workers_here
):
    """Fixed data, a line net on a grid, and extra turns in a built-in game and in a user's."""
    monkeypatch.chdir(folder := shutil.copytree(FIXTURES / "format-3" / name, tmp_path / "copy"))
    run, expected = Path("run"), json.loads(Path("expected.json").read_text())
    check_answers(folder, "run", game)
    samples = azero.load_samples(run, game)
    checksums = {key: zlib.crc32(samples[key].tobytes()) for key in expected["checksums"]}
    assert checksums == expected["checksums"]
    assert cli("show", run, *run.glob("games/*"), *(["--game", game] if game else []))[0] == 0

    before, metrics = tiny.net(run), azero.load_metrics(run)
    words = ("run=run", "iterations=2", "learner.rate=0")
    status, out, err = cli("train", *words, *([f"game={game}"] if game else []))
    assert (status, "Resuming after cycle 1" in out, "warning" in err) == (0, True, False), err
    changed = {line.split()[1] for line in out.splitlines() if "Changed" in line}
    assert changed == {"iterations", "learner.rate"}
    assert (tiny.saved(run), azero.load_metrics(run)[:-1]) == (2, metrics)
    assert tiny.net(run).progress.positions > before.progress.positions == expected["samples"]
    # At a rate of 0, the learner still has the weights that it took from the first save.
    first, second = (unpack(path, "save")[0] for path in sorted(run.glob("saves/*")))
    learned = [key for key in first if key.startswith("net/")]
    assert learned and all(np.array_equal(first[key], second[key]) for key in learned)


@pytest.mark.parametrize("channels", [8, 32])  # with 32, three of Muon's layers share one shape
def test_a_save_without_gates_keeps_its_momenta_and_then_learns_its_gates(channels):
    config = configure("game=gomoku6", "net=lines", f"net.channels={channels}")
    batches = [as_batch(config, self_play(config).samples)] * 3
    before, after = Learner(config.learning()), Learner(config.learning())
    before.fit(batches, 0)
    state = state_of(before)
    last_of_adam = max(int(key.split("/")[1]) for key in state if key.startswith("optimiser0"))
    new = ("gates.", "gains.", f"optimiser0/{last_of_adam}/", f"optimiser0/{last_of_adam - 1}/")
    old = {key: value for key, value in state.items() if not any(part in key for part in new)}
    shared = f"optimiser1/{0 if channels == 32 else 1}/momentum"
    old[shared] = old[shared][:-1]

    restore(after, migrate(old, 2))
    assert np.array_equal(state_of(after)[shared][:-1], old[shared])
    assert not state_of(after)["net/gains.weight"].any()
    after.fit(batches, 0)
    assert state_of(after)["net/gains.weight"].any() and state_of(after)["net/gates.weight"].any()
