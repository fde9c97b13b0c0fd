"""A run from start to finish: its checks, its folder and workers, the loop, and the verdict."""

import errno
import json
import sys
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import torch

from azero.errors import InputError, RunError, Stopped, warn
from azero.formats.text import counted
from azero.games.catalog import game_flags
from azero.games.checking.mistakes import check_game
from azero.games.game import Game
from azero.games.gomoku.rules import Gomoku
from azero.nets.checkpoint import Checkpoint, load_checkpoint
from azero.nets.finding import SAVES, by_cycle, find_checkpoint, is_whole, run_checkpoints
from azero.nets.model import torch_net
from azero.nets.own.conversion import check_new_net, check_same_net, convert
from azero.nets.shape import OWN
from azero.stopping import stop_requests
from azero.system import command_line
from azero.training.budget import Budget
from azero.training.config import Config
from azero.training.folder.history import budget_ends, training_commands
from azero.training.folder.record import (
    changes,
    check_folder,
    locked,
    new_folder,
    new_record,
    write_record,
)
from azero.training.folder.saves import Save, Saves
from azero.training.learner import Learner
from azero.training.loop import Trainer
from azero.training.memory import check_memory
from azero.training.monitoring import exam
from azero.training.monitoring.monitor import VERDICT_PART, Monitor
from azero.training.selfplay import warm_up
from azero.training.sizing import Sizing
from azero.training.workers.cluster import check_cluster
from azero.training.workers.local import open_workers
from azero.user_code import UserCode, read_code

SHORTEST_VERDICT = 3.0  # seconds


class Request(NamedTuple):
    overrides: list[str]  # which are only recorded
    typed: Collection[str]  # The run chooses the sizes that these keys leave open.
    swept: Mapping[str, str] = {}  # the values that tell it from the other runs of its sweep
    shown: bool = True


class Start(NamedTuple):
    init: Checkpoint | None  # the net to start from
    code: UserCode | None  # of a user's own net


def check_run(config: Config) -> Start:
    """Raise for whatever would stop the run from starting."""
    check_memory(config)
    if config.run:
        check_folder(Path(config.run), config)
    if config.ray.address:
        check_cluster(config.ray.address)
    code = _own_code(config) if config.shape.kind == OWN else None
    if not config.init or (config.run and by_cycle(Path(config.run, SAVES))):
        return Start(None, code)
    init = load_checkpoint(find_checkpoint(config.init))
    both_gomoku = isinstance(init.game, Gomoku) and isinstance(config.rules, Gomoku)
    if not (both_gomoku or config.rules.suits(init.game)):
        raise InputError(f"init={config.init} is a net for {init.game}, and not for {config.rules}")
    if init.shape != config.shape:
        kind = "FILE.py" if init.shape.kind == OWN else init.shape.kind
        raise InputError(
            f"init={config.init} is another net: add net={kind} "
            f"net.blocks={init.shape.blocks} net.channels={init.shape.channels} "
            f"recipe.threat_planes={str(init.shape.threat_planes).lower()}"
        )
    if code:  # its weights must fit the file's net, on this board
        torch_net(replace(init, game=config.rules), code=code)
    return Start(init, code)


def _own_code(config: Config) -> UserCode:
    """A resumed run's file may have changed, but not in what its net computes."""
    code = read_code(config.net.kind)
    convert(config.shape, config.rules, code)
    nets = run_checkpoints(Path(config.run)) if config.run else []
    if newest := next(filter(is_whole, reversed(nets)), None):
        check_same_net(load_checkpoint(newest), code)
    else:
        check_new_net(config.shape, config.rules, code)
    return code


def train(config: Config, request: Request) -> Path:
    """Start or continue the run, and return its folder."""
    start, shown = check_run(config), request.shown
    _warn_of_mistakes(config.rules)
    folder = Path(config.run) if config.run else new_folder(Path(config.rules.name).stem)
    path = command_line(folder, *game_flags(config.rules))
    with locked(folder), _failures_explained(folder):
        check_folder(folder, config)  # again, now that nobody else can change it
        try:
            _train_in(folder, config, request, start)
        except Stopped:
            again = command_line("azero", "train", *request.overrides, f"run={folder}")
            _say(shown, f"Stopped. Every finished cycle is saved. To continue: {again}")
            raise
    _say(shown, f"Measure it: azero eval {path}\nPlay it:    azero play {path} --web")
    return folder


def _warn_of_mistakes(game: Game) -> None:
    """A wrong sign or symmetry would not stop a run, but only spoil it."""
    if (flags := game_flags(game)) and (mistakes := check_game(game).mistakes):
        kinds = ", ".join(mistake.kind for mistake in mistakes)
        check = command_line("azero", "check", flags[-1])
        warn(f"{game} seems to have mistakes ({kinds}): see {check}")


