"""Show what a player thinks of a position: each candidate's prior, visits and value.

  azero analyze gomoku8 d4e5e4
  azero analyze rollout:sims=1000 a1b2 --game tictactoe --trace 3
  azero analyze connect4 44 --tree tree.dot --tree-visits 20
  azero analyze gomoku15 game.sgf       a finished record is reviewed move by move
  azero analyze renju15 games.rif --pick 120 --rows bottom --review --save marked.sgf

With no POSITION, they are read from stdin, one a line. Values are for the player to move.
"""

import argparse
import contextlib
import io
import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from azero.cli import options
from azero.formats.decoding import decode
from azero.formats.move_lists import MAX_LINE
from azero.games.game import Game
from azero.games.position import Position
from azero.players.player import Forfeit, Player
from azero.players.spec import PlayerSpec, parse_player
from azero.search.analysis import Analysis
from azero.study import as_json
from azero.study.review import Judgement, Reviewer, Search, annotate, multiplied
from azero.support.errors import InputError, RunError, errors_at, notify
from azero.support.outputs import check_output, write_output
from azero.terminal import tables
from azero.terminal.board import wants_colour

if TYPE_CHECKING:  # It is slow to import.
    from azero.study.positions import Reading

MAX_TRACE = 1_000
_NO_VALUES = "This player gives no values, so no move is judged. For that, use a net or rollout."
_UNKNOWN_RULE = (
    "The record states no rule that azero knows. It assumes {}, and proves nothing. "
    "Give it with --rule."
)


class Task(NamedTuple):
    reading: "Reading"
    review: bool  # the game that led to the position, move by move


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("player", metavar="PLAYER", help=options.PLAYER_HELP)
    parser.add_argument(
        "positions",
        nargs="*",
        default=[],
        metavar="POSITION",
        help="moves such as h8i9, - for the empty board, or a record file",
    )
    options.add_game(parser)
    options.add_rows(parser)
    options.add_pick(parser)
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
    mode.add_argument(
        "--tree", type=Path, metavar="OUT", help="write the search's tree to a .json or a .dot"
    )
    parser.add_argument(
        "--tree-visits", type=int, metavar="N", help="leave out of it the moves with fewer visits"
    )
    options.add_save(parser, "review, and write the marked games to this file")
    options.add_seed(parser)
    options.add_json(parser)


def run(args: argparse.Namespace) -> None:
    from azero.cli.saving import ReviewedGames

    if args.top is not None and args.top < 1:
        raise InputError(f"--top {args.top} shows nothing: use 1 or more")
    if args.tree_visits is not None and not args.tree:
        raise InputError("--tree-visits cuts a tree that is written: add --tree OUT.dot")
    spec = parse_player(args.player)
    if args.trace is not None:
        _trace(spec, args)
        return
    tasks: Iterable[Task] = _tasks(spec, args)
    if args.tree:
        _check_tree(spec, args, tasks := list(tasks))
    to_save = None
    if args.save and (tasks := list(tasks)):
        to_save = ReviewedGames(args, [task.reading for task in tasks])
    with _searching(spec, args.seed, bool(args.tree)) as search:
        for number, (reading, review) in enumerate(tasks):
            if number and not args.json:
                print()
            if not reading.rule_known:
                note = _UNKNOWN_RULE.format(reading.position.game.rule)
                print(note, file=sys.stderr if args.json else sys.stdout)
            reviewer = Reviewer(search, reading.rule_known)
            if not review:
                _analyse(reviewer, reading, args)
                continue
            judgements = _review(reviewer, reading, args)
            if to_save:
                annotate(to_save.records[number].tree(), judgements)
    if to_save:
        to_save.save()


def _analyse(reviewer: Reviewer, reading: "Reading", args: argparse.Namespace) -> None:
    analysis = reviewer.analyse(reading.position)
    if args.json:
        print(json.dumps(_as_json(analysis, reading)), flush=True)
    else:
        top = args.top or tables.DEFAULT_TOP
        print(tables.render_analysis(analysis, top, wants_colour()), flush=True)
    if args.tree:
        _write_tree(analysis, args)


def _check_tree(spec: PlayerSpec, args: argparse.Namespace, tasks: list[Task]) -> None:
    if not spec.searches:
        raise InputError(f"{spec} grows no tree: use rollout or a net")
    if args.tree.suffix.lower() not in (".json", ".dot"):
        raise InputError(f"cannot write a tree to {args.tree}: end the name with .json or .dot")
    if len(tasks) != 1 or tasks[0].review:
        raise InputError("--tree takes one unfinished position. The empty board is written -")
    check_output(args.tree, args.overwrite)


