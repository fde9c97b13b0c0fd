"""An exported net is a player. Like a checkpoint, it is someone else's data."""

import numpy as np
import onnx
import pytest
import tiny
import torch
from boards import encode_stones
from forged_nets import check_refused_or_plays
from hypothesis import assume
from hypothesis import strategies as st
from onnx import TensorProto, helper, numpy_helper
from own_nets import write_net
from small_nets import random_stones

import azero
from azero.nets.checkpoint import Checkpoint
from azero.nets.loading import kind_named, load_checkpoint, new_net, open_evaluator
from azero.nets.module import get_weights
from azero.nets.onnx.checking import OPERATORS
from azero.nets.onnx.export_file import to_onnx_file
from azero.nets.own.conversion import convert
from azero.nets.shape import Shape
from azero.support.user_code import read_code

GAME = azero.make_game("tictactoe")


@pytest.mark.parametrize("name", ["gomoku8-resnet", "gomoku15"])
def test_an_export_plays_any_board_as_its_module_does(name, cli, tmp_path):
    out, game = tmp_path / "net.onnx", azero.make_game("9x7x5")
    assert cli("export", name, out)[0] == 0
    stones = random_stones(game, 7)
    with torch.no_grad():
        expected = azero.load_module(name)(torch.from_numpy(encode_stones(game, stones, 16)))
    found = open_evaluator(load_checkpoint(out), game=game).judge(stones)
    np.testing.assert_allclose(found, expected, atol=1e-3)


def test_an_export_plays_in_a_match_and_starts_nothing(cli, tmp_path):
    out = tmp_path / "net.onnx"
    assert cli("export", "tictactoe", out)[0] == 0
    assert azero.play_match(out, "perfect", games=4, workers=1).games == 4
    assert "exported, 41,9" in cli("show", out)[1]
    assert "can only play" in tiny.attempt(tmp_path / "run", f"init={out}", "iterations=1").err
    with pytest.raises(azero.InputError, match="can only play"):
        azero.load_module(out)


@pytest.fixture(scope="module")
def exported(tmp_path_factory):
    """A path to write to, and the bytes of a net with many kinds of operator."""
    folder, shape = tmp_path_factory.mktemp("onnx"), Shape(1, 4, False, "own")
    layers = "nn.Conv2d(C, C, 3, padding=1, padding_mode='reflect'), nn.GroupNorm(2, C)"
    layers += ", nn.MaxPool2d(2), nn.BatchNorm2d(C), nn.GELU()"
    code = read_code(str(write_net(folder / "net.py", f"nn.Sequential({layers})")))
    weights = get_weights(new_net(shape, GAME, 0, code=code))
    net = Checkpoint(GAME, shape, weights, convert(shape, GAME, code))
    return folder / "net.onnx", to_onnx_file(kind_named("own").export(net), net, "")


def constant(name, values):
    return helper.make_node("Constant", [], [name], value=numpy_helper.from_array(np.array(values)))


def adding(*nodes):
    return lambda model: model.graph.node.extend(nodes)


def elsewhere(tensor):
    tensor.data_location = TensorProto.EXTERNAL
    tensor.external_data.add(key="location", value="secret")


def poisoned(model):
    weight = model.graph.initializer[0]
    weight.raw_data = b"\xff" * len(weight.raw_data)


def constant_elsewhere(model):
    elsewhere(next(n for n in model.graph.node if n.op_type == "Constant").attribute[0].t)


