"""How far the games have come, on stderr: a bar in a terminal, a line now and then in a log."""

import contextlib
import sys
import time
from collections.abc import Callable, Iterator

from azero.support.progress_bar import ProgressBar
from azero.support.text import printable

LOG_SECONDS = 10.0


class GameCounter:
    def __init__(self, shown: bool) -> None:
        self._shown = shown
        self._logged_at = time.monotonic()  # kept between jobs, as each of many may be short

    @contextlib.contextmanager
    def job(self, title: str, games: int) -> Iterator[Callable[[int], None]]:
        """Gives a function to call with the number of games played so far."""
        title, in_terminal = printable(title), self._shown and sys.stderr.isatty()
        with ProgressBar(
            total=games, desc=title, unit="game", leave=False, disable=not in_terminal
        ) as bar:

            def played(count: int) -> None:
                if in_terminal:
                    bar.update(count - bar.n)
                elif self._shown and time.monotonic() >= self._logged_at + LOG_SECONDS:
                    self._logged_at = time.monotonic()
                    print(f"{title}: {count} of {games} games", file=sys.stderr, flush=True)

            yield played
