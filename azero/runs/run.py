"""A run from start to finish: its folder and workers, the loop, and the verdict."""

import errno
import json
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import torch

from azero.nets.checkpoint import Checkpoint, Progress
from azero.nets.cuda import choose_device, is_out_of_memory
from azero.nets.module import torch_threads
from azero.runs import commands
from azero.runs.checks import Start, check_memory, check_start, warn_of_mistakes
from azero.runs.config import Config
from azero.runs.data.dataset import Dataset
from azero.runs.data.feed import Feed, load_data, report_unused
from azero.runs.folder.history import budget_ends, training_commands
from azero.runs.folder.learner_state import prefixed, restore, state_of, under
from azero.runs.folder.record import (
    changes,
    check_folder,
    locked,
    new_folder,
    new_record,
    write_record,
)
from azero.runs.folder.saves import Save, Saves
from azero.runs.gpu_trial import try_gpu
from azero.runs.monitoring.charts import Charts
from azero.runs.monitoring.last_matches import last_matches
from azero.runs.monitoring.monitor import Monitor
from azero.runs.orders import Orders
from azero.runs.pacing import Pacing, crowding
from azero.runs.sizing import Facts, fit
from azero.runs.source import SampleSource
from azero.runs.workers.cluster import RayWorkers
from azero.runs.workers.jobs import Crew, warm_up
from azero.runs.workers.local import LocalWorkers, Workers
from azero.support.errors import InputError, RunError, Stopped, notify, warn
from azero.support.system import allowed_cores, command_line
from azero.support.text import counted, printable
from azero.training import loop
from azero.training.gpu_replay import new_replay
from azero.training.learner import Learner
from azero.training.selfplay import Games
from azero.workers.stopping import stop_requests


class Request(NamedTuple):
    overrides: list[str]  # which are only recorded
    swept: Mapping[str, str] = {}  # the values that tell it from the other runs of its sweep
    shown: bool = True


def train(asked: Config, request: Request) -> Path:
    """Start or continue the run, and return its folder."""
    start, shown = check_start(asked), request.shown
    warn_of_mistakes(asked.rules)
    facts = Facts(allowed_cores(), choose_device(asked.device.name), None, start.further_targets)
    if facts.device == "cuda":
        with _gpu_memory_explained():
            facts, choice = try_gpu(asked, facts, start.code)
        _say(shown, choice)
    config = fit(asked, facts)
    check_memory(config)

    data = load_data(config) if config.data else None
    folder = Path(config.run) if config.run else new_folder(config.rules.name)
    with locked(folder), _disk_failures_explained(folder), _gpu_memory_explained():
        check_folder(folder, config)  # again, now that nobody else can change it
        try:
            _train_in(folder, config, request, start, data)
        except Stopped:
            again = commands.training(request.overrides, folder)
            _say(shown, f"Stopped. Every finished cycle is saved. To continue: {again}")
            raise
    _say(shown, commands.next_steps(folder, config.rules))
    return folder


def _train_in(
    folder: Path, config: Config, request: Request, given: Start, data: Dataset | None
) -> None:
    saves = Saves(folder, config.rules)
    save = saves.newest()
    if not data:  # Compile here first, so that the workers find the code in the cache.
        warm_up(config.self_play(), config.shape)
    with stop_requests() as check, torch_threads(config.device.threads or 1), ExitStack() as stack:
        charts = None
        with ExitStack() as playing:
            if data:
                source: SampleSource = Feed(data, config.batch, config.seed)
            else:
                workers = playing.enter_context(closing(open_workers(config.crew())))
                source = Orders(config.budget, Pacing(config), workers, check)
            run = _Run(folder, config, request, given, saves, save, source, data)
            if not config.budget.spent(run.net.progress):
                charts = stack.enter_context(closing(Charts(folder, run.net.progress.cycle)))
                run.train(charts, check)
        _say(request.shown, _summary(run.net))
        if request.shown and config.monitor.share:
            verdict = last_matches(folder, config.rules, run.net, config.monitor.share, check)
            print(verdict)
            if charts:
                charts.show_verdict(run.net.progress.cycle, verdict)


