"""The GPU's code. Most of it runs on the CPU or on fake tensors; the rest needs a real GPU."""

import contextlib
import time
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import numpy as np
import pytest
import torch
from boards import encode_stones
from small_nets import arrays, as_batch, configure, random_checkpoint, random_stones, self_play
from torch._subclasses.fake_tensor import FakeTensorMode

from azero import InputError, load_player, train
from azero.arena.ladder import optimal_move_rate
from azero.games.catalog import make_game
from azero.nets import cuda, precision
from azero.nets.cuda import TorchNet, choose_device
from azero.nets.loading import open_evaluator, torch_net
from azero.nets.precision import true_float32
from azero.nets.shape import Shape
from azero.runs.folder.learner_state import restore, state_of
from azero.runs.workers import jobs, local
from azero.runs.workers.jobs import Job, run_job
from azero.search.batched import BatchedEvaluator
from azero.training import selfplay
from azero.training.gpu_replay import GpuReplay
from azero.training.learner import Learner
from azero.training.replay import Replay

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
DEVICES = ["cpu", pytest.param("cuda", marks=needs_gpu)]
EIGHT, SHAPE = make_game("gomoku8"), Shape(2, 16, True)


def learner_on(device, config):
    return Learner(config.learning()._replace(device=device))


@pytest.fixture(scope="module")
def net():
    return random_checkpoint(EIGHT, SHAPE)


@pytest.fixture(scope="module")
def planes():
    return encode_stones(EIGHT, random_stones(EIGHT, 70), EIGHT.planes(SHAPE.threat_planes))


