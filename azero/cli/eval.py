"""Measure players against each other. Every opening is played twice, once with each colour.

  azero eval NET --vs rollout:sims=10000   a match against each --vs
  azero eval NET                           the ladder: how much rollout MCTS is it worth?
  azero eval NEW --vs OLD --sprt           a match that stops once the answer is clear
  azero eval A --vs B --vs C --ratings     Elo for several players
  azero eval RUN --ratings                 Elo for every net of a run
  azero eval SWEEP                         Elo for each setting of a sweep, seeds pooled
  azero eval NET --balance                 is the game fair? It plays itself from the real start

A net's tactics are off here, like rollout MCTS's, unless you write NET:tactics=on.
"""

import argparse
from pathlib import Path

from azero.cli import options

DEFAULT_MARGIN = 50.0
MAX_MARGIN = 800.0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("player", metavar="PLAYER", help=options.PLAYER_HELP)
    parser.add_argument(
        "--vs", action="append", default=[], metavar="PLAYER", help="an opponent; may be repeated"
    )
    options.add_game(parser)
    parser.add_argument(
        "--games",
        type=int,
        metavar="N",
        help="games in each match, rounded up to whole pairs (default: 100; 40 on the ladder; "
        "20 for ratings; at most 2000 with --sprt)",
    )
    start = parser.add_mutually_exclusive_group()
    start.add_argument(
        "--openings", type=Path, metavar="FILE", help="a list of openings, in place of random ones"
    )
    start.add_argument("--swap2", action="store_true", help="the players open by swap2, in turns")
    options.add_rows(parser)
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--ratings", action="store_true", help="fit Elo ratings")
    mode.add_argument("--balance", action="store_true", help="measure the first player's score")
    mode.add_argument(
        "--sprt",
        type=_margin,
        nargs="?",
        const=DEFAULT_MARGIN,
        metavar="ELO",
        help="stop once one side is shown stronger, or the two less than ELO apart "
        f"(default: {DEFAULT_MARGIN:g})",
    )
    parser.add_argument(
        "--anchor",
        metavar="PLAYER",
        help="who is rated 0 (default: rollout:sims=10000, or 10 if the game is not compiled)",
    )
    parser.add_argument("--plot", type=Path, metavar="FILE", help="draw to a .png, .svg or .pdf")
    options.add_save(parser, "write all the games to an .sgf; beyond gomoku, to a .txt")
    options.add_workers(parser)
    options.add_seed(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from azero.cli.eval_modes import evaluate

    evaluate(args)


def _margin(text: str) -> float:
    try:
        if 1 <= float(text) <= MAX_MARGIN:
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a margin from 1 to {MAX_MARGIN:g} Elo")
