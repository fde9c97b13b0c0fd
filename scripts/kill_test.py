"""Kill one run at random moments, and check that it ends with the weights of one left alone.

One kill in five falls during start-up. The others fall within two cycles of the first new save.
"""

import argparse
import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from azero.net.checkpoint import load_checkpoint
from azero.net.finding import NETS, by_cycle, find_checkpoint
from azero.system import PARTIAL
from azero.training.folder import METRICS
from azero.training.saves import REPLAY, SAVES

SETTINGS = (
    "game=gomoku6 net.blocks=1 net.channels=8 selfplay.games=8 selfplay.sims=8 learner.batch=32 "
    "learner.window=500 monitor.share=0 device=cpu device.workers=1"
)
CYCLES_PER_KILL = 5  # more than a start can finish, so that the run outlasts the kills


def start(run: Path, cycles: int) -> subprocess.Popen[str]:
    words = [*SETTINGS.split(), f"iterations={cycles}", f"run={run}"]
    return subprocess.Popen(
        [sys.executable, "-m", "azero", "train", *words],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )


def newest(run: Path, subfolder: str) -> int:
    return max(by_cycle(run / subfolder), default=0)


def await_save(run: Path, process: subprocess.Popen[str]) -> None:
    before = newest(run, SAVES)
    while newest(run, SAVES) == before and process.poll() is None:
        time.sleep(0.005)


def finish(process: subprocess.Popen[str]) -> None:
    output = process.communicate()[0]
    if process.returncode:
        sys.exit(f"FAILED: a run ended with status {process.returncode}:\n{output}")


def outcome(run: Path) -> tuple[dict[str, bytes], list[tuple[int, float]]]:
    """The final weights, and each cycle's loss."""
    weights = load_checkpoint(find_checkpoint(str(run))).weights
    rows = map(json.loads, (run / METRICS).read_text().splitlines())
    return (
        {name: weight.tobytes() for name, weight in weights.items()},
        [(row["cycle"], row["loss/policy"]) for row in rows],
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=50)
    parser.add_argument("--seed", type=int, default=0, help="for the moments of the kills")
    args = parser.parse_args()
    rng, cycles = random.Random(args.seed), CYCLES_PER_KILL * max(args.kills, 4)

    with tempfile.TemporaryDirectory() as folder:
        alone, killed = Path(folder, "alone"), Path(folder, "killed")
        began, process = time.monotonic(), start(alone, cycles)
        await_save(alone, process)
        start_up = time.monotonic() - began
        finish(process)
        cycle_time = (time.monotonic() - began - start_up) / cycles

        mid_save = 0
        for kill in range(1, args.kills + 1):
            before, process = newest(killed, SAVES), start(killed, cycles)
            if training := rng.random() > 0.2:
                await_save(killed, process)
            deadline = time.monotonic() + rng.uniform(0, 2 * cycle_time if training else start_up)
            while time.monotonic() < deadline and newest(killed, SAVES) < before + 4:
                time.sleep(0.001)
            if process.poll() is not None:
                sys.exit(f"FAILED: the run ended before kill {kill}:\n{process.communicate()[0]}")
            process.kill()
            output = process.communicate()[0]  # returns only once the worker has gone too
            saved = newest(killed, SAVES)
            resumed = not (training and before) or f"Resuming after cycle {before}:" in output
            if saved < before or not resumed or "warning" in output:
                sys.exit(f"FAILED: it did not resume from cycle {before}:\n{output}")
            ahead = max(newest(killed, REPLAY), newest(killed, NETS)) > saved
            mid_save += saved > before and (ahead or any(killed.glob(f"*/.*{PARTIAL}")))
            print(f"kill {kill}: saved up to cycle {saved}", flush=True)
        finish(start(killed, cycles))
        if outcome(killed) != outcome(alone):
            sys.exit("FAILED: the killed run's weights or losses differ")
    print(f"{args.kills} kills, {mid_save} mid-save, {cycles} cycles: the same weights and losses")


if __name__ == "__main__":
    main()
