"""Game records as data. The policy learns the move that was played, and the value the result."""

import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.formats.decoding import TooLarge
from azero.formats.labels import labelled_game
from azero.formats.reading import RecordFile
from azero.formats.recognising import Expected
from azero.formats.record import Record
from azero.games.board import MoveList, is_legal, play
from azero.games.game import COLOURS, Game
from azero.games.position import Position
from azero.games.snapshots import snapshots_after
from azero.jit.compiled import Struct, compiled
from azero.runs.data.dataset import HELD_OUT_SHARE, MOST_HELD_OUT, digest_of
from azero.support.errors import InputError
from azero.support.text import counted, printable
from azero.training.samples import Samples, blank_samples
from azero.training.targets import further_targets

MAX_GAMES = 1_000_000  # in all files together, whether or not they can be used
_WIN, _DRAW, _LOSS = range(3)


class _Game(NamedTuple):
    moves: bytes  # int16
    first: int  # The moves before this one set the board up, and are not learned.
    winner: str
    chosen: bytes = b""  # int16. In a game with chance, the plies from `first` that are no rolls.

    @property
    def plies(self) -> Sequence[int]:
        """Those of the moves to learn."""
        if self.chosen:
            return memoryview(self.chosen).cast("h")
        return range(self.first, len(self.moves) // 2)

    @property
    def positions(self) -> int:
        return len(self.plies)

    def as_bytes(self) -> bytes:
        return f"{len(self.moves)} {self.first} {self.winner} ".encode() + self.moves

    def end(self, game: Game) -> Position:
        return Position(game, tuple(np.frombuffer(self.moves, np.int16).tolist()))


class RecordedGames:
    """Only the moves are kept. A position is built when it is drawn."""

    def __init__(self, path: Path, game: Game, further: bool = False) -> None:
        self._game, self._further, self.unused = game, further, list[str]()
        games = sorted(self._read(path))  # so that the files' names and order change nothing
        self.digest = digest_of(each.as_bytes() for each in games)
        # A game is held out by its moves, so all its copies are, whatever the seed or the order.
        distinct = sorted({each.moves for each in games}, key=lambda m: (zlib.crc32(m), m))
        if len(distinct) < 2:
            why = f" {self.unused[0]}" if self.unused else ""
            raise InputError(f"data={path} needs at least two different games of {game}.{why}")
        most = MOST_HELD_OUT * len(games) // sum(each.positions for each in games)
        held = set(distinct[: max(1, min(most, int(HELD_OUT_SHARE * len(distinct))))])
        self._games = [each for each in games if each.moves not in held]
        self._ends = np.cumsum([each.positions for each in self._games])
        others = {each.moves: each for each in games if each.moves in held}.values()
        self.held_out = self._samples([(each, ply) for each in others for ply in each.plies])
        self.summary = f"{counted(len(self._games), 'recorded game')} of {path}"

    def draw(self, count: int, rng: np.random.Generator) -> Samples:
        places = rng.integers(self._ends[-1], size=count)
        numbers = np.searchsorted(self._ends, places, "right")
        games, from_the_end = [self._games[n] for n in numbers], self._ends[numbers] - places
        plies = zip(games, from_the_end.tolist(), strict=True)
        return self._samples([(each, each.plies[-back]) for each, back in plies])

    def _samples(self, positions: Sequence[tuple[_Game, int]]) -> Samples:
        """Of each game, the position before the move of that ply."""
        row_of = {each: row for row, each in enumerate(dict(positions))}
        moves = np.zeros((len(row_of), max(len(each.moves) for each in row_of) // 2), np.int16)
        targets = blank_samples(self._game, len(positions)).targets
        for row, (each, ply) in enumerate(positions):
            played = np.frombuffer(each.moves, np.int16)
            moves[row_of[each], : len(played)] = played
            has_won = each.winner == COLOURS[self._game.to_move(tuple(played[:ply].tolist()))]
            targets["wdl"][row, _DRAW if each.winner == "draw" else _WIN if has_won else _LOSS] = 1
            targets["policy"][row, played[ply]] = 1
        if self._further:
            places = [(each.end(self._game), ply) for each, ply in positions]
            targets |= further_targets(self._game, places)
        rows = np.array([row_of[each] for each, _ in positions], np.int64)
        lengths = np.array([ply for _, ply in positions], np.int64)
        return Samples(snapshots_after(self._game, moves, rows, lengths), targets)

    def _read(self, path: Path) -> Iterator[_Game]:
        for file, records in _record_files(path, self._game, self.unused):
            for number in records.numbers():
                place = ""  # An error in reading names the place itself.
                try:
                    record = records.read(number)
                    place = f"{printable(str(file))}: game {number}: "
                    yield _usable(record, self._game)
                except InputError as error:
                    self.unused.append(f"{place}{error}")


def _record_files(path: Path, game: Game, unused: list[str]) -> Iterator[tuple[Path, RecordFile]]:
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


def _usable(record: Record, game: Game) -> _Game:
    """Many records state no rule, so the moves and the result must also bear this one out.

    A losing foul is left out, since no net may play one.
    """
    if _names_another_game(record, game):
        raise InputError(f"it is a game of {record.game}, and not of {game}")
    moves = np.array(record.position(game).moves, np.int16)
    count = _playable(game.backend.new_boards(1), moves, np.empty(game.actions + 1, np.int16))
    end = Position(game, record.moves[:count])
    if not end.winner and count < len(moves):
        end = Position(game, record.moves[: count + 1])
        if not end.foul:
            raise InputError(f"move {count + 1} cannot be played in {game}")
    winner = end.winner
    if len(end.moves) < len(moves):
        raise InputError(f"it goes on after move {len(end.moves)}, which ends a game of {game}")
    if winner and record.result not in (None, winner):
        raise InputError(f"its result is {record.result}, but in {game} it would be {winner}")
    if not winner and record.game != game and record.winner:
        raise InputError(f"it ends as a game of {record.game} does, and not as one of {game}")
    if not (winner := winner or record.result):
        raise InputError("it is unfinished, and states no result")
    plies, chosen = range(record.set_up, count), b""
    if game.has_chance:
        chosen = np.array([p for p in plies if not game.chances(end.moves[:p])], np.int16).tobytes()
    if not (chosen if game.has_chance else plies):
        raise InputError("it has no moves")
    return _Game(moves[:count].tobytes(), record.set_up, winner, chosen)


def _names_another_game(record: Record, game: Game) -> bool:
    named = record.game
    if record.rule_known:
        return named != game
    # Such a record of gomoku still states its board, and may state the length of a line.
    unstated = labelled_game(named.width, named.height, "")
    same_board = (named.width, named.height) == (game.width, game.height)
    return not same_board or all(each.suitability(named).problem for each in (game, unstated))


@compiled
def _playable(boards: Struct, moves: NDArray[np.int16], legal: MoveList) -> int:
    """How many of the moves can be played, until the game is over or one is illegal."""
    board = boards[0]
    for ply in range(len(moves)):
        if not is_legal(board, moves[ply], legal):
            return ply
        play(board, moves[ply])
    return len(moves)
