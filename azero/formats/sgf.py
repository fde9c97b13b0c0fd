"""SGF records, as gomoku and renju tools write them."""

import itertools
import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from azero import __version__
from azero.errors import InputError
from azero.formats.labels import labelled_game, result_named, rule_label
from azero.formats.record import Record, Unread, judged
from azero.formats.sgf_moves import STONE_KEYS, Line
from azero.formats.sgf_syntax import Property, Trees, escape, unescape
from azero.formats.sgf_variations import format_variations, read_variations
from azero.formats.text import Decoded, excerpt, printable
from azero.formats.variations import MAX_MOVES

MAX_RANGES = 10_000  # in a file; `aa:vv` is five bytes that stand for a whole board
_DEFAULT_SIZE = "15"
_NO_RESULTS = ("", "?", "*", "void", "unknown")
_RESULTS = {"black": "B+", "white": "W+", "draw": "0"}


def sgf_games(file: Decoded, from_bottom: bool) -> Iterator[Unread]:
    trees, ranges = Trees(file), 0

    def read(start: int) -> Record:
        nonlocal ranges
        properties = trees.main_line(start)
        if more := _ranges(properties):
            ranges += more
            if ranges > MAX_RANGES:
                raise InputError(f"the file has over the limit of {MAX_RANGES:,} ranges: split it")
        return _record(properties, from_bottom, partial(_whole, trees, start, from_bottom))

    return (partial(read, start) for start in trees.starts())


def format_sgf(record: Record) -> str:
    size = str(record.width) if record.width == record.height else f"{record.width}:{record.height}"
    header = {
        "FF": "4",
        "GM": "4",
        "CA": "UTF-8",
        "AP": f"azero:{__version__}",
        "SZ": size,
        "RU": record.stated_rule or (rule_label(record.game) if record.rule_known else ""),
        "PB": printable(record.black),
        "PW": printable(record.white),
        "RE": _RESULTS.get(record.result or "", ""),
        "C": record.comment,
    }
    root = "".join(f"{key}[{escape(value)}]" for key, value in header.items() if value)
    return f"(;{root}{format_variations(record.tree(), record.width)})\n"


def _whole(trees: Trees, start: int, from_bottom: bool, record: Record) -> Record:
    nodes = list(itertools.islice(trees.nodes(start), MAX_MOVES + 2))  # The first has no move.
    listed = [each for node in nodes for each in node.properties]
    stones = sum(len(values) for key, values in listed if key in STONE_KEYS)
    if max(len(nodes) - 1, stones) > MAX_MOVES or _ranges(listed) > MAX_RANGES:
        raise InputError(
            f"the game and its variations have over the limit of {MAX_MOVES:,} moves: split it"
        )
    root, warnings = read_variations(nodes, record.game.with_rows(from_bottom), record.moves)
    root.remark(record.comment)
    return replace(
        record,
        comment=root.comment,
        warnings=(*record.warnings, *warnings),
        variations=root,
        read_whole=None,
    )


def _ranges(properties: list[Property]) -> int:
    return sum(":" in value for key, values in properties if key in STONE_KEYS for value in values)


def _record(
    properties: list[Property], from_bottom: bool, read_whole: Callable[[Record], Record]
) -> Record:
    firsts = {key: values[0] for key, values in reversed(properties)}

    def field(key: str) -> str:
        return printable(unescape(firsts.get(key, "")))

    size = re.fullmatch(r"([0-9]{1,6})(?:\s*[:x]\s*([0-9]{1,6}))?", field("SZ") or _DEFAULT_SIZE)
    if not size:
        raise InputError(f"SZ is {excerpt(field('SZ'))}: write the size as SZ[15] or SZ[9:4]")
    game = labelled_game(int(size[1]), int(size[2] or size[1]), field("RU"))
    line = Line(game.with_rows(from_bottom))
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
        stated_rule=field("RU"),
        read_whole=read_whole,
    )


def _comment(properties: list[Property]) -> str:
    """The comment on the whole game, which comes before the first move."""
    for key, values in properties:
        if key in ("C", "GC"):
            return unescape(values[0])
        if key in ("B", "W"):
            break
    return ""
