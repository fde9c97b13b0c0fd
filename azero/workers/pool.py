"""Worker processes that do tasks in parallel, for matches and for self-play.

The standard library's pools will not do. One hangs when a worker is killed, the other cannot stop
a task under way, and neither lets a worker close the engines that it has started.
"""

import _thread
import contextlib
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
import types
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any

from azero.support.errors import InputError, RunError
from azero.workers.tasks import Tasks
from azero.workers.terminal import do_without_terminal

# Called once in each worker, to give it the function that does a task. It must be picklable.
Setup = Callable[[], contextlib.AbstractContextManager[Callable[[Any], Any]]]

_starting = threading.Lock()


class Pool:
    """Each process has a thread here that feeds it, so that none waits for the caller.

    A task that has killed `attempts` workers fails, with the message `if_dying`.
    """

    def __init__(self, setup: Setup, if_dying: str, attempts: int = 1) -> None:
        self._setup, self._tasks = setup, Tasks(if_dying, attempts)
        self._threads: list[threading.Thread] = []
        self._processes: dict[int, BaseProcess] = {}
        self._lock = threading.Lock()
        # Closing this pipe tells the workers to end. A signal would not do, since on Windows it
        # kills a process before that can close its engines.
        self._their_lifeline, self._lifeline = multiprocessing.Pipe(duplex=False)

    def grow(self, size: int) -> None:
        """Start workers until there are so many."""
        for number in range(len(self._threads), size):
            thread = threading.Thread(target=self._feed, args=(number,), daemon=True)
            thread.start()
            self._threads.append(thread)

    def submit(self, task: Any, size: float | None = None) -> Future[Any]:
        """See `Tasks.submit`."""
        return self._tasks.submit(task, size)

    def close(self, grace: float = 0.0) -> None:
        """Drop the tasks that are left. Workers get `grace` seconds to tidy up, and are killed."""
        with self._lock:
            self._tasks.close()
        self._lifeline.close()
        self._their_lifeline.close()
        deadline = time.monotonic() + grace
        for process in self._processes.values():
            process.join(max(0.0, deadline - time.monotonic()))
            process.kill()
            process.join()
        for thread in self._threads:
            thread.join()

    def _feed(self, number: int) -> None:
        pipe = None
        with contextlib.suppress(EOFError, OSError):  # the first task tries again, and reports it
            pipe = self._start(number)
        while attempt := self._tasks.take(lambda: self._processes[number].kill()):
            try:
                pipe = pipe or self._start(number)
                pipe.send(attempt.task.content)
                answer = pipe.recv()
            except (EOFError, OSError):
                pipe = None
                self._tasks.give_up(attempt)
                continue
            except Exception as error:  # such as a task that cannot be pickled
                answer = error
            self._tasks.answer(attempt, answer)

    def _start(self, number: int) -> Connection:
        with self._lock:
            if self._tasks.closed.is_set():
                raise ConnectionAbortedError
            if dying := self._processes.get(number):  # its pipe closes before it has quite gone
                dying.kill()
                dying.join()
            pipe, process = spawn(_work, self._their_lifeline)
            self._processes[number] = process
        # On Windows a pipe stays open if a worker dies before it has taken its end. So nothing is
        # sent, and nothing read, until the worker has spoken.
        if pipe not in wait([pipe, process.sentinel]):
            raise EOFError
        pipe.recv()
        pipe.send(pickle.dumps(self._setup))
        return pipe


def _work(lifeline: Connection, pipe: Connection) -> None:
    do_without_terminal()
    try:
        pipe.send("started")
        setup = _unpickled(pipe.recv())
    except (EOFError, ConnectionError):
        return
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # unwinds, so that `setup` tidies up
    threading.Thread(target=_exit_when_closed, args=(lifeline,), daemon=True).start()
    with _set_up(setup) as do:
        try:
            while True:
                task = pipe.recv_bytes()
                try:
                    answer = do(task)
                except (InputError, RunError) as error:
                    answer = error
                pipe.send(answer)
        except (EOFError, ConnectionError):
            pass  # the parent has finished with us
        finally:
            signal.signal(signal.SIGTERM, signal.SIG_IGN)


def _unpickled(setup: bytes) -> Setup | InputError:
    """That runs a user's game, which may fail here though it did not in the parent."""
    try:
        return pickle.loads(setup)
    except InputError as error:
        return error


@contextlib.contextmanager
def _set_up(setup: Setup | InputError) -> Iterator[Callable[[bytes], Any]]:
    """A worker that cannot start answers each task with the reason."""
    if isinstance(setup, InputError):
        yield lambda task: setup
        return
    with setup() as do:
        yield lambda task: do(pickle.loads(task))


def _exit_when_closed(lifeline: Connection) -> None:
    """Interrupts a busy worker. An idle one finds that its own pipe has closed too."""
    wait([lifeline])
    _thread.interrupt_main(signal.SIGTERM)


def spawn(work: Callable[..., None], *args: Any) -> tuple[Connection, BaseProcess]:
    """Run `work(*args, pipe)` in a new process. Never forked: that is unsafe once CUDA is up."""
    context = multiprocessing.get_context("spawn")
    ours, theirs = context.Pipe()
    process = context.Process(target=_follow_parent, args=(work, *args, theirs), daemon=True)
    with theirs, _starting, _ready_to_spawn():
        process.start()
    return ours, process


def _follow_parent(work: Callable[..., None], *args: Any) -> None:
    """A worker leaves Ctrl-C to its parent, and never outlives it."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    parent = multiprocessing.parent_process()
    assert parent is not None

    def exit_with_parent() -> None:
        parent.join()
        os._exit(1)

    threading.Thread(target=exit_with_parent, daemon=True).start()
    work(*args)


@contextlib.contextmanager
def _ready_to_spawn() -> Iterator[None]:
    """Changes three things that a child takes over from us."""
    with contextlib.ExitStack() as undo:
        # A spawned process runs the user's script again, unless it finds none. Ours need none.
        undo.callback(sys.modules.update, {"__main__": sys.modules["__main__"]})
        sys.modules["__main__"] = types.ModuleType("__main__")

        # It dies if our default start method is one that only joblib knows.
        method = multiprocessing.get_start_method(allow_none=True)
        undo.callback(multiprocessing.set_start_method, method, force=True)
        multiprocessing.set_start_method("spawn", force=True)

        # Ctrl-C is held back, so that it cannot catch a child that has yet to ignore it. Windows
        # can drop a signal, but not hold it. There such a child prints a traceback, and ends.
        if hasattr(signal, "pthread_sigmask"):
            resource_tracker.ensure_running()  # which would otherwise undo the mask, as it starts
            mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
            undo.callback(signal.pthread_sigmask, signal.SIG_SETMASK, mask)
        yield
