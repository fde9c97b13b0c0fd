"""The commands that repeat a report's runs and matches."""

import functools
import json
import re
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from omegaconf import OmegaConf

from azero.arena.curves import by_training
from azero.games.catalog import game_flags
from azero.games.game import Game
from azero.report.findings import Findings, Run
from azero.runs.commands import as_argument, training
from azero.runs.composing import from_hydra
from azero.runs.config import all_keys, flatten
from azero.runs.folder.history import Period, merged_overrides, periods, training_steps
from azero.runs.hydra_app import Source, for_hydra, hydra_errors
from azero.store.migration import is_deleted
from azero.store.run_file import key_of
from azero.support.errors import InputError
from azero.support.system import command_line
from azero.support.text import printable
from azero.support.user_code import is_python_file

_PRESET = re.compile(r"(game|recipe|net)=\w+")
_GROUPS = ("net", "selfplay", "learner", "recipe")  # the settings that decide what is learned
_SET_OTHERWISE = ("net.kind", "learner.window")  # by `net=`, and from the machine


class Commands(NamedTuple):
    purpose: str
    lines: list[str]


def repeating_commands(found: Findings) -> list[Commands]:
    """A new folder is named, since the old one would only resume."""
    choices = found.choices
    again = Path("runs", f"{choices.folder.resolve().name}-again")
    trainings = [
        train_again(run, found.game, again / run.name if found.is_sweep else again)
        for run in found.runs
    ]
    folder, game = as_argument(choices.folder), ["--game", choices.game] if choices.game else []
    flags = [*game, "--seed", choices.seed, "--games"]
    matches: dict[str, list[Any]] = {}
    if found.ratings:
        first = by_training(found.stages)[0]
        anchor = replace(first, who=as_argument(Path(first.who)))
        rated = [f"{folder}:sims=0", "--ratings", "--anchor", anchor]
        matches["Strength against training"] = ["eval", *rated, *flags, found.rating_games]
    matches["The ladder, and the results by colour"] = ["eval", found.best, *flags, found.games]
    matches["The balance"] = ["eval", found.balanced_by, "--balance", *flags, found.games]
    matches["This page"] = ["report", folder, as_argument(choices.out), *flags, found.games]
    return trainings + [
        Commands(purpose, [printable(command_line("azero", *words))])
        for purpose, words in matches.items()
    ]


def train_again(run: Run, game: Game, folder: Path) -> Commands:
    files = [f"game={path}" for path in game_flags(game)[1:]]  # as found from here
    lines = []
    for step in training_steps(run.record):
        words = [word for word in step.overrides if not (files and key_of(word) == "game.kind")]
        words = merged_overrides(words, files)
        lines.append(printable(training([*words, *_beyond_the_presets(step, words)], folder)))
    typed = {key_of(word) for period in periods(run.record) for word in period.overrides}
    deleted = ", ".join(sorted(key for key in typed if is_deleted(key, all_keys())))
    note = f", without {deleted}, which this azero does not have" if deleted else ""
    return Commands(f"Train {run.name} again{note}", lines)


def _beyond_the_presets(step: Period, words: list[str]) -> list[str]:
    """The settings that were not typed, and that today's presets would not give."""
    typed, kind = set(map(key_of, words)), step.settings["net.kind"]
    presets = [word for word in for_hydra(words) if _PRESET.fullmatch(word)]
    added = []
    is_open = not ({"net", "net.kind"} & typed or is_python_file(kind))
    if is_open and _given(*presets).get("net.kind") != kind:
        added.append(f"net={kind}")
    given = _given(*presets, *filter(_PRESET.fullmatch, added))
    for key, value in step.settings.items():
        if key not in (*typed, *_SET_OTHERWISE) and value != given.get(key, value):
            added.append(f"{key}={value if isinstance(value, str) else json.dumps(value)}")
    return added


@functools.cache
def _given(*presets: str) -> dict[str, Any]:
    """Only azero's own files are read, since a run's folder may be anyone's."""
    try:
        with hydra_errors(presets, Source()):
            settings, _ = from_hydra(presets)
            groups = {
                name: OmegaConf.to_container(settings[name], resolve=True) for name in _GROUPS
            }
    except InputError:  # The preset is one of the user's own.
        return {}
    return flatten(groups)
