"""Reads a file of gomoku records, of whichever format its content shows."""

import contextlib
import itertools
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from azero.errors import InputError
from azero.formats.c5 import c5_games, looks_like_c5
from azero.formats.move_lists import listed_games, looks_like_moves
from azero.formats.playok import looks_like_playok, playok_games
from azero.formats.psq import looks_like_psq, looks_like_rec, parse_psq, parse_rec
from azero.formats.record import Record, Unread
from azero.formats.rif import looks_like_rif, rif_games
from azero.formats.sgf import sgf_games
from azero.formats.sgf_syntax import looks_like_sgf
from azero.formats.text import MAX_GAMES, counted, decode, printable, read_limited
from azero.games.gomoku.rules import NAMED_SIZES, Gomoku

USUAL_GAME = Gomoku(*NAMED_SIZES["gomoku15"])


class RecordFile:
    """It finds at least one game, and reads each only when asked. So a damaged one hurts no other.

    A list of moves names no game, and is read as one of `listed`. Warnings count rows as that does.
    """

    def __init__(self, data: bytes, name: str = "", listed: Gomoku = USUAL_GAME) -> None:
        self._name = printable(name)
        with _prefixed(self._name):
            self._games = list(itertools.islice(_find_games(data, name, listed), MAX_GAMES + 1))
            if not self._games:
                raise InputError("the file has no games")
            if len(self._games) > MAX_GAMES:
                raise InputError(
                    f"the file has more than the limit of {MAX_GAMES:,} games: split it"
                )

    @classmethod
    def at(cls, path: Path, listed: Gomoku = USUAL_GAME) -> "RecordFile":
        return cls(read_limited(path), str(path), listed)

    def __len__(self) -> int:
        return len(self._games)

    def numbers(self, pick: int | None = None) -> range:
        """Of all the games, or of the one that the user picked. They count from 1."""
        with _prefixed(self._name):
            return picked(len(self), pick)

    def read(self, number: int) -> Record:
        with _prefixed(self._name), _prefixed(f"game {number}" if len(self) > 1 else ""):
            return self._games[number - 1]()


def picked(count: int, pick: int | None) -> range:
    if pick is None:
        return range(1, count + 1)
    if not 1 <= pick <= count:
        raise InputError(f"there is no game {pick:,} in a file of {counted(count, 'game')}")
    return range(pick, pick + 1)


def _find_games(data: bytes, name: str, listed: Gomoku) -> Iterator[Unread]:
    decoded = decode(data)
    text, from_bottom = decoded.text, listed.from_bottom
    if looks_like_psq(text):
        yield partial(parse_psq, text, name, from_bottom)
    elif looks_like_c5(text):
        yield from c5_games(text, from_bottom)
    elif looks_like_rif(text):
        yield from rif_games(text, from_bottom)
    elif looks_like_playok(text):
        yield from playok_games(text, from_bottom)
    elif looks_like_sgf(text):
        yield from sgf_games(decoded, from_bottom)
    elif looks_like_rec(text):
        yield partial(parse_rec, text, from_bottom)
    elif looks_like_moves(text):
        yield from listed_games(text, listed)
    else:
        problem = "this is not a game record" if text.strip() else "the file is empty"
        raise InputError(f"{problem}: expected SGF, .psq, .rec, .rif, C5, PlayOK or moves as h8i9")


@contextlib.contextmanager
def _prefixed(place: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}" if place else error) from None
