"""SGF records, as gomoku and renju tools write them."""

import re
from collections.abc import Iterator

from azero import __version__
from azero.errors import InputError
from azero.formats.record import Record, labelled_game, rule_label, settle_rule
from azero.formats.sgf_syntax import Property, escape, read_main_lines, unescape
from azero.formats.stones import alternate
from azero.formats.text import Decoded, excerpt, printable
from azero.games.game import COLOURS
from azero.games.gomoku.rules import Gomoku
from azero.games.position import Position

MAX_RANGES = 10_000  # in a file; `aa:vv` is five bytes that stand for a whole board
_DEFAULT_SIZE = "15"
_LARGEST_WITH_TT_PASS = 19  # on a larger board, tt is a point
_STONE_KEYS = ("B", "W", "AB", "AW", "AE")
_RESULTS = {"black": "B+", "white": "W+", "draw": "0"}


def parse_sgf(file: Decoded) -> list[Record]:
    main_lines = read_main_lines(file)
    stones = (values for line in main_lines for key, values in line if key in _STONE_KEYS)
    if sum(":" in value for values in stones for value in values) > MAX_RANGES:
        raise InputError(f"the file has more than the limit of {MAX_RANGES:,} ranges: split it")
    records = []
    for number, properties in enumerate(main_lines, 1):
        try:
            records.append(_record(properties))
        except InputError as error:
            raise InputError(f"game {number}: {error}" if main_lines[1:] else error) from None
    return records


def format_sgf(record: Record) -> str:
    size = str(record.width) if record.width == record.height else f"{record.width}:{record.height}"
    header = {
        "FF": "4",
        "GM": "4",
        "CA": "UTF-8",
        "AP": f"azero:{__version__}",
        "SZ": size,
        "RU": rule_label(record),
        "PB": printable(record.black),
        "PW": printable(record.white),
        "RE": _RESULTS.get(record.result or "", ""),
        "C": record.comment,
    }
    root = "".join(f"{key}[{escape(value)}]" for key, value in header.items() if value)
    moves = "".join(
        f";{'BW'[index % 2]}[{_letter(cell % record.width)}{_letter(cell // record.width)}]"
        for index, cell in enumerate(record.moves)
    )
    return f"(;{root}\n{moves})\n"


def _letter(coordinate: int) -> str:
    return chr(ord("a") + coordinate)


def _record(properties: list[Property]) -> Record:
    firsts = {key: values[0] for key, values in reversed(properties)}

    def field(key: str) -> str:
        return printable(unescape(firsts.get(key, "")))

    size = re.fullmatch(r"([0-9]{1,6})(?:\s*[:x]\s*([0-9]{1,6}))?", field("SZ") or _DEFAULT_SIZE)
    if not size:
        raise InputError(f"SZ is {excerpt(field('SZ'))}: write the size as SZ[15] or SZ[9:4]")
    game = labelled_game(int(size[1]), int(size[2] or size[1]), field("RU"))
    line = _MainLine(game)
    line.follow(properties)
    record = Record.of(
        Position(game, tuple(line.moves)),
        black=field("PB"),
        white=field("PW"),
        result=_result(field("RE").upper()),
        comment=_comment(properties),
        warnings=tuple(line.warnings),
    )
    return settle_rule(record, field("RU"))


def _result(text: str) -> str | None:
    if text in ("0", "JIGO") or "DRAW" in text:  # RenLib's `B+Draw` too
        return "draw"
    return {"B+": "black", "W+": "white"}.get(text[:2])


def _comment(properties: list[Property]) -> str:
    """The comment on the whole game, which comes before the first move."""
    for key, values in properties:
        if key in ("C", "GC"):
            return unescape(values[0])
        if key in ("B", "W"):
            break
    return ""


class _MainLine:
    """Turns moves and setup stones into moves that alternate from Black."""

    def __init__(self, game: Gomoku) -> None:
        self.game = game
        self.moves: list[int] = []
        self.warnings: list[str] = []
        self._setup: dict[int, int] = {}  # the colour of each stone set up since the last move
        self._to_play: int | None = None  # what PL says of them

    def follow(self, properties: list[Property]) -> None:
        for key, values in properties:
            problem = None
            if key in ("B", "W"):
                problem = self._move("BW".index(key), values)
            elif key in ("AB", "AW", "AE"):
                problem = self._set_up(key, values)
            elif key == "PL":
                self._to_play = {"B": 0, "1": 0, "W": 1, "2": 1}.get(values[0].strip().upper())
            if problem:
                self.warnings.append(f"{problem}: dropped, with any moves after it")
                break
        self._place_setup()

    def _move(self, colour: int, values: list[str]) -> str | None:
        for cell in (cell for value in values for cell in self._cells(value)):
            if self._setup:
                self._to_play = colour
                self._place_setup()
            self._to_play = None
            name = f"move {len(self.moves) + 1}, {self.game.move_name(cell)},"
            if cell in self.moves:
                return f"{name} is on an occupied point"
            if colour != len(self.moves) % 2:
                if not self.moves:
                    raise InputError("White moves first, but in gomoku Black does: swap B and W")
                return f"{name} is {COLOURS[colour]}'s second in a row"
            self.moves.append(cell)
        return None

    def _set_up(self, key: str, values: list[str]) -> str | None:
        played = set(self.moves)
        for cell in (cell for value in dict.fromkeys(values) for cell in self._cells(value)):
            if cell in played:
                return f"{key} changes {self.game.move_name(cell)}, which was played earlier"
            if key == "AE":
                self._setup.pop(cell, None)
            else:
                self._setup[cell] = "BW".index(key[1])
        return None

    def _place_setup(self) -> None:
        if not self._setup:
            return
        stones = [[cell for cell, c in self._setup.items() if c == colour] for colour in (0, 1)]
        mover = len(self.moves) % 2
        placed = alternate(stones[mover], stones[1 - mover])
        if placed is None or self._to_play not in (None, (mover + len(placed)) % 2):
            turn = "" if self._to_play is None else f", {COLOURS[self._to_play]} to play,"
            raise InputError(
                f"a setup of {len(stones[0])} black and {len(stones[1])} white stones{turn} "
                "cannot come from alternating moves, Black first: add or remove stones"
            )
        self.moves += placed
        self._setup = {}
        self._end_on_the_winning_line(len(placed))

    def _end_on_the_winning_line(self, placed: int) -> None:
        """A setup has no last move, yet only a last move can win."""
        moves = self.moves
        for index in range(len(moves) - 1, len(moves) - 1 - placed, -2):
            swapped = moves.copy()
            swapped[index], swapped[-1] = moves[-1], moves[index]
            if Position(self.game, tuple(swapped)).winning_line:
                self.moves = swapped
                return

    def _cells(self, value: str) -> Iterator[int]:
        """The cells of a point or of a rectangle such as `aa:cc`. A pass has none."""
        game, text = self.game, value.strip().lower()
        if not text or (text == "tt" and max(game.width, game.height) <= _LARGEST_WITH_TT_PASS):
            return
        if not re.fullmatch(r"[a-z]{2}(:[a-z]{2})?", text):
            raise InputError(f"cannot read {excerpt(value)} as a point: write two letters, as hh")
        left, top, right, bottom = (ord(letter) - ord("a") for letter in text[:2] + text[-2:])
        if max(left, right) >= game.width or max(top, bottom) >= game.height:
            raise InputError(f"[{text}] is off the {game.width}x{game.height} board: check SZ")
        for y in range(min(top, bottom), max(top, bottom) + 1):
            for x in range(min(left, right), max(left, right) + 1):
                yield y * game.width + x
