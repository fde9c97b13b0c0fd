"""Training and playing a user's game, against what docs/own-game.md says of them."""

import itertools
import json
import os
import pickle
import shlex
from collections import namedtuple
from pathlib import Path

import numpy as np
import pytest
import tiny
from boards import identify
from own_games import BLOCKS, NIM, SMALL_HEX, line_of, write_game
from own_nets import EXAMPLE

import azero
from azero.games.from_file.board import GameFault
from azero.store.layout import sweep_runs

ODD_NAME = "it's my game, v2 (${x}).py"


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def attempt(folder, game, *words, **options):
    return tiny.attempt(folder, f"game={game}", *words, without=tiny.GOMOKU_KEYS, **options)


def train(folder, game, *words, **options):
    outcome = attempt(folder, game, *words, **options)
    assert outcome.status == 0, outcome.err
    return outcome


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """A run of a small Hex, with real workers, and the game's file."""
    folder = tmp_path_factory.mktemp("hex")
    file = write_game(folder, SMALL_HEX, name=ODD_NAME)
    out = train(folder / "run", file, "iterations=4", "monitor.share=0.1", processes=True).out
    assert f"azero eval {folder / 'run'} --game {shlex.quote(file)}" in out
    return folder / "run", file


def test_the_examples_run_and_the_net_learns_the_game(cli):
    (_, game), (_, commands), (_, dice), (_, dice_commands), (_, script) = BLOCKS
    Path("nim.py").write_text(game)
    Path("dice.py").write_text(dice)
    for command in commands.splitlines() + dice_commands.splitlines():
        status, _, err = cli(*shlex.split(command)[1:])
        assert (status, "warning" in err) == (0, False), err
    exec(script, {})
    nim = azero.make_game("nim.py")
    net = azero.load_player("runs/nim:sims=0", nim)
    # The player to move wins by leaving a multiple of four.
    for moves, right in [("3 2", "3"), ("3 3", "2"), ("3 3 1", "1"), ("3 3 3", "3"), ("3331", "2")]:
        assert nim.move_name(azero.analyse(net, moves).move) == right


@pytest.mark.parametrize(
    ("old", "new", "advice"),
    [
        ("np.arange(min(3, state[0]))", "np.stack([state * 0, state < 0])[0]", "Give it a tuple"),
        ("min(3, state[0])", "min(len(MOVES), state[0])", "global list"),
        ("state[0] -= move + 1", "state[0] -= np.pad(np.array([move + 1]), 0)[0]", "numpy.pad"),
        ("np.array([12], np.int8)", "[12]", "of type list"),
        ("np.array([12], np.int8)", "np.full(5000, 12, np.int8)", "4,096 bytes"),
    ],
)
def test_the_commonest_slips_get_advice(cli, tmp_path, old, new, advice):
    assert advice in cli("check", write_game(tmp_path, BLOCKS[0][1], old, new))[2]


def test_states_that_differ_in_any_bit_have_different_hashes(tmp_path):
    """The net's cache would otherwise answer for one position with another's outputs."""
    Scratch = namedtuple("Scratch", "codes hashes")
    board = azero.make_game(write_game(tmp_path, BLOCKS[0][1])).backend.new_boards(1)[0]
    scratch, hashes = Scratch(np.zeros(0, int), np.zeros(8, int)), set()
    for board["player"], board["state"][0] in itertools.product((0, 1), range(-128, 128)):
        hashes.add(identify(scratch, board)[0])
    assert len(hashes) == 512


def test_every_verb_takes_the_game(trained, cli, tmp_path):
    run, file = trained
    game = ("--game", file)
    status, out, _ = cli("eval", run, "--vs", "rollout:sims=20", *game, "--games", 4, "--json")
    assert (status, json.loads(out)["games"], json.loads(out)["distinct_games"]) == (0, 4, 4)
    assert cli("eval", "random", "--vs", run, *game, "--games", 2, "--save", "g.txt")[0] == 0
    assert "played  value" in cli("analyze", run, "g.txt", *game)[1]
    assert "played  value" in cli("analyze", run, next((run / "games").iterdir()), *game)[1]
    for player in (run, "rollout"):
        assert "Simulation 3" in cli("analyze", player, "a1", *game, "--trace", 3)[1]
    assert cli("export", run, "net.onnx")[0] == 0
    assert json.loads(cli("analyze", "net.onnx", "a1", *game, "--json")[1])["position"] == "a1"
    assert ODD_NAME in cli("show", run)[1]
    samples = azero.load_samples(run, file)
    assert (samples["to_move"] == (samples["stones"] != 0).sum((1, 2)) % 2).all()


def test_it_is_played_in_the_terminal(trained, azero):
    run, file = trained
    out = azero("play", run, "--game", file, stdin="B2\nb2\nsave g.sgf\nsave g.txt\n").stdout
    assert "Black joins the top row" in out
    assert "\n   2  .  (X)" in out or "\n   2  .   X" in out
    assert "b2 is not legal here" in out
    assert "use .txt" in out and "Saved g.txt" in out


def test_a_checkpoint_never_runs_a_file(trained, cli):
    run, _ = trained
    Path(ODD_NAME).write_text("open('ran', 'w')")
    for words in (["eval", run], ["analyze", run, "-"], ["play", run], ["play", run, "--web"]):
        status, _, err = cli(*words)
        assert (status, "name it, with --game FILE.py" in err) == (2, True)
    assert cli("train", f"init={run}")[0] == cli("brain", run)[0] == 2
    with pytest.raises(azero.InputError, match=r"game='FILE\.py'"):
        azero.load_samples(run)
    assert not Path("ran").exists()


