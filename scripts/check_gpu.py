"""Check that azero works on this machine's GPU, and print a table for docs/hardware.md.

It runs the CUDA tests, a short run of each net, a resume of each on the CPU, and the benchmark.
The status is 1 if any of them fails.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import torch

import azero
from azero.nets.cuda import choose_device
from azero.store.metrics_file import read_metrics
from azero.support.system import allowed_cores, processor_name

ROOT = Path(__file__).resolve().parent.parent
TRAIN = ("-m", "azero", "train", "game=gomoku15", "monitor.share=0")
MINUTES = 0.5  # for each net
LONGEST_STEP = 240  # seconds; the first one compiles the search

Step = Callable[[], str]  # gives its finding, or raises


def python(*words: object) -> str:
    command = [sys.executable, *map(str, words)]
    done = subprocess.run(
        command, capture_output=True, text=True, cwd=ROOT, timeout=LONGEST_STEP, check=True
    )
    return done.stdout


def tests() -> str:
    return python("-m", "pytest", "-q", "tests/nets/test_cuda.py").splitlines()[-1]


def train(run: Path, device: str) -> str:
    python(*TRAIN, f"net={run.name}", f"device={device}", f"minutes={MINUTES}", f"run={run}")
    rows = read_metrics(run)
    seconds, lost = rows[-1]["total/seconds"], sum(row["replay/never_trained"] for row in rows)
    return (
        f"{len(rows)} cycles; {rows[-1]['total/positions'] / seconds:,.0f} positions and "
        f"{rows[-1]['total/simulations'] / seconds:,.0f} simulations a second; "
        f"{lost} never trained"
    )


def resume_on_the_cpu(run: Path) -> str:
    cycle = len(read_metrics(run))
    small = ("selfplay.games=4", "device.workers=1", f"iterations={cycle + 1}")
    out = python(*TRAIN, f"net={run.name}", "device=cpu", *small, f"run={run}")
    if f"Resuming after cycle {cycle}:" not in out:
        raise RuntimeError("there was no run to resume")
    before, after = (row["loss/policy"] for row in read_metrics(run)[-2:])
    return f"policy loss {before:.2f} before, {after:.2f} after"


def benchmark(device: str) -> str:
    """Self-play's rate of net evaluations, beside the net's bare forward rate."""
    out = python("scripts/benchmark.py", "--only", "resnet_self_play", "--device", device)
    return "<br>".join(" ".join(line.split()) for line in re.findall(".*evaluations.*", out))


def steps(folder: Path, device: str) -> Iterator[tuple[str, Step]]:
    yield "`tests/nets/test_cuda.py`", tests
    for net in ("lines", "resnet"):
        yield f"`game=gomoku15 net={net} minutes={MINUTES}`", partial(train, folder / net, device)
        yield "The same run, resumed on the CPU", partial(resume_on_the_cpu, folder / net)
    yield "ResNet self-play, by one worker", partial(benchmark, device)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=("cuda", "cpu"), default="cuda", help="cpu rehearses")
    try:
        device = choose_device(parser.parse_args().device)
    except azero.InputError as error:
        parser.error(str(error))
    card = torch.cuda.get_device_name() if device == "cuda" else "no GPU"
    machine = f"{card}, torch {torch.__version__}, {processor_name()}, {allowed_cores()} cores"
    print(f"azero {azero.__version__}: {machine}\n\n| Check | Result | Seconds |\n|---|---|---|")
    faults = []
    with tempfile.TemporaryDirectory() as folder:
        for name, step in steps(Path(folder), device):
            began = time.perf_counter()
            try:
                finding = step()
            except (subprocess.SubprocessError, RuntimeError) as error:
                finding = "**Failed**"
                said = (getattr(error, stream, None) or "" for stream in ("stdout", "stderr"))
                faults.append("\n".join([f"\n{name}: {error}", *map(str, said)]))
            print(f"| {name} | {finding} | {time.perf_counter() - began:.0f} |", flush=True)
    print(*faults, sep="\n", file=sys.stderr)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
