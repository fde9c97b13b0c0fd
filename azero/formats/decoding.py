"""Reads a user's file, within a size limit, and turns its bytes into text and back."""

import codecs
import re
from collections import defaultdict
from itertools import chain, repeat
from pathlib import Path
from typing import NamedTuple

from charset_normalizer import from_bytes
from charset_normalizer.utils import iana_name, is_multi_byte_encoding

from azero.support.errors import InputError
from azero.support.text import printable

MAX_BYTES, MAX_GAMES = 128 * 2**20, 500_000  # in one file
PADDING = " \t\u00a0\u3000\x00\x1a"  # blanks, and what old programs leave at the end of a file
UTF8 = "utf_8"
WIDE = ("utf_16", "utf_16_le", "utf_16_be", "utf_32")
_DEFAULTS = ("cp1252", "latin_1")  # which programs state, whatever they write
_GUESSES = (*WIDE, "gb18030", "cp932", *_DEFAULTS)  # the last can read any bytes
_ASCII = bytes(range(128))
_ANY_MESS = 1000.0  # records look nothing like prose, which the library would hold against them
# Programs write the name of a standard, and the codes of their vendor's extension to it.
_MEANT = {
    "latin_1": _DEFAULTS,
    "gb2312": ("gb18030",),
    "gbk": ("gb18030",),
    "shift_jis": ("shift_jis", "cp932"),
    "big5": ("big5", "cp950", "big5hkscs"),
    "euc_jp": ("euc_jp", "euc_jis_2004"),
    "euc_kr": ("euc_kr", "cp949"),
}
# One common character in ten of GB2312 or EUC is valid UTF-8 too, but none in either of these ways.
_UNLIKE_DOUBLE_BYTES = re.compile(rb"[\xe0-\xf4][\x80-\xbf]{2}|[\xc2-\xdf][\x80-\xa0]")
_WHOLE_CHARACTERS = re.compile(rb"[\x80-\xff][\x30-\xff]*")  # No later byte of a code is lower.


class TooLarge(InputError):
    """A whole file is beyond a limit, and may be sound otherwise."""


class Decoded(NamedTuple):
    """A file's text, or one game's if each has its own encoding, with all that saving it needs."""

    text: str
    encoding: str = UTF8  # It may be a wrong guess.
    has_mark: bool = False  # of the byte order
    data: bytes = b""  # the text's own bytes
    whole: bytes = b""  # the file's, in which those begin at `start`
    start: int = 0
    packed: bytes = b""  # the file as it was, if gzip had packed it

    def encode(self, text: str) -> bytes:
        """An edited text, in the byte order and the codes that this one came in."""
        encoding, mark = self.encoding.removesuffix("_sig"), "\ufeff" * self.has_mark
        if encoding in ("utf_16", "utf_32"):
            encoding += "_le" if self.data.startswith(b"\xff") else "_be"
        if (mark + self.text).encode(encoding) == self.data or not (codes := self._unusual_codes()):
            return (mark + text).encode(encoding)
        in_turn = {character: chain(own, repeat(own[-1])) for character, own in codes.items()}
        pieces = re.split(f"([{''.join(codes)}])", mark + text)
        return b"".join(next(in_turn[p]) if p in codes else p.encode(encoding) for p in pieces)

    def _unusual_codes(self) -> dict[str, list[bytes]]:
        """Shift-JIS and Big5 have two codes for some characters. These are the file's, in order."""
        decoder, codes, code = codecs.getincrementaldecoder(self.encoding)(), defaultdict(list), b""
        for byte in chain.from_iterable(_WHOLE_CHARACTERS.findall(self.data)):
            code += bytes([byte])
            if character := decoder.decode(code[-1:]):
                if len(character) == 1 and not character.isascii():
                    codes[character].append(code)
                code = b""
        return {c: own for c, own in codes.items() if set(own) != {c.encode(self.encoding)}}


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


def decode(data: bytes, label: str = "") -> Decoded:
    """`label` is the encoding that the file states. If the bytes belie it, the library guesses."""
    likely = _likely(data, encoding_named(label))
    candidates = [*(likely or [UTF8]), *_GUESSES]
    matches = from_bytes(
        data, cp_isolation=candidates, threshold=_ANY_MESS, preemptive_behaviour=False
    )
    fitting = [name for match in matches for name in match.could_be_from_charset]
    if not fitting:
        raise InputError("this is not text: save it as UTF-8")
    encoding = next(name for name in (*likely, *fitting) if name in fitting)
    match = matches[encoding]
    encoding = "utf_8_sig" if encoding == UTF8 and match.bom else encoding
    return Decoded(str(match), encoding, match.bom, data, data)


def _likely(data: bytes, stated: str) -> tuple[str, ...]:
    """The candidates that come before any guess. Files keep their label when saved as UTF-8."""
    if not stated:
        return () if b"\0" in data else (UTF8,)  # UTF-16 has zeros
    if stated == UTF8:
        return UTF8, "gb2312"  # as some Chinese programs write under that label
    meant = _MEANT.get(stated, (stated,))
    return (UTF8, *meant) if _may_be_utf8(data, meant[-1]) else meant


def _may_be_utf8(data: bytes, stated: str) -> bool:
    """Whether to try UTF-8 before the stated encoding.

    A short word in GB2312 or EUC is often valid UTF-8 by chance, and the library then prefers that.
    """
    if is_multi_byte_encoding(stated) and not _UNLIKE_DOUBLE_BYTES.search(data):
        return False
    if data.startswith(codecs.BOM_UTF8) or (stated in _DEFAULTS and not data.isascii()):
        return True
    characters = data.decode(UTF8, "ignore").encode().translate(None, _ASCII).decode()
    return len(characters) > 1 or bool(characters.encode(stated, "ignore"))


def encoding_named(label: str) -> str:
    """Python's name for it. Empty unless it extends ASCII, in which the label itself was read."""
    label = label.strip().lower().removeprefix("x-").replace("windows-31j", "cp932")
    try:
        name = iana_name(codecs.lookup(label.replace("windows-", "cp")).name)
        return name if name != "ascii" and "CA[]".encode(name) == b"CA[]" else ""
    except (LookupError, ValueError):
        return ""
