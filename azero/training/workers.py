"""Who does the self-play jobs: by default, one process for each core of this machine."""

import contextlib
import os
import queue
import signal
import threading
from concurrent.futures import Future
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Protocol

from azero.errors import RunError
from azero.jit import compiled
from azero.processes import spawn
from azero.training.config import Config
from azero.training.selfplay import Games, Job, run_job, warm_up

ATTEMPTS = 3  # a job that kills this many workers would kill them all
KEEP_DYING = (
    "self-play workers keep dying: if memory ran out, lower device.workers or selfplay.games"
)


class Workers(Protocol):
    @property
    def count(self) -> int:
        """How many jobs to make of the next cycle: at least one."""

    def submit(self, job: Job) -> Future[Games]:
        """Jobs start in the order given. One whose worker dies is done again."""

    def close(self) -> None:
        """End every worker at once, dropping the jobs that are left."""


def open_workers(config: Config) -> Workers:
    if config.ray.address:
        from azero.training.cluster import RayWorkers

        return RayWorkers(config)
    return LocalWorkers(config)


class LocalWorkers:
    """Each process has a thread here that feeds it, so that none waits for the learner."""

    def __init__(self, config: Config) -> None:
        self.count, self._config = config.device.workers or 1, config
        self._jobs: queue.SimpleQueue[tuple[Job, Future[Games]] | None] = queue.SimpleQueue()
        self._processes: dict[int, BaseProcess] = {}
        self._lock, self._closed = threading.Lock(), False
        self._threads = [
            threading.Thread(target=self._feed, args=(number,), daemon=True)
            for number in range(self.count)
        ]
        for thread in self._threads:
            thread.start()

    def submit(self, job: Job) -> Future[Games]:
        future: Future[Games] = Future()
        self._jobs.put((job, future))
        return future

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for process in self._processes.values():
                process.kill()
                process.join()
        for _ in self._threads:
            self._jobs.put(None)
        for thread in self._threads:
            thread.join()

    def _feed(self, number: int) -> None:
        pipe = None
        with contextlib.suppress(OSError):  # the first job tries again, and reports it
            pipe = self._start(number)
        while (item := self._jobs.get()) and not self._closed:
            job, future = item
            answer: Games | RunError = RunError(KEEP_DYING)
            for _ in range(ATTEMPTS):
                try:
                    pipe = pipe or self._start(number)
                    pipe.send(job)
                    answer = pipe.recv()
                    break
                except (EOFError, OSError):
                    pipe = None
            if isinstance(answer, RunError):
                future.set_exception(answer)
            else:
                future.set_result(answer)

    def _start(self, number: int) -> Connection:
        with self._lock:
            if self._closed:
                raise ConnectionAbortedError
            pipe, self._processes[number] = spawn(_work, self._config)
        return pipe


def answer_to(job: Job, device: str) -> Games | RunError:
    """What a worker sends back. An error in a job would only happen again, so it ends the run."""
    try:
        return run_job(job, device)
    except Exception as error:
        return RunError(f"self-play failed: {error!r}")


def _work(config: Config, pipe: Connection) -> None:
    compiled.silence()
    for name in ("SIGUSR1", "SIGUSR2"):  # a scheduler signals the whole job; the parent decides
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_IGN)
    if hasattr(os, "nice"):  # the learner goes first, and self-play fills whatever time it leaves
        os.nice(10)
    warm_up(config)
    with contextlib.suppress(EOFError, ConnectionError):
        while True:
            pipe.send(answer_to(pipe.recv(), config.device.name))
