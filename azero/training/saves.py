"""What a run keeps on disk from cycle to cycle, and how it finds its way back after a kill.

A cycle's files are written first and its save last. So a save that can be read is complete, and
anything from a later cycle is a leftover.
"""

import sys
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

from azero.errors import InputError
from azero.formats.files import format_records
from azero.formats.record import Record
from azero.net.checkpoint import SUFFIX, Checkpoint, Progress
from azero.net.finding import NETS, by_cycle
from azero.net.tensorfile import DamagedFile, Tensors, pack, unpack
from azero.system import PARTIAL, write_atomically
from azero.training.replay import window_size
from azero.training.samples import Samples
from azero.training.selfplay import Games

SAVES, REPLAY, GAMES = "saves", "replay", "games"
SUBFOLDERS = (SAVES, NETS, REPLAY, GAMES)  # saves first, so that none outlasts its other files
KEPT_SAVES, KEPT_NETS, SAMPLE_GAMES = 2, 20, 8


class Save(NamedTuple):
    progress: Progress
    tensors: Tensors  # the learner's state, and under `previous/` the net of the cycle before
    chunks: list[tuple[int, int]]  # the replay's files: each one's cycle and its positions


class Saves:
    def __init__(self, folder: Path, window: int) -> None:
        self._folder, self._window = folder, window
        self._chunks: list[tuple[int, int]] = []

    def newest(self) -> Save | None:
        """The newest save that is whole, or None for a new run. It changes nothing."""
        paths = by_cycle(self._folder / SAVES)
        for cycle, path in reversed(paths.items()):
            try:
                tensors, facts = unpack(path, "save")
            except DamagedFile as damage:
                if cycle != min(paths):
                    warn(f"{path} is damaged; falling back to the save before it")
                    continue
                raise InputError(
                    f"{damage}. No save is left to resume from; {self._remedy}"
                ) from None
            self._chunks = [(cycle, size) for cycle, size in facts["chunks"]]
            return Save(Progress(**facts["progress"]), tensors, self._chunks)
        if max(by_cycle(self._folder / NETS), default=0) > 1:
            raise InputError(f"{self._folder} has nets, but no save to resume from; {self._remedy}")
        return None

    @property
    def _remedy(self) -> str:
        return f"start a new run from its newest net with init={self._folder}"

    def replay(self) -> Iterator[Samples]:
        """The positions of the save that `newest` found, oldest first."""
        for cycle, _ in self._chunks:
            try:
                yield read_chunk(self._path(REPLAY, cycle))
            except InputError as damage:
                warn(f"{damage}; going on without those positions")

    def discard_after(self, cycle: int) -> None:
        for name in SUBFOLDERS:
            (self._folder / name).mkdir(exist_ok=True)
            for half_written in (self._folder / name).glob(f".*{PARTIAL}"):
                half_written.unlink()
            for later, path in by_cycle(self._folder / name).items():
                if later > cycle:
                    path.unlink()

    def write(self, net: Checkpoint, games: Games, tensors: Tensors) -> None:
        progress, cycle = net.progress, net.progress.cycle
        chunk = pack("replay chunk", games.samples._asdict(), {"game": asdict(net.game)})
        write_atomically(self._path(REPLAY, cycle), chunk)
        name = f"azero, cycle {cycle}"
        records = [Record.of(end, black=name, white=name) for end in games.finals[:SAMPLE_GAMES]]
        write_atomically(self._path(GAMES, cycle, ".sgf"), format_records(records, ".sgf"))
        write_atomically(self._path(NETS, cycle), net.to_bytes())

        oldest_needed = self._chunks[0][0] if self._chunks else cycle  # by the save before this
        self._chunks.append((cycle, len(games.samples.stones)))
        spare = sum(size for _, size in self._chunks) - window_size(
            progress.positions, self._window
        )
        while self._chunks[0][1] <= spare:
            spare -= self._chunks.pop(0)[1]
        facts = {"progress": asdict(progress), "chunks": self._chunks}
        write_atomically(self._path(SAVES, cycle), pack("save", tensors, facts))
        self._prune(oldest_needed)

    def _prune(self, oldest_chunk: int) -> None:
        stale = list(by_cycle(self._folder / SAVES).values())[:-KEPT_SAVES]
        stale += [path for c, path in by_cycle(self._folder / REPLAY).items() if c < oldest_chunk]
        for name in (NETS, GAMES):
            paths = by_cycle(self._folder / name)
            stale += [paths[cycle] for cycle in paths.keys() - spread(list(paths), KEPT_NETS)]
        for path in stale:
            path.unlink(missing_ok=True)

    def _path(self, name: str, cycle: int, suffix: str = SUFFIX) -> Path:
        return self._folder / name / f"cycle-{cycle:06}{suffix}"


def read_chunk(path: Path) -> Samples:
    return Samples(**unpack(path, "replay chunk")[0])


def spread(cycles: list[int], count: int) -> list[int]:
    """At most `count` of the sorted `cycles`, evenly spaced, with the first and the last two."""
    kept = list(cycles)
    while len(kept) > count:
        del kept[min(range(1, len(kept) - 2), key=lambda i: kept[i + 1] - kept[i - 1])]
    return kept


def warn(message: str) -> None:
    print(f"azero: warning: {message}", file=sys.stderr)
