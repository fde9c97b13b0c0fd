"""A pool's worker that leaves a file when it starts a task, and another when it tidies up."""

import contextlib
import time


@contextlib.contextmanager
def worker(folder):
    def wait(seconds):
        (folder / "started").touch()
        for _ in range(50 * seconds):  # in short sleeps, as azero waits for an engine
            time.sleep(0.02)

    try:
        yield wait
    finally:
        (folder / "tidied").touch()
