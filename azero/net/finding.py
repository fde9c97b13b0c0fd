"""From what a user calls a net (a shipped name, a run folder, a file) to a checkpoint's path."""

import json
import os
import re
from importlib import resources
from pathlib import Path
from typing import Any

from azero.errors import InputError
from azero.game.rules import NAMED_GAMES
from azero.net.checkpoint import RESNET, SUFFIX
from azero.net.tensorfile import check_version

RUN_FILE, NETS = "run.json", "nets"
_OTHER_NETS = ("gomoku15-resnet",)  # shipped beside the one for each named game
_SHIPPED = Path(str(resources.files("azero.checkpoints")))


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
    if nets := run_checkpoints(path):
        return nets[-1]
    if runs := sweep_runs(path):
        raise InputError(f"{who} holds several runs: name one, such as {runs[0]}")
    problem = "has saved no net yet: let it train" if is_run(path) else "is not a run folder"
    raise InputError(f"{who} {problem}")


def is_run(path: Path) -> bool:
    return os.path.isfile(path / RUN_FILE)


def sweep_runs(folder: Path) -> list[Path]:
    return sorted(path.parent for path in folder.glob(f"*/{RUN_FILE}"))


def run_checkpoints(folder: Path) -> list[Path]:
    """Oldest first."""
    return list(by_cycle(folder / NETS).values())


def by_cycle(folder: Path) -> dict[int, Path]:
    """The files in one of a run's subfolders, by the cycle that wrote each, oldest first."""
    named = ((re.fullmatch(r"cycle-([0-9]+)\.\w+", path.name), path) for path in folder.glob("*"))
    return dict(sorted((int(name[1]), path) for name, path in named if name))


def read_run_file(folder: Path) -> dict[str, Any]:
    path = folder / RUN_FILE
    try:
        facts = json.loads(path.read_bytes())
        check_version(facts["format_version"], path)
        config = dict(facts["config"])
        config["net"] = {"kind": RESNET, **config.get("net", {})}  # format 1 names no kind
        return facts | {"config": config, "overrides": list(facts["overrides"])}
    except InputError:
        raise
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"cannot read {path} ({error}): restore it from a copy") from None


def run_overrides(folder: Path) -> list[str]:
    """The settings that were typed for this run, such as `recipe=fast`, without `run=`."""
    return [str(word) for word in read_run_file(folder)["overrides"]]
