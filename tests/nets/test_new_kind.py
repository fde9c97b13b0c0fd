"""CONTRIBUTING.md's recipes for a kind of net and for a target work as they are written."""

import re
import sys
import types

import numpy as np
import pytest
import tiny
import torch
from paths import ROOT
from small_nets import arrays, configure, self_play

import azero
from azero.nets import loading
from azero.nets.resnet.model import ResNet
from azero.training.gpu_replay import GpuReplay
from azero.training.replay import Replay
from azero.training.targets import TARGETS, Target

PAGE = (ROOT / "CONTRIBUTING.md").read_text(encoding="utf-8")


def test_the_toy_kind_trains_resumes_plays_and_exports(cli, tmp_path, monkeypatch):
    for name, source in re.findall(r"```python\n# (azero/nets/toy/\w+)\.py\n(.*?)```", PAGE, re.S):
        module = types.ModuleType(name.replace("/", "."))
        monkeypatch.setitem(sys.modules, module.__name__, module)
        exec(source, vars(module))
    monkeypatch.setattr(loading, "KINDS", [*loading.KINDS, "toy"])
    run, export = tmp_path / "run", tmp_path / "toy.onnx"
    tiny.train(run, "net.kind=toy", "iterations=1")
    tiny.train(run, "iterations=2")
    assert (tiny.saved(run), tiny.net(run).shape.kind) == (2, "toy")
    assert cli("export", run, export)[0] == 0
    first, second = (azero.analyse(f"{who}:sims=0,tactics=off", "c3") for who in (run, export))
    assert first.value == pytest.approx(second.value, abs=1e-5)


def next_stones(played):
    """A target for each cell: the move that was played, which must be an empty cell."""
    return np.eye(played.finals[0].game.cells)[played.plies["move"]]


@pytest.fixture
def add_target(monkeypatch):
    def heads(net, planes):
        usual = super(ResNet, net).heads(planes)
        return usual | {"next": 2 * usual["policy"]}

    def add():
        monkeypatch.setitem(TARGETS, "next", Target(np.float16, "cells", next_stones, "next_move"))
        monkeypatch.setattr(ResNet, "heads", heads)

    return add


def test_a_new_target_is_learned_charted_and_saved_and_old_samples_still_load(tmp_path, add_target):
    tiny.train(tmp_path, "iterations=1", "learner.window=5000")
    add_target()
    tiny.train(tmp_path, "iterations=2", "learner.window=5000")
    before, after = tiny.metrics(tmp_path)
    assert (
        "loss/next_move" not in before and 0 < after["loss/next_move"] < after["held_out/next_move"]
    )
    samples = azero.load_samples(tmp_path)
    new = samples["cycle"] == 2
    assert (samples["next"][new].argmax(1) == samples["move"][new]).all()
    assert (~new).any() and not samples["next"][~new].any()


def test_a_target_for_each_cell_turns_with_the_board(add_target):
    add_target()
    config = configure("game=gomoku6")
    samples, batches = self_play(config).samples, []
    for replay in (Replay(config.rules, 999, 2), GpuReplay(config.rules, 999, 2, "cpu")):
        replay.add(samples)
        batches.append(replay.draw(500, 0, np.random.default_rng(0)))
    _, legal, targets = batches[0]
    assert legal[np.arange(500), targets["next"].argmax(1)].all()
    for array, tensor in zip(*map(arrays, batches), strict=True):
        assert torch.equal(torch.from_numpy(array), tensor)


def test_a_net_whose_every_weight_suits_muon_trains(tmp_path):
    (tmp_path / "net.py").write_text(
        "import torch\n"
        "class Net(torch.nn.Linear):\n"
        "    def __init__(self, sizes):\n"
        "        super().__init__(25 * sizes.planes, 28, bias=False)\n"
        "    def forward(self, planes):\n"
        "        logits = super().forward(planes.flatten(1))\n"
        "        return logits[:, :25], logits[:, 25:]\n"
    )
    for cycles in (1, 2):
        tiny.train(tmp_path / "run", f"net={tmp_path / 'net.py'}", f"iterations={cycles}")
    assert tiny.saved(tmp_path / "run") == 2
