"""Turns records into a file's bytes, in the format that a suffix names."""

from collections.abc import Sequence

from azero.formats import move_lists, psq, sgf
from azero.formats.decoding import Decoded, decode
from azero.formats.record import Record
from azero.formats.sgf_editing import format_sgf
from azero.games.game import Outline
from azero.support.errors import InputError

_UTF8 = "utf_8"


def check_format(suffix: str, games: int, game: Outline) -> None:
    if suffix.lower() not in (known := game.record_suffixes):
        raise InputError(f"cannot save games with the suffix {suffix!r}: use {' or '.join(known)}")
    if suffix.lower() == psq.SUFFIX and games != 1:
        raise InputError(f"a .psq file holds one game, not {games}: use .sgf")


def format_records(records: Sequence[Record], suffix: str) -> bytes:
    """A file with only these games. If they all came in one encoding, they stay in it."""
    suffix = suffix.lower()
    encodings = {_encoding(record, suffix) for record in records}
    encoding = encodings.pop() if len(encodings) == 1 else _UTF8
    ending = "" if suffix == psq.SUFFIX else "\n"
    texts = []
    for record in records:
        check_format(suffix, len(records), record.game)
        texts.append(_format(record, suffix, _encoding(record, suffix) != encoding) + ending)
    return _encoded("".join(texts), encoding)


def edit_file(file: Decoded, records: Sequence[Record], suffix: str) -> bytes:
    """`file` with each of its games among `records` brought up to date. Any others are added."""
    suffix, edited, added = suffix.lower(), {}, []
    for record in records:
        check_format(suffix, len(records), record.game)
        if record.source and record.source.file == file:
            edited[record.source.start, record.source.end] = _format(record, suffix)
        else:
            added.append(f"\n{_format(record, suffix)}\n")
    parts, at = [], 0
    for (start, end), text in sorted(edited.items()):
        parts += [file.text[at:start], text]
        at = end
    return _encoded("".join([*parts, file.text[at:], *added]), file.encoding)


def _format(record: Record, suffix: str, now_utf8: bool = False) -> str:
    if suffix == sgf.SUFFIX:
        return format_sgf(record, now_utf8)
    return psq.format_psq(record) if suffix == psq.SUFFIX else move_lists.format_listed(record)


def _encoding(record: Record, suffix: str) -> str:
    source = record.source
    return source.file.encoding if source and source.suffix == suffix else _UTF8


def _encoded(text: str, encoding: str) -> bytes:
    try:
        data = text.encode(encoding)
    except UnicodeEncodeError as error:
        lacking = error.object[error.start]
        raise InputError(
            f"the record's file is in the encoding {encoding}, which has no {lacking!r}: "
            "leave that character out"
        ) from None
    # A short text with an unusual name can pass for another encoding, unless it has a mark.
    return text.encode("utf_8_sig") if encoding == _UTF8 and decode(data).text != text else data
