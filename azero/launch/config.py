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

from azero.errors import InputError
from azero.launch.hydra_app import MODULE, Source, hydra_errors, key_of, open_hydra, unknown_key
from azero.nets.shape import EXPORTED, LINES, OWN, RESNET
from azero.system import allowed_cores
from azero.training.config import Config, all_keys, flatten

_SHAPE_KEYS = ("net.blocks", "net.channels", "net.radius", "recipe.threat_planes")
_NET_CHOICE = re.compile(r"net=\w+")  # as opposed to net={blocks:2}
_SEVERAL_PRESETS = re.compile(r"(game|net|recipe|device)=\[")
_CLUSTER_LANES = 4  # for a GPU whose machine's cores are not known
_GAMES_ON_A_GPU = 2048  # in one worker, shared among its lanes
_FOLDER = Path(str(resources.files(MODULE)))
_BUILT_IN = Source()
_OUR_PROVIDERS = ("hydra", "main", "schema")  # as Hydra names the places that it searches

ConfigStore.instance().store("azero_schema", Config)


def _by_minutes(steps: Mapping[float, Any], _root_: DictConfig) -> Any:
    """In a config file, `${by_minutes:{0:4,30:6}}` is 4, or 6 for a budget of 30 minutes or more.

    A run that has `iterations=` in place of minutes takes the first value.
    """
    minutes = _root_.minutes or 0
    return steps[max((start for start in steps if start <= minutes), default=min(steps))]


def _by_net(values: Mapping[str, Any], _root_: DictConfig) -> Any:
    """`${by_net:{lines:6, resnet:4}}` is 6 for a line net, and 4 for a ResNet or a user's net."""
    return values[LINES if _root_.net.kind == LINES else RESNET]


OmegaConf.register_new_resolver("by_minutes", _by_minutes)
OmegaConf.register_new_resolver("by_net", _by_net)


def compose(overrides: Sequence[str], source: Source = _BUILT_IN) -> Config:
    """`overrides` are in Hydra's own grammar: see `for_hydra`."""
    with hydra_errors(overrides, source), open_hydra(source) as hydra:
        if any(map(_SEVERAL_PRESETS.match, overrides)):  # Hydra would merge them
            raise ValueError("choose one preset")
        settings = hydra.compose_config(source.name, list(overrides), RunMode.RUN)
        with open_dict(settings):
            del settings["hydra"]
        config = to_config(settings, overrides)
    if config.ray.gpus and not config.ray.address:
        raise InputError("ray.gpus=true needs a cluster: add ray.address=HOST:PORT")
    return config


def to_config(settings: DictConfig, overrides: Sequence[str]) -> Config:
    if OmegaConf.get_type(settings) is not Config:
        raise InputError("a root config must build on azero's: start its defaults with `- train`")
    # Hydra adds any key that is written with a plus, and nothing would ever read it.
    for key in flatten(cast(dict, OmegaConf.to_container(settings))).keys() - all_keys():
        raise InputError(unknown_key(key))
    # Every preset has minutes. So iterations replace them, unless only minutes are typed.
    typed = {key_of(word) for word in overrides if not word.endswith("=null")}
    if settings.iterations is not None and not typed >= {"minutes", "iterations"}:
        settings["iterations" if "minutes" in typed else "minutes"] = None
    return cast(Config, OmegaConf.to_object(settings))


def settle(
    overrides: Sequence[str], source: Source = _BUILT_IN, run: str | None = None
) -> tuple[Config, set[str]]:
    """The settings that a run would use, and the keys that its user has set, now or earlier.

    `run` is the folder, if it is not the one that the overrides name.
    """
    from azero.launch.resuming import EarlierRun
    from azero.nets.finding import is_run

    typed, run = typed_keys(overrides, source), run or _named_run(overrides, source)
    if run and is_run(Path(run)):
        earlier = EarlierRun(Path(run))
        config = compose([*overrides, *earlier.overrides(typed, overrides)], source)
        typed |= earlier.typed
    else:
        config = _with_its_net(overrides, source)
    config.run = run
    return config, typed


def _named_run(overrides: Sequence[str], source: Source) -> str | None:
    """Only that key is read: the others may not make a valid run without the folder's own."""
    with hydra_errors(overrides, source), open_hydra(source) as hydra:
        run = hydra.compose_config(source.name, list(overrides), RunMode.RUN).get("run")
    return None if run is None else str(run)


def _with_its_net(overrides: Sequence[str], source: Source) -> Config:
    """A new run takes the net of `init=`, except where one is typed."""
    config = compose(overrides, source)
    inherited = _net_of(config.init) if config.init else {}
    typed = {key_of(word) for word in overrides if not _NET_CHOICE.fullmatch(word)}
    kind = config.shape.kind
    chosen = "net.kind" in typed or any(map(_NET_CHOICE.fullmatch, overrides))
    if not chosen and kind != OWN:  # a config file of the user's may name a net's file too
        usual = kind if kind == RESNET or _suits_lines(config, overrides, source) else RESNET
        kind = inherited.get("net.kind", usual)
        if kind == OWN:  # the checkpoint may be anyone's, so it cannot name the file
            raise InputError("that net was defined in a Python file: name it, with net=FILE.py")
    if kind != config.shape.kind or "net.kind" in typed:
        config = compose([*overrides, f"net={RESNET if kind == OWN else kind}"], source)
    if kind == inherited.get("net.kind"):
        for key in _SHAPE_KEYS:
            group, name = key.split(".")
            if not {key, group} & typed:
                setattr(getattr(config, group), name, inherited[key])
    return config


def _net_of(init: str) -> dict[str, Any]:
    from azero.nets.checkpoint import load_checkpoint
    from azero.nets.finding import find_checkpoint

    shape = load_checkpoint(find_checkpoint(init)).shape
    if shape.kind == EXPORTED:
        raise InputError(f"init={init} is an export, which can only play: use a checkpoint")
    net = asdict(shape)
    return flatten({"recipe": {"threat_planes": net.pop("threat_planes")}, "net": net})


def _suits_lines(config: Config, overrides: Sequence[str], source: Source) -> bool:
    """The line net is made for five in a row on a CPU, and is no part of the textbook's recipe."""
    with open_hydra(source) as hydra:
        settings = hydra.compose_config(source.name, list(overrides), RunMode.RUN)
    is_textbook = settings.hydra.runtime.choices.get("recipe") == "alphazero"
    return config.game.connect == 5 and not config.ray.gpus and not is_textbook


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
    if config.ray.address:  # the workers are not on this machine
        if "device.workers" not in typed:
            device.workers = None
        device.lanes = device.lanes or _CLUSTER_LANES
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
