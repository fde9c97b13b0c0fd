"""Measure azero's speed on this machine, each figure beside its peer. Run nothing else meanwhile.

OpenSpiel, the peer for rollout MCTS, comes with the `benchmark` extra. docs/speed.md explains each
section.
"""

import argparse
import importlib.util
import itertools
import multiprocessing
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from unittest import mock

import numpy as np

import azero
from azero.games.snapshots import encode
from azero.nets.checkpoint import Checkpoint
from azero.nets.finding import find_checkpoint
from azero.nets.loading import load_checkpoint, open_evaluator
from azero.runs.composing import compose
from azero.runs.config import Config
from azero.runs.sizing import Facts, fit
from azero.runs.workers.jobs import Job, run_job, warm_up
from azero.runs.workers.local import LocalWorkers
from azero.search.evaluator import split_outputs
from azero.store.layout import read_metrics
from azero.support.system import allowed_cores, keep_freed_memory, processor_name
from azero.training.replay import Replay
from azero.training.samples import blank_samples

AZERO = [sys.executable, "-m", "azero"]
GAMES = ("gomoku8", "gomoku15")
MIDDLE_GAME = "h8i9j7g9"
ROUNDS, SIMS = 5, 10_000
GPU_JOBS = 3  # for each worker
MAX_SEPARATE_RUNS = 4  # each takes about 1 GB

Work = Callable[[], float]  # does something, and says how many units of work that was


def race(*workers: Work, seconds: float = 0.3) -> list[float]:
    """Each one's median units a second. They take turns, so a busy moment slows all alike."""

    def rate(work: Work) -> float:
        began, units = time.perf_counter(), 0.0
        while (elapsed := time.perf_counter() - began) < seconds:
            units += work()
        return units / elapsed

    for work in workers:
        work()
    rounds = [[rate(work) for work in workers] for _ in range(ROUNDS)]
    return [statistics.median(rates) for rates in zip(*rounds, strict=True)]


def compare(what: str, ours: float, peer: str, theirs: float) -> None:
    print(f"  {what:42}{ours:10,.0f}/s   {peer} {theirs:,.0f}/s: {ours / theirs:.2f} times")


def searching(who: str, game: str, position: str = "-") -> Work:
    player, seeds = azero.load_player(who, game), itertools.count()

    def search() -> float:
        player.new_game(next(seeds))
        return azero.analyse(player, position).simulations

    return search


def torch_forward(net: Checkpoint, batch: int, device: str) -> Work:
    """The bare forward pass: fp32 on one thread of a CPU, and mixed precision on a GPU."""
    import torch

    from azero.nets.loading import torch_net

    torch.set_num_threads(1)
    model, on_gpu = torch_net(net, device), device == "cuda"
    shape = (batch, net.game.height, net.game.width, net.planes)
    planes = torch.randint(2, shape, dtype=torch.uint8, device=device)

    def forward() -> float:
        with torch.inference_mode(), torch.autocast(device, enabled=on_gpu):
            model(planes)
        if on_gpu:
            torch.cuda.synchronize()
        return batch

    return forward


def open_spiel_search(size: int) -> Work:
    import pyspiel

    game = pyspiel.load_game("gomoku", {"size": size, "connect": 5})
    playouts = pyspiel.RandomRolloutEvaluator(1, 0)
    bot = pyspiel.MCTSBot(game, playouts, 1.4, SIMS, 1000, False, 0, False)  # no solver
    return lambda: bot.mcts_search(game.new_initial_state()).explore_count


def self_play_job(config: Config, net: Checkpoint, tally: Counter[str]) -> Work:
    seeds = itertools.count()

    def job() -> float:
        seed, threads = (next(seeds),), config.device.lanes or 1
        games = run_job(Job(config.self_play(), net, seed, threads), config.device.name)
        tally.update(games.tally)
        return games.tally["simulations"]

    return job


