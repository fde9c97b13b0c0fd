"""What a run keeps on disk from cycle to cycle, and how it finds its way back after a kill.

A cycle's files are written first and its save last. So a save that can be read is complete, and
a later cycle has to be played again.
"""

import contextlib
import itertools
import shutil
from collections.abc import Callable, Collection, Iterator
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.formats.record import Record
from azero.formats.writing import format_records
from azero.games.game import Game
from azero.nets.checkpoint import Checkpoint, Progress
from azero.nets.finding import is_whole
from azero.runs.commands import as_argument
from azero.store.layout import GAMES, METRICS, NETS, REPLAY, SAVES, SUBFOLDERS, by_cycle, cycle_path
from azero.store.migration import migrate_chunk
from azero.store.tensorfile import SUFFIX, DamagedFile, Tensors, pack, unpack
from azero.support.errors import InputError, warn
from azero.support.system import PARTIAL, command_line, despite_holds, write_atomically
from azero.support.validation import Checked
from azero.training.samples import Samples, blank_samples
from azero.training.selfplay import Games
from azero.training.targets import targets_of

AHEAD = "ahead"
KEPT_SAVES, KEPT_NETS, SAMPLE_GAMES = 2, 20, 8


class Save(NamedTuple):
    progress: Progress
    tensors: Tensors  # the learner's state, and under `previous/` the net of the cycle before
    chunks: list[tuple[int, int]]  # the replay's files: each one's cycle and its positions


class _SaveFacts(Checked):
    progress: Progress
    chunks: list[tuple[int, int]]


class Saves:
    def __init__(self, folder: Path, game: Game) -> None:
        self._folder, self._game = folder, game
        self._chunks: list[tuple[int, int]] = []
        self._write_record: Callable[[], None] | None = None
        self._kept_cycles: Collection[int] = ()
        self._suffixes = dict.fromkeys(SUBFOLDERS, SUFFIX) | {
            GAMES: game.notation.records.suffixes[0]
        }

    def newest(self) -> Save | None:
        """The newest save that is whole, or None for a new run. It changes nothing."""
        paths = self._files(SAVES)
        for cycle, path in reversed(paths.items()):
            try:
                save = _read_save(path)
            except DamagedFile as damage:
                if cycle != min(paths):
                    warn(f"{path} is damaged; falling back to the save before it")
                    continue
                raise InputError(
                    f"{damage}. No save is left to resume from; {self.remedy}"
                ) from None
            self._chunks = save.chunks
            return save
        if max(self._files(NETS), default=0) > 1:
            raise InputError(f"{self._folder} has nets, but no save to resume from; {self.remedy}")
        return None

    @property
    def remedy(self) -> str:
        init = f"init={as_argument(self._folder)}"
        return f"start a new run from its newest net with {command_line(init)}"

    def replay(self, further: bool) -> Iterator[Samples]:
        """The positions of the save that `newest` found, oldest first."""
        for cycle, _ in self._chunks:
            try:
                yield read_chunk(self._path(REPLAY, cycle), self._game, further)[0]
            except InputError as damage:
                warn(f"{damage}; going on without those positions")

    def mend(self, net: Checkpoint) -> None:
        """Write the save's own net again, if its file is missing or damaged."""
        path = self._path(NETS, net.progress.cycle)
        if net.progress.cycle and not is_whole(path):
            path.parent.mkdir(exist_ok=True)
            write_atomically(path, net.to_bytes())

    def nets_after(self, cycle: int) -> list[int]:
        """There are some if the saves came from a backup, or the newest is damaged."""
        return [later for later in self._files(NETS) if later > cycle]

    def make_way_after(self, cycle: int) -> Path | None:
        """Clear the names that training will use. Returns where it moved any later files."""
        aside = None
        for name in SUBFOLDERS:
            (self._folder / name).mkdir(exist_ok=True)
            for half_written in (self._folder / name).glob(f".cycle-*{PARTIAL}"):
                despite_holds(Path.unlink, half_written)
            for later, path in self._files(name).items():
                if later > cycle:
                    aside = aside or self._new_aside(cycle)
                    (aside / name).mkdir(exist_ok=True)
                    despite_holds(Path.rename, path, aside / name / path.name)
        return aside

    def _new_aside(self, cycle: int) -> Path:
        """It starts with a copy of the metrics, whose later rows are about to be replaced."""
        names = (f"after-cycle-{cycle}.{number}" for number in itertools.count(1))
        aside = next(path for name in names if not (path := self._folder / AHEAD / name).exists())
        aside.mkdir(parents=True)
        if (self._folder / METRICS).exists():
            shutil.copyfile(self._folder / METRICS, aside / METRICS)
        return aside

    def adopt(self, write_record: Callable[[], None], kept_cycles: Collection[int]) -> None:
        """The record is written with the next save, so it never has settings that did not run.

        The nets of `kept_cycles` are never deleted.
        """
        self._write_record, self._kept_cycles = write_record, kept_cycles

    def write(self, net: Checkpoint, games: Games, tensors: Tensors, window: int) -> None:
        """It keeps the files of the newest `window` positions."""
        progress, cycle = net.progress, net.progress.cycle
        origins = games.origins
        if games.finals:  # Fixed data has none.
            origins = origins + np.array([progress.games - len(games.finals) + 1, 0, 0], np.int32)
            self._write_games(cycle, games)
        chunk, game = _named(games.samples) | {"origins": origins}, {"game": net.game.facts()}
        write_atomically(self._path(REPLAY, cycle), pack("replay chunk", chunk, game))
        write_atomically(self._path(NETS, cycle), net.to_bytes())

        oldest_needed = self._chunks[0][0] if self._chunks else cycle  # by the save before this
        self._chunks.append((cycle, games.samples.size))
        spare = sum(size for _, size in self._chunks) - window
        while self._chunks[0][1] <= spare:
            spare -= self._chunks.pop(0)[1]
        facts = {"progress": asdict(progress), "chunks": self._chunks}
        if self._write_record:
            self._write_record()
            self._write_record = None
        write_atomically(self._path(SAVES, cycle), pack("save", tensors, facts))
        self._prune(oldest_needed)

    def _write_games(self, cycle: int, games: Games) -> None:
        name = f"azero, cycle {cycle}"
        records = [Record.of(end, black=name, white=name) for end in games.finals[:SAMPLE_GAMES]]
        write_atomically(self._path(GAMES, cycle), format_records(records, self._suffixes[GAMES]))

    def _prune(self, oldest_chunk: int) -> None:
        stale = list(self._files(SAVES).values())[:-KEPT_SAVES]
        stale += [path for c, path in self._files(REPLAY).items() if c < oldest_chunk]
        for name in (NETS, GAMES):
            paths = self._files(name)
            kept = {*spread(list(paths), KEPT_NETS), *self._kept_cycles}
            stale += [paths[cycle] for cycle in paths.keys() - kept]
        for path in stale:
            # A file that some program holds for long is left for the next cycle to delete.
            with contextlib.suppress(FileNotFoundError, PermissionError):
                path.unlink()

    def _path(self, name: str, cycle: int) -> Path:
        return cycle_path(self._folder / name, cycle, self._suffixes[name])

    def _files(self, name: str) -> dict[int, Path]:
        return by_cycle(self._folder / name, self._suffixes[name])


