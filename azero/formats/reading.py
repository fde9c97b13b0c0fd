"""Reads a file of records, of whichever format its content shows."""

import gzip
import io
import itertools
import re
import zlib
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from azero.formats.c5 import c5_games, looks_like_c5
from azero.formats.decoding import (
    MAX_BYTES,
    MAX_GAMES,
    Decoded,
    TooLarge,
    check_size,
    decode,
    read_limited,
)
from azero.formats.move_lists import listed_games, looks_like_moves, names_an_outside_game
from azero.formats.pgn import looks_like_pgn, pgn_games
from azero.formats.psq import looks_like_psq, looks_like_rec, parse_psq, parse_rec
from azero.formats.recognising import ANY_GAME, Expected
from azero.formats.record import Flaw, Record, Unread, with_opening_found
from azero.formats.renlib import looks_like_renlib, parse_renlib
from azero.formats.rif import looks_like_rif, rif_games, xml_encoding
from azero.formats.sgf import sgf_games
from azero.formats.sgf_charsets import common_label, undecoded
from azero.formats.sgf_syntax import first_game
from azero.formats.wthor import looks_like_wthor, wthor_games
from azero.formats.yixin import looks_like_sav, parse_sav
from azero.support.errors import InputError, errors_at
from azero.support.text import counted, printable

_GZIP = b"\x1f\x8b"
_OTHELLO_POSITION = re.compile(r"\s*[-XO*.]{64}\s+[XO*]")
_BINARY = re.compile(r"\0[^\0\s\x1a]")  # In text, zeros only pad the end.
_BY_START = {
    "psq": looks_like_psq,
    "c5": looks_like_c5,
    "rif": looks_like_rif,
    "pgn": looks_like_pgn,
}
_BY_LINES: dict[str, Callable[[str], object]] = {
    "rec": looks_like_rec,
    "sav": looks_like_sav,
    "obf": _OTHELLO_POSITION.match,
}
_FORMATS = "SGF, .psq, .rec, .rif, .lib, .sav, C5, PGN, GGF, .wtb, or moves such as h8i9"


class RecordFile:
    """It finds at least one game, and reads each only when asked.

    So a damaged game hurts no other.
    """

    def __init__(self, data: bytes, name: str = "", expected: Expected = ANY_GAME) -> None:
        self._name, self._from_bottom = printable(name), expected.from_bottom
        with errors_at(self._name):
            self._games = list(itertools.islice(_find_games(data, name, expected), MAX_GAMES + 1))
            if not self._games:
                raise InputError("the file has no games")
            if len(self._games) > MAX_GAMES:
                raise TooLarge(f"the file has more than the limit of {MAX_GAMES:,} games: split it")

    @classmethod
    def at(cls, path: Path, expected: Expected = ANY_GAME) -> "RecordFile":
        return cls(read_limited(path), str(path), expected)

    def __len__(self) -> int:
        return len(self._games)

    def numbers(self, pick: int | None = None) -> range:
        """Of all the games, or of the one that the user picked. They count from 1."""
        if pick is None:
            return range(1, len(self) + 1)
        if not 1 <= pick <= len(self):
            games = counted(len(self), "game")
            with errors_at(self._name):
                raise InputError(f"there is no game {pick:,} in a file of {games}")
        return range(pick, pick + 1)

    def read(self, number: int) -> Record:
        with errors_at(self._name), errors_at(f"game {number}" if len(self) > 1 else ""):
            try:
                record = with_opening_found(self._games[number - 1]())
            except Flaw as flaw:
                raise InputError(flaw.message(self._from_bottom)) from None
        return replace(record, from_bottom=True) if self._from_bottom else record


def _find_games(data: bytes, name: str, expected: Expected) -> Iterator[Unread]:
    packed = data if data.startswith(_GZIP) else b""
    data = _unpacked(packed) if packed else data
    check_size(data)
    if looks_like_renlib(data):
        return iter([partial(parse_renlib, data)])
    if looks_like_wthor(data):
        return wthor_games(data)
    raw = Decoded(undecoded(data), "latin_1", data=data, whole=data, packed=packed)
    is_sgf = _format_of(raw.text, expected) == "sgf"
    label = common_label(raw.text) if is_sgf else xml_encoding(raw.text)
    if label is None:
        return sgf_games(raw, is_mixed=True)
    return _games_in_text(decode(data, label)._replace(packed=packed), name, expected)


def _games_in_text(file: Decoded, name: str, expected: Expected) -> Iterator[Unread]:
    text = file.text
    match _format_of(text, expected):
        case "psq":
            yield partial(parse_psq, file, name)
        case "c5":
            yield from c5_games(text)
        case "rif":
            yield from rif_games(text)
        case "pgn":
            yield from pgn_games(text)
        case "sgf":
            yield from sgf_games(file)
        case "rec":
            yield partial(parse_rec, text)
        case "sav":
            yield partial(parse_sav, text)
        case "obf":
            raise InputError("these are Othello positions (OBF), and azero needs a game's moves")
        case "list":
            yield from listed_games(file, expected)
        case _:
            problem = "this is not a game record" if text.strip() else "the file is empty"
            raise InputError(f"{problem}: expected {_FORMATS}")


def _format_of(text: str, expected: Expected) -> str | None:
    if names_an_outside_game(text):  # whose moves may look like anything
        return "list"
    if known := next((name for name, looks_like in _BY_START.items() if looks_like(text)), None):
        return known
    start = first_game(text)  # Any text may come before an SGF game.
    before = text[:start]
    if _BINARY.search(before):
        return None
    is_in_a_comment = "#" in before[before.rfind("\n") + 1 :]
    if start is not None and not (is_in_a_comment and looks_like_moves(before, expected)):
        return "sgf"
    if known := next((name for name, looks_like in _BY_LINES.items() if looks_like(text)), None):
        return known
    return "list" if looks_like_moves(text, expected) else None


def _unpacked(data: bytes) -> bytes:
    try:
        return gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise InputError("the gzip file is damaged or cut short") from None
