"""Each of the learner's settings reaches the weights."""

import numpy as np
import pytest
from small_nets import as_batch, configure, self_play

from azero.nets.checkpoint import Progress
from azero.nets.module import get_weights
from azero.training.learner import Learner


def flat(weights):
    return np.concatenate([weight.ravel() for weight in weights.values()])


def after_a_step(*words, steps=1000):
    """The weights before, and the learner after one step more than `steps`."""
    config = configure("game=gomoku6", "net=resnet", "learner.rate=0.01", *words)
    learner = Learner(config.learning())
    before, learner.steps = flat(get_weights(learner.net)), steps
    learner.fit([as_batch(config, self_play(config).samples)], 0)
    return before, learner


def change(*words, **options):
    before, learner = after_a_step(*words, **options)
    return flat(get_weights(learner.net)) - before


@pytest.mark.parametrize(
    ("average", "steps", "share"), [(0.9, 1000, 0.1), (0, 1000, 1), (0.9, 19, 0.5)]
)
def test_the_net_that_plays_is_an_average_that_forgets_faster_while_young(average, steps, share):
    before, learner = after_a_step(f"recipe.average={average}", steps=steps)
    step = flat(get_weights(learner.net)) - before
    assert abs(step).max() > 0.001
    assert flat(learner.checkpoint(Progress()).weights) - before == pytest.approx(
        share * step, abs=1e-6
    )


def test_the_first_step_is_a_twentieth_of_a_full_one():
    assert 20 * change(steps=0) == pytest.approx(change(), abs=1e-5)


@pytest.mark.parametrize("optimiser", ["muon", "adamw"])
def test_weight_decay_shrinks_every_weight(optimiser):
    words = (f"recipe.optimiser={optimiser}", "learner.weight_decay=0")
    before, _ = after_a_step(*words)
    decay = change(*words, "learner.weight_decay=0.5") - change(*words)
    assert decay == pytest.approx(-0.01 * 0.5 * before, abs=1e-6)


@pytest.mark.parametrize("kind", ["resnet", "lines"])
@pytest.mark.parametrize("weight", [0, 1])
def test_the_value_is_learned_only_if_its_loss_has_weight(kind, weight):
    words = (f"net={kind}", f"learner.value_weight={weight}", "learner.weight_decay=0")
    _, still = after_a_step(*words, "learner.rate=0")
    _, learner = after_a_step(*words)
    before, after = (get_weights(each.net)["result.bias"] for each in (still, learner))
    assert (before != after).any() == bool(weight)
