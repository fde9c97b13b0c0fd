"""Training, resuming and playing a user's net, against what docs/own-net.md says of them."""

import pickle
import re
import shlex
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import tiny
import torch
from boards import encode_stones
from own_nets import EXAMPLE, write_net
from paths import ROOT
from small_nets import random_stones

import azero
from azero.nets.cuda import TorchNet
from azero.nets.loading import open_evaluator, torch_net
from azero.store.layout import sweep_runs
from azero.support.user_code import read_code

PAGE = (ROOT / "docs/own-net.md").read_text(encoding="utf-8")
RANDOM = "nn.Sequential(nn.BatchNorm2d(C), nn.Dropout())"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Of a copy of the example, with real workers. The copy is gone afterwards."""
    folder = tmp_path_factory.mktemp("own")
    file = Path(shutil.copy(EXAMPLE, folder / "it's my net, v2 (${x}).py"))
    tiny.train(folder / "run", f"net={file}", "iterations=3", "monitor.share=0.1", processes=True)
    file.unlink()
    return folder / "run"


def test_the_examples_run(cli):
    (_, net), (_, commands), (_, script) = re.findall(r"```(\w+)\n(.*?)```", PAGE, re.DOTALL)
    Path("mine.py").write_text(net)
    for command in commands.splitlines():
        status, _, err = cli(*shlex.split(command)[1:])
        assert status == 0, err
    names = {}
    exec(script, names)
    assert names["module"].net.policy.weight.shape == (9, 32)


def test_every_way_to_run_the_checkpoint_agrees(run, cli):
    net = tiny.net(run)
    stones = random_stones(net.game, 11)
    planes = encode_stones(net.game, stones, 16)
    expected = azero.load_module(run, EXAMPLE)(torch.from_numpy(planes)).detach().numpy()
    assert net.weights["net.trunk.0.1.running_mean"].any()
    assert cli("export", run, "net.onnx")[0] == 0
    sent = pickle.loads(pickle.dumps(replace(net, code=read_code(str(EXAMPLE)))))
    for found in (
        open_evaluator(net).judge(stones),
        open_evaluator(tiny.net("net.onnx")).judge(stones),
        TorchNet(torch_net(sent), "cpu")(planes),  # as a worker with a GPU does
    ):
        np.testing.assert_allclose(found, expected, atol=1e-4)


def test_the_checkpoint_plays_without_the_file_but_only_its_board(run, cli):
    assert cli("eval", f"{run}:sims=8,device=auto", "--vs", "random", "--games", 2)[0] == 0
    assert "own, 1 blocks" in cli("show", run)[1]
    with pytest.raises(azero.InputError, match="plays only 5x5, and not 6x6"):
        azero.load_player(run, "gomoku6")


def test_only_a_file_that_is_named_is_run():
    file = write_net(Path("net.py"))
    tiny.train("run", "net=net.py", "iterations=1")
    file.write_text(file.read_text() + "open('ran', 'w').close()\n")
    for folder, words in (("run", []), ("new", ["init=run"]), ("sweep", ["-m", "init=run"])):
        outcome = tiny.attempt(folder, "iterations=2", *words)
        assert (outcome.status, "net=FILE.py" in outcome.err) == (2, True)
    with pytest.raises(azero.InputError, match="name it"):
        azero.load_module("run")
    azero.load_player("run")
    assert not Path("ran").exists()


def test_a_resume_from_a_moved_file_takes_the_very_same_steps():
    write_net(Path("net.py"), RANDOM, more="def loss(p, r, *_): return (r * r).mean()")
    tiny.train("whole", "net=net.py", "iterations=4")

    def interrupt(cycle):
        if cycle == 2:
            raise KeyboardInterrupt

    with tiny.after_save(interrupt):
        assert tiny.attempt("parts", "net=net.py", "iterations=4").status == 130
    Path("net.py").rename("moved.py")
    outcome = tiny.train("parts", "net=moved.py", "iterations=4", without=["net.channels"])
    assert 'net.kind was "net.py", and is now "moved.py"' in outcome.out
    assert tiny.weights("parts") == tiny.weights("whole")


def test_a_changed_net_is_refused_and_its_weights_may_start_another_run():
    file = write_net(Path("net.py"), "nn.ReLU()")
    tiny.train("run", "net=net.py", "iterations=1")
    before = tiny.contents(Path("run"))
    write_net(file, "nn.GELU()")
    outcome = tiny.attempt("run", "net=net.py", "iterations=2")
    assert (outcome.status, "computes something else" in outcome.err) == (2, True)
    assert tiny.contents(Path("run")) == before
    with pytest.raises(azero.InputError, match="computes something else"):
        azero.load_module("run", file)

    tiny.train("new", "net=net.py", "init=run", "iterations=1", "learner.rate=0")
    assert tiny.weights("new") == tiny.weights("run")
    write_net(file, "nn.PReLU()")
    outcome = tiny.attempt("other", "net=net.py", "init=run", "iterations=1")
    assert (outcome.status, "net.middle.weight" in outcome.err) == (2, True)
    assert not Path("other").exists()


@pytest.mark.parametrize(
    ("loss", "message"),
    [
        ("def loss(policy): pass", "TypeError.*loss"),
        ("def loss(policy, *others): return policy", "must return one number"),
        ("def loss(policy, *others): return policy.detach().sum()", "must return one number"),
    ],
)
def test_a_wrong_loss_is_refused_before_the_run_starts(loss, message):
    write_net(Path("net.py"), more=loss)
    outcome = tiny.attempt("run", "net=net.py", "iterations=1")
    assert (outcome.status, outcome.out) == (2, "")
    assert re.fullmatch(f"azero: net.py.*{message}.*\n", outcome.err)
    assert not Path("run").exists()


def test_the_users_loss_is_what_training_lowers():
    loss = "def loss(policy, result, *targets): return -result.log_softmax(1)[:, 1].mean()"
    write_net(Path("net.py"), setup="self.unused = nn.Linear(9, 9)", more=loss)
    tiny.train("run", "net=net.py", "iterations=6", "learner.rate=0.02")
    first, *_, last = tiny.metrics(Path("run"))
    assert last["loss/own"] < 0.1 * first["loss/own"]
    assert azero.analyse(azero.load_player("run:sims=0,tactics=off")).wdl[1] > 0.9


def test_a_sweep_compares_files_with_built_in_nets():
    Path("nets").mkdir()
    write_net(Path("nets/a.py"))
    tiny.train("sweep", "-m", "net=resnet,nets/a.py", "iterations=1")
    kinds = {run.name: tiny.net(run).shape.kind for run in sweep_runs(Path("sweep"))}
    assert kinds == {"net.kind=resnet": "resnet", "net.kind=nets_a.py": "own"}


def test_a_net_that_is_refused_leaves_no_folder():
    write_net(Path("net.py"), body="return x.cumsum(2)")
    for word, cause in [
        ("net=net.py", "middle"),
        ("net=none.py", "no file"),
        ("net=mine", "FILE.py"),
        ("net.kind=own", "FILE.py"),
    ]:
        outcome = tiny.attempt("run", word, "iterations=1")
        assert (outcome.status, cause in outcome.err, outcome.err.count("\n")) == (2, True, 1)
    assert not Path("run").exists()


@pytest.mark.parametrize(("layer", "head"), [("policy", "policy"), ("result", "value")])
def test_a_head_that_ends_in_softmax_is_refused_by_name(tmp_path, layer, head):
    path = write_net(tmp_path / "soft.py")
    path.write_text(path.read_text().replace(f"self.{layer}(x)", f"self.{layer}(x).softmax(1)"))
    status, _, err = tiny.attempt(tmp_path / "run", f"net={path}", "iterations=1")
    assert (status, f"the {head} head gives probabilities" in err) == (2, True)
