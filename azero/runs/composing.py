"""From Hydra's overrides to the `Config` that the user asks for."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any, TypeVar, cast

import pydantic
from hydra.core.config_store import ConfigStore
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf, open_dict

from azero.games.catalog import OPENSPIEL, configured_game
from azero.games.game import Game
from azero.nets.loading import KINDS, USUAL_KIND, kind_name, kind_named
from azero.nets.shape import USERS_KIND
from azero.runs.checks import load_init
from azero.runs.config import Config, GameConfig, Group, flatten, schema
from azero.runs.hydra_app import Source, hydra_errors, open_hydra, unknown_key
from azero.runs.own_sizes import own_sizes
from azero.runs.resuming import EarlierRun
from azero.store.layout import is_run
from azero.store.run_file import key_of
from azero.support.errors import InputError
from azero.support.user_code import is_python_file

_SHAPE_KEYS = ("net.blocks", "net.channels", "net.radius", "net.flat", "recipe.threat_planes")
_NET_CHOICE = re.compile(r"net=\w+")  # as opposed to net={blocks:2}
_SEVERAL_PRESETS = re.compile(r"(game|net|recipe|device)=\[")
_BUILT_IN = Source()
_OUR_PROVIDERS = ("hydra", "main", "schema")  # as Hydra names the places that it searches
_Group = TypeVar("_Group", bound=Group)

ConfigStore.instance().store("azero_schema", schema())


def _by_net(values: Mapping[str, Any], _root_: DictConfig) -> Any:
    """`${by_net:{lines:6, resnet:4}}` is 6 for a line net, and 4 for any other kind."""
    return values[_root_.net.kind if _root_.net.kind in values else USUAL_KIND]


OmegaConf.register_new_resolver("by_net", _by_net)


def compose(overrides: Sequence[str], source: Source = _BUILT_IN, run: str | None = None) -> Config:
    """The presets, then what an earlier run or `init=` implies, and then the `overrides`.

    They are in Hydra's own grammar: see `for_hydra`. `run` is the folder, if they do not name it.
    """
    typed = typed_keys(overrides, source)
    with hydra_errors(overrides, source):
        settings, recipe = from_hydra(overrides, source)
        run = run or settings.run
        if run and is_run(Path(str(run))):
            earlier = EarlierRun(Path(str(run)))
            _update(settings, earlier.kept_settings(typed, overrides))
            _update(settings, earlier.kept_options(str(settings.game.kind), typed))
            typed |= earlier.typed
        else:
            _update(settings, implied := _implied_net(settings, recipe, overrides))
            _update(settings, _implied_sizes(settings, recipe, {*typed, *implied}))
        _choose_budget(settings, overrides)
        values = cast(dict, OmegaConf.to_container(settings, resolve=True, throw_on_missing=True))
        if "typed" in values:
            raise InputError(unknown_key("typed"))
        return _validated(Config, values | {"run": run, "typed": typed})


def from_hydra(overrides: Sequence[str], source: Source = _BUILT_IN) -> tuple[DictConfig, str]:
    """The settings as Hydra composes them, and the name of their recipe."""
    if any(map(_SEVERAL_PRESETS.match, overrides)):  # Hydra would merge them
        raise ValueError("choose one preset")
    with open_hydra(source) as hydra:
        settings = hydra.compose_config(source.name, list(overrides), RunMode.RUN)
    recipe = settings.hydra.runtime.choices.get("recipe")
    with open_dict(settings):
        del settings["hydra"]
    if "selfplay" not in settings:
        raise InputError("a root config must build on azero's: start its defaults with `- train`")
    return settings, recipe


def _update(settings: DictConfig, values: Mapping[str, Any]) -> None:
    for key, value in values.items():
        OmegaConf.update(settings, key, value, force_add=True)


def _choose_budget(settings: DictConfig, overrides: Sequence[str]) -> None:
    """Every preset has minutes. So iterations replace them, unless only minutes are typed."""
    typed = {key_of(word) for word in overrides if not word.endswith("=null")}
    if settings.iterations is not None and not typed >= {"minutes", "iterations"}:
        settings["iterations" if "minutes" in typed else "minutes"] = None


def _validated(group: type[_Group], values: Any, *prefix: str) -> _Group:
    try:
        return group.model_validate(values)
    except pydantic.ValidationError as errors:
        first = errors.errors()[0]
    key = ".".join(part for part in (*prefix, *first["loc"]) if isinstance(part, str))
    problem = first["msg"].removeprefix("Value error, ")
    if first["type"] == "extra_forbidden":  # Hydra adds any key that is written with a plus.
        raise InputError(unknown_key(next(iter(flatten({key: first["input"]})), key)))
    if first["type"] == "missing":
        raise InputError(f"{key} has no value")
    if not key:  # The mistake is in several settings together.
        raise InputError(problem)
    raise InputError(f"{key}={first['input']}: {problem[0].lower()}{problem[1:]}")


def _implied_net(settings: DictConfig, recipe: str, overrides: Sequence[str]) -> dict[str, Any]:
    """The settings of a new run's net that its user has left open. It takes the net of `init=`."""
    inherited = _net_of(str(settings.init), _game_of(settings)) if settings.init else {}
    typed = {key_of(word) for word in overrides if not _NET_CHOICE.fullmatch(word)}
    kind, implied = kind_name(str(settings.net.kind)), {}
    is_chosen = "net.kind" in typed or any(map(_NET_CHOICE.fullmatch, overrides))
    if not (is_chosen or kind == USERS_KIND):  # as in a config file of the user's
        usual = kind if _suits(kind, settings, recipe) else USUAL_KIND
        implied["net.kind"] = kind = inherited.get("net.kind", usual)
        if inherited and kind == USERS_KIND:  # A checkpoint may be anyone's.
            raise InputError("that net was defined in a Python file: name it, with net=FILE.py")
    if kind == inherited.get("net.kind"):
        open_keys = (key for key in _SHAPE_KEYS if not {key, key.partition(".")[0]} & typed)
        implied |= {key: inherited[key] for key in open_keys}
    return implied


