"""Who does the self-play jobs: by default, one process for each core of this machine."""

import contextlib
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from functools import partial
from typing import Protocol

from azero.games.from_file.board import GameFault
from azero.jit import compiled
from azero.runs.workers.jobs import Crew, Job, run_job, warm_up
from azero.support.errors import RunError
from azero.training.selfplay import Games
from azero.workers.pool import Pool

ATTEMPTS = 3  # a job that kills this many workers would kill them all
KEEP_DYING = (
    "self-play workers keep dying or hanging: "
    "if memory ran out, lower device.workers or selfplay.games"
)
# CUDA's words for a GPU that takes only one process, when the learner has it.
_GPU_IS_TAKEN = "busy or unavailable"
_SHARE_THE_GPU = (
    "the GPU refuses a second process, and a ResNet plays in processes beside the learner: "
    "set the GPU's compute mode to DEFAULT, start NVIDIA's MPS, or use net=lines"
)


class Workers(Protocol):
    @property
    def count(self) -> int:
        """How many jobs to make of the next cycle: at least one."""

    def submit(self, job: Job) -> Future[Games]:
        """Jobs start in the order given. One whose worker dies or is late is done again."""

    def close(self) -> None:
        """End every worker at once, dropping the jobs that are left."""


class LocalWorkers:
    def __init__(self, crew: Crew) -> None:
        self.count = crew.workers or 1
        self._pool = Pool(partial(_worker, crew), KEEP_DYING, ATTEMPTS)
        self._pool.grow(self.count)

    def submit(self, job: Job) -> Future[Games]:
        return self._pool.submit(job, job.size)

    def close(self) -> None:
        self._pool.close()


def answer_to(job: Job, device: str) -> Games | Exception:
    """What a worker sends back. An error in a job would only happen again, so it ends the run."""
    try:
        return run_job(job, device)
    except GameFault as fault:
        return fault
    except Exception as error:
        return RunError(_explained(error, device))


def _explained(error: Exception, device: str) -> str:
    if device == "cuda":
        from azero.nets.cuda import is_out_of_memory  # slow to import, with torch

        if _GPU_IS_TAKEN in str(error):
            return _SHARE_THE_GPU
        if is_out_of_memory(error):
            return "the GPU is out of memory for self-play: lower device.games_factor"
    return f"self-play failed: {error!r}"


@contextlib.contextmanager
def _worker(crew: Crew) -> Iterator[Callable[[Job], Games | Exception]]:
    compiled.silence()
    for name in ("SIGUSR1", "SIGUSR2"):  # a scheduler signals the whole job; the parent decides
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_IGN)
    warm_up(crew.self_play, crew.shape)
    yield partial(answer_to, device=crew.device)
