"""What a changed file of a net must do: be refused as it opens, or else play."""

import numpy as np
from fuzzing import fuzz
from small_nets import random_stones

import azero
from azero.nets.loading import load_checkpoint, open_evaluator


def check_refused_or_plays(forge, examples):
    """`forge(draw)` writes a changed file, and returns its path."""

    def read(path):
        net = load_checkpoint(path)
        evaluators = [open_evaluator(net, int8=int8) for int8 in (False, True)]
        return net.game, evaluators, azero.load_player(f"{path}:sims=4")

    def play(opened):
        game, evaluators, player = opened
        for evaluator in evaluators:
            outputs = evaluator.judge(random_stones(game, 3))
            assert outputs.shape == (3, game.actions + 3)
            assert np.isfinite(outputs).all()
        start = azero.Position(game)
        assert player.choose(start) in start.legal_moves()

    fuzz(forge, read, play, examples)
