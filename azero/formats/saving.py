"""Puts files where the user asked. A write is whole or absent, and replaces no record unasked."""

import itertools
import os
from collections.abc import Sequence
from pathlib import Path

from azero.formats.record import Record
from azero.formats.writing import check_format, format_records
from azero.games.game import Game
from azero.support.errors import InputError, warn
from azero.support.outputs import check_writable, write_file
from azero.support.text import printable


class Destination:
    """A file for records. It is checked now, before the work that it is to hold."""

    def __init__(self, path: Path, game: Game, may_replace: bool = False, suffix: str = "") -> None:
        """`suffix` names the format, if the path's own does not."""
        self.suffix = suffix or path.suffix
        check_format(self.suffix, 1, game)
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
