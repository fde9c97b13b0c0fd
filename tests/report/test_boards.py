"""The boards of a report, for games in which a move is not one stone on one point."""

import base64
import re
from xml.etree import ElementTree

import pytest
import tiny
from paths import ROOT

import azero
from azero.arena import ladder
from azero.report import page


def test_moves_that_end_on_one_cell_share_one_number():
    start = azero.Position(azero.make_game(ROOT / "docs/examples/draughts.py"))
    shares = {"b5-a4": 0.1, "b5-c4": 0.3, "d5-c4": 0.15, "d5-e4": 0.25, "f5-e4": 0.2}
    picture = page._policy(start, {start.game.notation.parse(m)[0]: p for m, p in shares.items()})
    svg = ElementTree.fromstring(base64.b64decode(picture.links["svg"].partition(",")[2]))
    texts = [(each.get("x"), each.get("y"), each.text) for each in svg.findall("{*}text")]
    assert len({text[:2] for text in texts}) == len(texts)
    assert [text for *_, text in texts[-3:]] == ["10", "45", "45"]
    listed = re.findall(r"(\S+)\s\((\d+)%\)", picture.caption)
    assert {move: int(percent) / 100 for move, percent in listed} == shares


def test_kalahs_seeds_are_not_called_percentages(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(ladder, "BUDGETS", (1000,))
    tiny.train(tmp_path / "run", "game=kalah", "iterations=1", without=tiny.GOMOKU_KEYS)
    words = (tmp_path / "run", tmp_path / "r.html", "--games", 2, "--workers", 1)
    status, out, _ = cli("report", *words)
    text = (tmp_path / "r.html").read_text(encoding="utf-8")
    policy = text.partition("<h2>The policy")[2].partition("<h2>")[0]
    assert (status, "<pre>" in policy, "percentage" in policy) == (0, True, False)
    for caption in re.findall("<figcaption>(.*)", policy):
        assert sum(map(int, re.findall(r"(\d+)%", caption))) == pytest.approx(100, abs=3)
    assert re.search(r"<td>\d won, \d even, \d lost</td>", text)
    assert "new match" not in out  # The run is too short for one.


def test_a_game_with_chance_shows_its_rolls_and_its_options(cli, tmp_path, monkeypatch):
    monkeypatch.setattr(ladder, "BUDGETS", (10,))
    tiny.train(tmp_path / "run", "game=pig:GOAL=20", "iterations=1", without=tiny.GOMOKU_KEYS)
    status, _, err = cli(
        "report", tmp_path / "run", tmp_path / "r.html", "--games", 2, "--workers", 1
    )
    assert status == 0, err
    text = (tmp_path / "r.html").read_text(encoding="utf-8")
    policy = text.partition("<h2>The policy")[2].partition("<h2>")[0]
    assert set(re.findall(r"(\w+)\s\(\d+%\)", policy)) <= {"roll", "hold"} and "of 20" in policy
    assert re.search(r"<pre>X roll \[\d\]", text) and re.search("azero train .*GOAL=20", text)
