"""From a torch module to a checkpoint."""

import runpy
import shutil
import threading
from types import SimpleNamespace

import numpy as np
import pytest
import tiny
import torch
from own_nets import EXAMPLE
from torch import nn
from torch.nn.utils import prune

import azero
from azero.nets.loading import load_checkpoint

MOVES = "b2c3"


@pytest.fixture
def path(tmp_path):
    return tmp_path / "saved.safetensors"


def judgement(who, options=""):
    found = azero.analyse(f"{who}:sims=0,tactics=off{options}", MOVES)
    return [*found.wdl, *(move.prior for move in sorted(found.moves, key=lambda m: m.move))]


def judgement_in_torch(module, game):
    position = azero.Position.parse(game, MOVES)
    logits = module(torch.from_numpy(azero.encode(position)))[0]
    return [*logits[-3:].softmax(0).tolist(), *logits[position.legal_moves()].softmax(0).tolist()]


def own_module(planes):
    sizes = SimpleNamespace(planes=planes, height=5, width=5, actions=25, blocks=1, channels=8)
    torch.manual_seed(0)
    return runpy.run_path(EXAMPLE)["Net"](sizes)


@pytest.mark.parametrize("name", ["gomoku6", "gomoku8", "renju15"])
def test_a_net_comes_back_as_it_was(name, path):
    assert azero.save_module(azero.load_module(name), path) == path
    assert judgement(path) == judgement(name)
    assert tiny.weights(path) == tiny.weights(name)
    assert tiny.net(path).shape == tiny.net(name).shape


def test_changed_weights_play_and_start_a_run(path, tmp_path):
    module = azero.load_module("gomoku6").double().train()
    module.result.bias.data[1] += 3
    azero.save_module(module, path)
    assert module.training and module.result.bias.dtype == torch.float64
    expected = judgement_in_torch(module.float(), "gomoku6")
    assert judgement(path, ",int8=off") == pytest.approx(expected, abs=1e-4)
    assert tiny.net(path).command == "azero.save_module"
    words = (f"init={path}", "iterations=1", "learner.rate=0")
    tiny.train(tmp_path / "run", *words, without=["net.blocks", "net.channels"])
    assert tiny.weights(tmp_path / "run") == tiny.weights(path)


def test_a_changed_layer_without_weights_is_not_lost(path):
    module = azero.load_module("gomoku6")
    module.blocks.append(nn.Tanh())
    azero.save_module(module, path)
    assert judgement(path) == pytest.approx(judgement_in_torch(module, "gomoku6"), abs=1e-4)
    assert judgement(path) != pytest.approx(judgement("gomoku6"), abs=0.01)


@pytest.mark.parametrize("name", ["gomoku6", "gomoku8"])
def test_a_module_around_a_loaded_one_needs_its_game(name, path):
    module = nn.Sequential(azero.load_module(name), nn.Softsign())
    with pytest.raises(azero.InputError, match="name its game"):
        azero.save_module(module, path)
    azero.save_module(module, path, name)
    found = judgement(path, ",tuned=off")  # The line net's search softens the priors.
    assert found == pytest.approx(judgement_in_torch(module, name), abs=1e-4)


@pytest.mark.parametrize("planes", [2, 16])
def test_a_users_net_goes_to_a_run_and_back(planes, path, tmp_path):
    module, run = own_module(planes), tmp_path / "run"
    azero.save_module(module, path, "5x5x4", blocks=1, channels=8)
    loaded = azero.load_module(path, net=EXAMPLE)
    x = torch.rand(3, planes, 5, 5)
    assert torch.equal(loaded.net(x)[0], module.eval()(x)[0])
    tiny.train(run, f"init={path}", f"net={EXAMPLE}", "iterations=1")
    azero.save_module(azero.load_module(run, net=EXAMPLE), path)
    assert judgement(path) == judgement(run)


def test_a_module_that_could_not_play_replaces_nothing(path):
    azero.save_module(module := azero.load_module("gomoku6"), path)
    before = path.read_bytes()
    module.stem.bias.data[0] = torch.nan
    for bad, game, message in [
        (module, None, "not numbers"),
        (own_module(planes=5), "gomoku6", "no net for gomoku6"),
        (nn.Linear(3, 3), "gomoku6", "no net for gomoku6"),
        ("gomoku6", None, "not a torch.nn.Module"),
    ]:
        with pytest.raises(azero.InputError, match=message):
            azero.save_module(bad, path, game)
    assert path.read_bytes() == before
    assert load_checkpoint(path).game.name == "gomoku6"


def test_a_pruned_module_is_refused_until_that_is_permanent(path):
    module = azero.load_module("gomoku6")
    prune.l1_unstructured(module.stem, "weight", 0.5)
    with pytest.raises(azero.InputError, match=r"prune\.remove"):
        azero.save_module(module, path)
    prune.remove(module.stem, "weight")
    azero.save_module(module, path)
    assert judgement(path, ",int8=off") == pytest.approx(
        judgement_in_torch(module, "gomoku6"), abs=1e-4
    )


@pytest.mark.parametrize(
    "spoil",
    [
        lambda module: module.to("meta"),
        lambda module: setattr(module, "lock", threading.Lock()),
        lambda module: module.blocks.append(nn.Unflatten(1, (7, 7))),
        lambda module: module.register_forward_hook(lambda *_: "text"),
    ],
)
def test_whatever_a_module_raises_is_an_input_error(path, spoil):
    spoil(module := azero.load_module("gomoku6"))
    with pytest.raises(azero.InputError):
        azero.save_module(module, path)
    assert not path.exists()


@pytest.mark.parametrize("size", ["blocks", "channels"])
def test_sizes_are_whole_numbers(path, size):
    for wrong in ("x", None, 1.5, True, 0):
        with pytest.raises(azero.InputError, match=size):
            azero.save_module(own_module(2), path, "5x5x4", **{size: wrong})
    azero.save_module(own_module(2), path, "5x5x4", **{size: np.int64(8)})
    assert getattr(tiny.net(path).shape, size) == 8


def test_only_its_own_earlier_file_is_replaced_unasked(tiny_run, path):
    module = azero.load_module("gomoku6")
    for make in (
        lambda: shutil.copyfile(max((tiny_run / "nets").iterdir()), path),
        lambda: torch.save(module.state_dict(), path),
    ):
        make()
        before = path.read_bytes()
        with pytest.raises(azero.InputError, match="overwrite=True"):
            azero.save_module(module, path)
        assert path.read_bytes() == before
    azero.save_module(module, path, overwrite=True)
    azero.save_module(azero.load_module("gomoku8"), path)
    assert tiny.weights(path) == tiny.weights("gomoku8")


def test_a_path_that_would_do_harm_is_refused(tiny_run, tmp_path):
    module = azero.load_module(tiny_run)
    for path, message in [
        (tmp_path / "notebook.ipynb", "does not end in .safetensors"),
        (tmp_path / "absent/net.safetensors", "folder does not exist"),
        (tiny_run / "nets/cycle-000004.safetensors", "a run's own files"),
    ]:
        with pytest.raises(azero.InputError, match=message):
            azero.save_module(module, path)
