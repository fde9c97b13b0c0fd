"""What each switch in `recipe=fast` is worth: turn it off alone, and train for the same time.

Every run's net plays the shipped net of its game. Neither searches, because on a small board a
search draws most games, whatever the net. The result is a Markdown table. Runs that are already in
the folder are not trained again.
"""

import argparse
import statistics
from pathlib import Path

from scipy import stats

import azero
from azero.arena.match import Arena, Pairing
from azero.arena.spec import parse_player
from azero.system import keep_freed_memory

CHANGES = (
    "recipe=fast",
    "recipe.search=puct",
    "recipe.tactics=false",
    "recipe.threat_planes=false",
    "recipe.value_blend=0",
    "recipe.opening_choices=1",
    "recipe.decided_share=1",
    "recipe.cache=false",
    "recipe.int8=false",
    "recipe.optimiser=adamw",
    "recipe.average=0",
    "recipe=alphazero",
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--game", default="gomoku9")
    parser.add_argument("--seconds", type=float, default=15, help="of training for each run")
    parser.add_argument("--seeds", type=int, choices=range(2, 21), default=4, metavar="N")
    parser.add_argument("--games", type=int, default=400, help="played by each run")
    parser.add_argument("--folder", type=Path, default=Path("runs/switches"))
    args = parser.parse_args()
    keep_freed_memory()
    common = (f"game={args.game}", f"minutes={args.seconds / 60}", "monitor.share=0")
    opponent, seeds = parse_player(f"{args.game}:sims=0"), range(1, args.seeds + 1)
    scores: dict[str, list[float]] = {change: [] for change in CHANGES}
    with Arena(azero.make_game(args.game)) as arena:
        for seed in seeds:  # outermost, so that a slow spell of the machine hits no one setting
            for change in CHANGES:
                run = args.folder / f"{change},seed={seed}"
                azero.train(*common, change, f"seed={seed}", run=run, progress=False)
                player = parse_player(f"{run}:sims=0")
                scores[change].append(arena.play(Pairing(player, opponent, seed), args.games).score)

    print("| Change | Score | 95% interval | Each seed |\n|---|---|---|---|")
    # A few seeds say little about one setting's spread, so it is pooled over all the settings.
    spread = statistics.mean(map(statistics.variance, scores.values())) ** 0.5
    margin = stats.t.ppf(0.975, len(CHANGES) * (args.seeds - 1)) * spread / args.seeds**0.5
    for change, each in scores.items():
        mean, listed = statistics.mean(each), ", ".join(f"{score:.2f}" for score in each)
        interval = f"{max(0, mean - margin):.2f} to {min(1, mean + margin):.2f}"
        print(f"| `{change}` | {mean:.2f} | {interval} | {listed} |")


if __name__ == "__main__":
    main()
