"""What `--save` does with games, in `eval` and in `analyze`."""

import argparse
import os
from dataclasses import replace
from pathlib import Path

from azero.formats import psq
from azero.formats.record import Record, Source
from azero.formats.writing import Destination, FileTaken, edit_file
from azero.games.game import Game
from azero.study.positions import Reading
from azero.support.errors import InputError


def destination(args: argparse.Namespace, game: Game, edited: Source | None = None) -> Destination:
    """A file that is `edited` keeps its format and all that it holds, so nobody need be asked."""
    suffix = edited.suffix if edited else args.save.suffix
    if suffix.lower() == psq.SUFFIX:
        raise InputError("a .psq file holds one game, without marks: use .sgf")
    try:
        return Destination(args.save, game, args.overwrite or bool(edited), suffix)
    except FileTaken as taken:
        raise InputError(f"{taken}, or add --overwrite") from None


class ReviewedGames:
    """Saved onto a file that they were read from, they are edited in place."""

    def __init__(self, args: argparse.Namespace, readings: list[Reading]) -> None:
        sources = (_source_in(args.save, reading) for reading in readings)
        self._edited = next(filter(None, sources), None)
        for game in dict.fromkeys(reading.position.game for reading in readings):
            self._destination = destination(args, game, self._edited)
        self.records = [_ready_for_marks(reading) for reading in readings]

    def save(self) -> None:
        if edited := self._edited:
            self._destination.write(edit_file(edited.file, self.records, edited.suffix))
        else:
            self._destination.write_records(self.records)


def _source_in(path: Path, reading: Reading) -> Source | None:
    """Where the game stands in `path`, if it came from there and can be written back."""
    is_that_file = reading.path and path.exists() and os.path.samefile(reading.path, path)
    return reading.record.source if reading.record and is_that_file else None


def _ready_for_marks(reading: Reading) -> Record:
    """With all that its own file said, whichever rule the review goes by."""
    record = reading.record.whole() if reading.record else Record.of(reading.position)
    return replace(record, variations=record.tree())
