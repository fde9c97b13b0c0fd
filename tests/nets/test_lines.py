"""The line net: its windows, its compiled version, its export, and a run that trains it."""

import random
from dataclasses import replace
from itertools import product
from types import SimpleNamespace

import numpy as np
import onnx
import onnxruntime
import pytest
import reference
import tiny
import torch
from boards import encode_stones
from hypothesis import given
from hypothesis import strategies as st
from small_nets import as_batch, configure, random_checkpoint, random_stones, self_play
from threadpoolctl import threadpool_limits

import azero
from azero.games.catalog import make_game
from azero.games.gomoku.rules import RULES
from azero.games.snapshots import snapshots_after
from azero.nets.finding import find_checkpoint
from azero.nets.lines.cells import MOVE, find_cells, new_cells, reader_for
from azero.nets.lines.facts import AT_LEAST, LACKING, window_facts
from azero.nets.lines.fixed_point import window_table
from azero.nets.lines.gather import sum_rows
from azero.nets.lines.model import LineNet, LineSums
from azero.nets.lines.windows import DIRECTIONS, FEW_STONES, MINE, THEIRS, all_windows
from azero.nets.loading import kind_named, load_checkpoint, new_net, open_evaluator
from azero.nets.shape import Shape
from azero.search.evaluator import softmax
from azero.training import learner

NINE = make_game("gomoku9")
SHAPES = [
    Shape(2, 32, True, "lines", radius=2),
    Shape(1, 5, False, "lines", radius=1),
    Shape(3, 48, True, "lines", radius=0),
]


def lively(game, shape):
    """An untrained net has a flat policy and equal gains, which would hide a mistake."""
    net = random_checkpoint(game, shape)
    factors = {"policy.weight": 10, "stem.out.weight": 4, "gates.weight": 4}
    changed = {name: factor * net.weights[name] for name, factor in factors.items()}
    gains = np.random.default_rng(0).choice([-2, -0.3, 0, 0.7, 1.5], (shape.blocks, shape.channels))
    return replace(net, weights=net.weights | changed | {"gains.weight": gains.astype(np.float32)})


def in_torch(checkpoint, game, stones):
    net = new_net(checkpoint.shape, game, 1)
    net.set_weights(checkpoint.weights)
    return net(torch.from_numpy(encode_stones(game, stones, 2))).detach().numpy()


@pytest.mark.parametrize("shape", SHAPES, ids=str)
@pytest.mark.parametrize(
    "game",
    [
        NINE,
        make_game("3x3x3"),
        make_game("22x7x5", "standard"),
        make_game("8x22x7"),
        make_game("gomoku9", "renju"),
        make_game("gomoku9", "caro"),
    ],
    ids=str,
)
def test_the_compiled_net_is_the_torch_net(shape, game):
    checkpoint, stones = lively(game, shape), random_stones(game, 8)
    expected = in_torch(checkpoint, game, stones)
    error = np.abs(open_evaluator(checkpoint).judge(stones) - expected)
    assert error.max() < 0.03 * expected.std()


@given(st.integers(3, 22), st.integers(3, 22), st.integers(0, 5), st.floats(0, 1), st.integers(0))
def test_the_active_cells_are_the_empty_ones_near_a_stone(width, height, radius, filled, seed):
    rng = np.random.default_rng(seed)
    board = rng.integers(1, 3, (height, width), np.int8) * (rng.random((height, width)) < filled**4)
    stones = np.argwhere(board)

    def is_active(cell):
        near = len(stones) < FEW_STONES or abs(stones - cell).max(1).min() <= radius
        return radius == 0 or (near and board[cell] == 0)

    expected = [number for number, cell in enumerate(np.ndindex(board.shape)) if is_active(cell)]
    shape = Shape(1, 1, True, "lines", radius)
    reader = reader_for(make_game(f"{width}x{height}x3"), shape)
    cells = new_cells(reader)
    assert cells[: find_cells(reader, board.ravel(), 1, cells), MOVE].tolist() == expected
    in_torch = LineNet.active_cells(SimpleNamespace(shape=shape), torch.tensor(board[None]))
    assert in_torch.flatten().tolist() == [number in expected for number in range(board.size)]


