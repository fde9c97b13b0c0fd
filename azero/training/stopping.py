"""Ctrl-C, SIGTERM and SIGUSR1 ask a run to stop. It does so at the next safe point."""

import contextlib
import signal
import threading
from collections.abc import Callable, Iterator

from azero.errors import Stopped

_SIGNALS = [
    getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGUSR1") if hasattr(signal, name)
]


@contextlib.contextmanager
def stop_requests() -> Iterator[Callable[[], None]]:
    """Gives a function that raises `Stopped` once a signal has come.

    A signal that the calling program handles itself is left to it: that is how submitit requeues.
    """
    received: list[int] = []
    replaced = {}
    if threading.current_thread() is threading.main_thread():
        for number in _SIGNALS:
            if signal.getsignal(number) in (
                signal.SIG_DFL,
                signal.SIG_IGN,
                signal.default_int_handler,
            ):
                replaced[number] = signal.signal(number, lambda number, _: received.append(number))

    def check() -> None:
        if received:
            raise Stopped(received[0])

    try:
        yield check
        check()  # a signal after the last check must still stop a sweep, or the calling program
    finally:
        for number, handler in replaced.items():
            signal.signal(number, handler)
