"""Watches the manager's lines while the engine searches."""

import time

from azero.engine.settings import ManagerSettings
from azero.formats.gomocup import LineReader

_LAST_SEARCH = 0.5  # seconds for a request that had END behind it already; END allows about 1


class Interruption:
    """Polled by a search: has the manager asked for the move now, or for the end?"""

    def __init__(self, lines: LineReader, settings: ManagerSettings, began: float) -> None:
        self._lines, self._settings, self._began = lines, settings, began
        self._hurried = False
        self.ended = False

    def __call__(self) -> bool:
        line = self._lines.peek()
        if line is None:
            return self._hurried
        if line.command == "END":
            # A piped script sends END in advance, and still wants its answer.
            self.ended = line.at > self._began
            self._hurried |= self.ended or time.perf_counter() > self._began + _LAST_SEARCH
        elif any(each.command == "YXSTOP" for each in self._lines.ahead()):
            self._hurried = True
        elif line.command == "INFO":
            self._hurried |= line.argument.lower().split() == ["timeout_turn", "0"]
            if not line.argument.lower().startswith("time_left"):  # that one is for the next move
                self._lines.take()
                self._settings.read(line.argument)
        return self._hurried
