"""What azero asks of the operating system."""

import contextlib
import ctypes
import os
import platform
import shlex
import shutil
import sys
import time
from collections.abc import Callable
from pathlib import Path

import mslex
import psutil

PARTIAL = ".partial"  # ends the name of a file that is still being written
_PAUSES = (0.01, 0.04, 0.15, 0.3, *[0.5] * 19)  # between tries at a file that is held: ten seconds


def allowed_cores() -> int:
    """The cores this process may use. `taskset`, Slurm and Docker's `--cpus` all limit them."""
    import joblib  # slow to import

    return int(joblib.cpu_count())


def total_memory() -> int:
    return psutil.virtual_memory().total


def command_line(*words: object) -> str:
    """A command for people to paste into their shell, which on Windows is `cmd.exe`."""
    quote = mslex.quote if sys.platform == "win32" else shlex.quote
    return " ".join(quote(str(word)) for word in words)


def despite_holds(change: Callable[..., object], *paths: Path) -> None:
    """Call `change(*paths)`, which replaces, renames or deletes a file.

    Windows refuses that while any program has the file open, as a virus scanner does for a moment
    with each new one. Its drives refuse it under other systems too.
    """
    for pause in _PAUSES:
        with contextlib.suppress(PermissionError):
            change(*paths)
            return
        time.sleep(pause)
    change(*paths)


def write_atomically(path: Path, data: bytes) -> None:
    """Leave `path` as it was or holding all of `data`, even if the power fails.

    A file that is replaced keeps its permissions, and a link to it stays a link.
    """
    path = path.resolve() if path.is_symlink() else path
    partial = path.with_name(f".{path.name}{PARTIAL}")
    try:
        with partial.open("wb") as file:
            if path.exists():
                shutil.copymode(path, partial)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        despite_holds(Path.replace, partial, path)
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


def processor_name() -> str:
    with contextlib.suppress(OSError):
        for line in Path("/proc/cpuinfo").read_text().splitlines():
            if line.startswith("model name"):
                return line.partition(":")[2].strip()
    return platform.processor() or platform.machine()


def keep_freed_memory() -> None:
    """Stop glibc from returning each step's arrays to the system, page by page."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3  # from malloc.h
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(trim_threshold, 256 << 20)
        mallopt(mmap_threshold, 32 << 20)
