"""Self-play on a Ray cluster: one actor for each of its cores, or for each of its GPUs.

Jobs wait in one queue. Each actor has a thread here that feeds it, and replaces it when it dies
or hangs.
"""

import importlib.util
import logging
import pickle
import signal
import socket
import threading
import time
from concurrent.futures import Future, wait
from dataclasses import dataclass
from typing import Any

from azero import __version__
from azero.jit import compiled
from azero.nets.checkpoint import Checkpoint
from azero.runs.workers.jobs import Crew, Job, warm_up
from azero.runs.workers.local import ATTEMPTS, KEEP_DYING, answer_to
from azero.support.errors import InputError, RunError, warn
from azero.training.selfplay import Games
from azero.workers.tasks import Tasks
from azero.workers.terminal import do_without_terminal

CONNECT_SECONDS = 30
PATIENCE = 15  # seconds without any worker before the user is told


def check_cluster(address: str) -> None:
    """Refuse at once what Ray would retry for minutes, or take as a request for a new cluster."""
    if importlib.util.find_spec("ray") is None:
        raise InputError("ray.address needs Ray: install azero with its extra, azero[ray]")
    if address == "auto":
        return
    host, _, port = address.rpartition(":")
    if not host or "/" in host or not port.isdecimal() or not 0 < int(port) < 1 << 16:
        raise InputError(f"ray.address={address}: use auto, or the head's HOST:PORT")
    try:
        socket.create_connection((host.strip("[]"), int(port)), timeout=5).close()
    except (OSError, UnicodeError) as error:
        raise _unreachable(address, error) from None


class Actor:
    """It does jobs as a local worker does."""

    def start(self, pickled_crew: bytes, version: str) -> str | None:
        """Returns why this node cannot play the game, if so. Unpickling runs a user's file."""
        if version != __version__:
            raise RunError(f"it has azero {__version__}, and the learner has {version}")
        compiled.silence()
        do_without_terminal()
        try:
            self._prepare(pickle.loads(pickled_crew))
        except InputError as error:
            return f"on {socket.gethostname()}, {error}"
        return None

    def _prepare(self, crew: Crew) -> None:
        self._device = crew.device
        if crew.device == "cuda":
            from azero.nets.cuda import choose_device

            choose_device("cuda")
        warm_up(crew.self_play, crew.shape)

    def ping(self) -> None:
        """Raises in the caller if this actor has died."""

    def play(self, job: Job, net: Checkpoint) -> Games | Exception:
        return answer_to(job._replace(net=net), self._device)


@dataclass
class _Seat:
    """A place for one actor. While the cluster has no room for it, Ray keeps it pending."""

    actor: Any = None
    ready: bool = False
    failed_starts: int = 0  # in a row


