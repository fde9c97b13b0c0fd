"""Signals that ask azero to stop become the exception `Stopped`, so that everything tidies up."""

import _thread
import contextlib
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from azero.support.errors import Stopped

_ECHO_SECONDS = 0.1  # a launcher may pass on a signal that its whole process group has had
_RESEND_SECONDS = 0.01


@contextlib.contextmanager
def stop_at_once() -> Iterator[None]:
    """SIGTERM and a closed terminal act as Ctrl-C does. Under `nohup`, the latter stays ignored."""
    with _handled(("SIGTERM", "SIGHUP"), _raise, replaces=[signal.SIG_DFL]), _resent_if_lost():
        yield


@contextlib.contextmanager
def stop_requests() -> Iterator[Callable[[], None]]:
    """For a run, which stops at a safe point. Gives a function that raises once a signal has come.

    A second signal does not wait. A signal that the calling program handles itself is left to it:
    that is how submitit requeues.
    """
    received: list[tuple[int, float]] = []

    def note(number: int, _: object) -> None:
        received.append((number, time.monotonic()))
        if received[-1][1] - received[0][1] > _ECHO_SECONDS:
            check()

    def check() -> None:
        if received:
            raise Stopped(received[0][0])

    usual = [signal.SIG_DFL, signal.SIG_IGN, signal.default_int_handler, _raise]
    with _handled(("SIGINT", "SIGTERM", "SIGUSR1"), note, replaces=usual), _quiet_if_lost():
        yield check
        check()  # a signal after the last check must still stop a sweep, or the calling program


@contextlib.contextmanager
def _quiet_if_lost() -> Iterator[None]:
    """Python prints and drops an exception in a finaliser. The next check raises this one again."""
    usual = sys.unraisablehook
    sys.unraisablehook = lambda lost: None if lost.exc_type is Stopped else usual(lost)
    try:
        yield
    finally:
        sys.unraisablehook = usual


@contextlib.contextmanager
def _resent_if_lost() -> Iterator[None]:
    """Python drops an exception in a finaliser or a callback, and Numba's compiler runs many.

    So a signal that arrives inside one is sent again a moment later.
    """
    usual, timers = sys.unraisablehook, list[threading.Timer]()

    def resend(lost: Any) -> None:
        if not isinstance(lost.exc_value, KeyboardInterrupt):
            usual(lost)
            return
        number = lost.exc_value.signal if isinstance(lost.exc_value, Stopped) else signal.SIGINT
        timers.append(threading.Timer(_RESEND_SECONDS, _thread.interrupt_main, [number]))
        timers[-1].start()

    sys.unraisablehook = resend
    try:
        yield
    finally:
        sys.unraisablehook = usual
        for timer in timers:
            timer.cancel()


def _raise(number: int, _: object) -> None:
    raise Stopped(number)


@contextlib.contextmanager
def _handled(
    names: Sequence[str], handler: Callable[[int, Any], None], replaces: list[Any]
) -> Iterator[None]:
    numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
    if threading.current_thread() is not threading.main_thread():
        numbers = []
    before = {n: signal.signal(n, handler) for n in numbers if signal.getsignal(n) in replaces}
    try:
        yield
    finally:
        for number, usual in before.items():
            signal.signal(number, usual)
