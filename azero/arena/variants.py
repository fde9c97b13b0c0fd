"""The games whose balance is compared: the runs of a sweep, or a list of values for an option."""

import itertools
import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from azero.games.options import split_options
from azero.nets.finding import folder_kind
from azero.players.spec import PlayerSpec
from azero.store.layout import sweep_runs
from azero.store.run_file import read_run_file
from azero.support.errors import InputError

MAX_VARIANTS = 100
_LISTED_OPTIONS = re.compile(r"(.+?):(\w+=[^:/\\]*)")


class Variant(NamedTuple):
    label: str  # empty if the game's name will do
    player: PlayerSpec
    game: str | None


def variants_of(player: PlayerSpec, game: str | None) -> list[Variant]:
    """Each run of a sweep plays with its own options. Any in `game` choose among the runs."""
    names = _each_value(game) if game else [None]
    if player.kind != "net" or folder_kind(player.who) != "sweep":
        return [Variant("", player, name) for name in names]
    variants = []
    for name, run in itertools.product(names, sweep_runs(Path(player.who))):
        base, wanted = split_options(name) if name else (None, {})
        options = read_run_file(run)["config"]["game"].get("options", {})
        if wanted.items() <= options.items():
            variants.append(Variant(run.name, replace(player, who=str(run)), base))
    if not variants:
        raise InputError(f"no run of {player.who} has the options of {game}: leave them out")
    return variants


def _each_value(game: str) -> list[str | None]:
    """`hex.py:SIDE=5,7` stands for two games."""
    if Path(game).is_file() or not (found := _LISTED_OPTIONS.fullmatch(game)):
        return [game]
    options = (option.partition("=") for option in re.split(r",(?=\w+=)", found[2]))
    choices = [[f"{key}={value}" for value in values.split(",")] for key, _, values in options]
    combinations = list(itertools.islice(itertools.product(*choices), MAX_VARIANTS + 1))
    if len(combinations) > MAX_VARIANTS:
        raise InputError(f"{game} stands for more than the limit of {MAX_VARIANTS} games")
    return [f"{found[1]}:{','.join(each)}" for each in combinations]
