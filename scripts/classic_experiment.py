"""Rollout MCTS at tic-tac-toe: the classic first experiment, with its plot.

At 100 simulations it plays 300 games as X against a random player, once with a fresh tree for each
move and once keeping one tree through all the games. Then, with larger budgets, it meets perfect
play from the empty board.
"""

import argparse
import itertools
import math
import random
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from azero.arena.games import derive_seed, play_game
from azero.arena.plots import add_legend, canvas, check_plot_path, literal, save_plot
from azero.arena.statistics import score_interval
from azero.cli.options import add_overwrite, add_seed
from azero.games.catalog import make_game
from azero.games.game import BLACK, COLOURS, WHITE
from azero.games.position import Position
from azero.players.built_in import open_player
from azero.players.player import Player
from azero.players.spec import parse_player
from azero.search import plain
from azero.search.analysis import Analysis, Limits
from azero.support.errors import InputError

GAME = make_game("tictactoe")
SIMS, GAMES = 100, 300
C = 2 / math.sqrt(2)  # 1/sqrt(2) for values from 0 to 1; ours run from -1 to 1, twice as far
AGAINST_PERFECT = {"rollout:sims=1000": 3000, "rollout:sims=10000": 1000}  # games with each colour


class TreeKeeper(Player):
    """Rollout MCTS that never forgets: every game goes down the same, growing tree."""

    def __init__(self, seed: int) -> None:
        super().__init__(parse_player("rollout"), GAME)
        self.root = plain.Node(Position(GAME))
        self._judge = plain.random_playout(random.Random(seed))

    def _analyse(self, position: Position, limits: Limits) -> Analysis:
        node = self.root
        for move in position.moves:
            node = node.children.get(move) or plain.expansion(node, move)
        for _ in range(SIMS + (node.visits == 0)):  # a new node's first visit only judges it
            plain.simulate(node, plain.uct(C), self._judge)
        return Analysis(position, max(node.children, key=lambda move: node.children[move].visits))


def play(
    name: str, player: Player, opponent: str, colour: int, games: int, seed: int
) -> list[float]:
    """The player's scores from the empty board, always with one colour. Prints their summary."""
    with open_player(parse_player(opponent), GAME) as other:
        scores = [
            play_game(player, other, colour, Position(GAME), derive_seed(seed, number)).score
            for number in range(games)
        ]
    wins, draws, losses = map(scores.count, (1, 0.5, 0))
    # Against perfect play there are no wins to count.
    event, count = ("loss", losses) if opponent == "perfect" else ("win", wins)
    low, high = score_interval([games - count, 0, 0, 0, count])
    print(
        f"{name} as {COLOURS[colour]} against {opponent}: {wins} wins, {draws} draws, {losses} "
        f"losses; {event} rate {count / games:.3f} (95% interval {low:.3f} to {high:.3f})"
    )
    return scores


def win_rate_plot(scores: Mapping[str, Sequence[float]], title: str) -> Figure:
    """The share of games won so far, against games played, for each named list of scores."""
    figure, (axes,) = canvas(title)
    for name, results in scores.items():
        played = range(1, len(results) + 1)
        wins = itertools.accumulate(score == 1 for score in results)
        rates = [won / games for won, games in zip(wins, played, strict=True)]
        axes.plot(played, rates, label=literal(name))
    axes.set(xlabel="games played", ylabel="cumulative win rate", ylim=(-0.02, 1.02))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    add_legend(figure)
    return figure


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot", type=Path, default=Path("classic_experiment.png"), metavar="FILE")
    add_overwrite(parser)
    add_seed(parser)
    args = parser.parse_args()
    check_plot_path(args.plot, args.overwrite)

    players = {
        "a fresh tree each move": open_player(parse_player(f"rollout:sims={SIMS},c={C}"), GAME),
        "one tree kept across games": TreeKeeper(args.seed),
    }
    scores = {name: play(name, p, "random", BLACK, GAMES, args.seed) for name, p in players.items()}
    title = f"Rollout MCTS, {SIMS} simulations, moving first against random"
    figure = win_rate_plot(scores, title)
    figure.axes[0].set_ylim(0.5, 1.01)  # random moves alone would win 0.58
    save_plot(figure, args.plot, args.overwrite)

    for name, games in AGAINST_PERFECT.items():
        for colour in (BLACK, WHITE):
            play(name, open_player(parse_player(name), GAME), "perfect", colour, games, args.seed)


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
