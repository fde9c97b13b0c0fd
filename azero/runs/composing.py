"""From Hydra overrides to a checked `Config`."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict
from importlib import resources
from pathlib import Path
from typing import Any, cast

from hydra.core.config_store import ConfigStore
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.types import RunMode
from omegaconf import DictConfig, OmegaConf, open_dict

from azero.games.catalog import configured_game
from azero.games.game import Game
from azero.nets.loading import KINDS, USUAL_KIND, kind_name, kind_named
from azero.runs.checks import load_init
from azero.runs.config import Config, all_keys, flatten
from azero.runs.hydra_app import MODULE, Source, hydra_errors, open_hydra, unknown_key
from azero.runs.resuming import EarlierRun
from azero.store.layout import is_run
from azero.store.run_file import key_of
from azero.support.errors import InputError
from azero.support.system import allowed_cores
from azero.support.user_code import is_python_file

_SHAPE_KEYS = ("net.blocks", "net.channels", "net.radius", "recipe.threat_planes")
_NET_CHOICE = re.compile(r"net=\w+")  # as opposed to net={blocks:2}
_SEVERAL_PRESETS = re.compile(r"(game|net|recipe|device)=\[")
_CLUSTER_THREADS = 4  # for a GPU whose machine's cores are not known
_GAMES_ON_A_GPU = 2048  # in one worker, shared among its threads
_FOLDER = Path(str(resources.files(MODULE)))
_BUILT_IN = Source()
_OUR_PROVIDERS = ("hydra", "main", "schema")  # as Hydra names the places that it searches

ConfigStore.instance().store("azero_schema", Config)


def _by_net(values: Mapping[str, Any], _root_: DictConfig) -> Any:
    """`${by_net:{lines:6, resnet:4}}` is 6 for a line net, and 4 for any other kind."""
    return values[_root_.net.kind if _root_.net.kind in values else USUAL_KIND]


OmegaConf.register_new_resolver("by_net", _by_net)


def compose(overrides: Sequence[str], source: Source = _BUILT_IN) -> Config:
    """The presets and `overrides` alone, which are in Hydra's own grammar: see `for_hydra`."""
    with hydra_errors(overrides, source):
        return _checked(_unchecked(overrides, source)[0], overrides)


def settle(
    overrides: Sequence[str], source: Source = _BUILT_IN, run: str | None = None
) -> tuple[Config, set[str]]:
    """The settings that a run would use, and the keys that its user has set, now or earlier.

    `run` is the folder, if it is not the one that the overrides name.
    """
    typed = typed_keys(overrides, source)
    with hydra_errors(overrides, source):
        settings, recipe = _unchecked(overrides, source)
        run = run or settings.run
        if run and is_run(Path(run)):
            earlier = EarlierRun(Path(run))
            implied = earlier.kept_settings(typed, overrides)
            typed |= earlier.typed
        else:
            implied = _implied_net(settings, recipe, overrides)
        for key, value in implied.items():
            OmegaConf.update(settings, key, value)
        config = _checked(settings, overrides)
    config.run = run
    return config, typed


def _unchecked(overrides: Sequence[str], source: Source) -> tuple[DictConfig, str]:
    """The settings as Hydra composes them, and the name of their recipe."""
    if any(map(_SEVERAL_PRESETS.match, overrides)):  # Hydra would merge them
        raise ValueError("choose one preset")
    with open_hydra(source) as hydra:
        settings = hydra.compose_config(source.name, list(overrides), RunMode.RUN)
    recipe = settings.hydra.runtime.choices.get("recipe")
    with open_dict(settings):
        del settings["hydra"]
    if OmegaConf.get_type(settings) is not Config:
        raise InputError("a root config must build on azero's: start its defaults with `- train`")
    # Hydra adds any key that is written with a plus, and nothing would ever read it.
    for key in flatten(cast(dict, OmegaConf.to_container(settings))).keys() - all_keys():
        raise InputError(unknown_key(key))
    return settings, recipe


def _checked(settings: DictConfig, overrides: Sequence[str]) -> Config:
    # Every preset has minutes. So iterations replace them, unless only minutes are typed.
    typed = {key_of(word) for word in overrides if not word.endswith("=null")}
    if settings.iterations is not None and not typed >= {"minutes", "iterations"}:
        settings["iterations" if "minutes" in typed else "minutes"] = None
    return cast(Config, OmegaConf.to_object(settings))


def _implied_net(settings: DictConfig, recipe: str, overrides: Sequence[str]) -> dict[str, Any]:
    """The settings of a new run's net that its user has left open. It takes the net of `init=`."""
    inherited = _net_of(settings.init, _game_of(settings)) if settings.init else {}
    typed = {key_of(word) for word in overrides if not _NET_CHOICE.fullmatch(word)}
    kind, implied = kind_name(settings.net.kind), {}
    is_chosen = "net.kind" in typed or any(map(_NET_CHOICE.fullmatch, overrides))
    if not (is_chosen or is_python_file(settings.net.kind)):  # as in a config file of the user's
        usual = kind if _suits(kind, settings, recipe) else USUAL_KIND
        implied["net.kind"] = kind = inherited.get("net.kind", usual)
        if inherited and kind_named(kind).from_file:  # A checkpoint may be anyone's.
            raise InputError("that net was defined in a Python file: name it, with net=FILE.py")
    if kind == inherited.get("net.kind"):
        open_keys = (key for key in _SHAPE_KEYS if not {key, key.partition(".")[0]} & typed)
        implied |= {key: inherited[key] for key in open_keys}
    return implied


def _game_of(settings: DictConfig) -> Game:
    return configured_game(**cast(dict, OmegaConf.to_container(settings.game, resolve=True)))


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


def resolve_device(config: Config, typed: Collection[str] = ()) -> None:
    """Fill in what depends on the machine. Under a launcher, that is the node that runs the job."""
    from azero.nets.cuda import choose_device

    device, cores = config.device, allowed_cores()
    device.name = choose_device(device.name)
    for_learner = _device_preset(device.name)
    for_workers = _device_preset("cuda" if config.plays_on_gpu else "cpu")
    for key in ("workers", "lanes", "games_factor", "batch_factor", "threads"):
        if getattr(device, key) is None or f"device.{key}" not in typed:
            preset = for_learner if key in ("batch_factor", "threads") else for_workers
            setattr(device, key, preset[key])
    is_fixed = config.data or "learner.batch" in typed  # See `sizing.batch_follows_games`.
    if device.name == "cuda" and is_fixed and "device.batch_factor" not in typed:
        device.batch_factor = 1
    if config.data:  # There are no workers to share the cores with.
        device.threads = device.threads or min(cores, 16)
    if config.ray.address:  # the workers are not on this machine
        if "device.workers" not in typed:
            device.workers = None
        device.lanes = device.lanes or _CLUSTER_THREADS
        device.threads = device.threads or min(cores, 16)
    else:
        device.workers = device.workers or cores
        device.lanes = device.lanes or math.ceil(cores / device.workers)
        device.threads = device.threads or max(1, min(device.workers // 2, cores // 2, 16))
    games = config.selfplay.games * device.lanes
    device.games_factor = device.games_factor or max(1, _GAMES_ON_A_GPU // games)
    # Threads share a small batch badly, but a batch for each would leave too few steps.
    device.batch_factor = device.batch_factor or (
        1 if "learner.batch" in typed else round(math.sqrt(device.threads))
    )


def _device_preset(name: str) -> DictConfig:
    return cast(DictConfig, OmegaConf.load(_FOLDER / "device" / f"{name}.yaml"))
