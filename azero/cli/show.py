"""Describe game records and checkpoints.

  azero show games.sgf             each game's players, result, moves and last position
  azero show games.rif --list      a line for each game, with the number that --pick takes
  azero show runs/first gomoku15   a run's newest net, and a shipped one

A file that cannot be read is reported, the others are still shown, and the status is 2.
"""

import argparse
import json
import os
from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path

from azero.cli.options import add_json, add_pick, add_rows
from azero.formats.reading import RecordFile
from azero.formats.recognising import Expected
from azero.formats.record import Record
from azero.games.catalog import NAMED_GAMES, make_game
from azero.games.position import Position
from azero.support.errors import InputError, notify, warn
from azero.support.text import counted, printable
from azero.terminal.board import render_board, wants_colour
from azero.terminal.tables import board_notes, foul_text, margin_note

_OUTCOMES = {"black": "Black wins", "white": "White wins", "draw": "draw"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="a record, checkpoint, run folder or shipped net"
    )
    parser.add_argument("--list", action="store_true", help="one line for each game")
    parser.add_argument(
        "--game", metavar="G", help="for a list of moves that names no game, or a FILE.py's record"
    )
    add_pick(parser)
    add_rows(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    status, gap = 0, ""
    for name in args.files:
        for description in _describe(name, args):
            if isinstance(description, InputError):
                notify(str(description))
                status = 2
            else:
                print(gap + description)
                gap = "" if args.json or args.list else "\n"
    return status


def _describe(name: str, args: argparse.Namespace) -> Iterator[str | InputError]:
    try:
        if _names_a_net(name):
            yield from _describe_checkpoint(name, args.json)
        else:
            yield from _describe_records(name, args)
    except InputError as error:
        yield error


def _names_a_net(name: str) -> bool:
    if (
        name in NAMED_GAMES
        or name.lower().endswith((".safetensors", ".onnx"))
        or os.path.isdir(name)
    ):
        return True
    if not os.path.isfile(name):  # a pipe can be read only once
        from azero.nets.finding import shipped_names  # slow to import

        return name in shipped_names()
    try:
        with open(name, "rb") as file:
            return file.read(9)[4:] == b"\0\0\0\0{"  # safetensors: a 64-bit length, then JSON
    except OSError:
        return False  # the record reader will say why


def _describe_records(name: str, args: argparse.Namespace) -> Iterator[str | InputError]:
    """A game that cannot be read does not hide the file's others."""
    game, from_bottom = args.game and make_game(args.game), args.rows == "bottom"
    file = RecordFile.at(Path(name), Expected(game, bool(game), from_bottom))
    for number in file.numbers(args.pick):
        try:
            record = file.read(number)
        except InputError as error:
            yield error
            continue
        if args.json:  # Its rows always count from the top.
            record = replace(record, from_bottom=False)
        title = printable(name) + (f", game {number} of {len(file)}" if len(file) > 1 else "")
        for warning in record.warnings:
            warn(f"{title}: {warning}")
        has_rows = record.game.rule is not None
        end = record.position(record.game.with_rows(record.from_bottom and has_rows))
        if args.json:
            yield json.dumps({"file": name, "kind": "game", "number": number} | _facts(record))
        elif args.list:
            players = f"{record.black or '?'} against {record.white or '?'}"
            result = _OUTCOMES.get(record.result or end.winner or "", "no result")
            yield f"{number:6}  {players}, {counted(len(end.moves), 'move')}, {result}"
        else:
            yield _record_text(title, record, end)


def _facts(record: Record) -> dict[str, object]:
    game, end = record.game, record.position()
    said = ("black", "white", "result", "comment", "warnings", "rule_known", "stated_rule")
    return {
        "game": game.name,
        "width": game.width,
        "height": game.height,
        "connect": game.facts().get("connect"),
        "rule": game.rule,
        "moves": str(end),
        "winner": end.winner,
        "foul": end.foul,
        **{key: getattr(record, key) for key in said},
    }


def _record_text(title: str, record: Record, end: Position) -> str:
    result = _OUTCOMES.get(end.winner or "", "not decided on the board") + margin_note(end)
    if end.foul:
        result += f", since {foul_text(end)}"
    if record.result and record.result != end.winner:
        result += f"; the file says: {_OUTCOMES[record.result]}"
    rows = {
        "game": record.game.summary + ("" if record.rule_known else " (assumed)"),
        "black": record.black,
        "white": record.white,
        "result": result,
        "comment": printable(record.comment),
        "moves": f"{end} ({len(end.moves)})",
    }
    board = render_board(end, wants_colour())
    return "\n".join([_table(title, rows), board, *board_notes(end)])


def _describe_checkpoint(name: str, as_json: bool) -> Iterator[str]:
    from azero.nets.finding import find_checkpoint
    from azero.nets.loading import load_checkpoint
    from azero.runs.config import all_keys
    from azero.store.migration import without_deleted_keys

    path = find_checkpoint(name)
    net = load_checkpoint(path)
    shape, progress = net.shape, net.progress
    command = without_deleted_keys(net.command, all_keys())
    if as_json:
        facts = {"game": net.game.name, **net.game.facts(), "file": str(path), **asdict(shape)}
        facts |= {"kind": "checkpoint", "net": "exported" if net.is_export else shape.kind}
        facts |= {"parameters": net.parameters, **asdict(progress), "command": command}
        if net.is_export:  # Its file has no sizes and no progress.
            facts |= dict.fromkeys(["blocks", "channels", *asdict(progress)])
        yield json.dumps(facts)
        return
    rows = {
        "game": net.game.summary,
        "net": f"{shape.kind}, {shape.blocks} blocks of {shape.channels} channels, "
        f"{net.parameters:,} parameters",
        "input": "stones and threats" if shape.threat_planes else "stones",
        "trained": f"{progress.seconds / 60:.1f} minutes, {progress.cycle:,} cycles",
        "played": f"{progress.games:,} games, {progress.positions:,} positions",
        "searched": f"{progress.simulations:,} simulations, {progress.evaluations:,} evaluations",
        "command": printable(command),
    }
    if net.is_export:
        rows |= {"net": f"exported, {net.parameters:,} parameters"}
        rows |= dict.fromkeys(["trained", "played", "searched"], "")
    yield _table(printable(str(path)), rows)


def _table(title: str, rows: dict[str, str]) -> str:
    return "\n".join([title, *(f"  {label:9}{text}" for label, text in rows.items() if text)])
