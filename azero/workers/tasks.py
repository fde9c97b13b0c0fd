"""The tasks that wait for a worker, and a watch on those that are under way.

A task that is late is offered to a second worker, and the first answer counts. A worker that seems
to hang is ended. Both are safe only where a task gives the same answer whoever does it.
"""

import heapq
import itertools
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import Any

from azero.support.errors import RunError

# A task is late, or hangs, after so many times its expected seconds, but no sooner than these.
LATE, SOONEST_LATE = 3, 5.0
HUNG, SOONEST_HUNG = 10, 60.0
_FIRST_GUESS = 180.0  # seconds that a task is expected to take, until one has been timed
_TIMED_TASKS = 64  # The slowest of so many sets the expectation.
_TICK = 0.2  # Time is counted in ticks, so that a laptop's sleep makes nobody late.


@dataclass(order=True)
class Task:
    number: int  # A task that is done again keeps its place in the queue.
    content: Any = field(compare=False)
    size: float | None = field(compare=False)
    future: Future[Any] = field(default_factory=Future, compare=False)
    deaths: int = field(default=0, compare=False)


@dataclass(eq=False)
class Attempt:
    task: Task
    end_worker: Callable[[], None]
    seconds: float = 0.0
    late: bool = False


class Tasks:
    """A task that has cost `lives` workers fails, with the message `if_dying`."""

    def __init__(self, if_dying: str, lives: int) -> None:
        self._if_dying, self._lives = if_dying, lives
        self._waiting: list[Task] = []  # a heap
        self._under_way: list[Attempt] = []
        self._paces: deque[float] = deque(maxlen=_TIMED_TASKS)  # seconds for a size of 1
        self._numbers = itertools.count()
        # The lock is taken directly. A condition takes it in Python code, where Ctrl-C could strike
        # before the `with` has begun, and leave it locked for ever.
        self._lock, self.closed = threading.RLock(), threading.Event()
        self._changed = threading.Condition(self._lock)
        threading.Thread(target=self._watch, daemon=True).start()

    def submit(self, content: Any, size: float | None = None) -> Future[Any]:
        """Tasks start in the order given. Time grows with `size`; without one, none is late."""
        task = Task(next(self._numbers), content, size)
        with self._lock:
            self._offer(task)
        return task.future

    def take(self, end_worker: Callable[[], None]) -> Attempt | None:
        """Wait for a task, or until the queue closes. Follow it with `answer` or `give_up`."""
        with self._lock:
            while not self.closed.is_set():
                if not self._waiting:
                    self._changed.wait()
                elif not (task := heapq.heappop(self._waiting)).future.done():
                    self._under_way.append(attempt := Attempt(task, end_worker))
                    return attempt
        return None

    def answer(self, attempt: Attempt, answer: Any) -> None:
        """An exception is raised in whoever waits for the task."""
        with self._lock:
            self._under_way.remove(attempt)
            if attempt.task.size and not attempt.task.future.done():
                self._paces.append((attempt.seconds + _TICK) / attempt.task.size)
            _settle(attempt.task, answer)

    def give_up(self, attempt: Attempt, to_blame: bool = True) -> None:
        """Its worker has died. The task is not `to_blame` if that was before it began."""
        with self._lock:
            self._under_way.remove(attempt)
            attempt.task.deaths += to_blame
            if attempt.task.deaths >= self._lives:
                _settle(attempt.task, RunError(self._if_dying))
            elif not attempt.late:  # otherwise it has been offered again already
                self._offer(attempt.task)

    def fail_waiting(self, error: Exception) -> None:
        with self._lock:
            while self._waiting:
                _settle(self._waiting.pop(), error)

    def close(self) -> None:
        with self._lock:
            self.closed.set()
            self._changed.notify_all()

    def _offer(self, task: Task) -> None:
        heapq.heappush(self._waiting, task)
        self._changed.notify()

    def _watch(self) -> None:
        while not self.closed.wait(_TICK):
            with self._lock:
                hung = [attempt for attempt in self._under_way if self._hangs_after_tick(attempt)]
            for attempt in hung:
                attempt.end_worker()

    def _hangs_after_tick(self, attempt: Attempt) -> bool:
        attempt.seconds += _TICK
        task = attempt.task
        if task.size is None:
            return False
        expected = task.size * max(self._paces) if self._paces else _FIRST_GUESS
        waited = attempt.seconds / 4**task.deaths  # The task may simply be a long one.
        if waited > max(SOONEST_LATE, LATE * expected) and not attempt.late:
            attempt.late = True
            self._offer(task)
        return waited > max(SOONEST_HUNG, HUNG * expected)


def _settle(task: Task, answer: Any) -> None:
    if task.future.done():
        return
    if isinstance(answer, Exception):
        task.future.set_exception(answer)
    else:
        task.future.set_result(answer)
