"""Turn the bytes of a user's file into text, and keep that text harmless."""

import codecs
import re
from pathlib import Path

from azero.errors import InputError

MAX_BYTES = 8 * 2**20
_WIDE_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # before UTF-16's mark, which it begins with
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
# Control codes, line separators, overrides of the writing direction, and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
# A run that is UTF-8 to its end, or else a run of two-byte characters.
_RUN = re.compile(
    rb"((?:[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3})++)"
    rb"(?![\x80-\xff])|(?:[\x80-\xff][\x40-\xfe]?)++"
)
_KANA = re.compile("[\u3041-\u30ff]")


def printable(text: str) -> str:
    """`text` as one line that cannot steer a terminal or add a line to a file."""
    return _UNPRINTABLE.sub(" ", text).strip()


def excerpt(text: str) -> str:
    """The start of `text`, quoted for a message."""
    return repr(text[:40]) + "..." * (len(text) > 40)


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


def ascii_compatible(data: bytes) -> bytes:
    """`data` without a byte-order mark, and as UTF-8 if it came as UTF-16 or UTF-32."""
    if len(data) > MAX_BYTES:
        raise InputError(f"the file is larger than the limit of {MAX_BYTES >> 20} MiB: split it")
    encoding = next((name for mark, name in _WIDE_MARKS if data.startswith(mark)), None)
    if encoding is None and data[:4].count(0) == 2:  # two ASCII characters of unmarked UTF-16
        encoding = "utf-16-le" if data[0] else "utf-16-be"
    if encoding:
        data = data.decode(encoding, "replace").encode()
    return data.removeprefix(codecs.BOM_UTF8).rstrip(b"\x00\x1a")  # padding, DOS's end of file


def readings(data: bytes, declared: str = "") -> dict[str, str]:
    """`data` in each encoding that can decode it, likeliest first. Latin-1 always can.

    Labels mislead, so the `declared` encoding only comes after UTF-8, which rarely fits by chance.
    """
    texts = {}
    for encoding in ("utf-8", *_known(declared), "gb18030", "cp932", "latin-1"):
        try:
            texts[encoding] = data.decode(encoding)
        except UnicodeDecodeError:
            continue
    # GB18030 decodes nearly all Japanese too, while Chinese seldom decodes to kana.
    if "gb18030" in texts and not _known(declared) and _KANA.search(texts.get("cp932", "")):
        texts = {name: texts[name] for name in ("utf-8", "cp932") if name in texts} | texts
    return texts


def mixed_reading(data: bytes) -> str:
    """For a UTF-8 file to which a program has added text in GBK or Shift-JIS."""
    recoded = _RUN.sub(lambda run: run[1] or run[0].decode("gb18030", "replace").encode(), data)
    return recoded.decode(errors="replace")


def decode(data: bytes) -> str:
    """The likeliest reading of a file that names no encoding."""
    return next(iter(readings(data).values()))


def _known(label: str) -> list[str]:
    """The codec that `label` names, if it is a legacy character set. Python has other codecs."""
    try:
        name = codecs.lookup(label).name
    except (LookupError, ValueError):
        return []
    return [name] if re.match(r"big5|cp\d|euc_|gb|iso8859|koi8|shift_jis", name) else []