def shipped(game: str) -> Checkpoint:
    return load_checkpoint(find_checkpoint(game))


def rollout(device: str) -> None:
    """Rollout MCTS at 10,000 simulations from the empty board, on one thread"""
    for game in GAMES:
        ours = searching(f"rollout:sims={SIMS}", game)
        if importlib.util.find_spec("pyspiel"):
            mine, theirs = race(ours, open_spiel_search(azero.make_game(game).width))
            compare(f"{game}, simulations", mine, "OpenSpiel", theirs)
        else:
            print(f"  {game}, simulations: {race(ours)[0]:,.0f}/s; open_spiel is not installed")


def self_play(device: str) -> None:
    """One self-play worker with the shipped line net, all costs included"""
    compare_self_play("gomoku15")


def resnet_self_play(device: str) -> None:
    """Self-play with each shipped ResNet, all costs included: one worker on a CPU, all on a GPU"""
    for who in ("gomoku8-resnet", "gomoku15-resnet"):
        if device == "cuda":
            compare_gpu_self_play(who)
        else:
            compare_self_play(who)


def preset_of(net: Checkpoint, *settings: str) -> Config:
    asked = compose([f"game={net.game.name}", f"net={net.shape.kind}", *settings])
    return fit(asked, Facts(allowed_cores(), asked.device.name))


def compare_self_play(who: str) -> None:
    net, tally, peer = shipped(who), Counter[str](), "torch at batch 64"
    job = self_play_job(preset_of(net, "device=cpu"), net, tally)
    mine, bare = race(job, torch_forward(net, 64, "cpu"))
    compare(f"{who}, simulations", mine, peer, bare)
    evaluations = mine * tally["evaluations"] / tally["simulations"]
    compare(f"{who}, net evaluations", evaluations, peer, bare)


def compare_gpu_self_play(who: str, *settings: str) -> None:
    net = shipped(who)
    config = preset_of(net, "device=cuda", *settings)
    (bare,) = race(torch_forward(net, config.games_per_job, "cuda"))
    with closing(LocalWorkers(config.crew())) as workers:
        threads, in_play = config.device.lanes or 1, config.games_per_thread
        jobs = [
            workers.submit(Job(config.self_play(), net, (seed,), threads, most_in_play=in_play))
            for seed in range(GPU_JOBS * workers.count)
        ]
        # The first jobs start the GPU, and during the last ones some workers have already stopped.
        timed = [job.result().tally for job in jobs][workers.count : -workers.count]
    tally = sum(timed, Counter[str]())
    rate = workers.count * tally["evaluations"] / (tally["wall_us"] / 1e6)
    what = f"{who}, evaluations at a mean batch of {tally['evaluations'] / tally['batches']:,.0f}"
    compare(what, rate, f"torch at batch {config.games_per_job:,}", bare)


def search(device: str) -> None:
    """One search on 15x15, of 200 ms from an empty tree and cache"""
    players = ["gomoku15:ms=200", f"gomoku15-resnet:ms=200,device={device}"]
    players += [f"gomoku15:ms=200,threads={allowed_cores()}"]
    searches = [searching(who, "gomoku15", MIDDLE_GAME) for who in players]
    leaf = torch_forward(shipped("gomoku15-resnet"), 1, device)
    lines, resnet, threaded, bare = race(*searches, leaf)
    compare("gomoku15, simulations", lines, "gomoku15-resnet", resnet)
    compare(f"gomoku15, {allowed_cores()} threads", threaded, "one thread", lines)
    compare("gomoku15-resnet, simulations", resnet, "torch, once a leaf", bare)