def test_a_run_resumes_exactly_with_a_file_that_has_moved(tmp_path):
    file = write_game(tmp_path, SMALL_HEX)
    train("whole", file, "iterations=4")

    def stop(cycle):
        if cycle == 2:
            raise KeyboardInterrupt

    with tiny.after_save(stop):
        assert attempt("parts", file, "iterations=4").status == 130
    os.rename(file, "moved.py")
    assert "Resuming after cycle 2" in train("parts", "moved.py", "iterations=4").out
    assert tiny.weights("parts") == tiny.weights("whole")


def test_an_edit_is_compiled_and_a_net_of_the_old_rules_is_told_apart(tmp_path, cli, azero):
    file = write_game(tmp_path, NIM)
    train("run", file, "iterations=1")
    write_game(tmp_path, NIM, "return -1", "return 0")
    # Another process, which would find any stale code in the cache.
    done = azero("eval", "run:sims=2", "--vs", "random", "--game", file, "--games", 2, "--json")
    assert json.loads(done.stdout)["draws"] == 2
    assert done.stderr.count("trained on other rules") == 1
    before = tiny.contents(Path("run"))
    status, _, err = attempt("run", file, "iterations=2")
    assert (status, "init=" in err, tiny.contents(Path("run"))) == (2, True, before)
    train("anew", file, "iterations=1", "init=run")
    assert "cannot play" in cli("analyze", "run", "-", "--game", "connect4")[2]


def test_a_sweep_and_a_net_of_the_users_take_the_game(tmp_path, cli):
    file = write_game(tmp_path, SMALL_HEX)
    words = tiny.settings(f"net=resnet,{EXAMPLE}", "iterations=1", without=tiny.GOMOKU_KEYS)
    status, out, err = cli("train", "-m", f"game={file}", *words, "run=sweep")
    assert (status, f"azero eval ./sweep --game {file}" in out) == (0, True), err
    for run in sweep_runs(Path("sweep")):
        assert cli("train", *tiny.record(run)["overrides"], f"run={run}")[0] == 0
        assert cli("analyze", run, "-", "--game", file)[0] == 0
    assert "sweep them separately" in cli("train", "-m", f"game={file},connect4")[2]


def test_the_game_travels_without_its_file(tmp_path):
    file = write_game(tmp_path, NIM)
    sent = pickle.dumps(azero.Position.parse(azero.make_game(file), "3 3"))
    os.remove(file)
    assert pickle.loads(sent).play(2).play(2).winner == "white"


@pytest.mark.parametrize(
    ("old", "new", "cause", "on_line"),
    [
        ("def start():", "def start(:", "", True),
        ("np.array([12], np.int8)", "np.arrray([12])", "AttributeError", True),
        ("def observe(", "def look(", "a function observe(state, player)", False),
        ("def play(state, move, player)", "def play(state, move)", "play(state, move, pl", False),
        ("state[0] -= move + 1", "return [state - move - 1]", "in place", False),
        ("MOVES =", "NAMES =", "it needs MOVES", False),
        ('"2"', '"1"', "its own name", False),
        ('"2"', '"take 2"', "without spaces", False),
        ("np.array([12], np.int8)", "None", "the first state", False),
        ("np.arange(min(3, state[0]))", "np.arange(3) < state[0]", "flatnonzero", False),
        ("np.arange(min(3, state[0]))", "np.arange(1, 4)", "lists 3", False),
        ("return None", "return 0", "over before it starts", False),
        ("return planes", "return planes / 2", "whole numbers", False),
        ("(1, 12, 1)", "(1, 120, 1)", "the limits are", False),
        ("MOVES =", "SYMMETRIES = [([0], [0])]\nMOVES =", "SYMMETRIES[0] must be a pair", False),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, old, new, cause, on_line):
    file = write_game(tmp_path, NIM, old, new)
    status, _, err = attempt("run", file, "iterations=1")
    place = f"{file}, line {line_of(file, new)}" if on_line else f"{file}: "
    assert (status, place in err, cause in err) == (2, True, True), err
    assert len(err) < 700
    assert not Path("run").exists()


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("min(3, state[0]))", "3 if state[0] > 2 else 4)", "lists 3"),
        ("np.arange(min(3, state[0]))", "np.zeros(1 + (state[0] < 9), np.int64)", "lists 1 twice"),
        ("state[0] -= move + 1", "state[int(state[0] < 9)] -= move + 1", "in play: IndexError"),
        ("state[0] -= move + 1", "state[0] = 5", "has not ended after MAX_PLIES = 400"),
    ],
)
def test_a_fault_in_mid_game_stops_a_search_and_a_run_with_its_cause(tmp_path, old, new, cause):
    file = write_game(tmp_path, NIM, old, new)
    with pytest.raises(GameFault, match=cause):
        azero.analyse(azero.load_player("rollout", file))
    status, _, err = attempt("run", file, "iterations=1")
    assert (status, cause in err) == (2, True)
    # The check sees only that a position comes back, which need not stop a run.
    verdict = "seems to have mistakes" if "MAX_PLIES" in cause else "cannot train"
    assert verdict in err


@pytest.mark.parametrize("start", [b"\xef\xbb\xbf", b"# coding: cp1252\r\n# caf\xe9\r\n"])
def test_a_file_saved_on_windows_is_the_same_game(start):
    Path("NIM.PY").write_bytes(start + NIM.replace("\n", "\r\n").encode())
    assert azero.Position.parse(azero.make_game("NIM.PY"), "3333").winner == "white"
