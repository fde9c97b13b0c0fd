"""The learning rate that the optimisers are really given."""

import pytest
from small_nets import as_batch, configure, self_play

from azero.runs.folder.learner_state import restore, state_of
from azero.training.learner import Learner


@pytest.mark.parametrize(
    ("decay_steps", "steps", "share_done", "expected"),
    [
        ("null", 300, 0.5, 0.01),
        ("null", 300, 0.75, 0.005),
        (100, 300, 0.0, 0.005),
        (100, 9900, 0.0, 0.001),
        (100, 300, 0.75, 0.0025),
    ],
)
def test_the_rate_follows_the_steps_and_the_budget(decay_steps, steps, share_done, expected):
    config = configure("game=gomoku6", "learner.rate=0.01", f"learner.decay_steps={decay_steps}")
    earlier, resumed = Learner(config.learning()), Learner(config.learning())
    earlier.steps = steps
    restore(resumed, state_of(earlier))
    resumed.fit([as_batch(config, self_play(config).samples)], share_done)
    rates = [optimiser.param_groups[0]["lr"] for optimiser in resumed.optimisers]
    assert rates == pytest.approx([expected, expected])