def _implied_sizes(settings: DictConfig, recipe: str, fixed: set[str]) -> dict[str, Any]:
    """For a game without a preset of its own. The textbook recipe keeps its targets."""
    kind = str(settings.game.kind)
    sizes = settings.selfplay.games, settings.learner.window
    has_no_preset = is_python_file(kind) or kind.startswith(OPENSPIEL)
    if not (has_no_preset and all(isinstance(size, int) for size in sizes)):
        return {}
    fixed = fixed | ({"recipe.value_blend"} if recipe == "alphazero" else set())
    found = own_sizes(_game_of(settings), *sizes)
    return {key: value for key, value in found.items() if key not in fixed}


def _game_of(settings: DictConfig) -> Game:
    board = _validated(GameConfig, OmegaConf.to_container(settings.game, resolve=True), "game")
    return configured_game(**board.model_dump())


def _net_of(init: str, game: Game) -> dict[str, Any]:
    net = asdict(load_init(init, game).shape)
    return flatten({"recipe": {"threat_planes": net.pop("threat_planes")}, "net": net})


def _suits(name: str, settings: DictConfig, recipe: str) -> bool:
    """Whether the preset's kind of net is still a good default, after the other settings."""
    if name == USUAL_KIND or name not in KINDS:  # An unknown name is reported later.
        return True
    kind = kind_named(name)
    needs_cores = kind.runs_in_search and settings.ray.gpus
    return kind.is_made_for(_game_of(settings)) and not needs_cores and recipe != "alphazero"


def typed_keys(overrides: Sequence[str], source: Source = _BUILT_IN) -> set[str]:
    """The keys that the user has set, on the command line or in config files of their own."""
    settings: dict[str, Any] = {}
    with hydra_errors(overrides, source), open_hydra(source) as hydra:
        loader: Any = hydra.config_loader
        for file in loader.compute_defaults_list(source.name, [*overrides], RunMode.RUN).defaults:
            found = loader.repository.load_config(file.config_path)
            if found.provider not in _OUR_PROVIDERS:
                content = cast(dict, OmegaConf.to_container(found.config))
                settings |= flatten(content, f"{file.package}." if file.package else "")
    for word in OverridesParser.create().parse_overrides([*overrides]):
        settings |= flatten({word.key_or_group: word.value()})
    return {key for key, value in settings.items() if value is not None}
