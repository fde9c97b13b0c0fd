"""Every command that azero prints for a run can be pasted, and means that run."""

import json
import os
import re
import shlex
import shutil
import signal
from dataclasses import replace
from pathlib import Path

import pytest
import tiny
from hypothesis import given
from hypothesis import strategies as st
from paths import FIXTURES

from azero.games.catalog import make_game
from azero.nets.finding import find_checkpoint
from azero.players.spec import parse_player
from azero.report.findings import Run
from azero.report.repeating import train_again
from azero.runs.commands import as_argument
from azero.runs.config import flatten
from azero.runs.verdict import judge
from azero.store.run_file import read_run_file

NAMES = ["gomoku8", "random", "null", "-x", "x:sims=9", "engine:x", "~", "a b"]
OLD_RUNS = {
    "format-1/run": "gomoku6",
    "format-2/run": "gomoku9",
    "format-2/connect4/run": "connect4",
    "format-2/own-game/run": FIXTURES / "format-2/own-game/nim.py",
    "format-3/run": "gomoku9",
}


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch, workers_here):
    monkeypatch.chdir(tmp_path)


def printed(label, out):
    return shlex.split(re.search(rf"{label}:\s+(?:azero|tensorboard) (.*)", out)[1])


@pytest.mark.parametrize("name", NAMES)
def test_a_run_is_not_taken_for_anything_else(name, cli):
    with tiny.after_save(lambda cycle: signal.raise_signal(signal.SIGINT)):
        stopped = tiny.attempt(f"./{name}", "iterations=2").out
    status, out, _ = cli(*printed("To continue", stopped))
    assert (status, tiny.saved(Path(name)), os.listdir()) == (0, 2, [name])
    assert Path(printed("Watch it", out)[1]).resolve() == Path(name).resolve()
    assert printed("Play it", out)[1] == printed("Measure it", out)[1]
    match = ("--vs", "random", "--games", 2, "--workers", 1, "--json")
    assert json.loads(cli(*printed("Measure it", out), *match)[1])["game"] == "5x5x4"


def test_any_folder_is_spelled_as_itself(tiny_run):
    parts = st.sampled_from(["gomoku8", "rollout", "engine", ":", "c=1", ",", "-", "~", ".py", " "])

    @given(st.lists(st.lists(parts, min_size=1, max_size=4).map("".join), min_size=1, max_size=2))
    def check(names):
        shutil.copytree(tiny_run, folder := Path(*names), dirs_exist_ok=True)
        for options in ({}, {"sims": "0"}):
            word = as_argument(folder) + ":sims=0" * len(options)
            spec = parse_player(word)
            assert (spec.kind, spec.written, word.startswith("-")) == ("net", options, False)
            assert find_checkpoint(spec.who).parent.resolve() == (folder / "nets").resolve()

    check()


def test_a_sweep_with_a_shipped_nets_name_is_compared_as_a_sweep(cli):
    out = tiny.train("gomoku8", "-m", "seed=1,2", "iterations=1").out
    rating = ("--anchor", "random", "--games", 2, "--workers", 1, "--json")
    assert json.loads(cli(*printed("Compare the runs", out), *rating)[1])["seeds"] == 2


def test_a_sweep_over_games_suggests_no_match_between_them():
    out = tiny.train("sweep", "-m", "game.width=5,6", "iterations=1").out
    assert printed("Chart the runs", out) == ["--logdir", "./sweep"]
    assert "Compare the runs" not in out


def old_run(name):
    """As if its user had typed a key that has since been deleted."""
    folder = shutil.copytree(FIXTURES / name, Path("old"))
    record = tiny.record(folder)
    record["overrides"].append("recipe.opening_choices=8")
    (folder / "run.json").write_text(json.dumps(record))
    return folder, read_run_file(folder), make_game(OLD_RUNS[name])


@pytest.mark.parametrize("name", OLD_RUNS)
def test_an_old_runs_verdict_trains_it_on(name, cli):
    folder, record, game = old_run(name)
    command = judge(folder, game, record, tiny.metrics(folder), None).command
    status, out, err = cli(*shlex.split(command)[1:], "monitor.share=0")
    assert (status, tiny.saved(folder)) == (0, 4), err
    changed = set(re.findall(r"Changed: +(?!device)(\S+)", out))
    assert changed <= {"iterations", "monitor.share", "game.code"}  # which was not yet recorded
    assert "opening_choices" not in tiny.net(folder).command


@pytest.mark.parametrize("name", OLD_RUNS)
def test_a_report_trains_an_old_run_again_with_the_settings_that_it_had(name, cli):
    _, record, game = old_run(name)
    purpose, (command,) = train_again(Run("old", record, []), game, Path("again"))
    assert "without recipe.opening_choices" in purpose
    assert cli(*shlex.split(command)[1:], "monitor.share=0")[0] == 0
    then, now = (flatten(each["config"]) for each in (record, tiny.record(Path("again"))))
    learning = ("net", "selfplay", "learner", "recipe")
    keys = [key for key in then.keys() & now.keys() if key.startswith(learning)]
    assert len(keys) > 20
    assert {key: now[key] for key in keys} == {key: then[key] for key in keys}


def test_show_leaves_a_deleted_key_out_of_an_old_nets_command(cli, tiny_run):
    command = "azero train recipe.decided_share=0.5 'monitor.opponents=[5]' recipe.c=2"
    Path("old.safetensors").write_bytes(replace(tiny.net(tiny_run), command=command).to_bytes())
    shown = json.loads(cli("show", "old.safetensors", "--json")[1])["command"]
    assert shown == "azero train 'monitor.opponents=[5]' recipe.c=2"


def test_a_run_that_overran_its_minutes_is_trained_on(cli):
    tiny.train(folder := Path("short"), "minutes=0.000001")
    record, rows = read_run_file(folder), tiny.metrics(folder)
    command = judge(folder, make_game("5x5x4"), record, rows, None).command
    assert cli(*shlex.split(command)[1:])[0] == 0
    assert tiny.saved(folder) > 1
