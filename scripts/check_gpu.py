"""Check that azero works on this machine's GPU, and print a table for docs/hardware.md.

It checks the azero that is installed, and needs no network. Each result is printed as it comes, and
a failure does not stop the later steps. The status is 1 if any step fails.
"""

import argparse
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import torch

import azero
from azero.nets.cuda import choose_device
from azero.store.layout import read_metrics
from azero.support.system import allowed_cores, processor_name

ROOT = Path(__file__).resolve().parent.parent
TRAIN = ("-m", "azero", "train", "game=gomoku15", "monitor.share=0")
MINUTES = 0.5  # for each net
LONGEST_COMMAND = 240  # seconds, which leaves time to compile the search


def python(*words: object) -> str:
    """With -P, a checkout in the current folder does not shadow the installed package."""
    command = [sys.executable, "-P", *map(str, words)]
    done = subprocess.run(
        command, capture_output=True, text=True, timeout=LONGEST_COMMAND, check=True
    )
    return done.stdout


def tests(device: str) -> str:
    """Those that need a GPU skip themselves without one."""
    return python("-m", "pytest", "-q", ROOT / "tests/nets/test_cuda.py").splitlines()[-1]


def train_and_resume(net: str, device: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        run = Path(folder)
        return f"{train(run, net, device)}. {resume_on_the_cpu(run, net)}"


def train(run: Path, net: str, device: str) -> str:
    python(*TRAIN, f"net={net}", f"device={device}", f"minutes={MINUTES}", f"run={run}")
    rows = read_metrics(run)
    seconds, lost = rows[-1]["total/seconds"], sum(row["replay/never_trained"] for row in rows)
    return (
        f"{len(rows)} cycles; {rows[-1]['total/positions'] / seconds:,.0f} positions and "
        f"{rows[-1]['total/simulations'] / seconds:,.0f} simulations a second; "
        f"{lost} never trained"
    )


def resume_on_the_cpu(run: Path, net: str) -> str:
    cycle = len(read_metrics(run))
    small = ("selfplay.games=4", "device.workers=1", f"iterations={cycle + 1}")
    out = python(*TRAIN, f"net={net}", "device=cpu", *small, f"run={run}")
    if f"Resuming after cycle {cycle}:" not in out:
        raise RuntimeError("there was no run to resume")
    before, after = (row["loss/policy"] for row in read_metrics(run)[-2:])
    return f"Policy loss {before:.2f}, and {after:.2f} when resumed on the CPU"


def self_play(device: str) -> str:
    """The ResNet's rate of evaluations in self-play, beside its bare forward rate."""
    out = python(ROOT / "scripts/benchmark.py", "--only", "resnet_self_play", "--device", device)
    return "<br>".join(" ".join(line.split()) for line in re.findall(".*evaluations.*", out))


# Each takes the device, and gives its finding or raises.
STEPS: dict[str, Callable[[str], str]] = {
    "tests": tests,
    "lines": partial(train_and_resume, "lines"),
    "resnet": partial(train_and_resume, "resnet"),
    "self-play": self_play,
}


def passes(name: str, device: str) -> bool:
    """Run one step and print its row. The cause of a failure goes to standard error."""
    began, finding = time.perf_counter(), None
    try:
        finding = STEPS[name](device)
    except Exception as error:
        said = (getattr(error, stream, None) or "" for stream in ("stdout", "stderr"))
        print(f"{name}: {error!r}", *said, sep="\n", file=sys.stderr, flush=True)
    seconds = time.perf_counter() - began
    print(f"| `{name}` | {finding or '**Failed**'} | {seconds:.0f} |", flush=True)
    return bool(finding)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=STEPS, default=list(STEPS), help="steps")
    parser.add_argument("--device", choices=("cuda", "cpu"), default="cuda", help="cpu rehearses")
    args = parser.parse_args()
    try:
        device = choose_device(args.device)
    except azero.InputError as error:
        parser.error(str(error))
    card = torch.cuda.get_device_name() if device == "cuda" else "no GPU"
    machine = f"{card}, torch {torch.__version__}, {processor_name()}, {allowed_cores()} cores"
    print(f"azero {azero.__version__}: {machine}\n")
    print("| Step | Result | Seconds |\n|---|---|---|", flush=True)
    results = [passes(name, device) for name in args.only]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
