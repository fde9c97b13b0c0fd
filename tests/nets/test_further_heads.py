"""A user's further heads, and the targets that its loss reads by name."""

import random
from pathlib import Path

import numpy as np
import pytest
import reference
import tiny
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from own_nets import write_net
from paths import ROOT
from small_nets import arrays

import azero
from azero.formats.record import Record
from azero.formats.writing import format_records
from azero.games.position import Position
from azero.games.snapshots import snapshots_of
from azero.runs.data.recorded_games import RecordedGames
from azero.training.gpu_replay import GpuReplay
from azero.training.replay import Replay
from azero.training.samples import Samples, blank_samples
from azero.training.targets import further_targets

EXAMPLE = ROOT / "docs/examples/further_heads.py"
GAME = azero.make_game("5x5x4")
FURTHER = {"reply", "final_board", "moves_left"}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def random_end(seed):
    return Position(GAME, tuple(reference.random_game(GAME, random.Random(seed))[0]))


def assert_fit_their_positions(planes, legal, targets):
    """In gomoku stones stay, so the final board holds today's, and one more for each move left."""
    mine, theirs = (planes[..., side].reshape(len(planes), -1) > 0 for side in (0, 1))
    board, left = targets["final_board"], targets["moves_left"][:, 0]
    assert (board[mine] == 1).all() and (board[theirs] == -1).all()
    assert ((board != 0).sum(1) == (mine | theirs).sum(1) + left).all()
    replies = targets["reply"] > 0
    assert (replies.sum(1) == (left > 1)).all()
    assert legal[replies].all() and (board[replies] == -1).all()


def test_the_targets_of_a_game_of_tic_tac_toe():
    end = Position.parse("tictactoe", "a1a2b1b2c1")
    targets = further_targets(end.game, [(end, 0), (end, 3), (end, 4)])
    assert targets["moves_left"].tolist() == [[5], [2], [1]]
    assert [np.flatnonzero(row).tolist() for row in targets["reply"]] == [[3], [2], []]
    for_black = np.array([1, 1, 1, -1, -1, 0, 0, 0, 0])
    np.testing.assert_array_equal(targets["final_board"], [for_black, -for_black, for_black])


@settings(max_examples=10, derandomize=True, deadline=None)
@given(st.integers(0, 1000))
def test_the_targets_turn_with_the_board_in_both_replays(seed):
    end = random_end(seed)
    plies = range(len(end.moves))
    targets = blank_samples(GAME, len(plies)).targets
    targets |= further_targets(GAME, [(end, ply) for ply in plies])
    samples = Samples(snapshots_of(GAME, [end.moves[:ply] for ply in plies]), targets)
    batches = []
    for replay in (Replay(GAME, 99, 2, True), GpuReplay(GAME, 99, 2, "cpu", True)):
        replay.add(samples)
        batches.append(replay.draw(100, 0, np.random.default_rng(seed)))
    assert_fit_their_positions(*batches[0])
    for array, tensor in zip(*map(arrays, batches), strict=True):
        assert torch.equal(torch.from_numpy(array), tensor)


def test_the_example_learns_its_heads_resumes_and_plays(cli):
    words = (f"net={EXAMPLE}", "learner.reuse=8")
    tiny.train("run", *words, "iterations=3")
    tiny.train("run", *words, "iterations=8")
    first, *_, last = tiny.metrics(Path("run"))
    for head in ("reply", "owner", "length"):
        assert last[f"loss/own_{head}"] < first[f"loss/own_{head}"]
    terms = [value for key, value in last.items() if key.startswith("loss/own_")]
    assert len(terms) == 5 and sum(terms) == pytest.approx(last["loss/own"], rel=1e-4)

    samples = azero.load_samples("run")
    legal = samples["stones"].reshape(-1, GAME.cells) == 0
    assert_fit_their_positions(azero.encode(samples["stones"], False, GAME), legal, samples)
    assert cli("export", "run", "net.onnx")[0] == 0
    azero.save_module(azero.load_module("run", EXAMPLE), "saved.safetensors")
    players = ("run", "net.onnx", "saved.safetensors")
    values = [azero.analyse(f"{who}:sims=0,tactics=off", "c3").value for who in players]
    assert values == pytest.approx([values[0]] * 3, abs=1e-5)


def test_a_run_keeps_them_only_when_asked_and_older_positions_hold_zeros():
    tiny.train("run", "iterations=1", "learner.window=5000")
    assert not FURTHER & azero.load_samples("run").keys()
    tiny.train("run", "iterations=2", "learner.window=5000", "selfplay.further_targets=true")
    samples = azero.load_samples("run")
    assert ((samples["moves_left"][:, 0] > 0) == (samples["cycle"] == 2)).all()
    tiny.train("run", "iterations=3", "learner.window=5000", "selfplay.further_targets=false")
    assert {*azero.load_samples("run")["cycle"]} == {1, 2, 3}


@pytest.mark.parametrize("kept", [False, True])
def test_a_further_head_learns_only_from_positions_that_have_its_target(kept):
    tiny.train("data", "iterations=3", f"selfplay.further_targets={kept}")
    words = (f"net={EXAMPLE}", "data=data", "iterations=1", "learner.weight_decay=0")
    tiny.train("still", *words, "learner.rate=0")
    outcome = tiny.train("run", *words)
    before, after = tiny.weights("still"), tiny.weights("run")
    assert after["net.policy.bias"] != before["net.policy.bias"]
    assert (after["net.length.bias"] != before["net.length.bias"]) == kept
    assert ("further heads learn nothing" in outcome.err) != kept


def test_game_records_give_them_too():
    path = Path("games.sgf")
    path.write_bytes(format_records([Record.of(random_end(seed)) for seed in range(9)], ".sgf"))
    replay, rng = Replay(GAME, 200, 2, True), np.random.default_rng(0)
    replay.add(RecordedGames(path, GAME, True).draw(200, rng))
    assert_fit_their_positions(*replay.draw(200, 0, rng))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("def loss(", "def other(", "nothing would train its further heads"),
        ('targets["reply"]', 'targets["answer"]', "no target 'answer': use reply or moves_left"),
        ("self.length(x)}", "3}", "the head 'length' must be a tensor"),
        ("self.result(x), heads", "self.result(x), x", "may add a dict of further heads"),
        ("cross_entropy(result, result_target)", "result", "or a dict of such numbers"),
    ],
)
def test_a_mistake_is_named_before_the_run_starts(old, new, message):
    Path("net.py").write_text(EXAMPLE.read_text().replace(old, new))
    outcome = tiny.attempt("run", "net=net.py", "iterations=1")
    assert (outcome.status, message in outcome.err) == (2, True), outcome.err
    assert not Path("run").exists()


def test_a_usual_loss_may_call_its_fourth_parameter_targets():
    write_net(Path("net.py"), more="def loss(p, r, pi, targets): return (r - targets).abs().mean()")
    tiny.train("run", "net=net.py", "iterations=1")
    assert not FURTHER & azero.load_samples("run").keys()