def test_a_line_sum_has_the_four_cells_on_each_side():
    board = torch.randn(2, 3, 7, 11, generator=torch.Generator().manual_seed(0))
    sums = LineSums(3)(board)
    for (direction, (dx, dy)), (y, x) in product(enumerate(DIRECTIONS), np.ndindex(7, 11)):
        line = [(y + step * dy, x + step * dx) for step in range(-4, 5) if step]
        cells = [
            board[..., row, column] for row, column in line if 0 <= row < 7 and 0 <= column < 11
        ]
        assert torch.allclose(sums[..., direction, y, x], sum(cells, torch.zeros(2, 3)), atol=1e-5)


def test_stones_far_from_every_edge_get_the_same_answer_on_any_board():
    net, answers = lively(NINE, SHAPES[0]), []
    for side in (19, 22):
        board = np.zeros((side, side), np.int8)
        board[8:11, 8:10] = [[1, 2], [2, 1], [1, 2]]
        outputs = open_evaluator(replace(net, game=make_game(f"{side}x{side}x5"))).judge
        [logits] = outputs(board.reshape(1, -1))
        answers.append([*logits[:-3].reshape(side, side)[:19, :19].ravel(), *logits[-3:]])
    assert answers[0] == answers[1] and np.std(answers[0]) > 0.01


def test_the_shipped_net_has_torchs_top_move():
    checkpoint, rng = load_checkpoint(find_checkpoint("gomoku15")), np.random.default_rng(0)
    game = checkpoint.game
    moves = game.backend.random_moves(600, game.cells, 2.5, rng)
    stones = snapshots_after(game, moves, np.arange(600), rng.integers(5, 30, 600))
    exact, rough = in_torch(checkpoint, game, stones), open_evaluator(checkpoint).judge(stones)
    tops = [np.where(stones == 0, each[:, :-3], -np.inf).argmax(1) for each in (exact, rough)]
    assert (tops[0] == tops[1]).mean() >= 0.99
    assert np.abs(softmax(exact[:, -3:]) - softmax(rough[:, -3:])).mean() < 0.003


@pytest.mark.parametrize("factor", [0, 1e-6, 4, 1e30])
def test_extreme_weights_never_break_the_search(factor, tmp_path):
    net = lively(NINE, SHAPES[0])
    net = replace(net, weights={name: np.float32(factor) * w for name, w in net.weights.items()})
    (tmp_path / "net.safetensors").write_bytes(net.to_bytes())
    if factor > 1e6:
        with pytest.raises(azero.InputError, match="too large"):
            azero.load_player(tmp_path / "net.safetensors")
    else:
        found = azero.analyse(azero.load_player(tmp_path / "net.safetensors"), "e5d4")
        assert found.simulations == 400 and -1 <= found.value <= 1


def test_every_mirror_image_gets_the_same_answer():
    evaluator, images = open_evaluator(lively(NINE, SHAPES[0])), NINE.symmetries().cells
    outputs = evaluator.judge(random_stones(NINE, 3)[-1][images])
    assert outputs[0].std() > 0.01
    for image, output in zip(images, outputs, strict=True):
        assert np.array_equal(output, [*outputs[0, image], *outputs[0, -3:]])


