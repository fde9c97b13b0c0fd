"""Reads a user's file, within a size limit, and turns its bytes into text."""

from pathlib import Path
from typing import NamedTuple

from charset_normalizer import from_bytes

from azero.support.errors import InputError
from azero.support.text import printable

MAX_BYTES, MAX_GAMES = 128 * 2**20, 500_000  # in one file
PADDING = " \t\u00a0\u3000\x00\x1a"  # blanks, and what old programs leave at the end of a file
_UNICODE = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_ENCODINGS = [*_UNICODE, "gb18030", "cp932", "cp1252", "latin_1"]  # the last can read any bytes
_ANY_MESS = 1000.0  # records look nothing like prose, which the library would hold against them


class TooLarge(InputError):
    """A whole file is beyond a limit, and may be sound otherwise."""


class Decoded(NamedTuple):
    text: str
    encoding: str  # It may be a wrong guess, but it turns `text` back into the file's bytes.


def read_limited(path: Path) -> bytes:
    """At most one byte more than `MAX_BYTES`, so that an endless file is refused too."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {printable(str(path))}: {reason}; check the path") from None


def check_size(data: bytes) -> None:
    if len(data) > MAX_BYTES:
        raise TooLarge(f"the file is larger than the limit of {MAX_BYTES >> 20} MiB: split it")


def decode(data: bytes) -> Decoded:
    match = from_bytes(data, cp_isolation=_ENCODINGS, threshold=_ANY_MESS).best()
    if match is None:
        raise InputError("this is not text: save it as UTF-8")
    has_mark = match.encoding == "utf_8" and match.bom
    return Decoded(str(match), "utf_8_sig" if has_mark else match.encoding)