def _train_in(folder: Path, config: Config, request: Request, given: Start) -> None:
    overrides, typed, swept, shown = request
    saves, sizing = Saves(folder, config.rules), Sizing(config, typed)
    save = saves.newest()
    cycle = save.progress.cycle if save else 0
    warm_up(config)  # here first, so that the workers find it compiled
    with stop_requests() as check, _threads(config.device.threads or 1):
        with closing(open_workers(config)) as workers:
            config.learner.window = sizing.window(workers.count)
            gpu = torch.cuda.get_device_name() if config.device.name == "cuda" else None
            record = new_record(folder, config, overrides, typed, gpu, cycle)
            learner = Learner(config, " && ".join(training_commands(record)), given.code)
            if given.init:
                learner.start_from(given.init)
            trainer = Trainer(config, sizing, learner, saves, workers, check)
            if save:
                _resume(trainer, save, saves)
            unfinished, changed = not Budget(config).spent(trainer.net.progress), {}
            if unfinished and save:
                changed = changes(folder, record)
                saves.adopt(partial(write_record, folder, record), budget_ends(record))
            elif unfinished:
                write_record(folder, record)
            _deal_with_later_files(folder, saves, cycle, unfinished)
            _say(shown, _introduction(config, trainer.net, command_line(folder), changed))
            if unfinished:
                _say(shown, sizing.describe(cycle + 1, workers.count))
                with closing(Monitor(folder, config, swept, trainer.net, check, shown)) as monitor:
                    trainer.run(monitor)
                if not sizing.repeatable:  # By now it is measured, and no longer estimated.
                    _say(shown, sizing.limit(workers.count))
        _say(shown, _summary(trainer.net))
        if shown and config.monitor.share:
            print(_verdict(config, trainer.net, check))


def _resume(trainer: Trainer, save: Save, saves: Saves) -> None:
    try:
        trainer.resume(save)
    except (IndexError, KeyError, RuntimeError, TypeError, ValueError):
        raise InputError(
            f"the save of cycle {save.progress.cycle} is not of this run's net: "
            f"restore the run's own saves, or {saves.remedy}"
        ) from None
    saves.mend(trainer.net)


def _deal_with_later_files(folder: Path, saves: Saves, cycle: int, training_on: bool) -> None:
    """Nothing that is ahead of the save is ever deleted."""
    later = saves.nets_after(cycle)
    ahead = f"{folder} has nets up to cycle {max(later, default=0)}, ahead of its save at {cycle}"
    if not training_on:
        if later:
            warn(f"{ahead}. They are left alone, and the newest still plays")
    elif (aside := saves.make_way_after(cycle)) and later:
        print(f"azero: {ahead}. They are moved to {aside}", file=sys.stderr)


def _say(shown: bool, text: str) -> None:
    if shown:
        print(text, flush=True)


def _introduction(
    config: Config, net: Checkpoint, path: str, changed: dict[str, tuple[Any, Any]]
) -> str:
    cycle, workers = net.progress.cycle, config.device.workers
    if Budget(config).spent(net.progress):
        return f"{path} has spent its budget. A larger minutes= or iterations= extends it."
    who = (
        f"workers on {config.ray.address}"
        if config.ray.address
        else counted(workers or 1, "worker")
    )
    changes = "".join(
        f"Changed:    {key} was {json.dumps(old)}, and is now {json.dumps(new)}\n"
        for key, (old, new) in changed.items()
    )
    return (
        f"{f'Resuming after cycle {cycle}:' if cycle else 'Training'} {net.game}, "
        f"{net.parameters:,} parameters, {config.device.name}, {who}, in {path}\n"
        f"{changes}Watch it:   tensorboard --logdir {path}"
    )


def _summary(net: Checkpoint) -> str:
    progress = net.progress
    rate = progress.simulations / progress.seconds
    return (
        f"Trained for {progress.seconds:.0f} s: {progress.cycle:,} cycles, "
        f"{progress.games:,} games, {rate:,.0f} simulations a second."
    )


def _verdict(config: Config, net: Checkpoint, check: Callable[[], None]) -> str:
    seconds = max(SHORTEST_VERDICT, VERDICT_PART * config.monitor.share * net.progress.seconds)
    match = exam.verdict(net, seconds, check)
    return f"{match.player} against {match.opponent}, {match.games} games:\n  {match}"


@contextmanager
def _threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


@contextmanager
def _failures_explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except torch.OutOfMemoryError:
        raise RunError(
            "the GPU is out of memory: lower learner.batch or device.batch_factor, "
            "and repeat the command"
        ) from None
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        raise RunError(
            f"cannot write to {folder}: {'the disk is full' if full else error}. The last finished "
            f"cycle is saved: {'free some space' if full else 'fix that'}, and repeat the command"
        ) from None
