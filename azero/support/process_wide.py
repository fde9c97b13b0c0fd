"""Changes that affect every thread of the process, and that last for one `with` block."""

import contextlib
import os
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any


def shared(change: Callable[..., Iterator[None]]) -> Callable[..., Any]:
    """As `contextmanager`, but the first thread to enter makes the change, and the last undoes it.

    Each choice of arguments is a change of its own.
    """
    lock, inside, entered = threading.Lock(), Counter[object](), {}

    @contextlib.contextmanager
    def share(*arguments: object) -> Iterator[None]:
        with lock:
            if not inside[arguments]:
                entered[arguments] = contextlib.contextmanager(change)(*arguments)
                entered[arguments].__enter__()
            inside[arguments] += 1
        try:
            yield
        finally:
            with lock:
                inside[arguments] -= 1
                if not inside[arguments]:
                    entered.pop(arguments).__exit__(None, None, None)

    return share


@contextlib.contextmanager
def redirected(descriptor: int, to: int | None = None) -> Iterator[int]:
    """To another descriptor, or else to nowhere. Gives one that leads where this one did."""
    kept = os.dup(descriptor)
    try:
        if to is None:
            with open(os.devnull, "wb") as nowhere:
                os.dup2(nowhere.fileno(), descriptor)
        else:
            os.dup2(to, descriptor)
        yield kept
    finally:
        os.dup2(kept, descriptor)
        os.close(kept)
