"""Starts worker processes that leave Ctrl-C to their parent, and never outlive it."""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
import types
from collections.abc import Callable, Iterator
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Any

_starting = threading.Lock()


def spawn(work: Callable[..., None], *args: Any) -> tuple[Connection, BaseProcess]:
    """Run `work(*args, pipe)` in a new process. Never forked: that is unsafe once CUDA is up."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_follow_parent, args=(work, *args, theirs), daemon=True)
    with theirs, _starting, _main_module_hidden(), _usual_start_method(), _ctrl_c_held():
        process.start()
    return ours, process


def _follow_parent(work: Callable[..., None], *args: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = multiprocessing.parent_process()
    assert parent is not None

    def wait() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
    work(*args)


@contextlib.contextmanager
def _main_module_hidden() -> Iterator[None]:
    """A spawned process runs the user's script again, unless it finds none. Ours need none."""
    main = sys.modules["__main__"]
    sys.modules["__main__"] = types.ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


@contextlib.contextmanager
def _usual_start_method() -> Iterator[None]:
    """A child takes over our default method, and dies if it is one that only joblib knows."""
    before = multiprocessing.get_start_method(allow_none=True)
    multiprocessing.set_start_method("spawn", force=True)
    try:
        yield
    finally:
        multiprocessing.set_start_method(before, force=True)


@contextlib.contextmanager
def _ctrl_c_held() -> Iterator[None]:
    """A child inherits this, so Ctrl-C cannot catch it starting, before it ignores the signal.

    Windows can drop a signal, but not hold it. There such a child prints a traceback, and ends.
    """
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    resource_tracker.ensure_running()  # which would otherwise start later, and undo the mask
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
