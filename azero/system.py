"""What azero asks of the operating system, each with a fallback for those that lack it."""

import contextlib
import multiprocessing
import os
import signal
import threading
from pathlib import Path

PARTIAL = ".partial"  # ends the name of a file that is still being written


def allowed_cores() -> int:
    """The cores this process may use, which under `taskset` or Slurm is not all of them."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def write_atomically(path: Path, data: bytes) -> None:
    """Leave `path` as it was or holding all of `data`, even if the power fails."""
    partial = path.with_name(f".{path.name}{PARTIAL}")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    except BaseException:
        with contextlib.suppress(OSError):
            partial.unlink()
        raise
    with contextlib.suppress(OSError):  # Windows cannot open a folder
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)


def follow_parent() -> None:
    """In a spawned worker: leave Ctrl-C to the parent, and exit as soon as the parent is gone."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = multiprocessing.parent_process()
    assert parent is not None, "only a worker has a parent to follow"

    def wait() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=wait, daemon=True).start()
