"""Hydra, set up for `azero train`: its flags, where it looks for settings, and its errors."""

import argparse
import contextlib
import difflib
import itertools
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple, NoReturn

from hydra import version
from hydra._internal.hydra import Hydra
from hydra._internal.utils import create_config_search_path
from hydra.core.config_search_path import SearchPathQuery
from hydra.core.global_hydra import GlobalHydra
from hydra.core.override_parser.types import Quote, QuotedString
from hydra.errors import HydraException
from omegaconf.errors import OmegaConfBaseException
from yaml import YAMLError

from azero.games.catalog import OPENSPIEL
from azero.games.options import split_options
from azero.runs.config import GAME_OPTIONS, all_keys
from azero.store.run_file import key_of
from azero.support.errors import InputError
from azero.support.user_code import is_python_file

MODULE, NAME = "azero.configs", "train"
_PLUGINS = {"launcher/submitit": "slurm", "launcher/joblib": "joblib", "sweeper/optuna": "optuna"}
_PLAIN = re.compile(r"[\w./:-]+", re.ASCII)  # Hydra reads this without quotes
_PLAIN_TEXT = re.compile(r"(?!(null|true|false|inf|nan)$)[a-z]\w*", re.ASCII | re.IGNORECASE)
_SWEPT_OPTIONS = re.compile(r":\w+=.*,(?!\w+=)|,[^=]*:\w+=")  # as in a.py:N=7,9 or a.py,b.py:N=7
_SHOWN = ("job", "hydra", "all")
_OTHER_WAYS = {
    "game": ", openspiel:NAME, or a FILE.py of your own; "
    "game.width=, game.height= and game.connect= change gomoku",
    "net": ", or a FILE.py of your own",
}
_TOPICS = ("all", "config", "defaults", "defaults-tree", "plugins", "searchpath")


class Source(NamedTuple):
    """Where settings come from, beside azero's own files."""

    folder: str | None = None
    name: str = NAME

    def flags(self) -> list[str]:
        flags = [f"--config-dir={self.folder}"] if self.folder else []
        return flags if self.name == NAME else [*flags, f"--config-name={self.name}"]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}; see azero train --help")


def read_flags(words: Sequence[str]) -> argparse.Namespace:
    """Hydra's own flags. The result also has the other `words`, and their `source`."""
    parser = _Parser(add_help=False, allow_abbrev=False)
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--run", "-r", action="store_true")
    action.add_argument("--multirun", "-m", action="store_true")
    action.add_argument("--cfg", "-c", nargs="?", const="job")
    action.add_argument("--info", "-i", nargs="?", const="all", choices=_TOPICS)
    parser.add_argument("--resolve", action="store_true")
    parser.add_argument("--package", "-p")
    parser.add_argument("--config-dir", "-cd")
    parser.add_argument("--config-name", "-cn", default=NAME)
    flags, others = parser.parse_known_args(words)
    if flags.cfg not in (None, *_SHOWN):  # `job` was left out, and this is a setting
        flags.cfg, others = "job", [flags.cfg, *others]
    if unknown := [word for word in others if word.startswith("-")]:
        raise InputError(
            f"train has no flag {unknown[0]}: settings are written key=value; see --help"
        )
    if (flags.resolve or flags.package) and not flags.cfg:
        raise InputError("--resolve and --package change what --cfg prints: add --cfg job")
    folder = flags.config_dir and os.path.abspath(os.path.expanduser(flags.config_dir))
    if folder and not os.path.isdir(folder):
        raise InputError(f"--config-dir: there is no folder {folder}")
    flags.words, flags.source = others, Source(folder, flags.config_name)
    return flags


@contextlib.contextmanager
def open_hydra(source: Source) -> Iterator[Hydra]:
    """What `@hydra.main` builds, without its reading of `sys.argv`. A caller's own is put back."""
    outer, GlobalHydra.instance().hydra = GlobalHydra.instance().hydra, None
    try:
        version.setbase("1.3")
        path = create_config_search_path(f"pkg://{MODULE}")
        if source.folder:
            path.prepend("command-line", f"file://{source.folder}", SearchPathQuery("schema"))
        yield Hydra.create_main_hydra2("azero", path)
    finally:
        GlobalHydra.instance().hydra = outer


def for_hydra(words: Sequence[str]) -> list[str]:
    """In Hydra's grammar, which rejects most paths, and any key that the schema lacks."""
    named = (new for word in options_apart(words) for new in _name_kind(_quote_path(word)))
    return [f"++{word}" if word.startswith(GAME_OPTIONS) else word for word in named]


def without_pluses(text: str) -> str:
    """Drops those that `for_hydra` has added."""
    return text.replace(f"++{GAME_OPTIONS}", GAME_OPTIONS)


def options_apart(words: Sequence[str]) -> list[str]:
    """`game=hex.py:SIDE=9` becomes `game=hex.py game.options.SIDE=9`."""
    apart = []
    for word in words:
        key, _, value = word.partition("=")
        if key not in ("game", "game.kind") or os.path.isfile(value) or value.startswith("{"):
            apart.append(word)
        elif _SWEPT_OPTIONS.search(os.path.basename(value)):
            raise InputError(
                f"cannot read {word}: a game's options are NAME=VALUE, with commas between. "
                f"To sweep one, write it apart, as in {GAME_OPTIONS}.SIDE=7,9"
            )
        else:
            base, options = split_options(value)
            apart.append(f"{key}={base}")
            apart += [f"{GAME_OPTIONS}.{name}={_spelled(each)}" for name, each in options.items()]
    return apart