def _read_save(path: Path) -> Save:
    tensors, written = unpack(path, "save")
    try:
        facts = _SaveFacts.read(written)
    except InputError as error:
        raise DamagedFile(f"{path} does not describe its run ({error})") from None
    return Save(facts.progress, tensors, facts.chunks)


def read_chunk(path: Path, game: Game, further: bool) -> tuple[Samples, NDArray[np.int32]]:
    """The positions, and their `Games.origins`. A missing target is zeros, which teach nothing."""
    tensors = migrate_chunk(unpack(path, "replay chunk")[0])
    count = np.size(tensors.get("stones", ())) // game.backend.snapshot_size
    known = _named(blank_samples(game, count, further or "moves_left" in tensors))
    known["origins"] = np.zeros((count, 3), np.int32)
    fits = "stones" in tensors and _layout(known | tensors) == _layout(known)
    if not fits or (tensors["stones"].view(np.uint8) > game.backend.highest_byte).any():
        raise DamagedFile(f"{path} does not hold positions of {game}")
    tensors = known | tensors
    targets = {name: tensors[name] for name in targets_of(game, further)}
    return Samples(tensors["stones"], targets), tensors["origins"]


def _named(samples: Samples) -> Tensors:
    """As in a file. The snapshots of any game are called `stones` there."""
    return {"stones": samples.snapshots, **samples.targets}


def _layout(tensors: Tensors) -> dict[str, object]:
    return {name: (tensor.shape, tensor.dtype) for name, tensor in tensors.items()}


def spread(cycles: list[int], count: int) -> list[int]:
    """At most `count` of the sorted `cycles`, evenly spaced, with the first and the last two."""
    kept = list(cycles)
    while len(kept) > count:
        del kept[min(range(1, len(kept) - 2), key=lambda i: kept[i + 1] - kept[i - 1])]
    return kept
