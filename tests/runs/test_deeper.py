"""`init=NET net.blocks=N`, with more blocks than NET has."""

import numpy as np
import pytest
import tiny
import torch
from boards import encode_stones
from small_nets import random_stones

import azero
from azero.nets.loading import open_evaluator

OPEN = ["net.channels", *tiny.GOMOKU_KEYS]
NETS = {"gomoku6": "blocks.3.second.weight", "gomoku8": "blocks.3.mix.weight"}


def deepen(run, name, *words):
    words = (f"game={name}", f"init={name}", "net.blocks=4", *words)
    tiny.train(run, *words, without=OPEN)
    return tiny.net(run)


@pytest.mark.parametrize("name", NETS)
def test_a_deeper_net_starts_with_the_same_outputs(name, tmp_path):
    deeper = deepen(tmp_path, name, "iterations=1", "learner.rate=0")
    assert (tiny.net(name).shape.blocks, deeper.shape.blocks) == (2, 4)
    game = azero.make_game(name)
    stones = random_stones(game, 40)
    planes = torch.from_numpy(encode_stones(game, stones, game.planes(True)))
    assert torch.equal(azero.load_module(tmp_path)(planes), azero.load_module(name)(planes))
    in_play = [open_evaluator(net).judge(stones) for net in (deeper, tiny.net(name))]
    np.testing.assert_array_equal(*in_play)


@pytest.mark.parametrize("name", NETS)
def test_the_new_blocks_learn_and_the_run_resumes(name, tmp_path):
    assert deepen(tmp_path, name, "iterations=1").weights[NETS[name]].any()
    assert deepen(tmp_path, name, "iterations=2").progress.cycle == 2


@pytest.mark.parametrize("sizes", [["net.blocks=1"], ["net.blocks=4", "net.channels=64"]])
def test_a_net_cannot_shrink_or_widen(sizes, tmp_path):
    outcome = tiny.attempt(tmp_path / "run", "init=gomoku6", *sizes, without=["net.channels"])
    assert (outcome.status, "only its blocks can grow" in outcome.err) == (2, True)
    assert "net.blocks=2 net.channels=32" in outcome.err