def _write_tree(analysis: Analysis, args: argparse.Namespace) -> None:
    is_json = args.tree.suffix.lower() == ".json"
    if is_json:
        analysis = replace(analysis, position=as_json.from_top(analysis.position))
    tree = analysis.cut_tree(args.tree_visits or 0)
    text = f"{tree.to_json()}\n" if is_json else tree.to_dot()
    write_output(args.tree, text.encode(), args.overwrite)


def _review(reviewer: Reviewer, reading: "Reading", args: argparse.Namespace) -> list[Judgement]:
    judgements = reviewer.review(reading.position, reading.record.set_up if reading.record else 0)
    if args.json:
        for each in judgements:
            print(json.dumps(_as_json(each.analysis, reading) | as_json.judgement_json(each)))
    else:
        is_judged = all(each.best.is_known for each in judgements)
        summary = tables.review_summary(judgements) if is_judged else _NO_VALUES
        table = tables.render_review(reading.position, judgements, wants_colour())
        print(table, summary, sep="\n\n")
    sys.stdout.flush()
    return judgements


def _as_json(analysis: Analysis, reading: "Reading") -> dict[str, Any]:
    return as_json.analysis_json(analysis) | {"rule_known": reading.rule_known}


@contextlib.contextmanager
def _searching(spec: PlayerSpec, seed: int, keeps_trees: bool) -> Iterator[Search]:
    """Records may differ in size and rule, so it opens the player once for each game."""
    from azero.players.built_in import open_player

    players: dict[Game, Player] = {}

    def search(position: Position, effort: int) -> Analysis:
        if position.game not in players:
            players[position.game] = opened.enter_context(
                open_player(spec, position.game, keeps_trees)
            )
        player = players[position.game]
        player.new_game(seed)  # so that no answer depends on the positions before it
        try:
            return player.analyse(position, multiplied(player.limits, effort))
        except Forfeit as forfeit:
            raise RunError(f"{spec} gave no move for {position}: {forfeit}") from None

    with contextlib.ExitStack() as opened:
        yield search


def _trace(spec: PlayerSpec, args: argparse.Namespace) -> None:
    from azero.terminal.trace import DEFAULT_TOP, check_traceable, trace

    if not 1 <= args.trace <= MAX_TRACE:
        raise InputError(f"--trace {args.trace}: use 1 to {MAX_TRACE:,} simulations")
    if args.json or args.save:
        raise InputError("--trace prints text for reading: leave out --json and --save")
    check_traceable(spec)
    for number, task in enumerate(_tasks(spec, args)):
        if number:
            print()
        position = task.reading.position
        for line in trace(spec, position, args.trace, args.seed, args.top or DEFAULT_TOP):
            print(line)
        sys.stdout.flush()


def _tasks(spec: PlayerSpec, args: argparse.Namespace) -> Iterator[Task]:
    """Arguments are all checked before the first search; stdin is answered line by line."""
    from azero.study.positions import PositionReader

    reader = PositionReader([spec], args.game, args.rule, args.rows == "bottom")

    def read(text: str) -> Iterator[Task]:
        for reading in reader.read(text, args.pick, is_line=not args.positions):
            position = reading.position
            is_record = position.finished and reader.names_file(text)
            review = bool(args.review or args.save) or (is_record and not args.trace)
            if position.finished and not review:
                raise InputError(
                    f"the game {position} is finished, {tables.outcome(position)}: "
                    "take back its last move, or use --review"
                )
            yield Task(reading, review)

    if args.positions:
        yield from [task for text in args.positions for task in read(text)]
        return
    number = 0
    for number, line in _input_lines():
        with errors_at(f"line {number}"):
            tasks = list(read(line))
        yield from tasks
    if not number:
        notify("stdin held no position; the empty board is written -")


def _input_lines() -> Iterator[tuple[int, str]]:
    if sys.stdin.isatty():
        print("Type one position a line, such as d4e5. Ctrl-D ends.", file=sys.stderr)
    elif isinstance(sys.stdin, io.TextIOWrapper) and hasattr(sys.stdin.buffer, "peek"):
        encoding = decode(sys.stdin.buffer.peek()).encoding  # of what has come so far
        sys.stdin.reconfigure(encoding=encoding, errors="replace", newline=None)
    for number, line in enumerate(iter(lambda: sys.stdin.readline(MAX_LINE + 1), ""), 1):
        if len(line.removesuffix("\n")) > MAX_LINE:
            raise InputError(f"line {number} is over {MAX_LINE:,} characters: one position a line")
        if text := line.strip():
            yield number, text