@pytest.mark.parametrize("rule", RULES)
def test_a_window_keeps_all_that_lines_through_its_centre_depend_on(rule):
    """Against counting on the 11 cells themselves, with nothing hidden."""
    windows, rng, game = all_windows(), random.Random(0), make_game("gomoku15", rule)
    black_to_move = window_facts(game, True)[0]
    for _ in range(3000):
        cells = rng.choices([0, MINE, THEIRS], rng.choice([(4, 4, 1), (4, 1, 4), (9, 1, 1)]), k=11)
        wall = rng.choice([0, 0, 1, 2, 5])
        cells[:wall] = [3] * wall
        codes = [sum(c * 4**i for i, c in enumerate(half)) for half in (cells[5:], cells[5::-1])]
        expected = []
        for player in (MINE, THEIRS):
            lacks = [
                cells[first : first + 5].count(0)
                for first in range(1, 6)
                if set(cells[first : first + 5]) <= {0, player}
                and (
                    reference.overline_wins(game, player) or player not in cells[first - 1 :: 6][:2]
                )
                and not ("caro" in rule and cells[first - 1] == cells[first + 5] == 3 - player)
            ]
            expected += [lacks.count(stones) >= lines for stones in LACKING for lines in AT_LEAST]
        window = windows.window_of[tuple(windows.half_of[codes])]
        assert black_to_move[window].tolist() == [*expected, rule == "renju"], cells


def test_the_quick_sum_of_rows_has_torchs_gradient():
    generator = torch.Generator().manual_seed(0)
    table = torch.randn(7, 5, generator=generator, requires_grad=True)
    rows = torch.randint(7, (4, 2, 3), generator=generator, dtype=torch.int32)
    quick, plain = sum_rows(table, rows), table[rows].sum(0)
    assert torch.allclose(quick, plain, atol=1e-5)
    gradients = [torch.autograd.grad(sums.square().sum(), table)[0] for sums in (quick, plain)]
    assert torch.allclose(*gradients, atol=1e-4)


@pytest.mark.parametrize("half", [None, torch.bfloat16])
def test_the_learner_lowers_its_loss(half, monkeypatch):
    if half:  # as on a GPU, which takes torch's own passes
        monkeypatch.setattr(kind_named("lines"), "cpu_passes", lambda *_: None)
        monkeypatch.setattr(learner, "half_precision", lambda _: half)
    config = configure("game=gomoku6", "net=lines")
    samples, student = self_play(config).samples.rows(slice(16)), learner.Learner(config.learning())
    before = student.measure(samples)
    student.fit([as_batch(config, samples)] * 40, 0)
    after = student.measure(samples)
    assert after["policy"] < 0.8 * before["policy"] and after["value"] < 0.8 * before["value"]


def test_an_export_takes_the_resnets_planes_on_any_board(cli, tmp_path):
    assert cli("export", "gomoku15", tmp_path / "net.onnx")[0] == 0
    onnx.checker.check_model(str(tmp_path / "net.onnx"), full_check=True)
    session = onnxruntime.InferenceSession(tmp_path / "net.onnx")
    assert session.get_inputs()[0].shape == ["batch", "height", "width", 16]
    checkpoint = load_checkpoint(find_checkpoint("gomoku15"))
    for name, count in [("gomoku15", 1), ("20x9x5", 5)]:
        stones = random_stones(game := make_game(name), count)
        [logits] = session.run(["logits"], {"planes": encode_stones(game, stones, 16)})
        assert logits == pytest.approx(in_torch(checkpoint, game, stones), abs=2e-3)


def test_the_table_does_not_depend_on_the_threads_of_numpy():
    net, tables = load_checkpoint(find_checkpoint("gomoku15")), []
    for threads in (1, 2):
        with threadpool_limits(threads):
            tables.append(window_table(net, net.game))
    assert np.array_equal(*tables)


def test_a_resumed_run_has_the_same_weights_and_keeps_its_net(tmp_path):
    tiny.train(tmp_path / "whole", "net=lines", "iterations=4", processes=True)
    with tiny.after_save(lambda cycle: cycle == 2 and 1 / 0), pytest.raises(ZeroDivisionError):
        tiny.train(tmp_path / "parts", "net=lines", "iterations=4")
    tiny.train(tmp_path / "parts", "iterations=4", without=["net.channels"])
    assert tiny.net(tmp_path / "parts").shape == Shape(1, 8, True, "lines", radius=2)
    assert tiny.weights(tmp_path / "parts") == tiny.weights(tmp_path / "whole")
    refused = tiny.attempt(tmp_path / "parts", "net=resnet", "iterations=5")
    assert (refused.status, "net.kind=lines" in refused.err) == (2, True)


