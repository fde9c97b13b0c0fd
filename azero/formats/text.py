"""Turn the bytes of a user's file into text, and keep that text harmless."""

import codecs
import re
from pathlib import Path
from typing import NamedTuple

from charset_normalizer import from_bytes

from azero.errors import InputError

MAX_BYTES, MAX_GAMES = 128 * 2**20, 500_000  # in one file
_WIDE = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
_LEGACY = ["gb18030", "cp932", "cp1252", "latin_1"]  # the last can read any bytes
_ANY_MESS = 1000.0  # records look nothing like prose, which the library would hold against them
# Control codes, line separators, overrides of the writing direction, and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


class Decoded(NamedTuple):
    text: str
    legacy: str | None  # the encoding, unless it is Unicode. It may be a wrong guess.
    data: bytes


def printable(text: str) -> str:
    """`text` as one line that cannot steer a terminal or add a line to a file."""
    return _UNPRINTABLE.sub(" ", text).strip()


def excerpt(text: str) -> str:
    """The start of `text`, quoted for a message."""
    return f"{text[:40]!r}..." if len(text) > 40 else repr(text)


def counted(number: int, noun: str) -> str:
    """As in `1 seed` and `1,000 seeds`."""
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def split_lines(text: str) -> list[str]:
    """Split at CRLF, LF or CR only. `str.splitlines` also splits at some Latin-1 bytes."""
    return re.split(r"\r{0,2}\n|\r", text)


def read_limited(path: Path) -> bytes:
    """At most one byte more than `MAX_BYTES`, so that an endless file is refused too."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"cannot read {printable(str(path))}: {reason}; check the path") from None


def encoding_of(data: bytes) -> str:
    """The likeliest, of those that records come in. A file's own label is too often wrong."""
    # In a wide encoding, every move has a zero byte. Without one, any text could pass for Chinese.
    candidates = ["utf_8", *_LEGACY, *(_WIDE if 0 in data else [])]
    matches = from_bytes(data, cp_isolation=candidates, threshold=_ANY_MESS)  # likeliest first
    if not matches:
        raise InputError("this is not text: save it as UTF-8")
    # The library would sooner garble a name such as Ωmega than believe in its mixed scripts.
    return max(matches, key=lambda match: match.encoding == "utf_8" and 0 not in data).encoding


def decode(data: bytes) -> Decoded:
    """Without any byte-order mark, padding, or DOS's end of file."""
    if len(data) > MAX_BYTES:
        raise InputError(f"the file is larger than the limit of {MAX_BYTES >> 20} MiB: split it")
    data = data.removeprefix(codecs.BOM_UTF8).removesuffix(b"\x1a")
    encoding = encoding_of(data)
    text = data.decode(encoding, "replace").removeprefix("\ufeff").rstrip("\x00\x1a")
    return Decoded(text, encoding if encoding in _LEGACY else None, data)
