"""Writes game records, in the format that the suffix names."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from azero.errors import InputError
from azero.formats import move_lists
from azero.formats.move_lists import ListedGame, format_listed
from azero.formats.psq import format_psq
from azero.formats.record import Record
from azero.formats.sgf import format_sgf
from azero.formats.text import printable
from azero.games.game import Outline
from azero.games.gomoku.rules import Gomoku
from azero.games.position import Position
from azero.system import write_atomically

AnyRecord = Record | ListedGame


def record_of(position: Position, **names: Any) -> AnyRecord:
    """`names` may give `black`, `white`, `comment`, and a `result` that the board lacks."""
    if isinstance(position.game, Gomoku):
        return Record.of(position, **names)
    return ListedGame(position, **names)


def record_suffixes(game: Outline) -> tuple[str, ...]:
    """The formats that hold this game, the usual one first."""
    return (".sgf", ".psq") if isinstance(game, Gomoku) else (move_lists.SUFFIX,)


def format_records(records: Sequence[AnyRecord], suffix: str) -> bytes:
    """There is at least one, and all are of one kind of game."""
    _check_format(suffix, len(records), records[0].game)
    write = format_sgf if suffix.lower() == ".sgf" else format_psq
    texts = (write(each) if isinstance(each, Record) else format_listed(each) for each in records)
    return "".join(texts).encode()


def write_records(path: Path, records: Sequence[AnyRecord]) -> None:
    check_record_path(path, len(records), records[0].game)
    write_file(path, format_records(records, path.suffix))


def write_file(path: Path, data: bytes) -> None:
    try:
        write_atomically(path, data)
    except OSError as error:
        raise _unwritable(path, error.strerror or str(error)) from None


def check_record_path(path: Path, games: int, game: Outline) -> None:
    """Refuse now a path that `write_records` would refuse after the games are played."""
    _check_format(path.suffix, games, game)
    check_writable(path)


def check_writable(path: Path) -> None:
    try:
        if path.is_dir():
            raise _unwritable(path, "it is a folder")
        if not path.parent.is_dir():
            raise _unwritable(path, "its folder does not exist")
    except OSError as error:  # such as a name that is too long
        raise _unwritable(path, error.strerror or str(error)) from None
    if not os.access(path.parent, os.W_OK | os.X_OK):
        raise _unwritable(path, "its folder is read-only")


def _check_format(suffix: str, games: int, game: Outline) -> None:
    if suffix.lower() not in (known := record_suffixes(game)):
        raise InputError(f"cannot save games with the suffix {suffix!r}: use {' or '.join(known)}")
    if suffix.lower() == ".psq" and games != 1:
        raise InputError(f"a .psq file holds one game, not {games}: use .sgf")


def _unwritable(path: Path, reason: str) -> InputError:
    return InputError(f"cannot write {printable(str(path))}: {reason}; choose another path")
