"""The commands that azero suggests for a run. Each can be pasted, and means that very run."""

import os
import re
from pathlib import Path
from typing import Any

from azero.games.catalog import game_flags
from azero.games.game import Game
from azero.support.system import command_line
from azero.support.user_code import is_python_file

_SURELY_A_PATH = re.compile(r"(\w[\w.-]*|\.\.)[/\\]")


def as_argument(path: Path) -> str:
    """`path`, spelled so that azero takes it for nothing else.

    `gomoku8` would be the shipped net, `null` no run, `-x` a flag, and `x:sims=9` an option of `x`.
    """
    text = str(path)
    if not (path.is_absolute() or _SURELY_A_PATH.match(text) or text in (os.curdir, os.pardir)):
        text = os.path.join(os.curdir, text)
    return text + os.sep if ":" in path.name and path.is_dir() else text


def next_steps(folder: Path, game: Game) -> str:
    run = command_line(as_argument(folder), *game_flags(game))
    return f"Measure it: azero eval {run}\nPlay it:    azero play {run} --web"


def watching(folder: Path) -> str:
    return command_line("tensorboard", "--logdir", as_argument(folder))


def training(words: list[str], folder: Path) -> str:
    return command_line("azero", "train", *words, f"run={as_argument(folder)}")


def training_on(folder: Path, game: Game, config: dict[str, Any], budget: str) -> str:
    """The run keeps its recorded `config`, so only what a folder may not name is typed again."""
    words = [f"game={path}" for path in game_flags(game)[1:]]
    if is_python_file(config["net"]["kind"]):
        words.append(f"net={config['net']['kind']}")
    if is_python_file(search := str(config["recipe"].get("search"))):
        words.append(f"recipe.search={search}")
    if address := config.get("ray", {}).get("address"):
        words.append(f"ray.address={address}")
    return training([*words, budget], folder)
