"""`scripts/fixed_data.py`, from recording games to the match."""

import re
import subprocess
import sys
from pathlib import Path

SCRIPT = Path(__file__).parents[1] / "scripts/fixed_data.py"


def bench(*words):
    command = [sys.executable, SCRIPT, *words, "game=gomoku15"]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def test_a_net_fitted_to_recorded_games_predicts_the_held_out_ones(tmp_path):
    bench("record", tmp_path, "selfplay.games=8", "selfplay.sims=8", "--positions", "2000")
    small = ("net.blocks=1", "learner.batch=32", "--budget", "sims=4")
    out = bench("fit", tmp_path, *small, "--samples", "5000", "--games", "2")
    assert float(re.search(r"policy loss ([\d.]+)", out)[1]) < 3.5  # a flat policy gets about 5
    assert re.search(r"Match: +score", out)
    assert (tmp_path / "fitted.safetensors").is_file()
