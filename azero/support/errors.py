"""The errors and warnings that reach a user as a message, without a traceback."""

import functools
import sys

from azero.support.text import printable_block


class InputError(ValueError):
    """A user's mistake. The message names the cause and the remedy; the exit status is 2."""


class RunError(RuntimeError):
    """Work that cannot go on, through no mistake in the input. The exit status is 1."""


class Stopped(KeyboardInterrupt):
    """A signal stopped a run, which can be resumed. The exit status is 128 + the signal."""

    def __init__(self, signal: int) -> None:
        super().__init__(signal)
        self.signal = signal


def warn(message: str) -> None:
    print(f"azero: warning: {printable_block(message)}", file=sys.stderr)


warn_once = functools.cache(warn)  # for what one command may come across several times
