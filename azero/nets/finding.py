"""From what a user calls a net (a shipped name, a run folder, a file) to a checkpoint's path."""

import os
from importlib import resources
from pathlib import Path

from azero.games.catalog import NAMED_GAMES
from azero.store.layout import NETS, SAVES, by_cycle, is_run, run_checkpoints, sweep_runs
from azero.store.tensorfile import SUFFIX, DamagedFile, unpack
from azero.support.errors import InputError, warn_once

_OTHER_NETS = ("gomoku8-resnet", "gomoku15-resnet")  # shipped beside the one for each named game
_SHIPPED = Path(str(resources.files("azero.checkpoints")))  # checkpoints/, in a checkout


def shipped_names() -> list[str]:
    return [
        name for name in (*NAMED_GAMES, *_OTHER_NETS) if (_SHIPPED / f"{name}{SUFFIX}").is_file()
    ]


def find_checkpoint(who: str) -> Path:
    """A shipped name wins over a path, and a run folder stands for its newest net."""
    if who in shipped_names():
        return _SHIPPED / f"{who}{SUFFIX}"
    path = Path(os.path.expanduser(who))
    if not os.path.exists(path):
        raise InputError(
            f"there is no checkpoint or run folder {who!r}: give a path, or one of "
            + ", ".join([*shipped_names(), "rollout", "perfect", "random"])
        )
    if not path.is_dir():
        return path
    if run_checkpoints(path):
        return _newest_whole_net(path)
    if runs := sweep_runs(path):
        raise InputError(f"{who} holds several runs: name one, such as {runs[0]}")
    problem = "has saved no net yet: let it train" if is_run(path) else "is not a run folder"
    raise InputError(f"{who} {problem}")


def _newest_whole_net(run: Path) -> Path:
    saved = max(by_cycle(run / SAVES), default=0)  # first: a live run writes each net before it
    nets = by_cycle(run / NETS)
    for cycle, path in reversed(nets.items()):
        if is_whole(path):
            if cycle < (newest := max(saved, *nets)):
                warn_once(
                    f"the net of cycle {newest} in {run} is missing or damaged, so that of cycle "
                    f"{cycle} is used. Resume the run to mend it"
                )
            return path
    return nets[max(nets)]  # loading it will say what is wrong


def is_whole(net: Path) -> bool:
    try:
        unpack(net, "checkpoint")
    except InputError as error:
        return net.is_file() and not isinstance(error, DamagedFile)  # as from a later version
    return True


def folder_kind(who: str) -> str | None:
    """`run` or `sweep`, if that is what a net's name stands for."""
    if who in shipped_names() or not os.path.isdir(who):
        return None
    return "run" if is_run(Path(who)) else "sweep" if sweep_runs(Path(who)) else None
