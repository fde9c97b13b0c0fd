"""Worker processes that do tasks in parallel and hand back the answers in order.

The standard library's pools will not do. One hangs when a worker is killed, the other cannot stop
a task under way, and neither lets a worker close the engines that it has started.
"""

import contextlib
import signal
import sys
import time
from collections.abc import Callable, Generator, Sequence
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any

from azero.errors import InputError, RunError
from azero.processes import spawn

GRACE_SECONDS = 5.0  # for the workers to tidy up, before they are killed

# Called once in each worker, to give it the function that does a task. It must be picklable.
Setup = Callable[[], contextlib.AbstractContextManager[Callable[[Any], Any]]]


class Pool:
    """Up to `size` workers, each started when there is a task for it."""

    def __init__(self, setup: Setup, size: int) -> None:
        self._setup, self._size = setup, size
        self._workers: dict[Connection, BaseProcess] = {}

    def map(self, tasks: Sequence[Any]) -> Generator[Any, None, None]:
        """Each task's answer, in the tasks' order. Closing the generator drops the rest."""
        waiting = iter(enumerate(tasks))
        busy: dict[Any, int] = {}  # the task that each worker's pipe will answer
        answers: dict[int, Any] = {}
        try:
            while len(self._workers) < min(self._size, len(tasks)):
                self._start_worker()
            for due in range(len(tasks)):
                while due not in answers:
                    idle = [pipe for pipe in self._workers if pipe not in busy]
                    for pipe, (number, task) in zip(idle, waiting, strict=False):
                        busy[pipe] = number
                        pipe.send(task)
                    for ready in wait(list(busy)):
                        answers[busy.pop(ready)] = _receive(ready)
                yield answers.pop(due)
        except (EOFError, ConnectionError):
            raise RunError(
                "a worker process died: if memory ran out, use fewer workers or simulations"
            ) from None
        finally:
            if busy:
                self.close()

    def close(self) -> None:
        """End every worker. The next `map` starts new ones."""
        workers, self._workers = self._workers, {}
        for pipe, process in workers.items():
            process.terminate()
            pipe.close()
        deadline = time.monotonic() + GRACE_SECONDS
        for process in workers.values():
            process.join(max(0.0, deadline - time.monotonic()))
            process.kill()
            process.join()

    def _start_worker(self) -> None:
        pipe, process = spawn(_work, self._setup)
        self._workers[pipe] = process


def _receive(pipe: Any) -> Any:
    answer = pipe.recv()
    if isinstance(answer, InputError | RunError):
        raise answer
    return answer


def _work(setup: Setup, pipe: Connection) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # unwinds, so that `setup` tidies up
    with setup() as do:
        try:
            while True:
                task = pipe.recv()
                try:
                    answer = do(task)
                except (InputError, RunError) as error:
                    answer = error
                pipe.send(answer)
        except (EOFError, ConnectionError):
            pass  # the parent has finished with us
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)
