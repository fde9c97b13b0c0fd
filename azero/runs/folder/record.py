"""A run's folder: its lock, and the record of what was asked for and on which machine."""

import contextlib
import json
import os
import platform
import re
import time
from collections.abc import Iterator
from importlib import metadata
from itertools import count
from pathlib import Path
from typing import Any

import filelock

from azero import __version__
from azero.games.facts import read_outline
from azero.games.from_file.outline import OWN, same_rules
from azero.games.game import Game
from azero.games.gomoku.rules import GOMOKU
from azero.games.options import split_options
from azero.nets.loading import kind_name
from azero.runs.config import GAME_OPTIONS, Config, flatten
from azero.runs.folder.history import merged_overrides
from azero.store.layout import METRICS, SUBFOLDERS, is_run, sweep_runs
from azero.store.run_file import RUN_FILE, read_run_file
from azero.store.tensorfile import FORMAT_VERSION
from azero.support.errors import InputError
from azero.support.system import allowed_cores, processor_name, write_atomically

_LOCK = ".lock"
_FIXED = ("game.", "net.", "recipe.threat_planes", "recipe.optimiser")  # a save depends on these
_LIBRARIES = ("torch", "numpy", "numba", "onnxruntime")


def new_folder(name: str) -> Path:
    """Creates a folder under `runs/` that no other run has, even one started this second."""
    name = re.sub(r"[^\w.-]+", "-", Path(split_options(name)[0]).stem)  # It may be a game's.
    stem = f"{name}-{time.strftime('%Y%m%d-%H%M%S')}"
    for number in count(1):
        folder = Path("runs", stem if number == 1 else f"{stem}-{number}")
        with _creating(folder):
            folder.parent.mkdir(exist_ok=True)
            with contextlib.suppress(FileExistsError):
                folder.mkdir()
                break
    return folder


def make_folder(folder: Path) -> None:
    with _creating(folder):
        folder.mkdir(parents=True, exist_ok=True)


def check_folder(folder: Path, config: Config) -> None:
    """Refuse, before anything is written, a folder that this run cannot use or continue."""
    if not is_run(folder):
        if os.path.isdir(folder) and sweep_runs(folder):
            raise InputError(f"{folder} holds a sweep: add --multirun, or choose another run=")
        for name in (*SUBFOLDERS, METRICS):  # a new run would delete or overwrite what is there
            if os.path.lexists(folder / name):
                raise InputError(
                    f"{folder} has {name}, but no {RUN_FILE}: restore that, or choose another run="
                )
        return
    record = read_run_file(folder)
    gomoku: dict[str, Any] = {"game.kind": GOMOKU}  # whose facts name no kind
    before, now = (gomoku | flatten(each) for each in (record["config"], config.recorded()))
    if before["game.kind"] == now["game.kind"]:
        _check_same_options(folder, before, now)
    if before["game.kind"] == now["game.kind"] == OWN:
        check_same_game(folder, record["config"]["game"], config.rules)
        del now["game.file"], now["game.code"]
    if kind_name(before["net.kind"]) == config.shape.kind:  # a user's file may have moved
        del now["net.kind"]
    if before["data"] and now["data"]:  # so may the data, which `load_data` knows by its content
        del now["data"]
    for key, value in now.items():
        fixed = key.startswith(_FIXED) or key == "data" or (key == "init" and value is not None)
        if fixed and value != before.get(key, value):
            raise InputError(
                f"cannot continue {folder} with {key}={value}: it has {key}={before[key]}. "
                "Leave that setting out, or choose another run="
            )


def _check_same_options(folder: Path, before: dict[str, Any], now: dict[str, Any]) -> None:
    for key, value in now.items():
        if key.startswith(GAME_OPTIONS) and value != before.get(key):
            had = f"it has {key}={before[key]}" if key in before else "it began without that option"
            raise InputError(
                f"cannot continue {folder} with {key}={value}: {had}. "
                "Leave that option out, or choose another run="
            )


def check_same_game(folder: Path, recorded: dict[str, Any], game: Game) -> None:
    """A user's file may move or be renamed, but its positions must mean what they did."""
    if recorded.get("options") != game.facts().get("options"):
        raise InputError(
            f"{game} is not the game of {folder}, which plays {read_outline(recorded)}"
        )
    if not same_rules(recorded, game.facts()):
        raise InputError(
            f"{game} is not the game of {folder}: the code of its rules has changed. "
            "Restore the file, or start a new run= from those weights with init="
        )


def locked(folder: Path) -> contextlib.AbstractContextManager[object]:
    """The operating system holds the lock, so it ends with the process, however that ends."""
    make_folder(folder)
    with _creating(folder):
        try:
            return filelock.FileLock(folder / _LOCK).acquire(timeout=0)
        except filelock.Timeout:
            raise InputError(f"{folder} is in use by another run: choose another run=") from None


def new_record(
    folder: Path,
    config: Config,
    overrides: list[str],
    window: int,
    gpu: str | None,
    cycle: int,
    data_digest: str | None,
) -> dict[str, Any]:
    """What `run.json` holds once the run has trained on from `cycle`."""
    settings, earlier = config.recorded(), []
    settings["learner"]["window"] = window
    before = read_run_file(folder) if is_run(folder) else {"overrides": []}
    if cycle:
        settings["init"], earlier = before["config"].get("init"), before["earlier"]
        earlier = [each | {"until_cycle": min(each["until_cycle"], cycle)} for each in earlier]
        now = flatten(settings) | {"run": before["config"].get("run")}
        if old := {k: v for k, v in flatten(before["config"]).items() if v != now.get(k)}:
            earlier.append({"until_cycle": cycle, "config": old, "overrides": before["overrides"]})
        if "data" in old:  # It has moved, and the commands that repeat the run must find it.
            for each in earlier:
                if each["overrides"]:
                    each["overrides"] = merged_overrides(each["overrides"], [f"data={config.data}"])
    return {
        "format_version": FORMAT_VERSION,
        "overrides": merged_overrides(before["overrides"], overrides),
        "typed": sorted(config.typed - {"run"}),
        "config": settings,
        "data_digest": data_digest,
        "earlier": earlier,
        "versions": {"azero": __version__, "python": platform.python_version()}
        | {name: _version(name) for name in _LIBRARIES},
        "hardware": {
            "system": platform.platform(),
            "processor": processor_name(),
            "cores": allowed_cores(),
            "gpu": gpu,
        },
    }


def changes(folder: Path, record: dict[str, Any]) -> dict[str, tuple[Any, Any]]:
    """Each setting that `record` is about to change, with its old value and its new one."""
    before, now = (flatten(each["config"]) for each in (read_run_file(folder), record))
    keys = (key for key in before if key in now and key != "run")
    return {key: (before[key], now[key]) for key in keys if before[key] != now[key]}


def write_record(folder: Path, record: dict[str, Any]) -> None:
    write_atomically(folder / RUN_FILE, json.dumps(record, indent=2).encode() + b"\n")


def _version(library: str) -> str | None:
    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:  # installed under another name, as onnxruntime-gpu is
        return None


@contextlib.contextmanager
def _creating(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"cannot use {folder} as a run folder: {error.strerror}") from None
