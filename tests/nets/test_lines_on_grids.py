"""The line net in games other than gomoku."""

import random

import numpy as np
import onnxruntime
import pytest
import tiny
import torch
from own_games import BOXES, CONNECT4, NIM, OTHELLO4, PAWNS, SMALL_HEX, write_game
from test_fused import by_autograd, by_fused_passes, uneven_net
from test_lines import lively

import azero
from azero.games.position import Position
from azero.games.snapshots import encode, snapshots_of
from azero.nets.lines import grids
from azero.nets.lines.fused.passes import FusedPasses
from azero.nets.loading import kind_named, new_net, open_evaluator, torch_net
from azero.nets.shape import Shape
from azero.runs.composing import compose
from azero.runs.hydra_app import for_hydra

OWN_STONES = "        planes[y, x, 0] = state[y, x] == 1 + player\n"
OTHER_STONES = "        planes[y, x, 1] = state[y, x] == 2 - player\n"
SECOND_PASS = (
    *('MOVES.append("pass")', 'MOVES += ["pass", "wait"]'),
    *("np.append(grid, PASS)", "np.append(grid, [PASS, PASS + 1])"),
)
CASES = [
    ("othello6", Shape(2, 32, True, "lines")),
    ("othello6", Shape(1, 40, True, "lines", radius=1)),
    ("connect4", Shape(2, 12, True, "lines", directed=True)),
    ("connect4", Shape(1, 32, False, "lines", radius=2, directed=True)),
]


def positions_of(game, count):
    rng, positions = random.Random(0), [Position(game)]
    while len(positions) < count:
        after = positions[-1].play(rng.choice(positions[-1].legal_moves()))
        positions.append(Position(game) if after.finished else after)
    return positions


def snapshots(game, count):
    return snapshots_of(game, [position.moves for position in positions_of(game, count)])


@pytest.mark.parametrize(("name", "shape"), CASES, ids=str)
def test_the_compiled_net_and_the_export_compute_what_torch_does(name, shape):
    game = azero.make_game(name)
    net, stored = lively(game, shape), snapshots(game, 60)
    cells = net.weights["grid.cells"]
    cells += np.random.default_rng(0).normal(size=cells.shape)
    planes = encode(game, stored, net.planes)[0]
    expected = torch_net(net)(torch.tensor(planes)).detach().numpy()
    assert expected.shape == (60, game.actions + 3) and expected.std() > 0.3
    assert abs(open_evaluator(net).judge(stored) - expected).max() < 0.03 * abs(expected).max()
    session = onnxruntime.InferenceSession(kind_named("lines").export(net).SerializeToString())
    assert session.run(None, {"planes": planes})[0] == pytest.approx(expected, abs=2e-3)


@pytest.mark.parametrize(("name", "shape"), CASES, ids=str)
def test_the_losses_and_every_gradient_are_autograds(name, shape):
    game, rng = azero.make_game(name), np.random.default_rng(0)
    planes, legal = encode(game, snapshots(game, 16), game.planes(shape.threat_planes))
    policy = (rng.random(legal.shape) * legal).astype(np.float32)
    wdl = rng.dirichlet([1, 1, 1], 16).astype(np.float32)
    batch = planes, legal, policy / policy.sum(1, keepdims=True), wdl
    exact, fused = uneven_net(game, shape), uneven_net(game, shape)
    found = by_fused_passes(FusedPasses(fused, game, 2), *batch)
    assert found == pytest.approx(by_autograd(exact, *batch), rel=1e-4)
    for name, weight in exact.named_parameters():
        difference = (fused.get_parameter(name).grad - weight.grad).abs().max()
        assert difference <= 1e-3 * weight.grad.abs().max(), name
    assert exact.grid.cells.grad.any() and exact.grid.planes.weight.grad.any()


@pytest.mark.parametrize(
    "planes",
    [
        OWN_STONES + OTHER_STONES,
        "        planes[y, x, 1] = 4 * (state[y, x] == 1 + player)\n"
        "        planes[y, x, 0] = state[y, x] == 2 - player\n",
        "        planes[y, x, 0] = (state[y, x] != 0) + (state[y, x] == 2 - player)\n",
    ],
    ids=["usual", "swapped", "one plane"],
)
def test_the_stones_are_found_in_whatever_planes_a_file_has(tmp_path, planes):
    game = azero.make_game(write_game(tmp_path, SMALL_HEX, OWN_STONES + OTHER_STONES, planes))
    net = new_net(Shape(1, 8, True, "lines"), game, 0)
    for position in positions_of(game, 50):
        expected = np.array([[0, 1, 2], [0, 2, 1]])[position.to_move][position.state]
        assert (net.stones(torch.tensor(azero.encode(position)))[0].numpy() == expected).all()


