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
    quiet_if_lost = _when_lost(Stopped, lambda _: None)  # since the next check raises it again
    with _handled(("SIGINT", "SIGTERM", "SIGUSR1"), note, replaces=usual), quiet_if_lost:
        yield check
        check()  # a signal after the last check must still stop a sweep, or the calling program


@contextlib.contextmanager
def _resent_if_lost() -> Iterator[None]:
    """Send a signal again a moment later, if Python has dropped its exception."""

    def resend(lost: BaseException) -> None:
        number = lost.signal if isinstance(lost, Stopped) else signal.SIGINT
        timer = threading.Timer(_RESEND_SECONDS, _thread.interrupt_main, [number])
        timers.callback(timer.cancel)
        timer.start()

    with contextlib.ExitStack() as timers, _when_lost(KeyboardInterrupt, resend):
        yield


@contextlib.contextmanager
def _when_lost(kind: type[BaseException], then: Callable[[BaseException], None]) -> Iterator[None]:
    """Python prints and drops an exception in a finaliser or a callback, and Numba runs many.

    An exception of that `kind` goes to `then`, and is not printed.
    """
    usual = sys.unraisablehook
    sys.unraisablehook = lambda lost: (
        then(lost.exc_value) if isinstance(lost.exc_value, kind) else usual(lost)
    )
    try:
        yield
    finally:
        sys.unraisablehook = usual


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
