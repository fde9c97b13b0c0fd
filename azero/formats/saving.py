"""Puts files where the user asked. A write is whole or absent, and replaces no record unasked."""

import itertools
import os
from collections.abc import Sequence
from pathlib import Path

from azero.formats.record import Record
from azero.formats.writing import check_format, format_records
from azero.games.game import Outline
from azero.support.errors import InputError, warn
from azero.support.system import write_atomically
from azero.support.text import printable


class Destination:
    """A file for records. It is checked now, before the work that it is to hold."""

    def __init__(self, path: Path, game: Outline, may_replace: bool = False) -> None:
        check_format(path.suffix, 1, game)
        check_writable(path)
        if os.path.lexists(path) and not may_replace:
            raise FileTaken(f"{printable(str(path))} already exists: choose another name")
        self.path, self._version = path, _version(path)

    def write_records(self, records: Sequence[Record]) -> None:
        self.write(format_records(records, self.path.suffix))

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


def write_file(path: Path, data: bytes) -> None:
    try:
        write_atomically(path, data)
    except OSError as error:
        raise _unwritable(path, error.strerror or str(error)) from None


def check_writable(path: Path) -> None:
    try:
        if path.is_dir():
            raise _unwritable(path, "it is a folder")
        if not path.parent.is_dir():
            raise _unwritable(path, "its folder does not exist")
        if path.exists() and not os.access(path, os.W_OK):
            raise _unwritable(path, "it is read-only")
    except OSError as error:  # such as a name that is too long
        raise _unwritable(path, error.strerror or str(error)) from None
    if not os.access(path.parent, os.W_OK | os.X_OK):
        raise _unwritable(path, "its folder is read-only")


def _unwritable(path: Path, reason: str) -> InputError:
    return InputError(f"cannot write {printable(str(path))}: {reason}; choose another path")
