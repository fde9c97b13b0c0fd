"""Describe game records (SGF or .psq) and checkpoints.

  azero show games.sgf             each game's players, result, moves and last position
  azero show runs/first gomoku15   a run's newest net, and a shipped one

A file that cannot be read is reported, the others are still shown, and the status is 2.
"""

import argparse
import json
import os
import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path

from azero.cli.options import add_json
from azero.errors import InputError
from azero.formats.files import read_records
from azero.formats.record import Record
from azero.formats.text import printable
from azero.games.catalog import NAMED_GAMES
from azero.games.game import Outline
from azero.games.gomoku.rules import Gomoku
from azero.ui.board import render_board, wants_colour

_OUTCOMES = {"black": "Black wins", "white": "White wins", "draw": "draw"}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "files", nargs="+", metavar="FILE", help="a record, checkpoint, run folder or shipped net"
    )
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    status, gap = 0, ""
    for name in args.files:
        describe = _describe_checkpoint if _names_a_net(name) else _describe_records
        try:
            for description in describe(name, args.json):
                print(gap + description)
                gap = "" if args.json else "\n"
        except InputError as error:
            print(f"azero: {error}", file=sys.stderr)
            status = 2
    return status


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


def _describe_records(name: str, as_json: bool) -> Iterator[str]:
    records = read_records(Path(name))
    for number, record in enumerate(records, 1):
        title = printable(name)
        if len(records) > 1:
            title += f", game {number} of {len(records)}"
        for warning in record.warnings:
            print(f"azero: warning: {title}: {warning}", file=sys.stderr)
        if as_json:
            facts = asdict(record) | {"moves": str(record.position()), "winner": record.winner}
            yield json.dumps({"file": name, "kind": "game"} | facts)
        else:
            yield _record_text(title, record)


def _record_text(title: str, record: Record) -> str:
    result = _OUTCOMES.get(record.winner or "", "not decided on the board")
    if record.result and record.result != record.winner:
        result += f"; the file says: {_OUTCOMES[record.result]}"
    rows = {
        "game": _game_text(record.game),
        "black": record.black,
        "white": record.white,
        "result": result,
        "comment": printable(record.comment),
        "moves": f"{record.position()} ({len(record.moves)})",
    }
    return f"{_table(title, rows)}\n{render_board(record.position(), wants_colour(sys.stdout))}"


def _describe_checkpoint(name: str, as_json: bool) -> Iterator[str]:
    from azero.nets.checkpoint import load_checkpoint
    from azero.nets.finding import find_checkpoint
    from azero.nets.shape import EXPORTED

    path = find_checkpoint(name)
    net = load_checkpoint(path)
    shape, progress = net.shape, net.progress
    if as_json:
        facts = {"game": net.game.name, **net.game.facts(), "file": str(path), **asdict(shape)}
        facts |= {"kind": "checkpoint", "net": shape.kind}
        facts |= {"parameters": net.parameters, **asdict(progress), "command": net.command}
        if shape.kind == EXPORTED:  # the file does not say
            facts |= dict.fromkeys(["blocks", "channels", *asdict(progress)])
        yield json.dumps(facts)
        return
    rows = {
        "game": _game_text(net.game),
        "net": f"{shape.kind}, {shape.blocks} blocks of {shape.channels} channels, "
        f"{net.parameters:,} parameters",
        "input": "stones and threats" if shape.threat_planes else "stones",
        "trained": f"{progress.seconds / 60:.1f} minutes, {progress.cycle:,} cycles",
        "played": f"{progress.games:,} games, {progress.positions:,} positions",
        "searched": f"{progress.simulations:,} simulations, {progress.evaluations:,} evaluations",
        "command": printable(net.command),
    }
    if shape.kind == EXPORTED:
        rows |= {"net": f"exported, {net.parameters:,} parameters"}
        rows |= dict.fromkeys(["trained", "played", "searched"], "")
    yield _table(printable(str(path)), rows)


def _game_text(game: Outline) -> str:
    if not isinstance(game, Gomoku):
        return game.name
    return f"{game.width}x{game.height}, {game.connect} in a row, {game.rule}"


def _table(title: str, rows: dict[str, str]) -> str:
    return "\n".join([title, *(f"  {label:9}{text}" for label, text in rows.items() if text)])
