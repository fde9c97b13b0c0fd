"""Sift an idea on recorded self-play, where two nets can be told apart in a minute or two.

    fixed_data.py record DATA game=gomoku15 --net gomoku15 --positions 1000000
    fixed_data.py fit DATA game=gomoku15 net.blocks=4 --samples 1000000

`record` has a net play itself, and keeps the positions. `fit` trains a new net on them on one core,
and prints its losses on held-out games, its speed, and a match against `--net`. DATA may also be a
run's folder. Settings are those of `azero train`.
"""

import argparse
import itertools
import time
from pathlib import Path

import numpy as np
import torch

import azero
from azero.nets.checkpoint import Checkpoint, Progress
from azero.nets.finding import find_checkpoint
from azero.nets.loading import load_checkpoint, open_evaluator
from azero.runs.composing import compose, resolve_device
from azero.runs.config import Config
from azero.runs.folder.saves import chunk_bytes, read_chunk
from azero.runs.hydra_app import for_hydra
from azero.runs.workers.jobs import Job, run_job
from azero.store.layout import REPLAY, by_cycle, cycle_path
from azero.store.tensorfile import SUFFIX
from azero.support.system import keep_freed_memory, write_atomically
from azero.training.learner import Learner
from azero.training.replay import Replay
from azero.training.samples import Samples, join

HELD_OUT_SHARE = 0.05  # of the files, each of which holds whole games
STAGES = 50  # the learning rate follows its schedule in so many steps
PIECE = 2000  # held-out positions that are measured at a time


def record(config: Config, folder: Path, net: Checkpoint, positions: int) -> None:
    """Adds to whatever the folder holds. Each file's number is its seed."""
    folder.mkdir(parents=True, exist_ok=True)
    for number in itertools.count(max(by_cycle(folder, SUFFIX), default=0) + 1):
        job = Job(config.self_play(), net, (config.seed, number), int8=config.recipe.int8)
        games = run_job(job, "cpu")
        chunk = chunk_bytes(net.game, games.samples, games.origins)
        write_atomically(cycle_path(folder, number, SUFFIX), chunk)
        positions -= games.samples.size
        if positions <= 0:
            return


def read_data(config: Config, folder: Path) -> tuple[Samples, Samples]:
    """The positions to train on, and those of the held-out games."""
    parts = [read_chunk(path, config.rules)[0] for path in by_cycle(folder, SUFFIX).values()]
    if len(parts) < 2:
        raise SystemExit(f"{folder} needs at least two files of positions: use `record`")
    held_out = max(1, round(HELD_OUT_SHARE * len(parts)))
    return join(parts[:-held_out]), join(parts[-held_out:])


def fit(config: Config, training: Samples, samples: int) -> Learner:
    learner, rng = Learner(config.learning()), np.random.default_rng(config.seed)
    replay = Replay(config.rules, training.size, config.planes)
    replay.add(training)
    steps = max(1, round(samples / config.batch / STAGES))
    learner.fit([replay.draw(config.batch, 0, rng)], 0)  # compiles, before the clock starts
    began = time.process_time()
    for stage in range(STAGES):
        learner.fit(replay.batches(steps, config.batch, 0, rng), stage / STAGES)
    seen = STAGES * steps * config.batch
    print(f"Learner:  {seen:,} samples, {1e3 * (time.process_time() - began) / seen:.3f} ms each")
    return learner


def report_losses(learner: Learner, held_out: Samples) -> None:
    starts = range(0, held_out.size, PIECE)
    pieces = [held_out.rows(slice(start, start + PIECE)) for start in starts]
    losses, sizes = [learner.measure(piece) for piece in pieces], [p.size for p in pieces]
    policy, value = np.average([[each["policy"], each["value"]] for each in losses], 0, sizes)
    print(f"Held out: policy loss {policy:.4f}, value loss {value:.4f}, {sum(sizes):,} positions")


def report_speed(net: Checkpoint, held_out: Samples) -> None:
    evaluator, positions = open_evaluator(net), held_out.snapshots[: 10 * PIECE]
    evaluator.judge(positions[:1])
    began = time.process_time()
    evaluator.judge(positions)
    print(f"Net:      {1e6 * (time.process_time() - began) / len(positions):.2f} µs a position")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("verb", choices=["record", "fit"])
    parser.add_argument("data", type=Path)
    parser.add_argument("settings", nargs="*")
    parser.add_argument("--net", default="gomoku15", help="it plays the data, or the match")
    parser.add_argument("--positions", type=int, default=1_000_000, help="to record")
    parser.add_argument("--samples", type=int, default=1_000_000, help="to train on")
    parser.add_argument("--games", type=int, default=400, help="in the match; 0 skips it")
    parser.add_argument("--budget", default="sims=150", help="of both players, such as ms=5")
    parser.add_argument("--save", type=Path, help=f"the new net (default: DATA/fitted{SUFFIX})")
    args = parser.parse_intermixed_args()
    resolve_device(config := compose(for_hydra([*args.settings, "device=cpu"])))
    config.device.threads = config.device.batch_factor = 1
    torch.set_num_threads(1)
    keep_freed_memory()
    if args.verb == "record":
        record(
            config, args.data / REPLAY, load_checkpoint(find_checkpoint(args.net)), args.positions
        )
        return

    training, held_out = read_data(config, args.data / REPLAY)
    learner = fit(config, training, args.samples)
    net, path = learner.checkpoint(Progress()), args.save or args.data / f"fitted{SUFFIX}"
    write_atomically(path, net.to_bytes())
    report_losses(learner, held_out)
    report_speed(net, held_out)
    if args.games:
        players = (f"{who}:{args.budget},tactics=on" for who in (path, args.net))
        print(f"Match:    {azero.play_match(*players, games=args.games, workers=1)}")


if __name__ == "__main__":
    main()