@pytest.mark.parametrize(
    ("words", "kind", "channels"),
    [
        ("game=gomoku15", "lines", 32),
        ("game=gomoku15 net.channels=48", "lines", 48),
        ("game=gomoku15 net={channels:16}", "lines", 16),
        ("game=gomoku15 net=resnet", "resnet", 48),
        ("game=gomoku15 net.kind=resnet", "resnet", 48),
        ("game=gomoku15 recipe=alphazero", "resnet", 48),
        ("game=gomoku15 recipe=alphazero net=lines", "lines", 32),
        ("game=gomoku15 game.connect=7", "resnet", 48),
        ("game=gomoku15 ray.address=auto ray.gpus=true", "resnet", 48),
        ("game=gomoku15 init=gomoku15-resnet", "resnet", 48),
        ("game=gomoku15 init=gomoku8-resnet", "resnet", 32),
        ("game=gomoku6 init=gomoku15", "lines", 32),
        ("game=gomoku9", "lines", 32),
        ("game=gomoku9 init=gomoku8-resnet", "resnet", 32),
        ("game=gomoku8", "lines", 32),
        ("game=gomoku6", "resnet", 32),
        ("game=tictactoe", "resnet", 32),
    ],
)
def test_which_net_a_command_gets(cli, words, kind, channels):
    status, out, err = cli("train", *words.split(), "--cfg", "job")
    assert status == 0, err
    assert f"  kind: {kind}\n" in out and f"  channels: {channels}\n" in out


@pytest.mark.parametrize(
    ("words", "blocks"),
    [("minutes=90", 4), ("net.blocks=3", 3), ("init=gomoku9", 2), ("init=gomoku9 net.blocks=3", 3)],
)
def test_the_depth_is_typed_or_inherited_or_the_presets(cli, words, blocks):
    assert (
        f"  blocks: {blocks}\n" in cli("train", "game=gomoku15", *words.split(), "--cfg", "job")[1]
    )


@pytest.mark.parametrize(
    ("words", "blend"),
    [
        ("game=gomoku15", 0.3),
        ("game=gomoku6 init=gomoku15", 0.3),
        ("game=gomoku15 recipe.value_blend=0.5", 0.5),
        ("game=gomoku15 net=resnet", 0.1),
        ("game=gomoku15 net=lines recipe=alphazero", 0),
    ],
)
def test_only_the_fast_recipe_blends_more_for_the_line_net(cli, words, blend):
    out = cli("train", *words.split(), "--cfg", "job", "-p", "recipe.value_blend")[1]
    assert float(out) == blend


def test_init_starts_from_the_weights_and_refuses_another_kind(tmp_path):
    sizes = ["net.blocks", "net.channels"]
    tiny.train(tmp_path / "run", "init=gomoku15", "iterations=1", "learner.rate=0", without=sizes)
    shipped = load_checkpoint(find_checkpoint("gomoku15")).weights
    assert tiny.weights(tmp_path / "run") == {name: w.tobytes() for name, w in shipped.items()}
    refused = tiny.attempt(tmp_path / "other", "init=gomoku15", "net=resnet", "iterations=1")
    assert (refused.status, "add net=lines" in refused.err) == (2, True)


def test_the_trace_narrates_a_line_net(cli):
    status, out, _ = cli("analyze", "gomoku15", "h8i9", "--trace", 2)
    assert status == 0 and "Simulation 2" in out and "its priors" in out


def test_the_shipped_net_wins_at_once_in_every_mirror_image():
    player = azero.load_player("gomoku15:sims=0,tactics=off")
    position = azero.Position.parse(player.game, "d4c4e4k9f4k10g4k11")
    for image in reference.mirrors(player.game):
        mirrored = reference.mirrored(position, image)
        assert mirrored.play(player.choose(mirrored)).winner == "black"
