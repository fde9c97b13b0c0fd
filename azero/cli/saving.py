"""What `--save` does with games, in `eval` and in `analyze`."""

import argparse
import os
from dataclasses import replace
from pathlib import Path

from azero.formats import psq
from azero.formats.decoding import Decoded
from azero.formats.record import Record
from azero.formats.saving import Destination, FileTaken
from azero.formats.writing import edit_file, format_records
from azero.games.game import Game
from azero.study.positions import Reading
from azero.support.errors import InputError


def destination(args: argparse.Namespace, game: Game, edits: bool = False) -> Destination:
    """A command that `edits` the file keeps all that it holds, and so need not ask."""
    if args.save.suffix.lower() == psq.SUFFIX:
        raise InputError("a .psq file holds one game, without marks: use .sgf")
    try:
        return Destination(args.save, game, args.overwrite or edits)
    except FileTaken as taken:
        raise InputError(f"{taken}, or add --overwrite") from None


class ReviewedGames:
    """Saved onto a file that they were read from, they are edited in place."""

    def __init__(self, args: argparse.Namespace, readings: list[Reading]) -> None:
        files = (_file_of(reading, args.save) for reading in readings)
        self._file = next(filter(None, files), None)
        for game in dict.fromkeys(reading.position.game for reading in readings):
            self._destination = destination(args, game, edits=bool(self._file))
        self.records = [_under_the_reviews_rule(reading) for reading in readings]

    def save(self) -> None:
        suffix = self._destination.path.suffix
        if self._file:
            self._destination.write(edit_file(self._file, self.records, suffix))
        else:
            self._destination.write(format_records(self.records, suffix))


def _file_of(reading: Reading, path: Path) -> Decoded | None:
    """The text of `path`, if the game came from there and can be written back."""
    source = reading.record and reading.record.source
    is_that_file = reading.path and path.exists() and os.path.samefile(reading.path, path)
    return source.file if source and is_that_file and source.suffix == path.suffix.lower() else None


def _under_the_reviews_rule(reading: Reading) -> Record:
    """With all that its own file said, and with a tree that marks can be added to."""
    record = reading.record.whole() if reading.record else Record.of(reading.position)
    game = reading.position.game.with_rows(False)
    return replace(record, game=game, rule_known=reading.rule_known, variations=record.tree())