class _Run:
    """The learner and the replay of a run: new, or as its folder has saved them.

    It is also the loop's `Observer`, which measures, charts and saves each cycle. `net` is the
    newest net that has been saved.
    """

    def __init__(
        self,
        folder: Path,
        config: Config,
        request: Request,
        given: Start,
        saves: Saves,
        save: Save | None,
        source: SampleSource,
        data: Dataset | None,
    ) -> None:
        self._source, self._window = source, config.learner.window if data else source.window
        self._folder, self._config, self._request, self._saves = folder, config, request, saves
        cycle = save.progress.cycle if save else 0
        gpu = torch.cuda.get_device_name() if config.device.name == "cuda" else None
        digest = data.digest if data else None
        record = new_record(folder, config, request.overrides, self._window, gpu, cycle, digest)
        command = " && ".join(training_commands(record))
        command += f"  # It learned from {printable(data.summary)}." if data else ""
        self._learner = Learner(config.learning(), command, given.code)
        device, further = config.device.name, config.selfplay.further_targets
        self._replay = new_replay(config.rules, source.window, config.planes, device, further)
        if given.init:
            self._learner.start_from(given.init)
        self.net = self._previous = self._learner.checkpoint(Progress())
        if save:
            self._resume(save)

        unfinished, changed = not config.budget.spent(self.net.progress), {}
        if unfinished and save:
            changed = changes(folder, record)
            saves.adopt(partial(write_record, folder, record), budget_ends(record))
        elif unfinished:
            write_record(folder, record)
        if unfinished and data:
            report_unused(data, folder)
        _deal_with_later_files(folder, saves, cycle, unfinished)
        _say(request.shown, _introduction(config, self.net, folder, changed))

    def train(self, charts: Charts, check: Callable[[], None]) -> None:
        config, shown, start = self._config, self._request.shown, self.net.progress
        self.check, source, swept = check, self._source, self._request.swept
        _say(shown, source.describe(start.cycle + 1))
        self._monitor = Monitor(charts, config, self._window, swept, self.net, check, shown)
        with closing(self._monitor):
            source.order_cycle(start.cycle + 1, self._previous)
            loop.train(self._learner, self._replay, source, self, config.budget, start)
        _say(shown, source.conclude(self._learner))

    def before_learning(self, games: Games) -> None:
        self._collected = time.perf_counter()
        self._monitor.start_timing()
        self._monitor.note("held_out", self._learner.measure(self._source.held_out(games)))
        self._monitor.charge_time_to("monitor")

    def after_learning(self, net: Checkpoint, games: Games, losses: dict[str, float]) -> None:
        self._monitor.charge_time_to("learner")
        self._monitor.note("loss", losses)
        self._monitor.report(net, games, self._learner.net_seconds, self._source.numbers(games))
        self._monitor.charge_time_to("monitor")
        # A resumed run needs the net before this one too, since that plays its first cycle.
        previous = prefixed("previous", self.net.weights)
        window = self._replay.window(net.progress.positions)
        self._saves.write(net, games, state_of(self._learner) | previous, window)
        self.net = net
        self._monitor.charge_time_to("save")
        seconds = time.perf_counter() - self._collected
        self._source.observe(games, seconds / crowding(self._config))

    def _resume(self, save: Save) -> None:
        try:
            restore(self._learner, save.tensors)
            self.net = self._learner.checkpoint(save.progress)
            self._previous = replace(self.net, weights=under("previous", save.tensors))
            for samples in self._saves.replay(self._config.selfplay.further_targets):
                self._replay.add(samples)
        except (IndexError, KeyError, TypeError, ValueError):
            raise InputError(
                f"the save of cycle {save.progress.cycle} is not of this run's net: "
                f"restore the run's own saves, or {self._saves.remedy}"
            ) from None
        self._saves.mend(self.net)


def open_workers(crew: Crew) -> Workers:
    return RayWorkers(crew) if crew.address else LocalWorkers(crew)


def _deal_with_later_files(folder: Path, saves: Saves, cycle: int, training_on: bool) -> None:
    """Nothing that is ahead of the save is ever deleted."""
    later = saves.nets_after(cycle)
    ahead = f"{folder} has nets up to cycle {max(later, default=0)}, ahead of its save at {cycle}"
    if not training_on:
        if later:
            warn(f"{ahead}. They are left alone, and the newest still plays")
    elif (aside := saves.make_way_after(cycle)) and later:
        notify(f"{ahead}. They are moved to {aside}")


def _say(shown: bool, text: str) -> None:
    if shown and text:
        print(text, flush=True)


def _introduction(
    config: Config, net: Checkpoint, folder: Path, changed: dict[str, tuple[Any, Any]]
) -> str:
    cycle, workers, path = net.progress.cycle, config.device.workers, command_line(folder)
    if config.budget.spent(net.progress):
        return f"{path} has spent its budget. A larger minutes= or iterations= extends it."
    who = counted(workers or 1, "worker")
    if config.ray.address:
        who = f"workers on {config.ray.address}"
    elif config.data:
        who = "no self-play"
    changes = "".join(
        f"Changed:    {key} was {json.dumps(old)}, and is now {json.dumps(new)}\n"
        for key, (old, new) in changed.items()
    )
    return (
        f"{f'Resuming after cycle {cycle}:' if cycle else 'Training'} {net.game}, "
        f"net={config.net.kind} with {net.parameters:,} parameters, "
        f"{config.device.name}, {who}, in {path}\n"
        f"{changes}Watch it:   {commands.watching(folder)}"
    )


def _summary(net: Checkpoint) -> str:
    progress = net.progress
    rate = progress.simulations / progress.seconds
    work = f"{progress.games:,} games, {rate:,.0f} simulations a second"
    if not progress.games:
        work = f"{progress.positions:,} samples"
    return f"Trained for {progress.seconds:.0f} s: {progress.cycle:,} cycles, {work}."


@contextmanager
def _gpu_memory_explained() -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
        raise RunError(
            "the GPU is out of memory: stop other programs that use it, or lower learner.batch or "
            "learner.window, and repeat the command"
        ) from None


@contextmanager
def _disk_failures_explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        raise RunError(
            f"cannot write to {folder}: {'the disk is full' if full else error}. The last finished "
            f"cycle is saved: {'free some space' if full else 'fix that'}, and repeat the command"
        ) from None