def line_net(device: str) -> None:
    """The line net's compiled forward pass, with setting up the board, on its own self-play"""
    import torch

    net, config = shipped("gomoku15"), compose(["game=gomoku15", "device=cpu"])
    stones = run_job(Job(config.self_play(), net, (0,)), "cpu").samples.snapshots
    evaluator, model = open_evaluator(net), azero.load_module("gomoku15")
    ours, theirs = race(lambda: len(evaluator.judge(stones)), torch_forward(net, 64, "cpu"))
    compare("evaluations", ours, "torch at batch 64", theirs)
    planes, legal = encode(config.rules, stones, config.planes)
    with torch.no_grad():
        exact = model(torch.from_numpy(planes)).numpy()
    exact, rough = (
        np.where(legal, split_outputs(outputs)[0], -np.inf)
        for outputs in (exact, evaluator.judge(stones))
    )
    # Mirror images of a move tie, up to float32's rounding.
    same = exact[np.arange(len(stones)), rough.argmax(1)] >= exact.max(1) - 1e-4
    print(f"  torch's top move, in float32, in {same.mean():.1%} of {len(stones):,} positions")


def learner(device: str) -> None:
    """The learner's whole step on one thread, for a line net of three blocks"""
    import torch

    from azero.training.learner import Learner

    torch.set_num_threads(1)
    config = compose(["game=gomoku15", "device=cpu", "net.blocks=3"])
    replay = Replay(config.rules, config.learner.window, config.planes)
    replay.add(run_job(Job(config.self_play(), shipped("gomoku15"), (0,)), "cpu").samples)
    batch = replay.draw(config.batch, 0, np.random.default_rng(0))

    def stepping(student: Learner) -> Work:
        def step() -> float:
            student.step(batch, config.learner.rate)
            return config.batch

        return step

    with mock.patch.object(config.kind, "cpu_passes", return_value=None):
        in_torch = Learner(config.learning())
    ours, theirs = race(stepping(Learner(config.learning())), stepping(in_torch))
    compare("samples", ours, "torch's own passes", theirs)


def training(device: str) -> None:
    """A minute of training from the shipped net: shares of all the cores' time"""
    for game in GAMES:
        rate, shares = train_briefly(game, device)
        outside = sum(share for part, share in shares.items() if not part.endswith("_net"))
        print(f"  {game}: {rate:,.0f} positions trained/s, {outside:.0%} outside the net")
        print("    " + ", ".join(f"{part} {share:.0%}" for part, share in shares.items()))
        if device == "cpu" and allowed_cores() > 1 and shutil.which("taskset"):
            scaling(game, rate)


def scaling(game: str, rate: float) -> None:
    """Cores share caches and power, so even runs that share nothing else slow each other."""
    cores = sorted(os.sched_getaffinity(0))
    alone, _ = train_briefly(game, "cpu", cores[0])
    print(f"    {len(cores)} cores give {rate / alone:.2f} times one")
    if len(cores) <= MAX_SEPARATE_RUNS:
        with ThreadPoolExecutor(len(cores)) as threads:
            apart = sum(threads.map(lambda core: train_briefly(game, "cpu", core)[0], cores))
        print(f"    separate runs, one on each core, give {apart / alone:.2f} times one")


def train_briefly(
    game: str, device: str, core: int | None = None
) -> tuple[float, dict[str, float]]:
    """Positions trained a second, and each part's share of the time. By default, on all cores."""
    with tempfile.TemporaryDirectory() as run:
        settings = [f"game={game}", f"init={game}", "minutes=1", f"device={device}", f"run={run}"]
        pin = [] if core is None else ["taskset", "--cpu-list", str(core)]
        subprocess.run([*pin, *AZERO, "train", *settings], check=True, capture_output=True)
        rows = read_metrics(Path(run))
    ends = [0, *(row["total/seconds"] for row in rows)]
    shares = {
        key.removeprefix("time/"): float(np.average([r[key] for r in rows], weights=np.diff(ends)))
        for key in rows[0]
        if key.startswith("time/")
    }
    # The first cycles wait for two rounds of games, which the last ones then leave unused.
    first = rows[min(2, len(rows) - 2)]
    positions = rows[-1]["total/positions"] - first["total/positions"]
    return positions / (ends[-1] - first["total/seconds"]), shares


