"""Compiled code is never stale, a changed rule is noticed, and an endless loop ends."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import tiny
from numba.core.caching import NullCache
from own_games import NIM, write_game

import azero
from azero.games.from_file.digests import digest_of_compiled
from azero.games.gomoku.fouls import foul_at
from azero.jit.compiled import compiled, sources_digest
from azero.support.user_code import UserCode, run_code

PACKAGE = Path(azero.__file__).parent
READS_A_FILE = """
import collections, enum, json, pathlib, types
DATA = json.loads(pathlib.Path(__file__).with_name("data.json").read_text())
"""


@pytest.mark.parametrize(
    ("definition", "use"),
    [
        ("X = tuple(DATA)", "X[0]"),
        ("X = ((0, tuple(DATA)),)", "X[0][1][0]"),
        ("X = str(DATA)", "len(X)"),
        ("X = DATA[0] == 1", "X"),
        ("X = np.int8(DATA[0])", "X"),
        ("X = np.zeros((DATA[0], 2 // DATA[0]))", "len(X)"),
        ("X = collections.namedtuple('X', 'a')(DATA[0])", "X.a"),
        ("X = enum.IntEnum('X', {'A': DATA[0]})", "X.A.value"),
        ("X = types.ModuleType('mine'); X.a = DATA[0]", "X.a"),
        ("def x(a=DATA[0]): return a", "x()"),
        ("def make(a): return lambda: a\nx = make(DATA[0])", "x()"),
    ],
)
def test_no_constant_of_any_type_goes_stale(tmp_path, definition, use):
    source = NIM.replace("move + 1", f"move + {use}") + READS_A_FILE + definition
    code, digests = UserCode(str(tmp_path / "game.py"), source.encode()), []
    for number in (1, 2, 1):
        (tmp_path / "data.json").write_text(f"[{number}]")
        digests.append(digest_of_compiled(code, run_code.__wrapped__(code)))
    assert digests[0] == digests[2] != digests[1]


def test_check_counts_anew_when_a_file_of_constants_changes(azero, tmp_path):
    source = NIM.replace("min(3,", "min(TAKES[0],") + READS_A_FILE + "TAKES = tuple(DATA)"
    game = write_game(tmp_path, source)
    for most in (2, 3):
        (tmp_path / "data.json").write_text(f"[{most}]")
        assert (
            json.loads(azero("check", game, "--depth", 2, "--json").stdout)["perft"][1] == most**2
        )


@pytest.mark.parametrize(
    ("name", "is_read"),
    [
        ("nets/lines/fixed_point.py", True),
        ("nets/lines/windows.py", True),
        ("nets/lines/model.py", True),
        ("games/points.py", True),
        ("cli/main.py", False),
    ],
)
def test_the_cache_follows_every_file_that_compiled_code_can_read(tmp_path, name, is_read):
    copy = shutil.copytree(
        PACKAGE, tmp_path / "azero", ignore=shutil.ignore_patterns("__pycache__")
    )
    with (copy / name).open("a") as file:
        file.write("SCALE = 1\n")
    assert (sources_digest(copy) != sources_digest(PACKAGE)) == is_read


def test_compiled_code_calls_its_own_copy_of_a_function_that_the_process_has_already():
    """Two copies round differently, so a first run would not agree with one from the cache."""
    board = azero.make_game("renju15").backend.new_boards(1)[0]
    uncached = compiled(foul_at.py_func)
    uncached._cache = NullCache()
    uncached(board, 0)
    (code,) = uncached.inspect_llvm().values()
    assert re.search(r"^define internal .*_judge", code, re.MULTILINE)
    assert not re.search(r"^define linkonce_odr ", code, re.MULTILINE)


def test_a_changed_rule_that_random_games_miss_is_noticed_and_a_comment_is_not(tmp_path):
    def resume(source, cycles):
        words = (f"game={write_game(tmp_path, source)}", f"iterations={cycles}")
        return tiny.attempt(tmp_path / "run", *words, without=tiny.GOMOKU_KEYS)

    rare = NIM.replace(
        "        return -1\n", "        return -1\n    if state[0] > 12:\n        return 0\n"
    )
    assert resume(rare, 1).status == 0
    commented = rare.replace(
        "def play(state, move, player):", '# Why\ndef play(state, move, player):\n    """Takes."""'
    )
    assert resume(commented + "\n\ndef draw(state):\n    return 'x'\n", 2).status == 0
    status, _, err = resume(rare.replace("return 0", "return -1"), 3)
    assert (status, "its rules has changed" in err) == (2, True)


@pytest.mark.parametrize(
    "loop", ["while state[0] == 5:", "for _ in range(10**15 * (state[0] == 5)):"]
)
def test_an_endless_loop_ends_and_names_its_line(cli, tmp_path, loop):
    source = NIM.replace(
        "move + 1\n", f"move + 1\n    {loop}\n        state[0] = max(state[0], 5)\n"
    )
    line = source.splitlines().index(f"    {loop}") + 1
    status, out, _ = cli("check", write_game(tmp_path, source))
    assert (
        status,
        f"line {line}, in play: RuntimeError: this loop has not ended" in " ".join(out.split()),
    ) == (
        1,
        True,
    )


@pytest.mark.parametrize("calls", ["countdown", "other"])
def test_a_game_with_recursion_also_runs_in_the_next_process(tmp_path, calls):
    """Numba cannot cache mutual recursion, nor a recursion that begins with a constant."""
    recursion = (
        f"def countdown(n):\n    if n <= 0:\n        return -1\n    return {calls}(n - 1)\n"
        "def other(n):\n    if n <= 0:\n        return -1\n    return countdown(n - 1)\n"
    )
    file = write_game(tmp_path, NIM.replace("return -1", "return countdown(3)") + recursion)
    script = f"import azero; print(azero.Position({file!r}, '3333').winner)"
    for _ in range(2):
        assert subprocess.check_output([sys.executable, "-c", script], text=True) == "white\n"
