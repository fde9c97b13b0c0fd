"""Arguments that several verbs share."""

import argparse
from pathlib import Path

from azero.games.catalog import NAMED_GAMES
from azero.games.gomoku.rules import RULES

PLAYER_HELP = (
    "random, perfect, rollout, a checkpoint, a run folder, a shipped net, an exported .onnx, "
    "FILE.py or engine:COMMAND; options follow a colon, as in rollout:sims=1000"
)


def add_game(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--game",
        metavar="G",
        help=f"{', '.join(NAMED_GAMES)}, WxHxK, openspiel:NAME, or a FILE.py of your own; "
        "options follow a colon, as in pig:GOAL=50 (default: the net's game, and its options)",
    )
    add_rule(parser)


def add_rule(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--rule", choices=RULES, help="of gomoku (default: the record's or net's)")


def add_rows(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--rows",
        choices=("top", "bottom"),
        default="top",
        help="where row 1 is; renju books have it at the bottom. JSON always counts from the top",
    )


def add_pick(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--pick", type=int, metavar="N", help="only that game of a file, from 1")


def add_save(parser: argparse.ArgumentParser, what: str) -> None:
    parser.add_argument("--save", type=Path, metavar="FILE", help=what)
    add_overwrite(parser)


def add_overwrite(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--overwrite", action="store_true", help="replace a file that exists")


def add_seed(parser: argparse.ArgumentParser, default: int | None = 0) -> None:
    parser.add_argument("--seed", type=_seed, default=default, metavar="N", help="random seed")


def add_workers(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--workers", type=int, metavar="N", help="games played at once (default: one a core)"
    )


def add_json(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON object a line")


def _seed(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 19):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 to 10^18")
    return int(text)
