"""What a run's record says of its past: which cycles had which settings, and what was typed."""

from typing import Any, NamedTuple

from azero.runs.config import all_keys, flatten
from azero.runs.hydra_app import options_apart
from azero.store.migration import is_deleted
from azero.store.run_file import key_of
from azero.support.system import command_line

BUDGET_KEYS = {"minutes", "iterations"}


class Period(NamedTuple):
    """Cycles that were trained under the same settings."""

    first: int
    last: int | None  # None if that is not known
    settings: dict[str, Any]  # by the keys that a user types
    overrides: list[str]  # that give those settings


def periods(record: dict[str, Any], last_cycle: int | None = None) -> list[Period]:
    """Oldest first. Settings under which no cycle was finished are left out."""
    found, last = [], last_cycle
    settings, overrides = flatten(record["config"]), record["overrides"]
    for earlier in reversed(record["earlier"]):
        if last is None or earlier["until_cycle"] < last:
            found.append(Period(earlier["until_cycle"] + 1, last, settings, overrides))
            last = earlier["until_cycle"]
        old = {key: value for key, value in earlier["config"].items() if key in settings}
        settings = settings | old
        written = [f"{key}={value}" for key, value in old.items() if value is not None]
        overrides = earlier["overrides"] or merged_overrides(overrides, written)
    return [Period(1, last, settings, overrides), *reversed(found)]


def budget_ends(record: dict[str, Any]) -> set[int]:
    """The last cycle of each earlier budget. Its net is the one that the user has measured."""
    return {
        each["until_cycle"] for each in record["earlier"] if BUDGET_KEYS & each["config"].keys()
    }


def merged_overrides(old: list[str], new: list[str]) -> list[str]:
    """The new words, after those of the old that they do not replace.

    A game's options become words of their own, so that naming the game again keeps them.
    """
    new = options_apart(new)
    replaced = set(map(key_of, new))
    replaced |= BUDGET_KEYS if BUDGET_KEYS & replaced else set()
    return [word for word in old if key_of(word) not in replaced] + new


def training_steps(record: dict[str, Any]) -> list[Period]:
    """The periods that each need a command, with the overrides that azero still accepts."""
    steps: list[Period] = []
    for period in periods(record):
        words = [word for word in period.overrides if not is_deleted(key_of(word), all_keys())]
        if not steps or words != steps[-1].overrides:
            steps.append(period._replace(overrides=words))
    return steps


def training_commands(record: dict[str, Any]) -> list[str]:
    """The commands that train the same run again."""
    steps = training_steps(record)
    run = ["run=RUN"] if steps[1:] else []
    return [command_line("azero", "train", *step.overrides, *run) for step in steps]
