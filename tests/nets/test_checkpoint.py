"""A checkpoint describes itself, plays without torch, and is refused clearly when it is not one."""

import json
import pickle
import subprocess
import sys
from dataclasses import replace

import numpy as np
import onnx
import pytest
import safetensors.numpy
from small_nets import random_checkpoint

from azero.games.catalog import make_game
from azero.nets.checkpoint import Progress
from azero.nets.finding import find_checkpoint
from azero.nets.loading import load_checkpoint
from azero.nets.shape import Shape
from azero.store import tensorfile
from azero.support.errors import InputError

GAME = make_game("9x4x4", "standard")


@pytest.fixture(scope="module")
def net():
    progress = Progress(cycle=3, seconds=1.5, games=10, positions=99)
    return replace(random_checkpoint(GAME, Shape(1, 8, True)), progress=progress, command="五 é")


@pytest.fixture
def path(tmp_path, net):
    path = tmp_path / "best (1) 五子棋.safetensors"
    path.write_bytes(net.to_bytes())
    return path


@pytest.fixture
def refusal(cli, path):
    """The one line with which a command refuses this content."""

    def run(data):
        path.write_bytes(data)
        status, out, err = cli("analyze", path, "a1")
        assert (status, out, err.count("\n")) == (2, "", 1), err
        assert path.read_bytes() == data
        return err

    return run


def test_round_trip(net, path):
    loaded = load_checkpoint(path)
    assert replace(loaded, weights={}) == replace(net, weights={})
    assert loaded.weights.keys() == net.weights.keys()
    assert all(np.array_equal(loaded.weights[name], net.weights[name]) for name in net.weights)


def test_the_path_alone_is_enough_to_play_and_torch_is_not_imported(path):
    script = (
        "import sys; from azero.cli.main import main; "
        "sys.exit(main(['analyze', sys.argv[1], 'i4', '--json']) or 'torch' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script, path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert len(json.loads(done.stdout)["moves"]) == 9 * 4 - 1


def test_a_net_plays_another_size_but_not_another_k(cli, path):
    assert cli("analyze", f"{path}:sims=4", "f6", "--game", "gomoku6")[0] == 0
    status, _, err = cli("analyze", path, "a1", "--game", "gomoku8")
    assert (status, err.count("\n"), "same K" in err) == (2, 1, True)


def test_a_missing_file_and_an_empty_folder_are_named(cli, tmp_path):
    for who, cause in [(tmp_path / "gone", "no checkpoint"), (tmp_path, "not a run folder")]:
        status, _, err = cli("analyze", who, "a1")
        assert (status, cause in err, str(who) in err) == (2, True, True)


@pytest.mark.parametrize("length", [0, 5, 8, 100, 5000, -1])
def test_a_truncated_file(refusal, net, length):
    assert "truncated" in refusal(net.to_bytes()[:length])


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (pickle.dumps({"weights": [1.0]}), "pickle"),
        (b"PK\x03\x04" + bytes(99), "zip"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (b"(;FF[4]GM[4]SZ[15];B[hh])", "another program"),
        (safetensors.numpy.save({"weight": np.zeros(3)}), "another program"),
        (tensorfile.pack("save", {}, {}), "azero save"),
        (tensorfile.pack("checkpoint", {}, {}), "does not describe its net"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_foreign_file(refusal, data, cause):
    assert cause in refusal(data)


def test_a_file_from_a_later_version(refusal, net, monkeypatch):
    with monkeypatch.context() as later:
        later.setattr(tensorfile, "FORMAT_VERSION", tensorfile.FORMAT_VERSION + 1)
        data = net.to_bytes()
    assert "upgrade azero" in refusal(data)


def test_a_flipped_bit_never_gives_another_net(net, path):
    data, rng = net.to_bytes(), np.random.default_rng(0)
    header = 8 + int.from_bytes(data[:8], "little")
    version_digit = data.index(b'"format_version":"') + len(b'"format_version":"')
    for index in [*range(0, header, 3), *rng.integers(header, len(data), 100)]:
        flipped = data[index] ^ 1 << int(rng.integers(8))
        path.write_bytes(data[:index] + bytes([flipped]) + data[index + 1 :])
        if index != version_digit:  # A ResNet is the same in every format: see the next test.
            with pytest.raises(InputError):
                load_checkpoint(path)


@pytest.mark.parametrize("digit", [ord("3") ^ 1 << bit for bit in range(8)])
def test_a_damaged_version_never_erases_a_line_nets_gates(path, digit):
    data = find_checkpoint("gomoku9").read_bytes()
    path.write_bytes(data.replace(b'"format_version":"3"', b'"format_version":"%c"' % digit))
    with pytest.raises(InputError):
        load_checkpoint(path)


def test_weights_that_are_not_numbers_or_do_not_fit(refusal, net):
    name, weight = next(iter(net.weights.items()))
    nan = replace(net, weights=net.weights | {name: weight * np.nan})
    assert "not numbers" in refusal(nan.to_bytes())
    assert "do not fit" in refusal(replace(net, weights={name: weight}).to_bytes())


def test_a_graph_may_do_nothing_but_arithmetic(refusal, net):
    looping, reading = (onnx.load_from_string(net.graph) for _ in range(2))
    looping.graph.node[0].op_type = "Loop"
    constant = reading.graph.initializer.add(name="more", data_type=onnx.TensorProto.FLOAT)
    constant.external_data.add(key="location", value="other.bin")
    for graph, message in [
        (looping.SerializeToString(), "an operator that azero does not run"),
        (reading.SerializeToString(), "an attribute that azero does not accept"),
        (b"\xff" * 9, "not one that azero writes"),
    ]:
        assert message in refusal(replace(net, graph=graph).to_bytes())


def test_a_run_folder_stands_for_its_newest_net(tmp_path):
    (tmp_path / "nets").mkdir()
    for name in ("999999.safetensors", "1000000.safetensors", "1000001.safetensors.partial"):
        (tmp_path / "nets" / f"cycle-{name}").touch()
    assert find_checkpoint(str(tmp_path)).name == "cycle-1000000.safetensors"
