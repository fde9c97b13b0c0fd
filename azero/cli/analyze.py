"""Show what a player thinks of a position: each candidate's prior, visits and value.

  azero analyze gomoku8 d4e5e4
  azero analyze rollout:sims=1000 a1b2 --game tictactoe --trace 3
  azero analyze gomoku15 game.sgf       a finished record is reviewed move by move
  azero analyze renju15 games.rif --pick 120 --rows bottom --review

With no POSITION, they are read from stdin, one a line. Values are for the player to move.
"""

import argparse
import contextlib
import io
import itertools
import json
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from azero.cli.options import PLAYER_HELP, add_game, add_json, add_pick, add_rows, add_seed
from azero.errors import InputError, RunError
from azero.formats.text import encoding_of
from azero.games.game import Game
from azero.games.position import Position
from azero.players.player import Forfeit, Player
from azero.players.spec import PlayerSpec, parse_player
from azero.search.analysis import Analysis, without_proofs
from azero.ui import report
from azero.ui.board import wants_colour

MAX_LINE = 10_000  # characters; a full 22x22 board takes under 2,000
MAX_TRACE = 1_000


class Task(NamedTuple):
    position: Position
    review: bool  # the game that led to it, move by move
    rule_known: bool


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("player", metavar="PLAYER", help=PLAYER_HELP)
    parser.add_argument(
        "positions",
        nargs="*",
        default=[],
        metavar="POSITION",
        help="moves such as h8i9, - for the empty board, or a record file",
    )
    add_game(parser)
    add_rows(parser)
    add_pick(parser)
    parser.add_argument(
        "--top",
        type=int,
        metavar="N",
        help="moves in a table (default: 8, or 3 in a trace; JSON has them all)",
    )
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--review", action="store_true", help="analyse before each move played")
    mode.add_argument(
        "--trace", type=int, metavar="N", help="print the four steps of the first N simulations"
    )
    add_seed(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    from azero.players.built_in import open_player

    if args.top is not None and args.top < 1:
        raise InputError(f"--top {args.top} shows nothing: use 1 or more")
    spec = parse_player(args.player)
    if args.trace is not None:
        return _trace(spec, args)
    with contextlib.ExitStack() as opened:
        players: dict[Game, Player] = {}  # records may differ in size and rule
        for number, task in enumerate(_tasks(spec, args)):
            game = task.position.game
            if game not in players:
                players[game] = opened.enter_context(open_player(spec, game))
            if number and not args.json:
                print()
            if not task.rule_known:
                note = f"{report.unknown_rule(game)} Give it with --rule."
                print(note, file=sys.stderr if args.json else sys.stdout)
            (_review if task.review else _analyse)(players[game], task, args)
    return 0


def _analyse(player: Player, task: Task, args: argparse.Namespace) -> None:
    analysis = _search(player, task.position, args.seed, task.rule_known)
    if args.json:
        print(json.dumps(_as_json(analysis, task)), flush=True)
    else:
        top = args.top or report.DEFAULT_TOP
        print(report.render_analysis(analysis, top, wants_colour(sys.stdout)), flush=True)


def _review(player: Player, task: Task, args: argparse.Namespace) -> None:
    end = task.position
    if not args.json:
        print(report.review_heading(end, wants_colour(sys.stdout)))
    positions = (Position(end.game, end.moves[:ply]) for ply in range(len(end.moves) + 1))
    analyses = (
        None if each.finished else _search(player, each, args.seed, task.rule_known)
        for each in positions
    )
    for played, (analysis, after) in zip(end.moves, itertools.pairwise(analyses), strict=False):
        if analysis is None:  # White played on after a foul
            continue
        if args.json:
            extra = {
                "played": end.game.with_rows(False).move_name(played),
                "foul": analysis.position.play(played).foul,
            }
            print(json.dumps(_as_json(analysis, task) | extra), flush=True)
        else:
            print(report.review_row(analysis, played, after), flush=True)


def _as_json(analysis: Analysis, task: Task) -> dict[str, Any]:
    return report.analysis_json(analysis) | {"rule_known": task.rule_known}


def _search(player: Player, position: Position, seed: int, rule_known: bool) -> Analysis:
    player.new_game(seed)  # so that no answer depends on the positions before it
    try:
        analysis = player.analyse(position)
    except Forfeit as forfeit:
        raise RunError(f"{player.spec} gave no move for {position}: {forfeit}") from None
    return analysis if rule_known else without_proofs(analysis)


def _trace(spec: PlayerSpec, args: argparse.Namespace) -> int:
    from azero.ui.trace import DEFAULT_TOP, check_traceable, trace

    if not 1 <= args.trace <= MAX_TRACE:
        raise InputError(f"--trace {args.trace}: use 1 to {MAX_TRACE:,} simulations")
    if args.json:
        raise InputError("--trace prints text for reading: leave out --json")
    check_traceable(spec)
    for number, task in enumerate(_tasks(spec, args)):
        if number:
            print()
        for line in trace(spec, task.position, args.trace, args.seed, args.top or DEFAULT_TOP):
            print(line)
        sys.stdout.flush()
    return 0


def _tasks(spec: PlayerSpec, args: argparse.Namespace) -> Iterator[Task]:
    """Arguments are all checked before the first search; stdin is answered line by line."""
    from azero.ui.positions import PositionReader

    reader = PositionReader([spec], args.game, args.rule, args.rows == "bottom")

    def read(text: str) -> Iterator[Task]:
        for position, rule_known in reader.read(text, args.pick):
            is_record = position.finished and reader.names_file(text)
            review = args.review or (is_record and not args.trace)
            if position.finished and not review:
                raise InputError(
                    f"the game {position} is finished, {report.outcome(position)}: "
                    "take back its last move, or use --review"
                )
            yield Task(position, review, rule_known)

    if args.positions:
        yield from [task for text in args.positions for task in read(text)]
        return
    number = 0
    for number, line in _input_lines():
        try:
            tasks = list(read(line))
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
        yield from tasks
    if not number:
        print("azero: stdin held no position; the empty board is written -", file=sys.stderr)


def _input_lines() -> Iterator[tuple[int, str]]:
    if sys.stdin.isatty():
        print("Type one position a line, such as d4e5. Ctrl-D ends.", file=sys.stderr)
    elif isinstance(sys.stdin, io.TextIOWrapper) and hasattr(sys.stdin.buffer, "peek"):
        encoding = encoding_of(sys.stdin.buffer.peek())  # the rest may not have been written yet
        sys.stdin.reconfigure(encoding=encoding, errors="replace", newline=None)
    for number, line in enumerate(iter(lambda: sys.stdin.readline(MAX_LINE + 1), ""), 1):
        if len(line.removesuffix("\n")) > MAX_LINE:
            raise InputError(f"line {number} is over {MAX_LINE:,} characters: one position a line")
        if text := line.removeprefix("\ufeff").strip():
            yield number, text
