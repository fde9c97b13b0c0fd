"""`azero report`, and the API as a notebook uses it."""

import ast
import base64
import html
import json
import re
import shlex
import shutil
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
import tiny
from paths import FIXTURES, ROOT

import azero
from azero.arena import ladder, plots

NOTEBOOK = ROOT / "docs/examples/two_searches.ipynb"
MARKUP = "<b>$x$ & y"


@pytest.fixture(autouse=True)
def _short_ladder(monkeypatch):
    monkeypatch.setattr(ladder, "BUDGETS", (10, 1000))


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report") / MARKUP
    tiny.train(folder, "iterations=3", "learner.window=5000")
    return folder


def test_a_report_stands_alone_keeps_names_as_text_and_its_commands_work(run, cli, tmp_path):
    status, out, err = cli("report", run, tmp_path / "r.html", "--games", 2, "--workers", 1)
    page = (tmp_path / "r.html").read_text()
    assert (status, "Step 4 of 4" in err) == (0, True)
    assert html.escape(MARKUP) in page and MARKUP not in page
    assert html.escape(out.splitlines()[0]) in page  # the conclusion
    for text in (out, page):
        assert re.search("This report played a new match.*Training from cycle [12] to 3", text)
    assert all(link.startswith("data:") for link in re.findall(r'(?:src|href)="([^"]*)', page))
    figures = dict(re.findall(r'download="(.*?)\.svg" href="[^,]*,(.*?)"', page))
    assert {"policy-loss", "strength", "ladder", "colours", "sample-game"} < figures.keys()
    assert len(figures) == page.count("<img")
    for figure in figures.values():
        assert ElementTree.fromstring(base64.b64decode(figure)).tag.endswith("svg")

    commands = [
        shlex.split(html.unescape(c))
        for c in re.findall("<pre>azero (.*)</pre>", page.replace("</pre>", "</pre>\n"))
    ]
    assert [words[0] for words in commands] == ["train", "eval", "eval", "eval", "report"]
    balance = json.loads(cli(*commands[3], "--json", "--workers", 1)[1].splitlines()[0])
    assert f"The first player scores {balance['first_score']:.2f}" in page
    for words in commands[1:3]:
        status, out, _ = cli(*words, "--json", "--workers", 1)
        first = json.loads(out.splitlines()[-2])
        cells = [f"{first['elo']:+.0f}"] if "elo" in first else [first["opponent"]]
        assert (status, f"<td>{cells[0]}</td>" in page) == (0, True)


def test_a_sweep_gets_a_curve_for_each_setting(cli, tmp_path):
    tiny.train(tmp_path / "sweep", "-m", "selfplay.sims=4,6", "iterations=2")
    words = (tmp_path / "sweep", tmp_path / "r.html", "--games", 2, "--workers", 1)
    assert cli("report", *words)[0] == 0
    page = (tmp_path / "r.html").read_text()
    curves = base64.b64decode(re.search(r'strength.svg" href="[^,]*,(.*?)"', page)[1]).decode()
    assert "selfplay.sims=4 (1 seed)" in curves and "selfplay.sims=6 (1 seed)" in curves
    assert "<td>selfplay.sims</td><td>4, 6</td>" in page


@pytest.mark.parametrize(("folder", "out"), [("", "r.pdf"), ("", "no/r.html"), ("nets", "r.html")])
def test_a_bad_path_is_refused_before_any_game(run, cli, tmp_path, folder, out):
    status, _, err = cli("report", run / folder, tmp_path / out)
    assert (status, err.count("\n"), list(tmp_path.iterdir())) == (2, 1, [])


def test_results_by_colour_add_up_and_a_perfect_player_is_called_perfect(cli):
    _, out, err = cli(
        "eval", "perfect", "--game", "tictactoe", "--games", 8, "--workers", 1, "--json"
    )
    rows = [json.loads(line) for line in out.splitlines()]
    for row in rows:
        assert sum(row["as_black"].values()) == sum(row["as_white"].values()) == 4
        assert all(row[k] == row["as_black"][k] + row["as_white"][k] for k in row["as_black"])
    assert rows[-1]["ending"] == "drawn"
    assert "plays perfectly" in err and "The game is a draw" in err and "at least" not in err


def test_the_notebook_runs(tmp_path, monkeypatch, workers_here):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    monkeypatch.setattr("matplotlib.pyplot.show", lambda: None)
    names, drawn = {}, []
    for cell in json.loads(NOTEBOOK.read_text())["cells"]:
        if cell["cell_type"] == "code":
            *steps, last = ast.parse("".join(cell["source"])).body
            shown = isinstance(last, ast.Expr)
            exec(compile(ast.Module(steps if shown else [*steps, last], []), "cell", "exec"), names)
            value = eval(ast.unparse(last), names) if shown else None
            drawn += [value._repr_html_()] if hasattr(value, "_repr_html_") else []
    assert [picture.count("<svg") for picture in drawn] == [1, 1, 1, 0, 0]
    assert "<details" in drawn[3] and "<img" in drawn[4]
    assert names["matches"][0].score > 0.5