def test_cuda_without_a_gpu_is_an_error_and_auto_is_the_cpu(cli, untrained, tmp_path, monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    player = f"{untrained('gomoku8')}:device=cuda"
    for args in [
        ("train", "device=cuda", f"run={tmp_path / 'run'}"),
        ("analyze", player, "a1"),
        ("eval", player, "--vs", "random"),
    ]:
        status, _, err = cli(*args)
        assert (status, "device=cuda, but" in err) == (2, True)
    assert not (tmp_path / "run").exists()
    assert choose_device("auto") == "cpu"


def test_a_gpu_is_used_unless_the_cpu_is_asked_for(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(cuda, "_try_the_gpu", lambda: None)
    assert list(map(choose_device, ["auto", "cuda", "cpu"])) == ["cuda", "cuda", "cpu"]


def test_a_gpu_that_torch_has_no_kernels_for_is_passed_over_with_a_message(monkeypatch, capsys):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", mock.Mock(side_effect=RuntimeError("no kernel image\nMore")))
    monkeypatch.setattr(cuda, "_try_the_gpu", cuda._try_the_gpu.__wrapped__)
    assert choose_device("auto") == "cpu"
    assert "(no kernel image), so the CPU is used" in capsys.readouterr().err
    with pytest.raises(InputError, match="no kernel image"):
        choose_device("cuda")


def test_a_gpu_that_takes_only_one_process_gets_a_message():
    refusal = RuntimeError("CUDA error: CUDA-capable device(s) is/are busy or unavailable")
    with mock.patch.object(local, "run_job", side_effect=refusal):
        assert "compute mode" in str(local.answer_to(None, "cuda"))


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("game", ["gomoku6", "connect4"])
def test_the_window_on_a_device_gives_the_same_batches(game, device):
    config = configure(f"game={game}")
    job = Job(config.self_play(), random_checkpoint(config.rules, config.shape), (0,))
    sizes, samples = (config.rules, 50, config.planes), run_job(job, "cpu").samples
    batches = []
    for replay in (Replay(*sizes), GpuReplay(*sizes, device)):
        for part in (slice(30), slice(30, 65)):
            replay.add(samples.rows(part))
        batches.append(list(replay.batches(3, 500, 65, np.random.default_rng(0))))
    for expected, found in zip(*batches, strict=True):
        for array, tensor in zip(arrays(expected), arrays(found), strict=True):
            assert tensor.device.type == device
            np.testing.assert_array_equal(tensor.cpu().numpy(), array, strict=True)


@pytest.mark.parametrize("device", DEVICES)
def test_torch_equals_onnx_at_any_batch_size_and_from_any_thread(net, planes, device):
    evaluator, expected = (
        TorchNet(torch_net(net, device), device),
        open_evaluator(net, int8=False).net(planes),
    )
    sizes, tolerance = [1, 2, 16, 17, 33, 70] * 2, 1e-4 if device == "cpu" else 0.05
    with ThreadPoolExecutor(3) as threads:
        answers = list(threads.map(lambda size: evaluator(planes[:size]), sizes))
    for size, outputs in zip(sizes, answers, strict=True):
        assert outputs.dtype == np.float32
        assert outputs == pytest.approx(expected[:size], abs=tolerance)


@pytest.mark.parametrize("device", DEVICES)
@pytest.mark.parametrize("bad", [np.nan, np.inf])
def test_an_output_that_is_not_finite_is_an_error(net, planes, device, bad):
    module = torch_net(net, device)
    module.result.bias.data[1] = bad
    with pytest.raises(InputError, match="not a finite logit"):
        TorchNet(module, device)(planes)


@pytest.mark.parametrize("device", DEVICES)
def test_a_net_that_asks_for_float32_gets_all_of_its_bits(device):
    """TF32 would be wrong by about 3e-4 of the largest output."""
    module = torch_net(random_checkpoint(EIGHT, Shape(2, 64, True)), device)
    module.half_precision = False
    planes = encode_stones(EIGHT, random_stones(EIGHT, 256), EIGHT.planes(True))
    found = TorchNet(module, device)(planes)
    expected = module.cpu()(torch.from_numpy(planes)).detach().numpy()
    assert np.abs(found - expected).max() < 2e-5 * np.abs(expected).max()
    assert torch.backends.cudnn.allow_tf32  # The caller's own setting is left alone.


def test_tf32_stays_off_until_the_last_of_two_overlapping_calls_ends():
    owner, name, off = precision._TF32_SWITCH
    first, second = contextlib.ExitStack(), contextlib.ExitStack()
    first.enter_context(true_float32())
    second.enter_context(true_float32())
    first.close()
    assert getattr(owner, name) == off
    second.close()
    assert torch.backends.cudnn.allow_tf32


def test_threads_share_one_evaluator_and_play_their_own_games(monkeypatch):
    config = configure("game=gomoku6", "device.lanes=3")
    net = random_checkpoint(config.rules, config.shape)
    evaluator = BatchedEvaluator(config.rules, TorchNet(torch_net(net), "cpu"), config.planes, 8)
    monkeypatch.setattr(jobs, "open_evaluator", lambda *_, **__: evaluator)
    games = run_job(Job(config.self_play(), net, (0,), threads=3), "cpu")
    alone = [selfplay.play_games(config.self_play(), evaluator, (0, n)).finals for n in range(3)]
    assert games.finals == [final for thread in alone for final in thread]
    assert len(set(games.finals)) == 3 * config.games_per_thread


@pytest.fixture
def fake_tensors(monkeypatch):
    """They hold no data, and refuse to mix devices as real ones do.

    A torch built without CUDA cannot even fake it, so the device `meta` stands in. It has neither
    autocast nor a fused optimiser.
    """
    adamw = torch.optim.AdamW
    monkeypatch.setattr(torch, "autocast", lambda *_, **__: contextlib.nullcontext())
    monkeypatch.setattr(torch.optim, "AdamW", lambda *a, **k: adamw(*a, **k | {"fused": False}))
    mode = FakeTensorMode(allow_non_fake_inputs=True)
    with mode, pytest.raises(RuntimeError, match="device"):
        torch.zeros(2, device="meta") + torch.zeros(2)
    return mode


@pytest.mark.filterwarnings("ignore:.*non-meta parameter")
def test_the_evaluator_computes_on_its_device(net, planes, fake_tensors):
    evaluator = TorchNet(torch_net(net, "meta"), "meta")
    with fake_tensors:
        logits = evaluator.logits(torch.from_numpy(planes))
    assert (logits.device.type, logits.dtype) == ("meta", torch.float32)
    assert len(planes) <= len(logits) <= len(planes) * 9 / 8


@pytest.mark.parametrize("recipe", ["fast", "alphazero"])
def test_a_training_step_stays_on_its_device(recipe, fake_tensors):
    config = configure("game=gomoku6", f"recipe={recipe}")
    samples, learner = self_play(config).samples, learner_on("meta", config)
    with fake_tensors:
        losses = learner.step(as_batch(config, samples), 0.01)
    assert {tensor.device.type for tensor in (*losses.values(), *learner.net.parameters())} == {
        "meta"
    }


@needs_gpu
@pytest.mark.parametrize("setting", ["recipe=fast", "recipe=alphazero", "net=lines"])
def test_a_learner_on_the_gpu_lowers_its_loss_and_resumes(setting):
    config = configure("game=gomoku6", setting)
    samples = self_play(config).samples
    learner, resumed = learner_on("cuda", config), learner_on("cuda", config)
    before = learner.measure(samples)
    learner.fit([as_batch(config, samples)] * 100, 0)
    assert learner.measure(samples)["value"] < before["value"]
    restore(resumed, state_of(learner))
    assert resumed.measure(samples) == pytest.approx(learner.measure(samples), abs=1e-3)
    assert np.isfinite(list(resumed.fit([as_batch(config, samples)], 0).values())).all()


@needs_gpu
@pytest.mark.parametrize("kind", ["resnet", "lines"])
def test_a_gpus_gradient_points_the_way_of_a_cpus(kind):
    config = configure("game=gomoku9", f"net={kind}")
    batch, gradients = as_batch(config, self_play(config).samples), []
    for device in ("cpu", "cuda"):
        learner = learner_on(device, config)
        learner._run(batch)
        gradients.append(torch.cat([p.grad.cpu().flatten() for p in learner.net.parameters()]))
    assert torch.cosine_similarity(*gradients, dim=0) > 0.99


@needs_gpu
def test_the_learner_sleeps_while_the_gpu_is_busy():
    config = configure("game=gomoku9", "net=resnet", "net.blocks=12", "net.channels=128")
    samples = self_play(config).samples
    learner, replay = learner_on("cuda", config), GpuReplay(config.rules, 99, config.planes, "cuda")
    replay.add(samples)
    batch = replay.draw(4096, 0, np.random.default_rng(0))
    learner.fit([batch] * 3, 0.99)
    worked, passed = time.thread_time(), time.perf_counter()
    learner.fit([batch] * 50, 0.99)
    assert time.thread_time() - worked < 0.5 * (time.perf_counter() - passed)


@needs_gpu
@pytest.mark.parametrize("kind", ["resnet", "lines"])
def test_neither_a_draw_nor_a_step_waits_until_the_gpu_is_idle(kind):
    config = configure("game=gomoku9", f"net={kind}")
    samples = self_play(config).samples
    learner, replay = learner_on("cuda", config), GpuReplay(config.rules, 99, config.planes, "cuda")
    replay.add(samples)
    for _ in range(3):
        learner.step(replay.draw(64, 0, np.random.default_rng(0)), 0.01)
    torch.cuda.set_sync_debug_mode("error")
    try:
        losses = learner.step(replay.draw(64, 0, np.random.default_rng(1)), 0.01)
        with pytest.raises(RuntimeError, match="synchronizing"):
            losses["policy"].item()
    finally:
        torch.cuda.set_sync_debug_mode("default")


@needs_gpu
def test_a_net_trained_on_the_gpu_plays_well_on_either_device(tmp_path):
    run = train("device=cuda", "iterations=24", run=tmp_path / "run", progress=False)
    for device in ("cpu", "cuda"):
        optimal, positions = optimal_move_rate(
            load_player(f"{run}:sims=0,tactics=off,device={device}")
        )
        assert optimal > 0.9 * positions
