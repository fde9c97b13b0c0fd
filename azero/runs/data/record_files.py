"""Finds the files of records that `data=` names, and holds them to the limits."""

from collections.abc import Iterator
from pathlib import Path

from azero.formats.decoding import TooLarge
from azero.formats.reading import RecordFile
from azero.formats.recognising import Expected
from azero.games.game import Game
from azero.support.errors import InputError

MAX_GAMES = 1_000_000  # in all files together, whether or not they can be used


def record_files(path: Path, game: Game, unused: list[str]) -> Iterator[tuple[Path, RecordFile]]:
    """The file itself, or those in the folder. What cannot be opened is added to `unused`."""
    if not path.is_dir():
        return _opened([path], game, unused)
    files, count = _files_in(path, unused), 0
    # Counting games is far quicker than reading them, so too many are refused before any is read.
    for _, records in _opened(files, game, []):
        count += len(records)
        if count > MAX_GAMES:
            raise InputError(f"data={path} has more than the limit of {MAX_GAMES:,} games")
    return _opened(files, game, unused)


def _opened(files: list[Path], game: Game, unused: list[str]) -> Iterator[tuple[Path, RecordFile]]:
    for file in files:
        try:
            yield file, RecordFile.at(file, Expected(game, insisted=True))
        except TooLarge:  # It may be most of the data, so the run must not go on without it.
            raise
        except InputError as error:
            unused.append(str(error))


def _files_in(folder: Path, unused: list[str]) -> list[Path]:
    """At any depth, except hidden ones. Each is found once, however many links lead to it."""
    files, waiting, seen = [], [folder], set()
    above = folder.resolve().parents
    while waiting:
        path = waiting.pop()
        try:
            path.stat()  # which raises for a link that leads nowhere
            if (real := path.resolve()) in seen:
                continue
            seen.add(real)
            if real in above:
                unused.append(f"{path}: it leads to a folder above {folder}")
            elif path.is_dir():
                inside = (each for each in path.iterdir() if not each.name.startswith("."))
                waiting += sorted(inside, reverse=True)
            elif path.is_file():
                files.append(path)
            else:  # Reading a pipe would wait for ever.
                unused.append(f"{path}: it is not an ordinary file")
        except OSError as error:
            unused.append(f"cannot read {path}: {error.strerror}")
    return files
