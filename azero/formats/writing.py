"""Writes records, in the format that a suffix names.

A write is whole or absent, and replaces no record unasked.
"""

import contextlib
import gzip
import itertools
import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import AnyStr

from azero.formats import move_lists, psq, sgf
from azero.formats.decoding import WIDE, Decoded, decode
from azero.formats.record import Record
from azero.formats.sgf_charsets import common_label, labelled_utf8, labels_cover
from azero.formats.sgf_editing import format_sgf
from azero.games.game import Game
from azero.support.errors import InputError, warn
from azero.support.outputs import check_writable, write_file
from azero.support.text import printable

_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]+")
_LINE_END = re.compile(r"\r\n|\r|\n")

_Span = tuple[int, int]


class Destination:
    """A file for records. It is checked now, before the work that it is to hold."""

    def __init__(self, path: Path, game: Game, may_replace: bool = False, suffix: str = "") -> None:
        """`suffix` names the format, if the path's own does not."""
        self.suffix = suffix or path.suffix
        _check_format(self.suffix, 1, game)
        check_writable(path)
        if os.path.lexists(path) and not may_replace:
            raise FileTaken(f"{printable(str(path))} already exists: choose another name")
        self.path, self._version = path, _version(path)

    def write_records(self, records: Sequence[Record]) -> None:
        self.write(format_records(records, self.suffix))

    def write(self, data: bytes) -> None:
        """If something else has written the file meanwhile, both are kept."""
        if _version(self.path) not in (None, self._version):
            names = (self.path.with_stem(f"{self.path.stem}-{n}") for n in itertools.count(2))
            free = next(name for name in names if not os.path.lexists(name))
            warn(printable(f"{self.path} has changed meanwhile, so the games go to {free}"))
            self.path = free
        write_file(self.path, data)
        self._version = _version(self.path)


class FileTaken(InputError):
    """The file exists, and the user has not asked to replace it."""


def _version(path: Path) -> tuple[int, int] | None:
    status = path.stat() if path.exists() else None
    return status and (status.st_mtime_ns, status.st_size)


def _check_format(suffix: str, games: int, game: Game) -> None:
    if suffix.lower() not in (known := game.notation.records.suffixes):
        raise InputError(f"cannot save games with the suffix {suffix!r}: use {' or '.join(known)}")
    if suffix.lower() == psq.SUFFIX and games != 1:
        raise InputError(f"a .psq file holds one game, not {games}: use .sgf")


def format_records(records: Sequence[Record], suffix: str) -> bytes:
    """A file with only these games. If they all came in one encoding, they stay in it."""
    suffix = suffix.lower()
    ending = "" if suffix == psq.SUFFIX else "\n"
    text = "".join(_format(record, suffix, len(records)) + ending for record in records)
    sources = [each.source for each in records if each.source and each.source.suffix == suffix]
    if len(sources) < len(records) or len({source.file.encoding for source in sources}) != 1:
        return _encoded(text, _words(text), Decoded(""), suffix)
    new_words = _words(text) - _words("\n".join(source.text for source in sources))
    return _encoded(text, new_words, sources[0].file, suffix)


def edit_file(file: Decoded, records: Sequence[Record], suffix: str) -> bytes:
    """`file` with each of its games among `records` brought up to date. Any others are added."""
    suffix, added = suffix.lower(), []
    edits: dict[Decoded, dict[_Span, str]] = {file: {}}  # several, if its games' encodings differ
    for record in records:
        text, source = _format(record, suffix, len(records)), record.source
        if source and source.file.whole == file.whole:
            edits.setdefault(source.file, {})[source.start, source.end] = text
        else:
            added.append(f"\n{text}\n")
    edits[file][len(file.text), len(file.text)] = "".join(added)
    parts = {}
    for part, changes in edits.items():
        new_words = set[str]()
        for (start, end), text in changes.items():
            new_words |= _words(text) - _words(part.text[start:end])
        span = part.start, part.start + len(part.data)
        parts[span] = _encoded(_spliced(part.text, changes), new_words, part, suffix)
    data = _spliced(file.whole, parts)
    if not file.packed:
        return data
    return file.packed if data == file.whole else gzip.compress(data, mtime=0)


def _format(record: Record, suffix: str, games: int) -> str:
    _check_format(suffix, games, record.game)
    if suffix == sgf.SUFFIX:
        return format_sgf(record)
    return psq.format_psq(record) if suffix == psq.SUFFIX else move_lists.format_listed(record)


def _spliced(old: AnyStr, changes: dict[_Span, AnyStr]) -> AnyStr:
    parts: list[AnyStr] = []
    at = 0
    for (start, end), new in sorted(changes.items()):
        parts += [old[at:start], new]
        at = end
    return old[:0].join(parts) + old[at:]


def _words(text: str) -> set[str]:
    """Those on which encodings disagree."""
    return set(_BEYOND_ASCII.findall(text))


def _encoded(text: str, new_words: set[str], file: Decoded, suffix: str) -> bytes:
    """With `file`'s line ends. In its encoding too, unless new words would then be misread."""
    if len(line_ends := set(_LINE_END.findall(file.text))) == 1:
        text = _LINE_END.sub(line_ends.pop(), text)
    if not new_words:
        return file.encode(text)
    is_sgf = suffix == sgf.SUFFIX
    with contextlib.suppress(UnicodeEncodeError):
        data, label = file.encode(text), common_label(text) if is_sgf else ""
        is_labelled = not is_sgf or labels_cover(text, new_words, file)
        if is_labelled and decode(data, "" if file.encoding in WIDE else label or "").text == text:
            return data
    mark = "\ufeff" * file.has_mark
    return (mark + (labelled_utf8(text) if is_sgf else text)).encode()
