"""What people expect of any Hydra program."""

import subprocess
from pathlib import Path

import pytest
import tiny
import yaml

EXPERIMENT = """# @package _global_
defaults:
  - override /recipe: alphazero
iterations: 1
learner: { weight_decay: 0.5 }
selfplay:
  opening_stones: ${net.blocks}
"""


@pytest.fixture(autouse=True)
def _with_configs_of_ones_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {
        "experiment/mine.yaml": EXPERIMENT,
        "experiment/typo.yaml": "# @package _global_\nlearner: { rat: 1 }\n",
        "experiment/broken.yaml": "learner: {\n",
        "experiment/seeds.yaml": "# @package hydra.sweeper\nparams: { seed: '4,5' }\n",
        "game/wide.yaml": "# @package _global_\ndefaults: [gomoku8, _self_]\ngame: { width: 11 }\n",
        "root.yaml": "defaults: [train, _self_]\nseed: 7\n",
        "bare.yaml": "seed: 7\n",
    }
    for name, text in files.items():
        Path("my configs", name).parent.mkdir(parents=True, exist_ok=True)
        Path("my configs", name).write_text(text)


@pytest.fixture
def printed(cli):
    def run(*words):
        status, out, err = cli("train", "--config-dir", "my configs", *words)
        assert status == 0, err
        return yaml.safe_load(out)

    return run


def test_an_experiment_trains_and_its_recorded_command_continues_it():
    tiny.train("run", "--config-dir", "my configs", "+experiment=mine")
    record = tiny.record(Path("run"))
    config = record["config"]
    assert (config["recipe"]["search"], config["learner"]["weight_decay"]) == ("puct", 0.5)
    assert (config["selfplay"]["opening_stones"], tiny.saved(Path("run"))) == (1, 1)
    out = tiny.train("run", *record["overrides"], "iterations=2").out
    assert [line for line in out.splitlines() if "Changed" in line] == [
        "Changed:    iterations was 1, and is now 2"
    ]


def test_settings_are_printed_as_hydra_prints_them(printed):
    assert printed("game=wide", "--cfg", "job", "--resolve")["game"]["width"] == 11
    assert printed("--config-name", "root", "-c", "job")["seed"] == 7
    assert printed("+experiment=mine", "minutes=3", "--cfg", "job")["iterations"] is None
    assert printed("--cfg", "job", "-p", "learner.weight_decay", "+experiment=mine") == 0.5
    assert set(printed("--cfg", "hydra", "--resolve")) == {"hydra"}
    assert {"hydra", "game"} <= set(printed("--cfg", "all"))
    assert (
        printed("--cfg", "hydra", "-p", "hydra.launcher", "hydra/launcher=joblib")["n_jobs"] == -1
    )
    assert printed("init=gomoku15-resnet", "--cfg")["net"]["channels"] == 48


def test_info_lists_the_search_path(azero):
    done = azero("train", "-cd", "my configs", "--info", "searchpath")
    assert (done.returncode, "my configs" in done.stdout) == (0, True)


@pytest.mark.parametrize(
    ("word", "cause"),
    [
        ("+experiment=typo", "learner.rat"),
        ("+experiment=broken", "broken.yaml"),
        ("+experiment=other", "use broken, mine"),
        ("experiment=mine", "+experiment=mine"),
        ("--config-name=bare", "- train"),
    ],
)
def test_a_mistake_in_ones_own_files_is_named(cli, word, cause):
    status, out, err = cli("train", "--config-dir", "my configs", word)
    assert (status, out, cause in err, err.count("\n")) == (2, "", True, 1), err


def test_a_sweep_takes_a_glob_and_values_from_a_file():
    words = ("-m", "-cd", "my configs", "+experiment=seeds", "recipe=glob(*)", "iterations=1")
    tiny.train("sweep", *words)
    assert sorted(path.parent.name for path in Path("sweep").glob("*/run.json")) == [
        f"recipe={recipe},seed={seed}" for recipe in ("alphazero", "fast") for seed in (4, 5)
    ]


def test_the_joblib_launcher():
    words = ("-m", "hydra/launcher=joblib", "hydra.launcher.n_jobs=2", "seed=1,2", "iterations=1")
    done = subprocess.run(tiny.command("sweep", *words), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    tiny.train("alone", "seed=2", "iterations=1")
    assert tiny.weights(Path("sweep/seed=2")) == tiny.weights(Path("alone"))


def test_the_optuna_sweeper_maximises_strength():
    words = ("hydra/sweeper=optuna", "hydra.sweeper.n_trials=3", "hydra.sweeper.sampler.seed=0")
    space = ("learner.rate=tag(log,interval(0.0001,0.03))", "selfplay.sims=range(4,9)")
    out = tiny.train("sweep", "-m", *words, *space, "iterations=2").out
    scores = [float(line.split()[4]) for line in out.splitlines() if "alone scores" in line]
    best = yaml.safe_load(Path("sweep/optimization_results.yaml").read_text())
    assert len(scores) == 3 and min(scores) < best["best_value"] == pytest.approx(max(scores))
    rates = [tiny.record(run)["config"]["learner"]["rate"] for run in Path("sweep").glob("trial-*")]
    assert best["best_params"]["learner.rate"] in rates


@pytest.mark.parametrize(
    "change",
    [
        "learner.weight_decay=1",
        "learner.policy_weight=3",
        "learner.value_weight=0",
        "selfplay.temperature=0.01",
        "selfplay.final_temperature=5",
    ],
)
def test_each_of_these_keys_has_an_effect(change):
    for folder, words in (("usual", ()), ("changed", (change,))):
        tiny.train(folder, "recipe=alphazero", "iterations=1", *words)
    assert tiny.weights(Path("usual")) != tiny.weights(Path("changed"))
