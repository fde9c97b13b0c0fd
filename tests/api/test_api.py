"""The Python API and `azero export`, against what docs/api.md says of them."""

import inspect
import json
import re
import shlex
from dataclasses import replace

import numpy as np
import onnx
import onnxruntime
import pytest
import tiny
import torch
from paths import ROOT

import azero
from azero.nets.loading import new_net

PAGE = (ROOT / "docs/api.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module", params=["fast", "alphazero"])
def run(request, tmp_path_factory):
    """On a board that is wider than it is high."""
    folder = tmp_path_factory.mktemp(request.param)
    tiny.train(folder, f"recipe={request.param}", "game.width=9", "game.height=4", "iterations=3")
    return folder


def random_positions(game, count):
    rng = np.random.default_rng(0)
    for _ in range(count):
        position = azero.Position(game)
        for move in rng.permutation(game.cells)[: rng.integers(game.cells)].tolist():
            if not position.play(move).finished:
                position = position.play(move)
        yield position


def test_the_examples_run(tmp_path, monkeypatch, cli):
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in re.findall(r"```(\w+)\n(.*?)```", PAGE, re.DOTALL):
        if language == "python":
            exec(code, names)
        else:
            assert cli(*shlex.split(code)[1:])[0] == 0
    assert names["wdl"].sum() == pytest.approx(1)


@pytest.mark.parametrize("name", azero.__all__)
def test_the_page_has_every_name_with_its_parameters(name):
    assert f"`{name}" in PAGE
    if inspect.isfunction(function := getattr(azero, name)):
        written = re.search(rf"`{name}\((.*?)\)`", PAGE)[1]
        assert re.findall(r"(?:^|, )\*?(\w+)", written) == [*inspect.signature(function).parameters]


def test_an_oblong_board_is_trained_saved_loaded_and_played(run):
    with azero.load_player(run) as player:
        assert player.game == azero.make_game("9x4x4")
        assert azero.analyse(player, "i1a1i2c1i3e1").move == 35  # i4, down the short side
    match = azero.play_match(f"{run}:sims=8", "random", games=4, workers=1)
    assert [result.final.finished for result in match.results] == [True] * 4


def test_a_game_that_conflicts_with_the_nets_is_one_line(run, cli):
    status, _, err = cli("eval", run, "--vs", "random", "--game", "gomoku8")
    assert (status, err.count("\n"), "4 in a row" in err) == (2, 1, True)


def test_samples_are_as_documented(run):
    samples, count = azero.load_samples(run), tiny.net(run).progress.positions
    stones, policy, wdl = samples["stones"], samples["policy"], samples["wdl"]
    assert (stones.dtype, policy.dtype, wdl.dtype) == (np.int8, np.float32, np.float32)
    assert 0 < len(wdl) <= count
    assert stones.shape == policy.shape == (len(wdl), 4, 9)
    assert set((stones == 1).sum((1, 2)) - (stones == 2).sum((1, 2))) == {0, 1}
    assert not policy[stones != 0].any()
    assert set(policy.sum((1, 2)).round(2)) in ({1}, {0, 1})
    assert wdl.sum(1) == pytest.approx(1, abs=1e-5)


def test_mistakes_raise_input_errors(tmp_path):
    for mistake in (
        lambda: azero.load_samples(tmp_path),
        lambda: azero.load_player("random"),
        lambda: azero.load_player(tmp_path / "random", "tictactoe"),
        lambda: azero.analyse(azero.load_player("random", "tictactoe"), "a1a1"),
        lambda: azero.play_match("random", "random", "tictactoe", games=0),
        lambda: azero.train("game=chess", run=tmp_path / "run"),
    ):
        with pytest.raises(azero.InputError):
            mistake()
    assert not list(tmp_path.iterdir())


def documented_planes(position):
    """The page's own words, in plain Python."""
    game = position.game
    table = re.findall(r"\| (\d) lines? that lacks? (\d)", PAGE)
    owner = {divmod(move, game.width): ply % 2 for ply, move in enumerate(position.moves)}
    planes = np.zeros((game.height, game.width, 16), np.uint8)

    def lacks(player, y, x, dy, dx):
        line = [(y + step * dy, x + step * dx) for step in range(game.connect)]
        ends = [(y + step * dy, x + step * dx) for step in (-1, game.connect)]
        off_board = not all(0 <= y < game.height and 0 <= x < game.width for y, x in line)
        too_long = game.rule == "standard" and player in map(owner.get, ends)
        if off_board or too_long or 1 - player in map(owner.get, line):
            return None
        return sum(cell not in owner for cell in line)

    for y, x, side in np.ndindex(game.height, game.width, 2):
        player = position.to_move ^ side
        planes[y, x, 8 * side] = owner.get((y, x)) == player
        for dy, dx in [] if (y, x) in owner else [(0, 1), (1, 0), (1, 1), (1, -1)]:
            lines = [lacks(player, y - n * dy, x - n * dx, dy, dx) for n in range(game.connect)]
            met = [i for i, (least, n) in enumerate(table) if lines.count(int(n)) >= int(least)]
            if met:
                planes[y, x, 8 * side + 1 + met[0]] += 1
    return planes


@pytest.mark.parametrize("rule", ["freestyle", "standard"])
@pytest.mark.parametrize("name", ["tictactoe", "9x4x4", "gomoku9"])
def test_the_planes_are_as_documented(name, rule):
    for position in random_positions(azero.make_game(name, rule), 8):
        planes = documented_planes(position)
        assert np.array_equal(azero.encode(position)[0], planes)
        assert np.array_equal(azero.encode(position, threat_planes=False)[0], planes[..., ::8])


def test_an_export_matches_torch_on_any_board(run, cli, tmp_path):
    out, checkpoint = tmp_path / "net.onnx", tiny.net(run)
    assert cli("export", run, out)[0] == 0
    onnx.checker.check_model(out, full_check=True)
    net = new_net(checkpoint.shape, checkpoint.game, 0)
    net.set_weights(checkpoint.weights)
    session = onnxruntime.InferenceSession(out)
    assert json.loads(session.get_modelmeta().custom_metadata_map["game"])["width"] == 9
    for name, batch in (("9x4x4", 1), ("9x4x4", 7), ("5x11x4", 3)):
        positions = random_positions(azero.make_game(name), batch)
        planes = np.concatenate(
            [azero.encode(p, checkpoint.shape.threat_planes) for p in positions]
        )
        with torch.no_grad():
            expected = net(torch.from_numpy(planes)).numpy()
        (logits,) = session.run(["logits"], {"planes": planes})
        np.testing.assert_allclose(logits, expected, atol=1e-5)


def test_a_bad_export_writes_nothing(run, cli, tmp_path):
    net, misfit = tmp_path / "net.safetensors", tmp_path / "misfit.safetensors"
    net.write_bytes(tiny.net(run).to_bytes())
    misfit.write_bytes(replace(tiny.net(run), weights={}).to_bytes())
    (tmp_path / "folder.onnx").mkdir()
    before = tiny.contents(tmp_path)
    for checkpoint, out, cause in [
        (tmp_path / "net.onnx", net, "does not end in .onnx"),
        (tmp_path / "nothing", tmp_path / "net.onnx", "no checkpoint"),
        (misfit, tmp_path / "net.onnx", "do not fit"),
        (net, tmp_path / "nowhere/net.onnx", "cannot write"),
        (net, tmp_path / "folder.onnx", "cannot write"),
    ]:
        status, _, err = cli("export", checkpoint, out)
        assert (status, cause in err) == (2, True)
    assert tiny.contents(tmp_path) == before
