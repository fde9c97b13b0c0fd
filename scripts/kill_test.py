"""Kill one run at random moments, and check that it ends with the weights of one left alone.

One kill in five falls during start-up. The others fall within two cycles of the first new save.
"""

import argparse
import importlib
import json
import multiprocessing
import os
import random
import sys
import tempfile
import time
from pathlib import Path

from azero.cli import main as cli
from azero.nets.finding import find_checkpoint
from azero.nets.loading import load_checkpoint
from azero.runs.folder.saves import METRICS, REPLAY, SAVES
from azero.store.layout import NETS, by_cycle
from azero.support.system import PARTIAL

SETTINGS = (
    "game=gomoku6 net.blocks=1 net.channels=8 selfplay.games=8 selfplay.sims=8 learner.batch=32 "
    "learner.window=500 monitor.share=0 device=cpu device.workers=1"
)
CYCLES_PER_KILL = 5  # more than a start can finish, so that the run outlasts the kills


class Start:
    """`azero train` in a forked process, which spares each start the seconds that imports take."""

    def __init__(self, run: Path, cycles: int) -> None:
        words = ["train", *SETTINGS.split(), f"iterations={cycles}", f"run={run}"]
        self._reader, writer = os.pipe()

        def train() -> None:
            for stream in (1, 2):
                os.dup2(writer, stream)
            sys.stdout = sys.stderr = os.fdopen(writer, "w", buffering=1, encoding="utf-8")
            sys.exit(cli.main(words))

        self.process = multiprocessing.get_context("fork").Process(target=train)
        self.process.start()
        os.close(writer)

    def output(self) -> str:
        """Returns only once the run's worker has gone too."""
        with open(self._reader, encoding="utf-8", errors="replace") as pipe:
            text = pipe.read()
        self.process.join()
        return text


def newest(run: Path, subfolder: str) -> int:
    return max(by_cycle(run / subfolder), default=0)


def await_save(run: Path, start: Start) -> None:
    before = newest(run, SAVES)
    while newest(run, SAVES) == before and start.process.is_alive():
        time.sleep(0.005)


def finish(start: Start) -> None:
    output = start.output()
    if start.process.exitcode:
        sys.exit(f"FAILED: a run ended with status {start.process.exitcode}:\n{output}")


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

    for module in ("azero.runs.composing", "azero.runs.run", "torch._dynamo"):
        importlib.import_module(module)

    with tempfile.TemporaryDirectory() as folder:
        alone, killed = Path(folder, "alone"), Path(folder, "killed")
        began, start = time.monotonic(), Start(alone, cycles)
        await_save(alone, start)
        start_up = time.monotonic() - began
        finish(start)
        cycle_time = (time.monotonic() - began - start_up) / cycles

        mid_save = 0
        for kill in range(1, args.kills + 1):
            before, start = newest(killed, SAVES), Start(killed, cycles)
            if training := rng.random() > 0.2:
                await_save(killed, start)
            deadline = time.monotonic() + rng.uniform(0, 2 * cycle_time if training else start_up)
            while time.monotonic() < deadline and newest(killed, SAVES) < before + 4:
                time.sleep(0.001)
            if not start.process.is_alive():
                sys.exit(f"FAILED: the run ended before kill {kill}:\n{start.output()}")
            start.process.kill()
            output = start.output()
            saved = newest(killed, SAVES)
            resumed = not (training and before) or f"Resuming after cycle {before}:" in output
            if saved < before or not resumed or "warning" in output:
                sys.exit(f"FAILED: it did not resume from cycle {before}:\n{output}")
            ahead = max(newest(killed, REPLAY), newest(killed, NETS)) > saved
            mid_save += saved > before and (ahead or any(killed.glob(f"*/.*{PARTIAL}")))
            print(f"kill {kill}: saved up to cycle {saved}", flush=True)
        finish(Start(killed, cycles))
        (weights, losses), (right_weights, right_losses) = outcome(killed), outcome(alone)
        if wrong := set(losses) ^ set(right_losses):
            sys.exit(f"FAILED: the losses differ from cycle {min(wrong)[0]} on")
        if (weights, losses) != (right_weights, right_losses):
            sys.exit("FAILED: the final weights differ, or a cycle is logged twice")
    print(f"{args.kills} kills, {mid_save} mid-save, {cycles} cycles: the same weights and losses")


if __name__ == "__main__":
    main()
