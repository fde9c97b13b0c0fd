"""What each switch in `recipe=fast` is worth, from a factorial experiment.

One run trains a common start. Sixteen more go on from it for the same time, each on one core and
with a seed of its own. Each switch is on in eight of them, in a pattern that balances every other
switch, so each effect compares eight seeds with eight. Then all the nets play each other. The
result is a Markdown table. Runs that are already in the folder are not trained again.

A switch with a large effect adds noise to the others. `--keep` leaves it on in every run.
"""

import argparse
import itertools
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from scipy import linalg, stats

import azero
from azero.arena.match import Arena, Pairing
from azero.players.spec import parse_player

SWITCHES = {  # off, on
    "recipe.search": ("puct", "gumbel"),
    "recipe.value_blend": (0, 0.3),
    "recipe.average": (0, 0.998),
    "recipe.optimiser": ("adamw", "muon"),
    "recipe.tuned_search": (False, True),
    "recipe.cache": (False, True),
}
# [run, switch]: 1 for on, -1 for off. No column is the product of two others, so two switches
# that act together are not mistaken for a third.
DESIGN = linalg.hadamard(16)[:, [1, 2, 4, 7, 8, 11, 13, 14]]
PLAYER = "sims=64,tactics=on"


def train(run: Path, *settings: str, core: int | None = None) -> None:
    pin = [] if core is None else ["taskset", "--cpu-list", str(core)]
    command = [sys.executable, "-m", "azero", "train", "monitor.share=0", *settings, f"run={run}"]
    subprocess.run([*pin, *command], check=True, stdout=subprocess.DEVNULL)


def ratings(runs: list[Path], game: str, games: int) -> np.ndarray:
    """Each run's Elo against the field."""
    totals = np.zeros(len(runs))
    with Arena(azero.make_game(game)) as arena:
        for seed, pair in enumerate(itertools.combinations(range(len(runs)), 2)):
            first, second = (parse_player(f"{runs[number]}:{PLAYER}") for number in pair)
            score = arena.play(Pairing(first, second, seed), games).score
            totals[list(pair)] += score, 1 - score
    scores = (totals + 0.5) / len(runs)  # with a draw against itself
    return 400 * np.log10(scores / (1 - scores))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", default="gomoku15")
    parser.add_argument("--seconds", type=float, default=210, help="of training for each run")
    parser.add_argument("--games", type=int, default=100, help="between each two runs")
    parser.add_argument("--folder", type=Path, default=Path("runs/switches"))
    parser.add_argument("--keep", nargs="+", default=[], choices=SWITCHES, metavar="KEY")
    args = parser.parse_args()
    switches = {key: values for key, values in SWITCHES.items() if key not in args.keep}
    design = DESIGN[:, : len(switches)]
    common, start = (f"game={args.game}", f"minutes={args.seconds / 60}"), args.folder / "start"
    runs = [args.folder / f"seed={seed}" for seed in range(1, len(DESIGN) + 1)]
    cores = sorted(os.sched_getaffinity(0))

    def train_share(place: int) -> None:
        for number in range(place, len(runs), len(cores)):
            levels = zip(switches.items(), design[number], strict=True)
            settings = [f"{key}={on if level > 0 else off}" for (key, (off, on)), level in levels]
            settings += [f"init={start}", runs[number].name]
            train(runs[number], *common, *settings, core=cores[place])

    train(start, *common)
    with ThreadPoolExecutor(len(cores)) as threads:
        list(threads.map(train_share, range(len(cores))))

    elo = ratings(runs, args.game, args.games)
    effects = 2 * design.T @ elo / len(runs)
    unexplained, spare = elo - elo.mean() - design @ effects / 2, len(runs) - 1 - len(switches)
    margin = stats.t.ppf(0.975, spare) * 2 * (unexplained @ unexplained / spare / len(runs)) ** 0.5
    print("| Key | Value | Against | Elo | 95% interval |\n|---|---|---|---|---|")
    for (key, (off, on)), gain in zip(switches.items(), effects, strict=True):
        interval = f"{gain - margin:+.0f} to {gain + margin:+.0f}"
        print(f"| `{key}` | {on} | {off} | {gain:+.0f} | {interval} |")
    print("\nEach run:", ", ".join(f"{rating:+.0f}" for rating in elo))


if __name__ == "__main__":
    main()