def _spelled(value: object) -> str:
    if isinstance(value, str):
        return value if _PLAIN_TEXT.fullmatch(value) else quoted(value)
    return str(value).lower()


def _name_kind(word: str) -> list[str]:
    """Hydra would take `net=FILE.py` or `game=openspiel:NAME` for one of its own config files."""
    key, _, value = word.partition("=")
    group = key.removesuffix(".kind")
    if group not in ("net", "game") or not any(map(_lacks_preset, _choices(value))):
        return [word]
    named = f"{group}.kind={_quoted_choices(value)}"
    if key != "game":
        return [named]
    if not all(map(_lacks_preset, _choices(value))):
        raise InputError(f"{word} mixes built-in games with others: sweep them separately")
    return ["game=own", named]  # That preset gives it its sizes.


def _lacks_preset(kind: str) -> bool:
    return is_python_file(kind) or kind.startswith(OPENSPIEL)


def _choices(value: str) -> list[str]:
    return [value] if os.path.isfile(value) else value.split(",")


def _quoted_choices(value: str) -> str:
    return ",".join(each if _PLAIN.fullmatch(each) else quoted(each) for each in _choices(value))


def _quote_path(word: str) -> str:
    key, _, path = word.partition("=")
    if key == "recipe.search" and is_python_file(path):
        return f"{key}={_quoted_choices(path)}"
    if key_of(word) not in ("run", "init", "data") or path == "null" or key.startswith("~"):
        return word
    if not path:
        raise InputError(f"{key}= needs a path")
    return f"{key}={quoted(os.path.expanduser(path))}"


def quoted(text: str) -> str:
    """`text` as a value in which neither Hydra nor OmegaConf finds any syntax."""
    return QuotedString(escaped(text), Quote.single).with_quotes()


def escaped(text: str) -> str:
    """`text` as a value in which OmegaConf finds no interpolation."""
    return re.sub(r"(\\*)\$\{", r"\1\1\\${", text)


@contextlib.contextmanager
def hydra_errors(overrides: Sequence[str], source: Source) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        _check_headers(source, error)
        raise
    except (HydraException, OmegaConfBaseException, YAMLError, ValueError) as error:
        _check_headers(source, error)
        # A plain ValueError is Hydra's answer to `game=null`.
        raise InputError(_unknown_setting(overrides, source) or _explain(error)) from None


def _check_headers(source: Source, error: Exception) -> None:
    """Hydra ignores a `# @package` line that has any other above it, and then fails obscurely."""
    for path in sorted(Path(source.folder).glob("*/*.yaml")) if source.folder else []:
        if f"{path.parent.name}." not in str(error) and path.stem not in str(error):
            continue  # It has nothing to do with this error.
        lines = [line for line in path.read_bytes().splitlines() if line.strip()]
        header = itertools.takewhile(re.compile(rb"\s*#\s*@").match, lines)
        if re.search(rb"#\s*@package", b"\n".join(lines[len(list(header)) :])):
            raise InputError(
                f"{path}: its `# @package` line must come first. Move it above any comment or "
                "`---`, and save the file without a byte-order mark"
            ) from None


def unknown_key(key: str) -> str:
    keys, name = all_keys(), key.rpartition(".")[2]
    near = [k for k in keys if k.endswith(f".{key}")] or difflib.get_close_matches(key, keys, 1)
    if name.isupper() or key.startswith("game.option"):  # A file's constants are in capitals.
        near = [f"{GAME_OPTIONS}.{name}"]
    hint = f"did you mean {near[0]}?" if near else "see azero train --help"
    return f"unknown key {key!r}: {hint}"


def _unknown_setting(overrides: Sequence[str], source: Source) -> str | None:
    for word in overrides:
        key, value = key_of(word), word.partition("=")[2]
        if "=" not in word:
            return f"cannot read {word!r}: settings are written key=value, as in game=gomoku8"
        if key.startswith(("hydra", f"{GAME_OPTIONS}.")) or key == GAME_OPTIONS:
            continue
        with open_hydra(source) as hydra:
            choices = hydra.config_loader.get_group_options(key)
        if choices and "(" not in value and not set(value.split(",")) <= set(choices):
            return f"unknown {key} {value!r}: use {', '.join(choices)}{_OTHER_WAYS.get(key, '')}"
        if not choices and key not in all_keys():
            return unknown_key(key)
    return None


def _explain(error: BaseException) -> str:
    for plugin, extra in _PLUGINS.items():
        if f"Could not find 'hydra/{plugin}" in str(error):
            return f"cannot find hydra/{plugin}: check its spelling, and install azero[{extra}]"
    if "Ambiguous value" in str(error):
        return "several values for one key make a sweep: add --multirun"
    if isinstance(error, YAMLError) or "To append to your default list" in str(error):
        return f"cannot read the settings: {' '.join(str(error).split())}"
    cause = error.__cause__ or error
    if isinstance(cause.__context__, OmegaConfBaseException) and isinstance(cause, HydraException):
        cause = cause.__context__  # Hydra 1.3.2 does not name it as the cause
    at_fault = getattr(cause, "full_key", None)
    detail = str(cause).strip().partition("\n")[0]
    return (
        f"bad value for {at_fault}: {detail}" if at_fault else f"cannot read the settings: {detail}"
    )
