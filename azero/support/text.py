"""Text for messages. What comes from a user's file is made harmless before it is shown."""

import re

# Control codes, line separators, overrides of the writing direction, and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` as one line that cannot steer a terminal or add a line to a file."""
    return _UNPRINTABLE.sub(" ", text).strip()


def printable_block(text: str) -> str:
    """As `printable`, but it keeps the line ends and the indentation."""
    return "\n".join(_UNPRINTABLE.sub(" ", line) for line in text.split("\n"))


def excerpt(text: str) -> str:
    """The start of `text`, quoted for a message."""
    return f"{text[:40]!r}..." if len(text) > 40 else repr(text)


def counted(number: int, noun: str) -> str:
    """As in `1 seed` and `1,000 seeds`."""
    return f"{number:,} {noun}" if number == 1 else f"{number:,} {noun}s"


def signed(value: float, digits: int = 2) -> str:
    return f"{round(value, digits) + 0.0:+.{digits}f}"


def printable_lines(text: str) -> str:
    """As `printable`, but it keeps the line ends."""
    return "\n".join(map(printable, split_lines(text))).strip()


def split_lines(text: str) -> list[str]:
    """Split at CRLF, LF or CR only. `str.splitlines` also splits at some Latin-1 bytes."""
    return re.split(r"\r{0,2}\n|\r", text)
