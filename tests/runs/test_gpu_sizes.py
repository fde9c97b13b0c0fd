"""A GPU is taken only if it helps, and its sizes follow the games that arrive. None is needed."""

import subprocess
import sys
from collections import Counter
from unittest import mock

import pytest
import tiny
import torch
from hypothesis import given
from hypothesis import strategies as st
from small_nets import configure, sized

from azero.runs import gpu_trial
from azero.runs.composing import compose
from azero.runs.gpu_trial import Cost, try_gpu
from azero.runs.sizing import Facts, fit
from azero.runs.workers import local

GAMES = ["game=gomoku15", "game=gomoku8 net=resnet", "game=gomoku15 net=resnet", "game=kalah"]


def settle(pacing, workers, positions_a_second, step_seconds, cycles=30):
    """Cycles of 10,000 positions, for a learner whose steps take the same time at any batch."""
    for _ in range(cycles):
        steps = pacing.reuse(workers) * 10_000 / pacing.batch(workers)
        tally = Counter(wall_us=1e6 * workers * 10_000 / positions_a_second)
        pacing.observe(tally, steps * step_seconds, workers)


@pytest.mark.parametrize("words", GAMES)
def test_with_two_cores_a_gpu_starts_with_the_cpus_own_sizes(words):
    (_, on_cpu), (_, on_gpu) = (sized(*words.split(), gpu=gpu) for gpu in (False, True))
    assert on_gpu.plan(1, 2).games == on_cpu.plan(1, 2).games
    assert (on_gpu.batch(2), on_gpu.reuse(2)) == (on_cpu.batch(2), on_cpu.reuse(2))


@pytest.mark.parametrize(
    ("cores", "step_seconds", "batch"),
    [(2, 0.003, 256), (2, 0.02, 256), (16, 0.003, 256), (16, 0.02, 1024), (256, 0.02, 2048)],
)
def test_the_batch_follows_the_rate_at_which_games_arrive(cores, step_seconds, batch):
    _, pacing = sized("game=gomoku15", cores=cores, gpu=True)
    settle(pacing, cores, 1500 * cores, step_seconds)
    assert pacing.batch(cores) == batch


@given(rate=st.floats(100, 1e6), step_seconds=st.floats(1e-4, 0.1), cores=st.integers(2, 64))
def test_a_larger_batch_never_costs_a_step(rate, step_seconds, cores):
    steps = []
    for words in ([], ["device.batch_factor=1"]):
        _, pacing = sized("game=gomoku15", *words, cores=cores, gpu=True)
        settle(pacing, cores, rate, step_seconds)
        wanted = pacing.reuse(cores) * rate / pacing.batch(cores)
        steps.append(min(wanted, 1 / (1.1 * step_seconds)))
    assert steps[0] >= 0.999 * steps[1]


@pytest.mark.parametrize(
    ("word", "batch"), [("learner.batch=100", 100), ("device.batch_factor=3", 768)]
)
def test_a_typed_batch_is_left_alone_on_a_gpu(word, batch):
    _, pacing = sized("game=gomoku15", word, cores=64, gpu=True)
    settle(pacing, 64, 1e6, 0.02)
    assert pacing.batch(64) == batch


def test_fixed_data_gets_the_presets_batch_on_a_gpu():
    assert sized("game=gomoku15", "data=games.sgf", gpu=True)[0].batch == 256


@pytest.mark.parametrize(
    ("call", "least", "most"), [(0, 40, 90), (1e-3, 400, 700), (1, 2040, 2040)]
)
def test_games_in_play_grow_for_as_long_as_that_is_nearly_free(call, least, most):
    """A batch takes the time of a call, and 2 microseconds for each leaf."""
    _, pacing = sized("game=gomoku8", "net=resnet", gpu=True)
    sizes = []
    for cycle in range(1, 80):
        sizes.append(games := pacing.plan(cycle, 2).self_play.games)
        wall_us = 1000 * (1e6 * call + 2 * games)
        pacing.observe(Counter(batches=1000, evaluations=1000 * games, wall_us=wall_us), 1e-3, 2)
    assert sizes[:3] == [40, 44, 48]
    assert least <= sizes[-1] <= most


