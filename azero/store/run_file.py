"""Reads `run.json`, a run's record of its settings."""

import json
from pathlib import Path
from typing import Any

from azero.games.facts import read_outline
from azero.store.migration import migrate_record
from azero.store.tensorfile import check_version
from azero.support.errors import InputError
from azero.support.text import printable
from azero.support.validation import Checked

RUN_FILE = "run.json"


class _Net(Checked):
    kind: str
    blocks: int
    channels: int
    radius: int
    flat: bool


class _Recipe(Checked):
    threat_planes: bool
    optimiser: str


class _Settings(Checked):
    """Those that a save depends on. The others are only reported."""

    game: dict[str, Any]
    net: _Net
    recipe: _Recipe
    init: str | None


class _Earlier(Checked):
    until_cycle: int
    config: dict[str, Any]  # the values that the next period changed
    overrides: list[str] | None  # None if they are not known


class _Record(Checked):
    overrides: list[str]
    typed: list[str]  # the keys that the user has set
    config: _Settings
    data_digest: str | None  # of `data=`, if it is known
    earlier: list[_Earlier]


def read_run_file(folder: Path) -> dict[str, Any]:
    path = folder / RUN_FILE
    try:
        facts = json.loads(path.read_bytes())
        version = facts["format_version"]
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise _unreadable(path, error) from None
    check_version(version, path)
    facts = migrate_record(facts)
    try:
        record = _Record.read(facts)
        game = read_outline(record.config.game)
    except InputError as error:
        raise _unreadable(path, error) from None
    facts["config"]["game"] = game.facts()
    facts["config"]["net"] = record.config.net.model_dump()
    return facts


def run_overrides(folder: Path) -> list[str]:
    """The settings that were typed for this run, such as `recipe=fast`, without `run=`."""
    return read_run_file(folder)["overrides"]


def key_of(word: str) -> str:
    """The key of an override such as `+game.width=9`."""
    return word.partition("=")[0].lstrip("+~")


def _unreadable(path: Path, error: Exception) -> InputError:
    return InputError(f"cannot read {path} ({printable(str(error))}): restore it from a copy")
