"""The net is defined once, in torch. What plays on the CPU must be the same net."""

import numpy as np
import onnx
import onnxruntime
import pytest
import torch
from boards import encode_stones
from onnx import numpy_helper
from small_nets import random_checkpoint, random_stones

from azero.games.catalog import make_game
from azero.nets.finding import find_checkpoint, shipped_names
from azero.nets.loading import load_checkpoint, new_net, open_evaluator
from azero.nets.module import get_weights
from azero.nets.onnx.graphs import whole_model
from azero.nets.resnet.int8 import quantise
from azero.nets.shape import Shape
from azero.search.evaluator import softmax

EIGHT = make_game("gomoku8")
SHAPES = [Shape(1, 8, False), Shape(3, 24, True)]


def inputs(game, shape, count=16):
    return encode_stones(game, random_stones(game, count), game.planes(shape.threat_planes))


def in_torch(checkpoint, planes):
    net = new_net(checkpoint.shape, checkpoint.game, 1)
    net.set_weights(checkpoint.weights)
    with torch.no_grad():
        return net(torch.from_numpy(planes)).numpy()


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_onnx_equals_torch_on_any_board_and_batch(shape):
    checkpoint = random_checkpoint(EIGHT, shape)
    for name, count in [("gomoku8", 16), ("9x5x5", 3), ("5x9x5", 1), ("20x20x5", 2)]:
        game = make_game(name)
        planes = inputs(game, shape, count)
        outputs = open_evaluator(checkpoint, int8=False, game=game).net(planes)
        assert (outputs.shape, outputs.dtype) == ((count, game.cells + 3), np.float32)
        assert outputs == pytest.approx(in_torch(checkpoint, planes), abs=1e-4)


def test_a_stone_changes_the_logits_around_its_own_cell():
    """On a board that is not square, where mixing up the axes would move them."""
    game, shape = make_game("9x5x5"), Shape(1, 8, False)
    stones = np.zeros((2, game.cells), np.int8)
    stones[1, 1 * 9 + 7] = 1
    empty, played = in_torch(random_checkpoint(game, shape), encode_stones(game, stones, 2))
    change = np.abs(played - empty)[: game.cells].reshape(5, 9)
    assert change[:4, 5:].sum() > 0.9 * change.sum() > 0  # one block sees two cells each way


def check_int8(checkpoint):
    planes = inputs(checkpoint.game, checkpoint.shape, 64)
    exact, rough = (open_evaluator(checkpoint, int8=int8).net(planes) for int8 in (False, True))
    assert not np.array_equal(exact, rough)
    taken = random_stones(checkpoint.game, 64) != 0
    policies = [softmax(np.where(taken, -1e4, outputs[:, :-3])) for outputs in (exact, rough)]
    results = [softmax(outputs[:, -3:]) for outputs in (exact, rough)]
    for one, other in (policies, results):
        assert np.abs(one - other).sum(1).mean() / 2 < 0.05  # the share of chance that moved
    assert np.corrcoef(exact.ravel(), rough.ravel())[0, 1] > 0.99


@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_int8_is_close_to_fp32(shape):
    check_int8(random_checkpoint(EIGHT, shape))


def test_int8_is_close_to_fp32_in_trained_nets(tiny_run):
    for who in (str(tiny_run), *shipped_names()):
        checkpoint = load_checkpoint(find_checkpoint(who))
        if checkpoint.shape.kind == "resnet" and checkpoint.game.rule:  # gomoku
            check_int8(checkpoint)


@pytest.mark.parametrize("factor", [0, 1, 1000])
def test_int8_cannot_overflow_on_a_cpu_without_vnni(factor):
    """Such a CPU adds two products of an unsigned byte and a weight in 16 signed bits."""
    checkpoint = random_checkpoint(EIGHT, SHAPES[1])
    weights = {name: weight * factor for name, weight in checkpoint.weights.items()}
    model = whole_model(checkpoint.graph, weights, checkpoint.planes)
    convolutions = sum(node.op_type == "Conv" for node in model.graph.node)
    quantise(model)
    tensors = {tensor.name: numpy_helper.to_array(tensor) for tensor in model.graph.initializer}
    layers = [node.input for node in model.graph.node if node.op_type == "QLinearConv"]
    assert len(layers) == convolutions > 0
    for _, _, _, weight, scale, zero, *_ in layers:
        assert tensors[weight].dtype == np.int8
        assert 2 * 255 * np.abs(tensors[weight].astype(int)).max() < 2**15
        assert (tensors[scale] > 0).all() and not tensors[zero].any()


def test_the_seed_decides_the_weights_and_leaves_torchs_own_numbers_alone():
    before = torch.get_rng_state()
    first, other, again = (get_weights(new_net(SHAPES[0], EIGHT, seed)) for seed in (1, 2, 1))
    assert all(np.array_equal(first[name], again[name]) for name in first)
    assert not all(np.array_equal(first[name], other[name]) for name in first)
    assert torch.equal(before, torch.get_rng_state())


def test_an_exported_net_is_valid_onnx_and_equals_torch(cli, untrained, tmp_path):
    path, out = untrained("gomoku8"), tmp_path / "net.onnx"
    assert cli("export", path, out)[0] == 0
    onnx.checker.check_model(str(out), full_check=True)
    checkpoint = load_checkpoint(path)
    planes = inputs(EIGHT, checkpoint.shape)
    session = onnxruntime.InferenceSession(out, providers=["CPUExecutionProvider"])
    [logits] = session.run(["logits"], {"planes": planes})
    assert logits == pytest.approx(in_torch(checkpoint, planes), abs=1e-4)