class RayWorkers:
    def __init__(self, crew: Crew) -> None:
        import ray

        self._ray, self._crew = ray, crew
        self._connected_here = not ray.is_initialized()
        if self._connected_here:
            _connect(crew.address or "auto")
        threads, on_gpus = crew.lanes, crew.device == "cuda"
        self._resource, self._each = ("GPU", 1) if on_gpus else ("CPU", threads)
        needs: Any = {"num_cpus": 0, "num_gpus": 1} if on_gpus else {"num_cpus": threads}
        self._actors: Any = ray.remote(**needs)(Actor)
        self._tasks = Tasks(KEEP_DYING, ATTEMPTS)
        self._net: tuple[Checkpoint | None, Any] = (None, None)  # the newest, and Ray's copy
        self._seats: list[_Seat] = []
        self._threads: list[threading.Thread] = []
        self._lock, self._closed = threading.Lock(), self._tasks.closed
        self._warned: set[str] = set()
        self._last_staffed = time.monotonic()  # when some actor was last known to be ready
        self._add_seats()

    @property
    def count(self) -> int:
        return self._add_seats()

    def submit(self, job: Job) -> Future[Games]:
        if job.net is not self._net[0]:  # so that a net crosses the network once for each node
            self._net = (job.net, self._ray.put(job.net))
        without_net = job._replace(net=None)  # type: ignore[arg-type]
        return self._tasks.submit((without_net, self._net[1]), job.size)

    def close(self) -> None:
        with self._lock:
            self._tasks.close()
            for seat in self._seats:
                self._dismiss(seat)
        for thread in self._threads:
            thread.join()
        if self._connected_here:
            self._ray.shutdown()

    def _add_seats(self) -> int:
        """As many as `device.workers` asks for, or as the cluster now has room for."""
        wanted = self._crew.workers or max(
            1, int(self._ray.cluster_resources().get(self._resource, 0)) // self._each
        )
        added = [_Seat() for _ in range(wanted - len(self._seats))]
        self._seats += added
        for seat in added:
            self._threads.append(threading.Thread(target=self._fill, args=(seat,), daemon=True))
            self._threads[-1].start()
        return wanted

    def _fill(self, seat: _Seat) -> None:
        errors = self._ray.exceptions
        while not self._closed.is_set():
            try:
                self._start(seat)
                self._feed(seat)
            except InputError as error:  # Another try would end the same way.
                seat.failed_starts += ATTEMPTS
                self._report_failed_start(error)
            except errors.RayError as error:
                raised = isinstance(error, errors.RayTaskError)
                if not seat.ready and (raised or getattr(error, "actor_init_failed", False)):
                    seat.failed_starts += 1
                    self._report_failed_start(error)
                elif not isinstance(error, errors.ActorUnschedulableError):
                    self._warn("a worker has died or hung; its games will be played again")
            with self._lock:
                self._dismiss(seat)
            self._closed.wait(0.5 * 2 ** min(seat.failed_starts, 7))

    def _start(self, seat: _Seat) -> None:
        with self._lock:
            if self._closed.is_set():
                return
            seat.actor = self._actors.remote()
            started = seat.actor.start.remote(pickle.dumps(self._crew), __version__).future()
        while wait([started], 0.2).not_done:
            if self._closed.is_set():
                return
            if any(other.ready for other in self._seats):
                self._last_staffed = time.monotonic()
            elif time.monotonic() - self._last_staffed > PATIENCE:
                self._warn(
                    f"waiting for a worker: the cluster has no free {self._resource}, "
                    "or its nodes are still compiling the search"
                )
        if refusal := started.result():
            raise InputError(" ".join(refusal.splitlines()))
        seat.ready, seat.failed_starts = True, 0

    def _feed(self, seat: _Seat) -> None:
        actor, ended = seat.actor, threading.Event()

        def answer_of(call: Any) -> Any:
            """Ray may not notice for long that an actor which is frozen has been ended."""
            while not self._ray.wait([call], timeout=0.2)[0]:
                if ended.is_set() or self._closed.is_set():
                    raise self._ray.exceptions.RayError("the worker was ended")
            return self._ray.get(call)

        while attempt := self._tasks.take(ended.set):
            self._last_staffed, alive = time.monotonic(), False
            try:
                # A lost node leaves many idle actors dead, and they are not this job's doing.
                answer_of(actor.ping.remote())
                alive = True
                answer = answer_of(actor.play.remote(*attempt.task.content))
            except self._ray.exceptions.RayError:
                self._tasks.give_up(attempt, to_blame=alive)
                raise
            self._tasks.answer(attempt, answer)

    def _dismiss(self, seat: _Seat) -> None:
        if seat.actor is not None:
            self._ray.kill(seat.actor)
        seat.actor, seat.ready = None, False

    def _report_failed_start(self, error: Exception) -> None:
        """A bad node is done without. If every node is bad, the run ends."""
        cause = _last_line(error)
        self._warn(f"a worker could not start: {cause}")
        if all(seat.failed_starts >= ATTEMPTS for seat in self._seats):
            failure = RunError(f"no worker can start ({cause}): fix the nodes, and try again")
            self._tasks.fail_waiting(failure)

    def _warn(self, message: str) -> None:
        with self._lock:
            if message not in self._warned and not self._closed.is_set():
                self._warned.add(message)
                warn(message)


def _connect(address: str) -> None:
    """In a thread, since Ray retries for minutes if something else answers at that port."""
    import ray

    connected: Future[None] = Future()

    def connect() -> None:
        try:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
            connected.set_result(None)
        except Exception as error:
            connected.set_exception(error)

    threading.Thread(target=connect, daemon=True).start()
    if wait([connected], CONNECT_SECONDS).not_done:
        raise _unreachable(address, "no answer from Ray")
    if error := connected.exception():
        if type(error).__name__ == "AuthenticationError":
            raise InputError(
                f"the Ray cluster at {address} did not accept this machine's token: give it the "
                "head's ~/.ray/auth_token, and the same RAY_AUTH_MODE"
            )
        raise _unreachable(address, _last_line(error))
    # Ray's native code has put its own handler under Python's, and that one prints a stack.
    handler = signal.getsignal(signal.SIGTERM)
    if handler is not None and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGTERM, handler)


def _unreachable(address: str, cause: object) -> InputError:
    return InputError(
        f"cannot reach a Ray cluster at {address} ({cause}): start one with `ray start --head`, "
        "and run this on one of its nodes, with its token"
    )


def _last_line(error: BaseException) -> str:
    return str(error).strip().rpartition("\n")[2] or type(error).__name__