def start_up(device: str) -> None:
    """Seconds to start, with warm caches unless it says otherwise"""

    def seconds(*words: str, **environment: str) -> float:
        with tempfile.TemporaryDirectory() as folder:
            began, env = time.perf_counter(), os.environ | environment
            subprocess.run([*AZERO, *words], check=True, capture_output=True, cwd=folder, env=env)
            return time.perf_counter() - began

    one_cycle = ("train", "game=gomoku8", "iterations=1", "monitor.share=0", f"device={device}")
    for words in (("--help",), ("analyze", "rollout", "-", "--game", "gomoku8"), one_cycle):
        print(f"  {statistics.median(seconds(*words) for _ in range(3)):5.2f}  {' '.join(words)}")
    with tempfile.TemporaryDirectory() as cache:
        cold = seconds("train", "game=gomoku8", "iterations=1", NUMBA_CACHE_DIR=cache)
    print(f"  {cold:5.2f}  train game=gomoku8 iterations=1, compiling everything, with its verdict")


def growth(device: str) -> None:
    """The cost of ten times as much, each size in a process of its own"""
    sizes = {"rollout simulations": 100_000, "neural simulations": 3000}
    sizes |= {"self-play games": 40, "replay positions": 100_000}
    for what, size in sizes.items():
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            small, large = pool.starmap(cost, [(what, size), (what, 10 * size)], chunksize=1)
        print(
            f"  {size:,} {what}: {small[0]:.2f} to {large[0]:.2f} s, "
            f"{small[1]:.0f} to {large[1]:.0f} MB"
        )


def cost(what: str, size: int) -> tuple[float, float]:
    """Seconds, and how far the process's peak memory rose."""
    game = azero.make_game("gomoku8")

    def fill_and_draw() -> float:
        replay, chunk = Replay(game, size, game.planes(True)), blank_samples(game, 1000)
        rng = np.random.default_rng()
        for _ in range(size // 1000):
            replay.add(chunk)
            replay.draw(1000, 10 * size, rng)
        return size

    work: Work = fill_and_draw
    encode(game, blank_samples(game, 1).snapshots, 2)  # loads the compiled code
    if what.endswith("simulations"):
        who = "rollout" if what.startswith("rollout") else "gomoku8-resnet"
        work = searching(f"{who}:sims={size}", "gomoku8")
    elif what.endswith("games"):
        config = compose(["game=gomoku8", "net=resnet", "device=cpu", f"selfplay.games={size}"])
        warm_up(config.self_play(), config.shape)
        work = self_play_job(config, shipped("gomoku8-resnet"), Counter())
    before, began = peak_megabytes(), time.perf_counter()
    work()
    return time.perf_counter() - began, peak_megabytes() - before


def peak_megabytes() -> float:
    """NaN where there is no /proc."""
    status = Path("/proc/self/status")
    found = re.search(r"VmHWM:\s*(\d+)", status.read_text()) if status.exists() else None
    return int(found[1]) / 1024 if found else float("nan")


def main() -> None:
    from azero.nets.cuda import choose_device

    playing = (rollout, self_play, resnet_self_play, search, line_net)
    sections = {part.__name__: part for part in (*playing, learner, training, start_up, growth)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=sections, default=list(sections))
    parser.add_argument("--device", choices=("auto", "cpu", "cuda"), default="auto")
    args = parser.parse_args()
    try:
        device = choose_device(args.device)
    except azero.InputError as error:
        parser.error(str(error))
    keep_freed_memory()
    print(f"azero {azero.__version__}, {processor_name()}, {allowed_cores()} cores, {device}")
    for name in args.only:
        print(f"\n{sections[name].__doc__}", flush=True)
        sections[name](device)


if __name__ == "__main__":
    main()
