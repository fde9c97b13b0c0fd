"""The errors and warnings that reach a user as a message, without a traceback."""

import contextlib
import functools
import sys
from collections.abc import Iterator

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


@contextlib.contextmanager
def errors_at(place: str) -> Iterator[None]:
    """Starts the message of any `InputError` with its place, such as a file or a line."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{place}: {error}" if place else error) from None


def notify(message: str) -> None:
    print(f"azero: {printable_block(message)}", file=sys.stderr)


def warn(message: str) -> None:
    notify(f"warning: {message}")


warn_once = functools.cache(warn)  # for what one command may come across several times
