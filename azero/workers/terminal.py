"""A worker has no terminal of its own, but a user's code may print, or ask for a debugger."""

import os
import pdb
import sys
from typing import NoReturn

from azero.support.errors import InputError

NO_DEBUGGER = (
    "a breakpoint was reached in a worker process, which has no terminal. It works in "
    "azero check, analyze and play, and in azero eval with --workers 1. "
    "To pass over it, set PYTHONBREAKPOINT=0"
)


def do_without_terminal() -> None:
    """Standard output may be a table or JSON, and a worker that is killed would lose its buffer."""
    sys.stdout = sys.stderr
    pdb.set_trace = _refuse
    if os.environ.get("PYTHONBREAKPOINT") != "0":  # Ray's own would wait for a remote debugger.
        sys.breakpointhook = _refuse


def _refuse(*_: object, **__: object) -> NoReturn:
    raise InputError(NO_DEBUGGER)
