"""An outside program on the end of two pipes, which cannot outlive azero."""

import contextlib
import os
import shlex
import shutil
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from io import IOBase
from typing import Any, cast

from azero.formats.gomocup import Line, LineReader
from azero.players.player import Forfeit
from azero.support.errors import InputError
from azero.support.text import excerpt, printable

MAX_OUTPUT = 4 * 2**20  # bytes before any one reply
_CHATTER = ("MESSAGE", "DEBUG")
_SETTLE = 0.02  # seconds; Rapfi drops a command that arrives just after its move
_POLL = 0.02
_EXIT_WAIT = 1.0


class EngineProcess:
    """Whatever goes wrong once the program runs is a `Forfeit`."""

    def __init__(self, command: str) -> None:
        words = _split(command)
        self._guard = _start_guard()
        group: dict[str, Any] = {"process_group": self._guard.pid} if self._guard else {}
        pipe = subprocess.PIPE
        try:
            self._process = subprocess.Popen(
                words, stdin=pipe, stdout=pipe, stderr=pipe, bufsize=0, **group
            )
        except (OSError, ValueError) as error:
            if self._guard:
                self._guard.communicate()
            reason = getattr(error, "strerror", None) or error
            raise InputError(
                f"cannot start the engine {words[0]!r}: {reason}; give the path of a program"
            ) from None
        self._lines = LineReader(cast(IOBase, self._process.stdout))
        self._complaints: deque[bytes] = deque(maxlen=2)
        self._stderr_reader = threading.Thread(target=self._keep_end_of_stderr, daemon=True)
        self._stderr_reader.start()
        self._replied_at = 0.0
        self._answered_bytes = 0

    def settle(self) -> None:
        time.sleep(max(0.0, self._replied_at + _SETTLE - time.perf_counter()))

    def send(self, *lines: str) -> None:
        assert self._process.stdin is not None
        text = "".join(f"{printable(line)}\r\n" for line in lines)
        with contextlib.suppress(OSError):  # `reply` finds the exit, after any last words
            self._process.stdin.write(text.encode())

    def reply(self, deadline: float, waiting: Callable[[], None] = lambda: None) -> Line:
        """The next line that is not chatter. `waiting` is called every so often until then."""
        while not (line := self.next_line(_POLL)):
            if self._lines.ended or (
                self._process.poll() is not None and not self._lines.peek(0.2)
            ):
                raise Forfeit(self._last_words())
            if time.perf_counter() > deadline:
                raise Forfeit("did not answer in time")
            waiting()
        if line.at > deadline:
            raise Forfeit("did not answer in time")
        return line

    def next_line(self, timeout: float) -> Line | None:
        """Like `reply`, but None once the engine has been silent, or only chatted, for a while."""
        end = time.perf_counter() + max(timeout, _POLL)
        while True:
            if self._lines.received - self._answered_bytes > MAX_OUTPUT:
                raise Forfeit(f"flooded its output with more than {MAX_OUTPUT >> 20} MiB")
            line = self._lines.take(timeout)
            if line and not line.command.startswith(_CHATTER):
                return line
            if line is None or time.perf_counter() > end:
                return None

    def answered(self) -> None:
        """A request has had its answer: the next one gets a fresh allowance of output."""
        self._replied_at, self._answered_bytes = time.perf_counter(), self._lines.received

    def close(self, politely: bool) -> None:
        """End the program and everything that it started."""
        assert self._process.stdin is not None
        try:
            if politely:
                self.send("END")
                self._process.stdin.close()
                with contextlib.suppress(subprocess.TimeoutExpired):
                    self._process.wait(_EXIT_WAIT)
        finally:
            if self._guard:
                self._guard.communicate()
            elif sys.platform == "win32" and self._process.poll() is None:
                tree = ["taskkill", "/F", "/T", "/PID", str(self._process.pid)]
                subprocess.run(tree, capture_output=True)
            self._process.kill()  # in case it has left its group
            self._process.wait()
            self._process.stdin.close()
            self._lines.abandon()

    def _keep_end_of_stderr(self) -> None:
        assert self._process.stderr is not None
        with contextlib.suppress(OSError), self._process.stderr as stream:
            while chunk := stream.read(4096):
                self._complaints.append(chunk)

    def _last_words(self) -> str:
        try:
            reason = f"exited with status {self._process.wait(_EXIT_WAIT)}"
        except subprocess.TimeoutExpired:
            return "closed its output"
        self._stderr_reader.join(0.2)
        lines = b"".join(self._complaints.copy()).decode(errors="replace").strip().splitlines()
        return f"{reason}: {printable(lines[-1])[:200]}" if lines else reason


def _split(command: str) -> list[str]:
    """A command line's words. No shell is involved, and a file's path needs no quotes."""
    if os.path.isfile(command):
        return [shutil.which(command) or os.path.abspath(command)]
    try:
        words = shlex.split(command, posix=sys.platform != "win32")  # POSIX would eat C:\'s `\`
    except ValueError as error:
        raise InputError(f"cannot read the command {excerpt(command)}: {error}") from None
    return [word.strip('"') for word in words] if sys.platform == "win32" else words


def _start_guard() -> subprocess.Popen[bytes] | None:
    """Lead a new process group, and kill all of it when our end of a pipe closes.

    The pipe also closes if azero is killed outright, when no clean-up of its own could run.
    """
    if sys.platform == "win32":
        return None
    nowhere = subprocess.DEVNULL
    return subprocess.Popen(
        ["/bin/sh", "-c", "trap '' HUP INT TERM; read _; kill -s KILL 0"],
        stdin=subprocess.PIPE,
        stdout=nowhere,
        stderr=nowhere,
        process_group=0,
    )
