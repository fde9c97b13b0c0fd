"""A game's options in a run: typed, remembered, swept, and in the commands that azero prints."""

import json
import re
import shlex
from pathlib import Path

import pytest
import tiny
from plain_games import write_race

import azero
from azero.report.findings import Run
from azero.report.repeating import train_again
from azero.runs.composing import compose
from azero.runs.hydra_app import for_hydra
from azero.runs.verdict import judge
from azero.store.run_file import read_run_file

QUICKLY = ("--games", 2, "--workers", 1, "--json")


@pytest.fixture(autouse=True)
def _beside_the_game(tmp_path, monkeypatch, workers_here):
    monkeypatch.chdir(tmp_path)
    write_race(tmp_path)


def attempt(folder, *words):
    return tiny.attempt(folder, *words, without=tiny.GOMOKU_KEYS)


def train(folder, *words):
    return tiny.train(folder, *words, without=tiny.GOMOKU_KEYS).out


def options_of(folder):
    return tiny.record(Path(folder))["config"]["game"].get("options")


def games_in(out):
    return {json.loads(line)["game"] for line in out.splitlines()}


@pytest.mark.parametrize(
    ("words", "name"),
    [
        ("game=pig:GOAL=10", "pig:GOAL=10"),
        ("game=pig game.options.GOAL=10", "pig:GOAL=10"),
        ("game=pig:GOAL=20 game.options.GOAL=10", "pig:GOAL=10"),
        ("game=race.py:GOAL=7,DELAY=1e-06", "race.py:GOAL=7,DELAY=1e-06"),
        ("game=openspiel:tic_tac_toe", "openspiel:tic_tac_toe"),
        ("game=openspiel:hex:board_size=3,swap=true", "openspiel:hex:board_size=3,swap=true"),
        ("game=openspiel:hex:string_rep=explicit", "openspiel:hex:string_rep=explicit"),
    ],
)
def test_options_follow_a_colon_or_are_keys(words, name):
    if "openspiel" in name:
        pytest.importorskip("pyspiel")
    assert compose(for_hydra(words.split())).rules == azero.make_game(name)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("game=pig:GAOL=10", "GOAL"),
        ("game=pig GOAL=10", "did you mean game.options.GOAL"),
        ("game=pig game.GOAL=10", "did you mean game.options.GOAL"),
        ("-m game=pig:GOAL=10,20", "To sweep one, write it apart"),
        ("game=pig game.options.GOAL=10,20", "add --multirun"),
        ("game=pig game.options.GOAL=[10]", "use a number, true, false or text"),
        ("game=gomoku8 game.options.SIDE=9", "option"),
        ("-m game=pig,openspiel:pig", "sweep them separately"),
    ],
)
def test_a_mistake_in_them_is_refused(words, message):
    status, _, err = attempt("run", *words.split())
    assert (status, message in err, Path("run").exists()) == (2, True, False), err


@pytest.mark.parametrize(
    ("game", "options", "again"),
    [
        ("pig", {"GOAL": 10}, []),
        ("race.py", {"GOAL": 7}, ["game=race.py"]),
        ("openspiel:hex", {"board_size": 3}, []),
    ],
)
def test_a_run_and_its_nets_remember_them(game, options, again, cli):
    if "openspiel" in game:
        pytest.importorskip("pyspiel")
    [(key, value)] = options.items()
    name, run = f"{game}:{key}={value}", Path("run")
    train(run, f"game={name}", "iterations=1")
    train(run, *again, "iterations=2")
    train(run, f"game={game}", "iterations=3")
    assert (tiny.saved(run), options_of(run)) == (3, options)

    status, _, err = attempt(run, f"game={game}:{key}={value + 1}", "iterations=4")
    assert (status, f"it has game.options.{key}={value}" in err) == (2, True), err
    named = [word for each in again for word in ("--game", game)]
    assert games_in(cli("eval", "run:sims=0", "--vs", "random", *named, *QUICKLY)[1]) == {name}
    assert len(azero.load_samples(run, game)["policy"]) > 0

    record, rules = read_run_file(run), azero.make_game(name)
    assert cli(*shlex.split(judge(run, rules, record, [], None).command)[1:])[0] == 0
    for command in train_again(Run("run", record, []), rules, Path("again")).lines:
        assert cli(*shlex.split(command)[1:])[0] == 0
    assert (tiny.weights(Path("again")) != {}, options_of("again")) == (True, options)


def test_an_option_cannot_be_added_to_a_run():
    train("run", "game=race.py", "iterations=1")
    status, _, err = attempt("run", "game=race.py:GOAL=7", "iterations=2")
    assert (status, "it began without that option" in err) == (2, True), err


def test_a_run_with_other_options_is_no_data():
    train("run", "game=race.py:GOAL=30", "iterations=2")
    train("same", "game=race.py:GOAL=30", "data=run", "iterations=1")
    status, _, err = attempt("other", "game=race.py:GOAL=31", "data=run", "iterations=1")
    assert (status, "is not a run of race.py:GOAL=31" in err) == (2, True), err


@pytest.mark.parametrize("game", ["race.py", "pig"])
def test_a_sweep_over_an_option_is_rated_one_value_at_a_time(game, cli):
    words = ("-m", f"game={game}", "game.options.GOAL=7,10")
    train("sweep", *words, "iterations=1")
    out = train("sweep", *words, "iterations=2")
    runs = {goal: Path(f"sweep/game.options.GOAL={goal}") for goal in (7, 10)}
    assert all((tiny.saved(r), options_of(r)) == (2, {"GOAL": g}) for g, r in runs.items())

    commands = re.findall("Compare the runs: azero (.*)", out)
    rated = [cli(*shlex.split(each), "--anchor", "random", *QUICKLY)[1] for each in commands]
    assert list(map(games_in, rated)) == [{f"{game}:GOAL=10"}, {f"{game}:GOAL=7"}]
    status, _, err = cli("eval", "sweep", "--game", game)
    assert (status, f"--game {game}:GOAL=7" in err) == (2, True), err
    status, _, err = cli("eval", runs[7], "--vs", runs[10], "--game", game)
    assert (status, "trained with different options" in err) == (2, True), err


def test_a_flat_net_resumes_with_every_setting_that_it_had():
    train("run", "game=pig:GOAL=10", "net.flat=true", "iterations=1")
    written = tiny.record(Path("run"))["config"]["net"]
    assert written["flat"] and read_run_file(Path("run"))["config"]["net"] == written
    assert "Resuming" in train("run", "game=pig:GOAL=10", "iterations=2")
