"""SGF records, as gomoku and renju tools write them."""

import re
from collections.abc import Iterator
from functools import partial
from string import ascii_lowercase

from azero import __version__
from azero.errors import InputError
from azero.formats.labels import labelled_game, result_named, rule_label
from azero.formats.record import Record, Unread, judged
from azero.formats.sgf_moves import STONE_KEYS, MainLine
from azero.formats.sgf_syntax import Property, Trees, escape, unescape
from azero.formats.text import Decoded, excerpt, printable
from azero.games.gomoku.rules import PASS

MAX_RANGES = 10_000  # in a file; `aa:vv` is five bytes that stand for a whole board
_DEFAULT_SIZE = "15"
_NO_RESULTS = ("", "?", "*", "void", "unknown")
_RESULTS = {"black": "B+", "white": "W+", "draw": "0"}


def sgf_games(file: Decoded, from_bottom: bool) -> Iterator[Unread]:
    trees, ranges = Trees(file), 0

    def read(start: int) -> Record:
        nonlocal ranges
        properties = trees.main_line(start)
        stones = (values for key, values in properties if key in STONE_KEYS)
        if more := sum(":" in value for values in stones for value in values):
            ranges += more
            if ranges > MAX_RANGES:
                raise InputError(f"the file has over the limit of {MAX_RANGES:,} ranges: split it")
        return _record(properties, from_bottom)

    return (partial(read, start) for start in trees.starts())


def format_sgf(record: Record) -> str:
    size = str(record.width) if record.width == record.height else f"{record.width}:{record.height}"
    header = {
        "FF": "4",
        "GM": "4",
        "CA": "UTF-8",
        "AP": f"azero:{__version__}",
        "SZ": size,
        "RU": rule_label(record.game),
        "PB": printable(record.black),
        "PW": printable(record.white),
        "RE": _RESULTS.get(record.result or "", ""),
        "C": record.comment,
    }
    root = "".join(f"{key}[{escape(value)}]" for key, value in header.items() if value)
    return f"(;{root}{_stones(record)})\n"


def _stones(record: Record) -> str:
    """Whatever comes before the last pass is written as a setup."""
    moves = record.moves
    set_up = max((ply + 1 for ply, cell in enumerate(moves) if cell == PASS), default=0)

    def point(cell: int) -> str:
        y, x = divmod(cell, record.width)
        return f"[{ascii_lowercase[x]}{ascii_lowercase[y]}]"

    setup = ""
    for colour, key in enumerate(("AB", "AW")):
        if points := "".join(point(cell) for cell in moves[colour:set_up:2] if cell != PASS):
            setup += key + points
    if set_up:
        setup += f"PL[{'BW'[set_up % 2]}]"
    played = (f";{'BW'[ply % 2]}{point(moves[ply])}" for ply in range(set_up, len(moves)))
    return f"{setup}\n{''.join(played)}"


def _record(properties: list[Property], from_bottom: bool) -> Record:
    firsts = {key: values[0] for key, values in reversed(properties)}

    def field(key: str) -> str:
        return printable(unescape(firsts.get(key, "")))

    size = re.fullmatch(r"([0-9]{1,6})(?:\s*[:x]\s*([0-9]{1,6}))?", field("SZ") or _DEFAULT_SIZE)
    if not size:
        raise InputError(f"SZ is {excerpt(field('SZ'))}: write the size as SZ[15] or SZ[9:4]")
    game = labelled_game(int(size[1]), int(size[2] or size[1]), field("RU"))
    line = MainLine(game.with_rows(from_bottom))
    line.follow(properties)
    result = result_named(field("RE")) or line.result
    if not result and field("RE").lower() not in _NO_RESULTS:
        line.warnings.append(f"the result {excerpt(field('RE'))} names no winner")
    return judged(
        line.game,
        line.moves,
        field("RU"),
        black=field("PB"),
        white=field("PW"),
        result=result,
        comment=_comment(properties),
        warnings=line.warnings,
    )


def _comment(properties: list[Property]) -> str:
    """The comment on the whole game, which comes before the first move."""
    for key, values in properties:
        if key in ("C", "GC"):
            return unescape(values[0])
        if key in ("B", "W"):
            break
    return ""