node = helper.make_node
AS_NUMBERS = node("Cast", ["planes"], ["numbers"], to=TensorProto.INT64)
DAMAGE = {
    "beyond 2 GB": adding(constant("n", [30_000, 30_000]), node("ConstantOfShape", ["n"], ["x"])),
    "depends on the position": adding(
        AS_NUMBERS,
        node("ReduceMax", ["numbers"], ["m"], axes=[0, 1, 2], keepdims=0),
        node("ConstantOfShape", ["m"], ["x"]),
    ),
    "divides whole numbers": adding(AS_NUMBERS, node("Div", ["numbers", "numbers"], ["x"])),
    "Div .* does not fit": adding(constant("n", 0), node("Div", ["n", "n"], ["x"])),
    "operator that azero does not run": adding(node("NonZero", ["planes"], ["x"])),
    "MaxPool .* attribute": adding(node("MaxPool", ["planes"], ["x"], strides=[0, 0])),
    "overwrites": adding(node("Identity", ["planes"], ["logits"])),
    "over 10,000": adding(*(constant(f"n{number}", 0) for number in range(10_000))),
    "not one logit a move": lambda model: model.graph.node.pop(),
    "not a finite logit": poisoned,
    "another file": lambda model: elsewhere(model.graph.initializer[0]),
    "Constant .* attribute": constant_elsewhere,
    "names no game": lambda model: model.ClearField("metadata_props"),
    "opset": lambda model: setattr(model.opset_import[0], "version", 11),
    "damaged": lambda model: model.graph.ClearField("input"),
}


@pytest.mark.parametrize("message", DAMAGE)
def test_a_hostile_graph_is_refused(exported, message):
    path, model = exported[0], onnx.load_from_string(exported[1])
    DAMAGE[message](model)
    path.write_bytes(model.SerializeToString())
    with pytest.raises(azero.InputError, match=message):
        load_checkpoint(path)


def with_large_tensor(exported, axes, factors):
    """An evaluator whose graph also makes a tensor of `factors` times those axes of its input."""
    path, model = exported[0], onnx.load_from_string(exported[1])
    adding(
        node("Shape", ["planes"], ["s"]),
        constant("axes", axes),
        node("Gather", ["s", "axes"], ["sizes"]),
        constant("n", factors),
        node("Mul", ["sizes", "n"], ["m"]),
        node("ConstantOfShape", ["m"], ["x"]),
    )(model)
    path.write_bytes(model.SerializeToString())
    return open_evaluator(load_checkpoint(path))


def test_a_batch_that_would_take_too_much_memory_is_run_in_pieces(exported):
    stones = random_stones(GAME, 32)
    expected = with_large_tensor(exported, [0], [1]).judge(stones)
    found = with_large_tensor(exported, [0, 1], [3000, 2000]).judge(stones)  # 2.3 GB at once
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_a_graph_that_grows_faster_than_its_batch_is_refused(exported):
    evaluator = with_large_tensor(exported, [0, 0, 0, 0], [10, 10, 10, 10])
    with pytest.raises(azero.InputError, match="batch of 32 beyond"):
        evaluator.judge(random_stones(GAME, 32))


def test_a_changed_graph_is_refused_or_plays(exported):
    def forge(draw):
        path, model = exported[0], onnx.load_from_string(exported[1])
        nodes, numbers = model.graph.node, st.sampled_from([-9, -2, -1, 0, 1, 2, 3, 7, 4096, 2**40])
        target = nodes[draw(st.integers(0, len(nodes) - 1))]
        change = draw(st.sampled_from(["operator", "input", "attributes", "bytes"]))
        if change == "operator":
            target.op_type = draw(st.sampled_from(sorted(OPERATORS)))
        elif change == "input" and target.input:
            names = ["", "planes", *(name for each in nodes for name in each.input)]
            target.input[draw(st.integers(0, len(target.input) - 1))] = draw(st.sampled_from(names))
        elif change == "attributes":
            for attribute in target.attribute:
                if attribute.type == attribute.INTS:
                    attribute.ints[:] = draw(st.lists(numbers, max_size=5))
                elif attribute.type == attribute.INT:
                    attribute.i = draw(numbers)
                elif attribute.t.data_type == TensorProto.INT64:
                    values = [draw(numbers) for _ in range(len(attribute.t.raw_data) // 8)]
                    attribute.t.raw_data = np.array(values, np.int64).tobytes()
        content = bytearray(model.SerializeToString())
        if change == "bytes":
            content[draw(st.integers(0, len(content) - 1))] = draw(st.integers(0, 255))
        assume(content != exported[1])
        path.write_bytes(content)
        return path

    check_refused_or_plays(forge, 200)
