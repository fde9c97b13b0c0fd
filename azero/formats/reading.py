"""Reads a file of records, of whichever format its content shows."""

import contextlib
import gzip
import io
import itertools
import re
import zlib
from collections.abc import Iterator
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
from azero.formats.move_lists import listed_games, looks_like_moves
from azero.formats.pgn import looks_like_pgn, pgn_games
from azero.formats.psq import looks_like_psq, looks_like_rec, parse_psq, parse_rec
from azero.formats.recognising import ANY_GAME, Expected
from azero.formats.record import Record, Unread
from azero.formats.renlib import looks_like_renlib, parse_renlib
from azero.formats.rif import looks_like_rif, rif_games
from azero.formats.sgf import sgf_games
from azero.formats.sgf_syntax import looks_like_sgf
from azero.formats.yixin import looks_like_sav, parse_sav
from azero.support.errors import InputError
from azero.support.text import counted, printable

_GZIP = b"\x1f\x8b"
_OTHELLO_POSITION = re.compile(r"\s*[-XO*.]{64}\s+[XO*]")
_NAMES_ITS_GAME = re.compile(r"[^#\r\n]*+# Game: ")  # as the lists that azero saves do
_FORMATS = "SGF, .psq, .rec, .rif, .lib, .sav, C5, PGN, GGF, or moves such as h8i9"


class RecordFile:
    """It finds at least one game, and reads each only when asked.

    So a damaged game hurts no other.
    """

    def __init__(self, data: bytes, name: str = "", expected: Expected = ANY_GAME) -> None:
        self._name = printable(name)
        with _prefixed(self._name):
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
            with _prefixed(self._name):
                raise InputError(
                    f"there is no game {pick:,} in a file of {counted(len(self), 'game')}"
                )
        return range(pick, pick + 1)

    def read(self, number: int) -> Record:
        with _prefixed(self._name), _prefixed(f"game {number}" if len(self) > 1 else ""):
            return self._games[number - 1]()


def _find_games(data: bytes, name: str, expected: Expected) -> Iterator[Unread]:
    data = _unpacked(data) if data.startswith(_GZIP) else data
    check_size(data)
    if looks_like_renlib(data):
        yield partial(parse_renlib, data, expected.from_bottom)
    else:
        yield from _games_in_text(decode(data), name, expected)


def _games_in_text(file: Decoded, name: str, expected: Expected) -> Iterator[Unread]:
    text, from_bottom = file.text, expected.from_bottom
    if looks_like_psq(text):
        yield partial(parse_psq, file, name, from_bottom)
    elif looks_like_c5(text):
        yield from c5_games(text, from_bottom)
    elif looks_like_rif(text):
        yield from rif_games(text, from_bottom)
    elif looks_like_pgn(text):
        yield from pgn_games(text, from_bottom)
    elif looks_like_sgf(text) and not _NAMES_ITS_GAME.match(text):  # whose comments may be anything
        yield from sgf_games(file, from_bottom)
    elif looks_like_rec(text):
        yield partial(parse_rec, text, from_bottom)
    elif looks_like_sav(text):
        yield partial(parse_sav, text, from_bottom)
    elif _OTHELLO_POSITION.match(text):
        raise InputError("these are Othello positions (OBF), and azero needs a game's moves")
    elif looks_like_moves(text, expected):
        yield from listed_games(file, expected)
    else:
        problem = "this is not a game record" if text.strip() else "the file is empty"
        raise InputError(f"{problem}: expected {_FORMATS}")


def _unpacked(data: bytes) -> bytes:
    try:
        return gzip.GzipFile(fileobj=io.BytesIO(data)).read(MAX_BYTES + 1)
    except (OSError, EOFError, zlib.error):
        raise InputError("the gzip file is damaged or cut short") from None


@contextlib.contextmanager
def _prefixed(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(f"{place}: {error}" if place else error) from None
