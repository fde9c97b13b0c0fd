"""A checkpoint is someone else's data. These all have a valid checksum."""

import copy
import json

import numpy as np
import onnx
import pytest
from forged_nets import check_refused_or_plays
from hypothesis import assume
from hypothesis import strategies as st
from onnx import helper
from small_nets import random_checkpoint

from azero.games.catalog import make_game
from azero.nets.lines import kind as lines
from azero.nets.loading import load_checkpoint, new_net
from azero.nets.module import get_weights
from azero.nets.onnx.runtime import GraphNet
from azero.nets.resnet import weights as resnet
from azero.nets.shape import MAX_WEIGHT, Shape
from azero.store.tensorfile import pack, unpack
from azero.support.errors import InputError

GAME = make_game("gomoku8")
KINDS = ("resnet", "lines")


class Forgery:
    def __init__(self, kind, path):
        self.path = path
        path.write_bytes(random_checkpoint(GAME, Shape(1, 8, True, kind)).to_bytes())
        self.tensors, self.facts = unpack(path, "checkpoint")
        self.model = onnx.load_from_string(self.tensors.pop("onnx_graph").tobytes())

    def append(self, operator, inputs, **attributes):
        """A further node, which takes the old output so many times."""
        last = self.model.graph.node[-1]
        last.output[0] = name = f"before{len(self.model.graph.node)}"
        self.model.graph.node.append(
            helper.make_node(operator, [name] * inputs, ["logits"], **attributes)
        )

    def write(self):
        graph = {"onnx_graph": np.frombuffer(self.model.SerializeToString(), np.uint8)}
        self.path.write_bytes(pack("checkpoint", self.tensors | graph, self.facts))
        return self.path


def scaled(forgery):
    forgery.tensors = {name: weight * np.float32(1e30) for name, weight in forgery.tensors.items()}


def doubled(operator, times, **attributes):
    def damage(forgery):
        for _ in range(times):
            forgery.append(operator, 2, **attributes)

    return damage


def squared(forgery):
    forgery.tensors["result.bias"] = np.full(3, MAX_WEIGHT, np.float32)
    for _ in range(5):
        forgery.append("Gemm", 2, transB=1)


ANY_NET = {
    "huge weights": scaled,
    "a missing weight": lambda f: f.tensors.pop("hidden.bias"),
    "a spare weight": lambda f: f.tensors.update(spare=np.zeros(1, np.float32)),
    "doubles": lambda f: f.tensors.update({"result.bias": np.zeros(3)}),
    "an unknown kind": lambda f: f.facts["net"].update(kind="os"),
    "more blocks": lambda f: f.facts["net"].update(blocks=2),
    "seconds as text": lambda f: f.facts["progress"].update(seconds="1.5"),
    "endless seconds": lambda f: f.facts["progress"].update(seconds=float("nan")),
    "negative games": lambda f: f.facts["progress"].update(games=-1),
    "a fractional board": lambda f: f.facts["game"].update(width=8.5),
}
RESNET_ONLY = {
    "other planes": lambda f: f.facts["net"].update(threat_planes=False),
    "a wide output": doubled("Concat", 1, axis=1),
    "a long output": doubled("Concat", 1, axis=0),
    "30 doublings": doubled("Concat", 30, axis=1),
    "an overflow": doubled("Add", 200),
    "powers": squared,
}
CASES = [(kind, name) for kind in KINDS for name in ANY_NET]
CASES += [("resnet", name) for name in RESNET_ONLY]


@pytest.mark.parametrize(("kind", "name"), CASES)
def test_every_verb_refuses_it(cli, tmp_path, monkeypatch, kind, name):
    monkeypatch.chdir(tmp_path)
    forgery = Forgery(kind, tmp_path / "net.safetensors")
    load_checkpoint(forgery.write())
    (ANY_NET | RESNET_ONLY)[name](forgery)
    path = forgery.write()
    for words in (
        ("analyze", path, "a1", "--json"),
        ("eval", path, "--vs", "random"),
        ("play", path),
        ("show", path),
        ("export", path, "out.onnx"),
        ("train", f"init={path}"),
    ):
        status, out, err = cli(*words)
        assert (status, out, err.count("\n"), str(path) in err) == (2, "", 1, True), words
    assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("size", [(1, 1, False), (3, 40, True)], ids=str)
