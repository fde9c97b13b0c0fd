"""Each kind of net trains, and then plays against rollout MCTS.

These tests come first, so that one process compiles the kernels that most others need. They share
much code, which separate processes would each compile again.
"""

import pytest
import tiny

import azero


@pytest.mark.parametrize("kind", ["resnet", "lines"])
def test_a_new_net_takes_a_win_as_rollout_mcts_does(tmp_path, kind):
    tiny.train(tmp_path, f"net={kind}", "iterations=1")
    assert tiny.net(tmp_path).shape.kind == kind
    position = azero.Position("5x5x4", "a1 a5 b1 c5 c1 e4")
    for player in (f"{tmp_path}:sims=500", "rollout:sims=2000", "rollout:tactics=on"):
        assert position.play(azero.analyse(player, position).move).winner == "black"
