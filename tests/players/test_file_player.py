"""A user's Python file as a player, in each verb."""

import json
import os
import re
import shlex
import shutil
import sys
from contextlib import ExitStack

import pytest
import tiny
from own_nets import EXAMPLE
from paths import ROOT

import azero
from azero.support.user_code import read_code, running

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


@pytest.mark.parametrize("workers", [1, 2])
def test_what_its_children_and_c_print_does_not_spoil_json(file, azero, workers):
    file.write_text(
        "import ctypes, os, sys\n"
        "os.system('echo loading')\n"
        "def move(position):\n"
        "    os.system('echo child')\n"
        "    sys.__stdout__.write('original\\n')\n"
        "    ctypes.CDLL('ucrtbase' if os.name == 'nt' else None).puts(b'native')\n"
        "    return min(position.legal_moves())\n"
    )
    options = ("--game", "tictactoe", "--games", 2, "--workers", workers, "--json")
    done = azero("eval", file, "--vs", "random", *options)
    assert json.loads(done.stdout)["games"] == 2
    assert {"loading", "child", "original", "native"} <= set(done.stderr.split())


def test_output_comes_back_after_two_threads_have_overlapped(file, capfd):
    """As on the board. The thread that began first also ends first."""
    code, first, second = read_code(str(file)), ExitStack(), ExitStack()
    first.enter_context(running(code))
    second.enter_context(running(code))
    first.close()
    os.write(1, b"during")
    second.close()
    os.write(1, b"after ")
    print("all", end="")
    assert capfd.readouterr() == ("after all", "during")


def bot_with_a_helper(folder, pick, helper="helper"):
    (path := folder / f"{helper.replace('.', '/')}.py").parent.mkdir(parents=True)
    path.write_text("from choice import pick")
    (folder / "choice.py").write_text(f"pick = {pick}")
    (folder / "bot.py").write_text(
        f"def move(p):\n    import {helper}\n    return {helper}.pick(p.legal_moves())"
    )
    return folder / "bot.py"


@pytest.mark.parametrize("helper", ["helper", "lib.helper"])
def test_each_file_imports_its_own_neighbours(tmp_path, helper):
    bots = [bot_with_a_helper(tmp_path / pick, pick, helper) for pick in ("min", "max")]
    players = [azero.load_player(bot, "tictactoe") for bot in bots]
    assert [azero.analyse(player).move for player in 2 * players] == [0, 8, 0, 8]
    assert not {helper, "choice"} & sys.modules.keys()


def test_a_worker_imports_the_neighbours_too(tmp_path):
    low, high = (bot_with_a_helper(tmp_path / pick, pick) for pick in ("min", "max"))
    functions = (lambda p: min(p.legal_moves()), lambda p: max(p.legal_moves()))
    matches = [
        azero.play_match(*two, "gomoku6", games=4, workers=2) for two in ((low, high), functions)
    ]
    from_files, from_functions = ([game.final for game in match.results] for match in matches)
    assert from_files == from_functions


def test_the_helper_of_the_calling_program_is_not_taken_for_a_neighbour(tmp_path, azero):
    """`python -m` puts the current folder on the path, as a script does its own."""
    old = bot_with_a_helper(tmp_path / "old", "max")
    (tmp_path / "choice.py").write_text("pick = min")
    assert (
        json.loads(azero("analyze", old, "-", "--game", "tictactoe", "--json").stdout)["move"]
        == "c3"
    )


def test_a_neighbour_hides_no_library(tmp_path):
    for name in ("colorsys", "tabulate", "numpy"):
        (tmp_path / f"{name}.py").write_text("raise SystemExit")
    (file := tmp_path / "bot.py").write_text(f"import colorsys, tabulate, numpy\n{LOWEST}")
    assert azero.analyse(file, game="tictactoe").move == 0


def test_a_mistake_in_a_neighbour_names_that_file(tmp_path):
    with pytest.raises(azero.InputError, match=r"choice\.py, line 1: "):
        azero.analyse(bot_with_a_helper(tmp_path / "bot", "(min"), game="tictactoe")


@pytest.mark.parametrize(
    "line",
    [
        "raise ValueError(CODES)",
        "raise SyntaxError(CODES)",
        "raise __import__('azero').InputError(CODES)",
        "raise type(CODES, (Exception,), {})",
        "return type('Move', (), {'__repr__': lambda _: CODES})()",
    ],
)
def test_escape_codes_in_its_error_stay_text(file, line):
    file.write_text(f"CODES = 'a\\x1b[2J\\x9b\\rb'\ndef move(position):\n    {line}")
    with pytest.raises(azero.InputError, match=r"a \[2J  b") as caught:
        azero.analyse(file, game="tictactoe")
    assert str(caught.value).isprintable()


def test_no_error_of_a_command_can_steer_the_terminal(cli):
    status, _, err = cli("analyze", "a\x1b[2J.py", "-", "--game", "tictactoe")
    assert (status, "a [2J.py" in err) == (2, True)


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
        ("def move():\n    pass", r"cannot call move\(\).*It gets the position"),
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
    with pytest.raises(azero.InputError, match="unexpected keyword argument 'sims'"):
        azero.load_player(f"{file}:sims=5", "tictactoe")


@pytest.mark.parametrize(
    "source",
    ["from layers import Net", "def Net(sizes):\n    import layers\n    return layers.Net(sizes)"],
    ids=["at the top", "as it is built"],
)
def test_a_net_imports_its_neighbours_as_a_player_does(tmp_path, source):
    shutil.copyfile(EXAMPLE, tmp_path / "layers.py")
    (net := tmp_path / "net.py").write_text(source)
    tiny.train(tmp_path / "run", f"net={net}", "iterations=1")
    assert type(azero.load_module(tmp_path / "run", net=net).net).__module__ == "layers"


def test_its_options_are_arguments_of_move(tmp_path, cli):
    (path := tmp_path / "nth.py").write_text(
        "def move(position, nth=0, back=False, book=''):\n"
        "    assert (type(nth), type(back), book) in [(int, bool, ''), (int, bool, 'a/b.txt')]\n"
        "    return position.legal_moves()[::-1 if back else 1][nth]"
    )
    for options, wanted in (("", 0), (":nth=3", 3), (":back=true,nth=1,book=a/b.txt", 7)):
        assert azero.analyse(f"{path}{options}", game="tictactoe").move == wanted
    with pytest.raises(azero.InputError, match="unexpected keyword argument 'level'"):
        azero.load_player(f"{path}:level=3", "tictactoe")
    words = ["--game", "tictactoe", "--games", 2, "--json"]
    row = json.loads(cli("eval", f"{path}:nth=0", "--vs", f"{path}:nth=-1", *words)[1])
    assert row["differences"] == {"nth": ["0", "-1"]}