def tried(*words, gpu, cpu=0.02, is_auto=True):
    """`gpu` gives the cost of a step from its batch. Returns the settings, and what was said."""

    def cost(config, code, samples, batch):
        return gpu(batch) if config.device.name == "cuda" else Cost(cpu)

    asked = compose([*words, f"device={'auto' if is_auto else 'cuda'}"])
    with (
        mock.patch.object(gpu_trial, "cost_of_step", cost),
        mock.patch.object(gpu_trial, "_some_samples"),
    ):
        facts, said = try_gpu(asked, Facts(2, "cuda"), None)
    return fit(asked, facts), said


@pytest.mark.parametrize("words", GAMES)
def test_auto_takes_the_quicker_learner(words):
    config, said = tried(*words.split(), gpu=lambda _: Cost(0.03))
    assert config.device == sized(*words.split())[0].device
    assert "cpu, since a step takes 30.0 ms on the GPU and 20.0 ms on the CPU" in said
    config, _ = tried(*words.split(), gpu=lambda _: Cost(0.01))
    assert config.device == sized(*words.split(), gpu=True)[0].device


def test_a_gpu_that_is_asked_for_is_used_however_slow():
    config, said = tried("game=gomoku15", gpu=lambda _: Cost(9), is_auto=False)
    assert (config.device.name, said) == ("cuda", "")


@pytest.mark.parametrize(
    ("gpu", "largest"),
    [
        (lambda batch: Cost(0.002), 2048),
        (lambda batch: Cost(0.002 + batch * 2e-6), 512),
        (lambda batch: Cost(batch * 4e-5), 256),
        (lambda batch: Cost(0.002, batch / 2048 * 3.7 / 4), 512),  # a card of 4 GB
    ],
)
def test_the_batch_is_limited_to_what_the_card_holds_and_takes_quickly(gpu, largest):
    assert tried("game=gomoku15", gpu=gpu)[0].batch == largest


def test_auto_takes_the_cpu_if_no_step_fits_the_card():
    full = mock.Mock(side_effect=torch.OutOfMemoryError("CUDA out of memory"))
    assert tried("game=gomoku15", gpu=full)[0].device.name == "cpu"
    with pytest.raises(torch.OutOfMemoryError):
        tried("game=gomoku15", gpu=full, is_auto=False)


@pytest.mark.parametrize("words", ["game=gomoku6", "game=gomoku9 selfplay.further_targets=true"])
def test_the_trial_takes_real_steps_of_that_batch(words):
    config = configure(*words.split())
    step = gpu_trial.Learner.step
    with mock.patch.object(gpu_trial.Learner, "step", autospec=True, side_effect=step) as taken:
        cost = gpu_trial.cost_of_step(config, None, gpu_trial._some_samples(config), 24)
    assert cost.seconds > 0
    assert {len(call.args[1].planes) for call in taken.call_args_list} == {24}


OUT_OF_MEMORY = [
    torch.OutOfMemoryError("CUDA out of memory"),
    RuntimeError("CUDA error: out of memory"),
]


@pytest.mark.parametrize("error", OUT_OF_MEMORY)
def test_a_resume_that_runs_out_of_gpu_memory_says_so(tmp_path, error):
    tiny.train(tmp_path, "iterations=1")
    with mock.patch("azero.runs.run.restore", side_effect=error):
        status, _, err = tiny.attempt(tmp_path, "iterations=2")
    assert (status, "the GPU is out of memory" in err) == (1, True)


@pytest.mark.parametrize("error", OUT_OF_MEMORY)
def test_a_worker_that_runs_out_of_gpu_memory_says_so(error):
    with mock.patch.object(local, "run_job", side_effect=error):
        assert "the GPU is out of memory" in str(local.answer_to(None, "cuda"))


@pytest.mark.skipif(not hasattr(torch.backends, "fp32_precision"), reason="needs torch 2.9")
def test_training_works_after_torchs_newer_switch_for_precision_is_set(tmp_path):
    """In a process of its own, since torch cannot forget that the switch was set."""
    words = tiny.settings("iterations=1", "net=resnet")
    program = (
        "import azero, torch; switches = torch.backends; switches.fp32_precision = 'ieee'; "
        "switches.cudnn.conv.fp32_precision = 'ieee'; "
        f"azero.train(*{words!r}, run='run'); "
        "assert switches.cudnn.conv.fp32_precision == switches.fp32_precision == 'ieee'"
    )
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
    assert tiny.saved(tmp_path / "run") == 1