def test_only_a_game_without_a_square_s_symmetries_tells_the_directions_apart():
    found = [grids.is_directed(azero.make_game(n)) for n in ("connect4", "othello", "9x4x4")]
    assert found == [True, False, False]


@pytest.mark.parametrize(
    ("source", "changes", "cause"),
    [
        (NIM, (), "no board of stones"),
        (BOXES, (), "no board of stones"),
        (PAWNS, (), "its pieces move"),
        (SMALL_HEX, (OTHER_STONES, ""), "does not mark"),
        (SMALL_HEX, ("{y + 1}", "{SIDE - y}"), "in MOVES, but its cell is"),
        (
            CONNECT4,
            ("range(WIDTH)]\nMAX", "range(WIDTH)] + ['pass']\nMAX", "SYMMETRIES", "_"),
            "ne",
        ),
    ],
    ids=["nim", "boxes", "pawns", "unseen", "renumbered", "neither"],
)
def test_a_game_that_it_cannot_serve_is_told_why(cli, tmp_path, source, changes, cause):
    status, _, err = cli("train", f"game={write_game(tmp_path, source, *changes)}", "net=lines")
    assert (status, cause in err, "use net=resnet" in err) == (2, True, True)


@pytest.mark.parametrize(
    ("source", "changes", "words", "kind"),
    [
        (OTHELLO4, (), (), "lines"),
        (CONNECT4, (), (), "lines"),
        (OTHELLO4, (), ("recipe=alphazero",), "resnet"),
        (OTHELLO4, (), ("net=resnet",), "resnet"),
        (OTHELLO4, SECOND_PASS, (), "resnet"),
        (OTHELLO4, (OTHER_STONES, ""), (), "resnet"),
        (SMALL_HEX, (), (), "resnet"),
        (PAWNS, (), (), "resnet"),
        (NIM, (), (), "resnet"),
    ],
    ids=["square", "columns", "textbook", "chosen", "two passes", "unseen", "hex", "pawns", "nim"],
)
def test_a_user_s_game_gets_the_line_net_if_that_suits_it(tmp_path, source, changes, words, kind):
    config = compose(for_hydra([f"game={write_game(tmp_path, source, *changes)}", *words]))
    assert (config.net.kind, config.net.radius) == (kind, 0)


@pytest.mark.parametrize("game", ["connect4", "gomoku6"])
def test_after_self_play_the_net_alone_beats_its_untrained_self(tmp_path, game):
    """With a search or with tactics, even an untrained net beats random play."""
    words = (f"game={game}", "net=lines", "selfplay.games=64", "learner.window=5000")
    for name, more in [("old", ["iterations=1", "learner.rate=0"]), ("new", ["iterations=12"])]:
        tiny.train(tmp_path / name, *words, *more, without=tiny.GOMOKU_KEYS)
    new, old = (f"{tmp_path / name}:sims=0,tactics=off" for name in ("new", "old"))
    assert azero.play_match(new, old, games=200, workers=1).score_low > 0.7


def test_a_user_s_game_trains_resumes_grows_and_plays(tmp_path, cli):
    file, run = write_game(tmp_path, SMALL_HEX), tmp_path / "run"
    words = (f"game={file}", "net=lines", "selfplay.games=32")
    for iterations in (1, 2):
        tiny.train(run, *words, f"iterations={iterations}", without=tiny.GOMOKU_KEYS)
    deeper = (f"init={run}", "net.blocks=2", "iterations=1")
    tiny.train(tmp_path / "deeper", *words, *deeper, without=tiny.GOMOKU_KEYS)

    planes = torch.tensor(azero.encode("a1b2", game=file))
    saved = azero.save_module(module := azero.load_module(run), tmp_path / "net.safetensors")
    assert torch.equal(azero.load_module(saved)(planes), module(planes))
    assert tiny.net(saved).shape == tiny.net(run).shape
    assert cli("export", run, tmp_path / "net.onnx")[0] == 0
    assert cli("analyze", tmp_path / "net.onnx", "a1", "--game", file)[0] == 0
