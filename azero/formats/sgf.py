"""Reads SGF records, as gomoku, renju and Othello tools write them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from azero.formats import sgf_syntax
from azero.formats.decoding import Decoded, decode
from azero.formats.gomoku_records import judged
from azero.formats.labels import imposed_by_rule, labelled_game, result_named, result_of_discs
from azero.formats.record import Flaw, Record, Source, Unread
from azero.formats.sgf_charsets import label_at
from azero.formats.sgf_kinds import Header
from azero.formats.sgf_moves import STONE_KEYS, AnyLine, Line, OthelloLine, othello_game, stopped_at
from azero.formats.sgf_syntax import Property, SgfNode, unescape
from azero.formats.sgf_variations import Places, find_places, read_variations, separate_moves
from azero.formats.variations import MAX_MOVES
from azero.support.errors import InputError
from azero.support.text import excerpt

SUFFIX = ".sgf"
MAX_RANGES = 10_000  # in a file; `aa:vv` is five bytes that stand for a whole board
_DEFAULT_SIZE = "15"
_NO_RESULTS = ("", "?", "*", "void", "unknown")
_IMPOSED = "opening move"


def sgf_games(file: Decoded, is_mixed: bool = False) -> Iterator[Unread]:
    """If the games' encodings are mixed, `file` is still undecoded, and each is decoded alone."""
    ranges = 0

    def read(start: int, end: int) -> Record:
        nonlocal ranges
        source = Source(file, SUFFIX, start, end)
        if is_mixed:
            own = decode(file.data[start:end], label_at(file.text, start))
            own = own._replace(whole=file.whole, start=start, packed=file.packed)
            source = Source(own, SUFFIX, 0, len(own.text))
        game = SgfGame(source)
        if more := _ranges(game.main_line):
            ranges += more
            if ranges > MAX_RANGES:
                raise InputError(f"the file has over the limit of {MAX_RANGES:,} ranges: split it")
        return game.record()

    return (partial(read, *span) for span in sgf_syntax.game_spans(file.text))


class SgfGame:
    """One game of a file."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self.main_line = sgf_syntax.main_line(source.file.text, source.start)
        self.header = Header(self.main_line)

    def record(self) -> Record:
        """The main line alone."""
        line, flaws = self._empty_line(), []
        try:
            line.take(self.main_line)
        except Flaw as flaw:
            flaws.append(stopped_at(flaw))
        line.place_setup()
        stated = self.header.field("RE")
        read_result = result_named if isinstance(line, Line) else result_of_discs
        result = read_result(stated) or line.result
        if not result and stated.lower() not in _NO_RESULTS:
            flaws.append(Flaw(f"the result {excerpt(stated)} is not understood"))
        facts: dict[str, Any] = {
            "black": self.header.field("PB"),
            "white": self.header.field("PW"),
            "result": result,
            "comment": self._comment(),
            "flaws": tuple(flaws),
            "set_up": max(line.set_up, self._opening_moves()),
            # GGF is not SGF, so it cannot be saved as one by editing it.
            "source": None if self.header.is_ggf else self._source,
            "read_whole": self._whole,
        }
        if isinstance(line, OthelloLine):
            return Record(line.game, line.moves, **facts)
        self.header.check_moves(line.game, line.moves)
        rule = self.header.field("RU")
        facts["set_up"] = max(facts["set_up"], imposed_by_rule(rule))
        return judged(line.game, line.moves, rule, stated_rule=rule, **facts)

    def nodes(self) -> tuple[SgfNode, Places]:
        """The root, and the position that each node stands for."""
        root = sgf_syntax.read_nodes(self._source.file.text, self._source.start, 3 * MAX_MOVES)
        listed = [each for node in root.walk() for each in node.properties] if root else []
        stones = sum(len(values) for key, values, *_ in listed if key in STONE_KEYS)
        if root is None or stones > MAX_MOVES or _ranges(listed) > MAX_RANGES:
            raise InputError(
                f"the game and its variations have over the limit of {MAX_MOVES:,} moves: split it"
            )
        separate_moves(root)
        return root, find_places(root, self._empty_line())

    def _whole(self, record: Record) -> Record:
        _, places = self.nodes()
        variations = read_variations(places, record.game, record.moves)
        return replace(record, flaws=(*record.flaws, *places.flaws), variations=variations)

    def _empty_line(self) -> AnyLine:
        size = self.header.field("SZ")
        if self.header.is_othello:
            return OthelloLine(othello_game(self.header.field("TY") or size))
        self.header.check_gomoku()
        sides = re.fullmatch(r"([0-9]{1,6})(?:\s*[:x]\s*([0-9]{1,6}))?", size or _DEFAULT_SIZE)
        if not sides:
            raise InputError(f"SZ is {excerpt(size)}: write the size as SZ[15] or SZ[9:4]")
        game = labelled_game(int(sides[1]), int(sides[2] or sides[1]), self.header.field("RU"))
        return Line(game)

    def _opening_moves(self) -> int:
        """c-gomoku-cli says of each move that it imposed that it did."""
        return sum(each.key == "C" and each.values == [_IMPOSED] for each in self.main_line)

    def _comment(self) -> str:
        """The comment on the whole game, which comes before the first move."""
        for key, values, *_ in self.main_line:
            if key in ("C", "GC"):
                return unescape(values[0])
            if key in ("B", "W"):
                break
        return ""


def _ranges(properties: list[Property]) -> int:
    stones = (values for key, values, *_ in properties if key in STONE_KEYS)
    return sum(":" in value for values in stones for value in values)
