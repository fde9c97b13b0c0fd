"""Read and write game records. Content decides how one is read; the suffix, how it is written."""

import os
from collections.abc import Iterable
from pathlib import Path

from azero.errors import InputError
from azero.formats.psq import format_psq, looks_like_psq, parse_psq
from azero.formats.record import Record
from azero.formats.sgf import format_sgf, parse_sgf
from azero.formats.sgf_syntax import looks_like_sgf
from azero.formats.text import MAX_BYTES, decode, printable, read_limited
from azero.system import write_atomically

__all__ = [
    "MAX_BYTES",
    "check_record_path",
    "format_records",
    "parse_records",
    "read_records",
    "write_records",
]


def read_records(path: Path) -> list[Record]:
    """Every game in an SGF or `.psq` file: at least one."""
    return parse_records(read_limited(path), str(path))


def parse_records(data: bytes, name: str = "") -> list[Record]:
    """As `read_records`, for the bytes of a file called `name`."""
    try:
        decoded = decode(data)
        text = decoded.text
        if looks_like_psq(text):
            return [parse_psq(text, name)]
        if looks_like_sgf(text) and (records := parse_sgf(decoded)):
            return records
        problem = "this is not a game record" if text.strip() else "the file is empty"
        raise InputError(f"{problem}: expected SGF, which begins '(;', or .psq ('Piskvorky')")
    except InputError as error:
        raise InputError(f"{printable(name)}: {error}" if name else error) from None


def format_records(records: Iterable[Record], suffix: str) -> bytes:
    games = list(records)
    _check_format(suffix, len(games))
    write = format_sgf if suffix.lower() == ".sgf" else format_psq
    return "".join(write(record) for record in games).encode()


def write_records(path: Path, records: Iterable[Record]) -> None:
    games = list(records)
    check_record_path(path, len(games))
    try:
        write_atomically(path, format_records(games, path.suffix))
    except OSError as error:
        raise _unwritable(path, error.strerror or str(error)) from None


def check_record_path(path: Path, games: int = 1) -> None:
    """Refuse now a path that `write_records` would refuse after the games are played."""
    _check_format(path.suffix, games)
    try:
        if path.is_dir():
            raise _unwritable(path, "it is a folder")
        if not path.parent.is_dir():
            raise _unwritable(path, "its folder does not exist")
    except OSError as error:  # such as a name that is too long
        raise _unwritable(path, error.strerror or str(error)) from None
    if not os.access(path.parent, os.W_OK | os.X_OK):
        raise _unwritable(path, "its folder is read-only")


def _check_format(suffix: str, games: int) -> None:
    if suffix.lower() not in (".sgf", ".psq"):
        raise InputError(f"cannot save games with the suffix {suffix!r}: use .sgf or .psq")
    if suffix.lower() == ".psq" and games != 1:
        raise InputError(f"a .psq file holds one game, not {games}: use .sgf")


def _unwritable(path: Path, reason: str) -> InputError:
    return InputError(f"cannot write {printable(str(path))}: {reason}; choose another path")
