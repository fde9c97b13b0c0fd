"""The Gomocup protocol's lines and points, shared by the engine and the manager."""

import contextlib
import itertools
import os
import queue
import re
import threading
import time
from collections import deque
from io import IOBase
from typing import NamedTuple, TypeGuard

from azero import __version__
from azero.games.game import Outline
from azero.games.gomoku.game import Gomoku
from azero.games.gomoku.rules import FIVE
from azero.support.errors import InputError
from azero.support.text import excerpt

ABOUT = f'name="azero", version="{__version__}"'
RULE_CODES = {"freestyle": 0, "standard": 1, "renju": 4, "caro": 8, "caro-exact": 9}
OWN, OPPONENT = 1, 2  # BOARD's third field. These are not colours.
UNLIMITED_MS = 2**31 - 1  # as `time_left`
MAX_LINE = 4096  # bytes; the rest of a longer line is dropped
_LOOK_AHEAD = 600  # lines: more than a whole board and its command
_NUMBER = re.compile(r"\s*[-+]?[0-9]{1,20}\s*")


class Line(NamedTuple):
    text: str  # stripped, and never empty
    at: float  # when it arrived, by `time.perf_counter`

    @property
    def command(self) -> str:
        return self.text.split(maxsplit=1)[0].upper()

    @property
    def argument(self) -> str:
        return "".join(self.text.split(maxsplit=1)[1:])


def parse_numbers(text: str, form: str) -> list[int]:
    """The whole numbers in `text`, as many as in `form`, which reads like `x,y`."""
    words = text.split(",")
    if len(words) != form.count(",") + 1 or not all(_NUMBER.fullmatch(word) for word in words):
        raise InputError(f"expected {form}, not {excerpt(text)}")
    return [int(word.strip()) for word in words]


def can_play(game: Outline) -> TypeGuard[Gomoku]:
    """The protocol is always five in a row."""
    return isinstance(game, Gomoku) and game.connect == FIVE


def cell_at(game: Gomoku, x: int, y: int) -> int:
    if not (0 <= x < game.width and 0 <= y < game.height):
        raise InputError(f"{x},{y} is off the {game.width}x{game.height} board")
    return y * game.width + x


def parse_point(game: Gomoku, text: str) -> int:
    return cell_at(game, *parse_numbers(text, "x,y"))


def format_point(game: Gomoku, cell: int) -> str:
    return f"{cell % game.width},{cell // game.width}"


class LineReader:
    """Reads a pipe in the background, so that its lines can be awaited with a time limit.

    It takes over `stream`, and closes it at its end. Its memory is bounded whatever arrives.
    `head` is anything that has been read from it already.
    """

    def __init__(self, stream: IOBase, head: bytes = b"") -> None:
        self.received = 0  # bytes
        self._all_in = False  # whether the last line has left `_batches`
        self._lines: deque[Line] = deque()
        self._batches: queue.Queue[list[Line] | None] = queue.Queue(maxsize=16)
        self._abandoned = False
        threading.Thread(target=self._read, args=(stream, head), daemon=True).start()

    @property
    def ended(self) -> bool:
        """Whether the last line has been taken."""
        return self._all_in and not self._lines

    def peek(self, timeout: float | None = 0) -> Line | None:
        """The next line, left in place; None if the stream ends or `timeout` seconds pass."""
        if not self._lines and not self._all_in:
            with contextlib.suppress(queue.Empty):
                batch = self._batches.get(timeout=timeout)
                self._all_in = batch is None
                self._lines.extend(batch or ())
        return self._lines[0] if self._lines else None

    def ahead(self) -> list[Line]:
        """The lines that are waiting, as far as a few hundred. All are left in place."""
        with contextlib.suppress(queue.Empty):
            while len(self._lines) < _LOOK_AHEAD and not self._all_in:
                batch = self._batches.get_nowait()
                self._all_in = batch is None
                self._lines.extend(batch or ())
        return list(itertools.islice(self._lines, _LOOK_AHEAD))

    def take(self, timeout: float | None = None) -> Line | None:
        return self._lines.popleft() if self.peek(timeout) else None

    def abandon(self) -> None:
        """Let the background thread finish, even if it is waiting for room."""
        self._abandoned = True
        with contextlib.suppress(queue.Empty):
            while True:
                self._batches.get_nowait()

    def _read(self, stream: IOBase, head: bytes) -> None:
        rest = b""
        # `os.read` holds no buffer's lock, which would abort Python if it exits meanwhile.
        with contextlib.suppress(OSError), stream:
            while not self._abandoned and (chunk := head or os.read(stream.fileno(), 65536)):
                head = b""
                self.received += len(chunk)
                *complete, rest = (rest + chunk).replace(b"\r", b"\n").split(b"\n")
                rest = rest[:MAX_LINE]
                self._deliver(complete)
        self._deliver([rest])
        self._batches.put(None)

    def _deliver(self, lines: list[bytes]) -> None:
        now = time.perf_counter()
        texts = (line[:MAX_LINE].decode("utf-8-sig", "replace").strip() for line in lines if line)
        if batch := [Line(text, now) for text in texts if text]:
            self._batches.put(batch)
