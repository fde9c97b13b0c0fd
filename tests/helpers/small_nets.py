"""Small nets, inputs and settings for the tests of the net and the learner."""

import random

import numpy as np
import reference
from boards import stones_of
from searches import flat_net

from azero.games.position import Position
from azero.nets.checkpoint import Checkpoint
from azero.nets.loading import graph_of, new_net
from azero.nets.module import get_weights
from azero.runs.composing import compose
from azero.runs.hydra_app import for_hydra
from azero.runs.pacing import Pacing
from azero.runs.sizing import Facts, fit
from azero.search.batched import BatchedEvaluator
from azero.support.system import allowed_cores
from azero.training.samples import batch_of
from azero.training.selfplay import play_games


def random_checkpoint(game, shape):
    net = new_net(shape, game, 0)
    return Checkpoint(game, shape, get_weights(net), graph_of(shape, game))


def random_stones(game, count):
    """[count, cells], from the middle of random games."""
    rng = random.Random(0)
    games = (reference.random_game(game, rng)[0] for _ in range(count))
    return np.stack([stones_of(Position(game, tuple(m[: rng.randrange(len(m))]))) for m in games])


def configure(*overrides):
    small = ["net.blocks=1", "net.channels=16", "selfplay.games=8", "selfplay.sims=16"]
    return fit(compose(for_hydra(["device=cpu", *small, *overrides])), Facts(allowed_cores()))


def sized(*words, cores=2, gpu=False):
    config = fit(compose(words), Facts(cores, "cuda" if gpu else "cpu"))
    return config, Pacing(config)


def as_batch(config, samples):
    return batch_of(config.rules, samples, config.planes)


def self_play(config, seed=0, net=flat_net):
    """By default, games from a net that likes every move equally."""
    return play_games(
        config.self_play(),
        BatchedEvaluator(config.rules, net, config.rules.planes(config.recipe.threat_planes), 1),
        (seed,),
    )


def arrays(samples):
    """Every array of some samples or of a batch."""
    *inputs, targets = samples
    return [*inputs, *targets.values()]
