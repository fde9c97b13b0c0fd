"""From Hydra overrides to a checked `Config`."""

import contextlib
import difflib
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, astuple, replace
from importlib import resources
from pathlib import Path
from typing import Any, cast

import hydra
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import OmegaConfBaseException

from azero.errors import InputError
from azero.net.checkpoint import LINES, RESNET
from azero.system import allowed_cores
from azero.training.config import Config, flatten

MODULE, NAME = "azero.configs", "train"
PATH_KEYS = ("run", "init")
_SHAPE_KEYS = ("net.blocks", "net.channels", "recipe.threat_planes")
_NET_CHOICE = re.compile(r"net=\w+")  # as opposed to net={blocks:2}
_LANES = 4  # the most that a worker gets by default
_FOLDER = Path(str(resources.files(MODULE)))

ConfigStore.instance().store("azero_schema", Config)


def key_of(word: str) -> str:
    return word.partition("=")[0].lstrip("+~")


def for_hydra(words: Sequence[str]) -> list[str]:
    """Quote the paths, which Hydra's grammar rejects, and let a budget clear the preset's."""
    keys = {key_of(word) for word in words if not word.endswith("=null")}
    cleared = ["minutes=null"] if "iterations" in keys and "minutes" not in keys else []
    return [*cleared, *map(_quote_path, words)]


def _quote_path(word: str) -> str:
    key, _, path = word.partition("=")
    if key_of(word) not in PATH_KEYS or path == "null" or key.startswith("~"):
        return word
    if not path:
        raise InputError(f"{key}= needs a path")
    return f"{key}={quoted(os.path.expanduser(path))}"


def quoted(text: str) -> str:
    """`text` as a value in which neither Hydra nor OmegaConf finds any syntax."""
    return QuotedString(re.sub(r"(\\*)\$\{", r"\1\1\\${", text), Quote.single).with_quotes()


def compose(overrides: Sequence[str]) -> Config:
    """`overrides` are in Hydra's own grammar: see `for_hydra`."""
    with hydra_errors(overrides):
        # Hydra would add a key that is written with a plus, and nothing would ever read it.
        if mistake := _unknown_setting([word for word in overrides if word.startswith("+")]):
            raise InputError(mistake)
        config = to_config(_compose(overrides))
    if config.ray.gpus and not config.ray.address:
        raise InputError("ray.gpus=true needs a cluster: add ray.address=HOST:PORT")
    return config


def to_config(settings: DictConfig) -> Config:
    return cast(Config, OmegaConf.to_object(settings))


def adopt_net(config: Config, overrides: Sequence[str]) -> Config:
    """A run keeps the net that it has, and takes that of `init=`, except where one is typed.

    `config` was composed from `overrides`. Another kind of net has other sizes, so it is composed
    again.
    """
    inherited = _inherited_net(config)
    typed = {key_of(word) for word in overrides if not _NET_CHOICE.fullmatch(word)}
    kind = config.net.kind
    if "net.kind" not in typed and not any(map(_NET_CHOICE.fullmatch, overrides)):
        kind = inherited.get("net.kind", kind if _suits_lines(config, overrides) else RESNET)
    if kind != config.net.kind or "net.kind" in typed:
        config = replace(compose([*overrides, f"net={kind}"]), run=config.run)
    if kind == inherited.get("net.kind"):
        for key in _SHAPE_KEYS:
            group, name = key.split(".")
            if key in inherited and not {key, group} & typed:
                setattr(getattr(config, group), name, inherited[key])
    return config


def _inherited_net(config: Config) -> dict[str, Any]:
    from azero.net.checkpoint import load_checkpoint
    from azero.net.finding import find_checkpoint, is_run, read_run_file, run_checkpoints

    if config.run and is_run(folder := Path(config.run)) and run_checkpoints(folder):
        return flatten(read_run_file(folder)["config"])  # any checkpoint of init= may be gone
    if not config.init:
        return {}
    shape = load_checkpoint(find_checkpoint(config.init)).shape
    return dict(zip((*_SHAPE_KEYS, "net.kind"), astuple(shape), strict=True))


