"""A run keeps its own settings, and a setting changes only itself."""

import json
import shlex
import shutil

import pytest
import tiny
from own_games import NIM, write_game

from azero.nets.finding import find_checkpoint, shipped_names
from azero.nets.loading import load_checkpoint
from azero.runs.composing import compose
from azero.runs.config import flatten
from azero.runs.folder.history import periods
from azero.runs.hydra_app import Source, for_hydra
from azero.search.forest import Settings

pytestmark = pytest.mark.usefixtures("workers_here")
FIRST = ("iterations=3", "seed=7", "learner.rate=0.0005", "recipe.c=2")


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    tiny.train(folder := tmp_path_factory.mktemp("finished"), *FIRST)
    return folder


@pytest.fixture
def run(finished, tmp_path):
    return shutil.copytree(finished, tmp_path / "run")


def settings(run):
    return flatten(tiny.record(run)["config"]) | {"run": None}


def config_of(*words, folder=None):
    return compose(for_hydra(words), Source(folder and str(folder)))


def test_naming_only_the_folder_changes_nothing(cli, run):
    before = tiny.contents(run)
    assert "spent its budget" in cli("train", f"run={run}")[1]
    assert tiny.contents(run) == before


@pytest.mark.parametrize("presets", [[], ["game=tictactoe", "recipe=fast", "device=cpu"]])
def test_only_typed_keys_change(cli, run, presets):
    before = settings(run)
    assert cli("train", f"run={run}", *presets, "iterations=4", "selfplay.sims=9")[0] == 0
    assert settings(run) == before | {"iterations": 4, "selfplay.sims": 9}
    assert {"seed", "learner.reuse", "selfplay.sims"} <= set(tiny.record(run)["typed"])


def test_another_budget_or_recipe_replaces_the_old_one(run):
    config = config_of(f"run={run}", "minutes=9", "recipe=alphazero")
    assert (config.minutes, config.iterations, config.recipe.c, config.seed) == (9, None, 1.25, 7)


def test_a_preset_that_has_changed_since_does_not_change_its_run(cli, tmp_path):
    words = ("game=connect4", "iterations=1")
    tiny.train(tmp_path, *words, without=tiny.GOMOKU_KEYS)
    record = tiny.record(tmp_path)
    record["config"]["selfplay"]["opening_stones"] = 3  # as if the preset had said so then
    (tmp_path / "run.json").write_text(json.dumps(record))
    for again in (words, ()):
        config = config_of(f"run={tmp_path}", *again)
        assert (config.selfplay.opening_stones, config.rules.name) == (3, "connect4")


def test_settings_under_which_no_cycle_finished_are_not_recorded(cli, run):
    before = tiny.record(run)
    assert cli("train", f"run={run}", "iterations=5", "learner.rate=1e30")[0] == 1
    assert tiny.record(run) == before


def test_a_folder_names_neither_a_file_to_run_nor_a_cluster(cli, run, tmp_path):
    record = tiny.record(run)
    record["config"]["ray"]["address"] = "127.0.0.1:1"
    (run / "run.json").write_text(json.dumps(record))
    assert "ray.address=null" in cli("train", f"run={run}")[2]
    assert cli("train", f"run={run}", "ray.address=null", "iterations=4")[0] == 0

    game, own = write_game(tmp_path, NIM), tmp_path / "own"
    tiny.train(own, f"game={game}", "iterations=1", without=tiny.GOMOKU_KEYS)
    assert "game=FILE.py" in cli("train", f"run={own}")[2]
    assert cli("train", f"run={own}", f"game={game}", "iterations=2")[0] == 0


def test_the_last_net_of_every_budget_stays(cli, run):
    for budget in (8, 9, 60):
        cli("train", f"run={run}", f"iterations={budget}")
    assert {3, 8, 9, 60} <= set(tiny.cycles(run / "nets"))
    assert len(tiny.cycles(run / "nets")) <= 23


def test_the_report_and_the_checkpoint_tell_which_cycles_had_which(cli, run, tmp_path, monkeypatch):
    cli("train", f"run={run}", "iterations=5", "learner.rate=0.002")
    found = [(p.first, p.last, p.settings["learner.rate"]) for p in periods(tiny.record(run), 5)]
    assert found == [(1, 3, 0.0005), (4, 5, 0.002)]

    monkeypatch.chdir(tmp_path)
    for command in tiny.net(run).command.split(" && "):
        assert cli(*shlex.split(command)[1:])[0] == 0
    assert tiny.weights(tmp_path / "RUN") == tiny.weights(run)

    monkeypatch.setattr("azero.report.findings.CLIMB_SECONDS", 0)
    assert cli("report", run, "page.html", "--games", 2, "--workers", 1)[0] == 0
    assert (
        "<td>4 to 5</td><td>iterations=5 learner.rate=0.002" in (tmp_path / "page.html").read_text()
    )


def test_a_switch_changes_only_itself():
    usual = flatten(config_of("game=gomoku15").recorded())
    switches = {"recipe.tactics": False, "recipe.threat_planes": False}
    changed = config_of("game=gomoku15", *(f"{key}=false" for key in switches))
    assert flatten(changed.recorded()) == usual | switches


def test_an_inherited_preset_keeps_its_sizes(tmp_path):
    (tmp_path / "game").mkdir()
    preset = "# @package _global_\ndefaults: [gomoku15, _self_]\ngame: {width: 13}\n"
    (tmp_path / "game/mine.yaml").write_text(preset)
    for net in ("net=lines", "net=resnet"):
        mine = flatten(config_of("game=mine", net, folder=tmp_path).recorded())
        assert mine == flatten(config_of("game=gomoku15", net).recorded()) | {"game.width": 13}


def test_the_textbook_recipe_has_the_textbooks_search_with_either_net():
    config = config_of("game=gomoku15", "recipe=alphazero", "net=lines")
    resnet = config_of("game=gomoku15", "recipe=alphazero", "net=resnet")
    assert config.self_play().search == resnet.self_play().search
    assert config.self_play().search.logit_gap == Settings().logit_gap == 0
    assert config_of("game=gomoku15", "recipe=alphazero").net.kind == "resnet"


@pytest.mark.parametrize("name", shipped_names())
def test_a_shipped_nets_command_would_train_such_a_net(name):
    net = load_checkpoint(find_checkpoint(name))
    config = config_of(*shlex.split(net.command.split(" && ")[0])[2:])
    assert (config.rules, config.shape) == (net.game, net.shape)


@pytest.mark.parametrize("above", ["---\n", "# Mine\n", "\ufeff"])
@pytest.mark.parametrize("body", ["defaults:\n  - override /game: gomoku9\n", "iterations: 5\n"])
def test_a_misplaced_package_line_is_named(cli, tmp_path, above, body):
    (tmp_path / "experiment").mkdir()
    (tmp_path / "experiment/mine.yaml").write_text(f"{above}# @package _global_\n{body}", "utf-8")
    status, _, err = cli("train", "--config-dir", tmp_path, "+experiment=mine")
    assert (status, "mine.yaml: its `# @package` line must come first" in err) == (2, True)
