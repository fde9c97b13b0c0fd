"""Show what a player thinks of a position: each candidate's prior, visits and value.

  azero analyze gomoku8 d4e5e4
  azero analyze rollout:sims=1000 a1b2 --game tictactoe --trace 3
  azero analyze gomoku15 game.sgf       a finished record is reviewed move by move
  azero analyze renju15 games.rif --pick 120 --rows bottom --review --save marked.sgf

With no POSITION, they are read from stdin, one a line. Values are for the player to move.
"""

import argparse
import contextlib
import io
import json
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from azero.cli.options import PLAYER_HELP, add_game, add_json, add_pick, add_rows, add_seed
from azero.errors import InputError, RunError
from azero.formats.record import Record
from azero.formats.text import encoding_of
from azero.formats.writing import check_record_path, write_records
from azero.games.game import Game
from azero.games.gomoku.rules import Gomoku
from azero.games.position import Position
from azero.players.player import Forfeit, Player
from azero.players.spec import PlayerSpec, parse_player
from azero.search.analysis import Analysis
from azero.ui import report
from azero.ui.board import wants_colour
from azero.ui.review import Judgement, Reviewer, annotate

MAX_LINE = 10_000  # characters; a full 22x22 board takes under 2,000
MAX_TRACE = 1_000


class Task(NamedTuple):
    position: Position
    review: bool  # the game that led to it, move by move
    rule_known: bool
    record: Record | None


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
    mode.add_argument("--review", action="store_true", help="mark the mistakes and missed wins")
    mode.add_argument(
        "--trace", type=int, metavar="N", help="print the four steps of the first N simulations"
    )
    parser.add_argument(
        "--save", type=Path, metavar="FILE", help="review, and write the marked games to an .sgf"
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
    marked: list[Record] = []
    with contextlib.ExitStack() as opened:
        players: dict[Game, Player] = {}  # records may differ in size and rule
        for number, task in enumerate(_tasks(spec, args)):
            game = task.position.game
            if args.save:
                marked.append(_record_to_mark(task, args.save))
            if game not in players:
                players[game] = opened.enter_context(open_player(spec, game))
            if number and not args.json:
                print()
            if not task.rule_known:
                note = f"{report.unknown_rule(game)} Give it with --rule."
                print(note, file=sys.stderr if args.json else sys.stdout)
            if not task.review:
                _analyse(players[game], task, args)
                continue
            judgements = _review(players[game], task, args)
            if args.save:
                annotate(marked[-1].tree(), judgements)
    if marked:
        write_records(args.save, marked)
    return 0


def _analyse(player: Player, task: Task, args: argparse.Namespace) -> None:
    analysis = _reviewer(player, task, args.seed).analyse(task.position)
    if args.json:
        print(json.dumps(_as_json(analysis, task)), flush=True)
    else:
        top = args.top or report.DEFAULT_TOP
        print(report.render_analysis(analysis, top, wants_colour(sys.stdout)), flush=True)


def _review(player: Player, task: Task, args: argparse.Namespace) -> list[Judgement]:
    if not args.json:
        print(report.review_heading(task.position, wants_colour(sys.stdout)), flush=True)
    judgements = _reviewer(player, task, args.seed).review(task.position)
    for each in judgements:
        if args.json:
            print(json.dumps(_as_json(each.analysis, task) | report.judgement_json(each)))
        else:
            print(report.review_row(each))
    if not args.json:
        print(f"\n{report.review_summary(judgements)}")
    sys.stdout.flush()
    return judgements


def _record_to_mark(task: Task, path: Path) -> Record:
    """With all that its own file said, under the rule of the review."""
    end = task.position
    if not isinstance(end.game, Gomoku) or path.suffix.lower() != ".sgf":
        raise InputError(
            "--save writes SGF, which holds only gomoku: name an .sgf, or leave it out"
        )
    check_record_path(path, 1, end.game)
    record = task.record.whole() if task.record else Record.of(end)
    if (record.game, record.rule_known) != (end.game, task.rule_known):
        record = replace(record, rule=end.game.rule, connect=end.game.connect, stated_rule="")
    return replace(record, rule_known=task.rule_known, variations=record.tree())


def _as_json(analysis: Analysis, task: Task) -> dict[str, Any]:
    return report.analysis_json(analysis) | {"rule_known": task.rule_known}


def _reviewer(player: Player, task: Task, seed: int) -> Reviewer:
    def search(position: Position) -> Analysis:
        player.new_game(seed)  # so that no answer depends on the positions before it
        try:
            return player.analyse(position)
        except Forfeit as forfeit:
            raise RunError(f"{player.spec} gave no move for {position}: {forfeit}") from None

    return Reviewer(search, task.rule_known)


def _trace(spec: PlayerSpec, args: argparse.Namespace) -> int:
    from azero.ui.trace import DEFAULT_TOP, check_traceable, trace

    if not 1 <= args.trace <= MAX_TRACE:
        raise InputError(f"--trace {args.trace}: use 1 to {MAX_TRACE:,} simulations")
    if args.json or args.save:
        raise InputError("--trace prints text for reading: leave out --json and --save")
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
        for position, rule_known, record in reader.read(text, args.pick):
            is_record = position.finished and reader.names_file(text)
            review = bool(args.review or args.save) or (is_record and not args.trace)
            if position.finished and not review:
                raise InputError(
                    f"the game {position} is finished, {report.outcome(position)}: "
                    "take back its last move, or use --review"
                )
            yield Task(position, review, rule_known, record)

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