def _suits_lines(config: Config, overrides: Sequence[str]) -> bool:
    """The line net is made for five in a row on a CPU, and is no part of the textbook."""
    return config.game.connect == 5 and not config.ray.gpus and "recipe=alphazero" not in overrides


def resolve_device(config: Config, words: Sequence[str] = ()) -> None:
    """Fill in what depends on the machine. Under a launcher, that is the node that runs the job."""
    from azero.net.cuda import choose_device

    device, cores = config.device, allowed_cores()
    device.name = choose_device(device.name)
    preset = _device_preset(device.name)
    for key, value in asdict(device).items():
        setattr(device, key, preset[key] if value is None else value)
    if config.ray.address or config.net.kind == LINES:  # the workers' device is not the learner's
        theirs = _device_preset("cuda" if config.ray.gpus else "cpu")
        defaults = {"workers": None, "lanes": theirs.lanes, "games_factor": theirs.games_factor}
        for key, value in defaults.items():
            if f"device.{key}" not in map(key_of, words):
                setattr(device, key, value)
    if config.ray.address:  # the workers are not on this machine
        device.lanes, device.threads = device.lanes or _LANES, device.threads or min(cores, 16)
        return
    device.workers = device.workers or cores
    device.lanes = device.lanes or max(1, min((cores - 1) // device.workers, _LANES))
    device.threads = device.threads or max(1, min(device.workers // 2, cores // 2, 16))


def _device_preset(name: str) -> DictConfig:
    return cast(DictConfig, OmegaConf.load(_FOLDER / "device" / f"{name}.yaml"))


@contextlib.contextmanager
def hydra_errors(overrides: Sequence[str]) -> Iterator[None]:
    try:
        yield
    except (HydraException, OmegaConfBaseException) as error:
        raise InputError(_explain(error, overrides)) from None


def _compose(overrides: Sequence[str]) -> DictConfig:
    outer, GlobalHydra.instance().hydra = GlobalHydra.instance().hydra, None  # a caller's own Hydra
    try:
        with hydra.initialize_config_module(MODULE, version_base="1.3"):
            return hydra.compose(NAME, list(overrides))
    finally:
        GlobalHydra.instance().hydra = outer


def _unknown_setting(overrides: Sequence[str]) -> str | None:
    if not overrides:
        return None
    keys = list(flatten(cast(dict, OmegaConf.to_container(_compose([])))))
    for word in overrides:
        key, value = key_of(word), word.partition("=")[2]
        choices = sorted(path.stem for path in _FOLDER.glob("*/*.yaml") if path.parent.name == key)
        if "=" not in word:
            return f"cannot read {word!r}: settings are written key=value, as in game=gomoku8"
        if choices and not set(value.split(",")) <= set(choices):
            other = "; game.width=, game.height= and game.connect= change it" * (key == "game")
            return f"unknown {key} {value!r}: use {', '.join(choices)}{other}"
        if not choices and key not in keys and not key.startswith("hydra"):
            near = [k for k in keys if k.endswith(f".{key}")] or difflib.get_close_matches(
                key, keys, 1
            )
            hint = f"did you mean {near[0]}?" if near else "see azero train --help"
            return f"unknown key {key!r}: {hint}"
    return None


def _explain(error: BaseException, overrides: Sequence[str]) -> str:
    if mistake := _unknown_setting(overrides):
        return mistake
    if "Could not find 'hydra/launcher/submitit" in str(error):
        return "that launcher is missing: use submitit_slurm or submitit_local, from azero[slurm]"
    if "Ambiguous value" in str(error):
        return "several values for one key make a sweep: add --multirun"
    cause = error.__cause__ or error
    at_fault = getattr(cause, "full_key", None)
    detail = str(cause).strip().partition("\n")[0]
    return (
        f"bad value for {at_fault}: {detail}" if at_fault else f"cannot read the settings: {detail}"
    )