def test_names_paths_and_objects_are_taken_alike(run):
    game, player = azero.Game(5, 5, 4), azero.load_player(run)
    position = azero.Position(game).play("c3").play(np.int64(0))
    positions = [position, "c3a1", ["c3", 0], (12, 0), np.array([12, 0])]
    found = [azero.analyze(who, p) for who in (run, str(run), player) for p in positions]
    assert {each.position for each in found} == {position, azero.Position("5x5x4", "c3 a1")}
    assert len({each.move for each in found}) == 1
    assert azero.load_metrics(player) == azero.load_metrics(str(run)) == tiny.metrics(run)
    assert azero.make_game(game, "standard") == azero.Game(5, 5, 4, "standard")
    assert azero.load_module(player).state_dict().keys() == tiny.weights(run).keys()


@pytest.mark.parametrize(
    "junk", [None, 1.5, object(), b"a1", [[]], {"a": 1}], ids=lambda j: type(j).__name__
)
def test_anything_else_is_an_input_error(run, junk):
    game = azero.make_game("tictactoe")
    calls = [
        *(azero.make_game, azero.load_player, azero.analyse, azero.ladder, azero.ratings),
        *(azero.train, azero.load_module, azero.load_samples, azero.load_metrics, azero.encode),
        *(azero.Position, azero.Position(game).play),
        lambda junk: azero.Game(3, 3, junk),
        lambda junk: azero.Position(game, junk),
        lambda junk: azero.analyse("random", junk, game),
        lambda junk: azero.play_match("random", junk, game),
        lambda junk: azero.play_match("random", "random", game, games=junk or "few"),
        lambda junk: azero.balance("random", game, games=junk),
        lambda junk: azero.load_player("random", junk),
    ]
    for call in calls:
        with pytest.raises(azero.InputError):
            call(junk)


def test_the_ladder_and_ratings_are_the_commands_rows(run, cli):
    def printed(*words):
        out = cli("eval", *words, "--games", 2, "--workers", 1, "--json")[1]
        return untimed(map(json.loads, out.splitlines()))

    def untimed(rows):
        return [{k: v for k, v in row.items() if not k.endswith("_ms")} for row in rows]

    net, few = f"{run}:sims=0", {"games": 2, "workers": 1}
    assert untimed(azero.ladder(net, **few)) == printed(net)
    rated = azero.ratings(net, anchor="random", **few)
    assert (len(rated), untimed(rated)) == (3, printed(net, "--ratings", "--anchor", "random"))


def test_samples_say_where_they_came_from_and_can_be_encoded(run, tmp_path):
    samples, game = azero.load_samples(run), azero.Game(5, 5, 4)
    stones, count = samples["stones"].reshape(-1, 25), len(samples["wdl"])
    assert ((stones != 0).sum(1) == samples["ply"]).all()
    assert (samples["cycle"] == (samples["game"] + 7) // 8).all() and samples["game"].max() == 24
    follows = np.flatnonzero((np.diff(samples["ply"]) == 1) & (np.diff(samples["game"]) == 0))
    assert len(follows) > count / 2
    assert ((stones[follows + 1] != stones[follows]).argmax(1) == samples["move"][follows]).all()

    planes = azero.encode(samples["stones"], game=game)
    black, white = (np.flatnonzero(stones[5] == stone).tolist() for stone in (1, 2))
    moves = [(black, white)[ply % 2][ply // 2] for ply in range(samples["ply"][5])]
    assert (planes[5] == azero.encode(moves, game="5x5x4")[0]).all()
    with pytest.raises(azero.InputError, match="game="):
        azero.encode(samples["stones"])

    old = shutil.copytree(FIXTURES / "format-1/run", tmp_path / "old")
    assert set(azero.load_samples(old)["move"]) == {-1}


def test_another_games_samples_are_encoded_with_their_turns(tmp_path):
    tiny.train(
        tmp_path,
        "game=connect4",
        "iterations=1",
        "selfplay.opening_stones=0",
        without=tiny.GOMOKU_KEYS,
    )
    samples = azero.load_samples(tmp_path)
    planes = azero.encode(samples["stones"], game="connect4", to_move=samples["to_move"])
    assert (planes[1] == azero.encode(samples["move"][:1], game="connect4")[0]).all()


def test_a_legend_keeps_every_character_and_stays_inside_a_narrow_figure():
    names = [
        f"learner.rate={rate},learner.weight_decay=0.2,recipe.value_blend=0.3"
        for rate in (0.05, 0.005)
    ]
    rows = [{"total/seconds": second, "loss/policy": 1.0} for second in (1.0, 2.0)]
    figure = plots.loss_plot(dict.fromkeys(names, rows), "policy", timed=True)
    figure.set_figwidth(4.4)
    figure.draw_without_rendering()
    (legend,) = figure.legends
    assert ["".join(text.get_text().split()) for text in legend.get_texts()] == names
    assert 0 <= legend.get_window_extent().x0 < legend.get_window_extent().x1 <= figure.bbox.x1
