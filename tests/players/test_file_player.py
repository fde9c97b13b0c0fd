"""A user's Python file as a player, in each verb."""

import json
import re
import shlex

import pytest
from paths import ROOT

import azero

PAGE = (ROOT / "docs/own-player.md").read_text(encoding="utf-8")
LOWEST = re.search(r"```python\n(def move.*?)```", PAGE, re.DOTALL)[1]


@pytest.fixture
def file(tmp_path):
    (path := tmp_path / "lowest.py").write_text(LOWEST)
    return path


def test_the_manuals_command_runs(file, cli, monkeypatch):
    monkeypatch.chdir(file.parent)
    status, out, _ = cli(*shlex.split(re.search(r"```sh\nazero (.*)", PAGE)[1]))
    assert (status, "lowest.py" in out) == (0, True)


@pytest.mark.parametrize("workers", [1, 2])
def test_it_plays_as_its_function_does(file, workers):
    players = (file, lambda position: min(position.legal_moves()))
    matches = [azero.play_match(p, "random", "gomoku6", games=6, workers=workers) for p in players]
    from_file, from_function = ([game.final for game in match.results] for match in matches)
    assert from_file == from_function


def test_it_is_rated_and_climbs_the_ladder(file):
    options = {"game": "tictactoe", "games": 4, "workers": 1}
    rows = azero.ratings(file, "perfect", anchor="random", **options)
    elo = {row["player"]: row["elo"] for row in rows}
    assert elo[str(file)] < elo["perfect"]
    assert {row["player"] for row in azero.ladder(file, **options)} == {str(file)}


def test_what_it_prints_does_not_spoil_json(file, cli):
    file.write_text("print('loaded')\ndef move(position):\n    print('hello')\n    return 'c3'\n")
    status, out, err = cli("analyze", file, "a1", "--game", "tictactoe", "--json")
    assert (status, json.loads(out)["move"], err.split()) == (0, "c3", ["loaded", "hello"])


def test_it_is_an_engine_and_an_opponent_in_the_terminal(file, azero):
    assert azero("brain", file, stdin="START 15\nTURN 0,0\n").stdout.split()[-1] == "1,0"
    played = azero("play", file, "--game", "tictactoe", stdin="a3\nhint\nb3\nc3\n")
    assert played.returncode == 0
    assert re.search("Hint: .*You win", played.stdout, re.DOTALL)


def test_an_edit_does_not_change_a_loaded_player(file):
    with azero.load_player(file, "tictactoe") as player:
        file.write_text(LOWEST.replace("min", "max"))
        assert azero.analyse(player).move == 0
    assert azero.analyse(file, game="tictactoe").move == 8


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def move(p):\n    return 1 // 0", r"line 2, in move: ZeroDivisionError.*position a1"),
        ("def move(p):\n    raise SystemExit(3)", r"line 2, in move: SystemExit.*position a1"),
        ("def move(p):\n    return 'a1'", "returned 'a1' for the position a1: "),
        ("def move(p):\n    pass", "returned None for the position a1: "),
        ("def move():\n    pass", "TypeError.*position a1"),
        ("def move(p)", "line 1: expected ':'"),
        ("move = 3", "is no player: add `def move"),
    ],
)
def test_a_mistake_gets_one_clear_line(file, cli, source, message):
    file.write_text(source)
    status, _, err = cli("analyze", file, "a1", "--game", "tictactoe")
    assert (status, err.count("\n")) == (2, 1)
    assert re.search(message, err)


def test_a_mistake_in_a_worker_reaches_the_caller(file):
    file.write_text("def move(position):\n    return [][0]")
    with pytest.raises(azero.InputError, match=r"line 2, in move: IndexError.*in the position"):
        azero.play_match(file, "random", "tictactoe", games=4, workers=2)


def test_a_missing_file_and_an_option_are_refused(file):
    with pytest.raises(azero.InputError, match="there is no file"):
        azero.load_player(file.with_name("absent.py"), "tictactoe")
    with pytest.raises(azero.InputError, match="it takes none"):
        azero.load_player(f"{file}:sims=5", "tictactoe")