def test_the_weights_expected_are_those_of_the_torch_net(kind, size):
    shape = Shape(*size, kind)
    weights = get_weights(new_net(shape, GAME, 0))
    expected = {"lines": lines, "resnet": resnet}[kind].weight_shapes(shape, GAME)
    assert {name: weight.shape for name, weight in weights.items()} == expected


@pytest.mark.parametrize("kind", KINDS)
def test_the_largest_weights_allowed_give_valid_json(cli, tmp_path, kind):
    forgery = Forgery(kind, tmp_path / "net.safetensors")
    forgery.tensors = {name: np.full_like(w, MAX_WEIGHT) for name, w in forgery.tensors.items()}
    status, out, _ = cli("analyze", f"{forgery.write()}:sims=20", "a1", "--json")
    assert status == 0
    json.loads(out, parse_constant=pytest.fail)


def test_each_size_of_batch_is_checked_before_it_runs(tmp_path):
    """This graph reshapes its output to one row, which is right only for a batch of one."""
    forgery = Forgery("resnet", tmp_path / "net.safetensors")
    forgery.append("Flatten", 1, axis=0)
    net = GraphNet(forgery.model.SerializeToString(), forgery.tensors, GAME, 16)
    assert net(np.zeros((1, 8, 8, 16), np.uint8)).shape == (1, 67)
    with pytest.raises(InputError, match="its output is not one logit a move"):
        net(np.zeros((11, 8, 8, 16), np.uint8))


@pytest.fixture(scope="module")
def originals(tmp_path_factory):
    folder = tmp_path_factory.mktemp("forgeries")
    return {kind: Forgery(kind, folder / kind) for kind in KINDS}


JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.integers(0, 9) | st.floats() | st.text(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(), inner, max_size=2),
    max_leaves=3,
)


@pytest.mark.parametrize("kind", KINDS)
def test_fuzzed_facts(originals, kind):
    def forge(draw):
        forgery = copy.deepcopy(originals[kind])
        part = forgery.facts.get(draw(st.sampled_from(["game", "net", "progress", ""])))
        part = part or forgery.facts
        part[draw(st.sampled_from(sorted(part)))] = draw(
            st.integers(0, 24) if draw(st.booleans()) else JSON
        )
        assume(forgery.facts != originals[kind].facts)
        return forgery.write()

    check_refused_or_plays(forge, 150)


def test_fuzzed_graphs(originals):
    def forge(draw):
        forgery = copy.deepcopy(originals["resnet"])
        nodes = forgery.model.graph.node
        names = ["", *sorted({name for node in nodes for name in node.input})]
        for _ in range(draw(st.integers(1, 2))):
            node = nodes[draw(st.integers(0, len(nodes) - 1))]
            change = draw(st.sampled_from(["operator", "input", "attribute", "drop"]))
            if change == "operator":
                node.op_type = draw(st.sampled_from([other.op_type for other in nodes]))
            elif change == "input" and node.input:
                node.input[draw(st.integers(0, len(node.input) - 1))] = draw(st.sampled_from(names))
            elif change == "attribute" and node.attribute:
                attribute = node.attribute[draw(st.integers(0, len(node.attribute) - 1))]
                numbers = st.integers(-1, 4) | st.just(2**40)
                attribute.i = draw(numbers)
                attribute.ints[:] = draw(st.lists(numbers, max_size=5))
            else:
                del node.input[-1:]
        assume(forgery.model != originals["resnet"].model)
        return forgery.write()

    check_refused_or_plays(forge, 300)


def test_fuzzed_graph_bytes(originals):
    forgery = originals["resnet"]
    original = np.frombuffer(forgery.model.SerializeToString(), np.uint8)
    flip = st.tuples(st.integers(0, len(original) - 1), st.integers(1, 255))

    def forge(draw):
        graph = original.copy()
        for index, bits in draw(st.lists(flip, min_size=1, max_size=3)):
            graph[index] ^= bits
        tensors = forgery.tensors | {"onnx_graph": graph}
        forgery.path.write_bytes(pack("checkpoint", tensors, forgery.facts))
        return forgery.path

    check_refused_or_plays(forge, 300)
