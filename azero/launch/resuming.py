"""A run keeps its own settings. When it is continued, only what the user types changes."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from azero.errors import InputError
from azero.games.from_file.outline import OWN as OWN_GAME
from azero.games.gomoku.rules import GOMOKU
from azero.launch.hydra_app import key_of, quoted
from azero.nets.run_file import read_run_file
from azero.nets.shape import OWN as OWN_NET
from azero.nets.shape import kind_of
from azero.training.config import all_keys, flatten
from azero.training.folder.history import BUDGET_KEYS

_USUAL_CHOICES = {"game": "tictactoe", "recipe": "fast", "device": "auto"}
# What runs did before these keys existed.
_WITHOUT_A_RECORD: dict[str, Any] = {"recipe.tuned_search": True}


class EarlierRun:
    """What its folder records. That may be anyone's, so it cannot name a file to run, or a host."""

    def __init__(self, folder: Path) -> None:
        record = read_run_file(folder)
        self._folder, self._words = folder, record["overrides"]
        self._settings = _WITHOUT_A_RECORD | flatten(record["config"])
        self.typed: set[str] = set(record["typed"])

    def overrides(self, typed: Collection[str], words: Sequence[str]) -> list[str]:
        """Hydra overrides that restore each setting, except the keys `typed` now among `words`."""
        kept = {key: self._settings[key] for key in all_keys() if key in self._settings}
        kept |= self._game_settings()
        self._check_files_are_named(typed)
        released = {"run", *typed, *map(key_of, words)}
        released |= BUDGET_KEYS if BUDGET_KEYS & released else set()
        released |= {key for key in kept if key.startswith("device.") and not self._chose(key)}
        for group in _USUAL_CHOICES:
            if self._is_another_choice(group, words):
                released |= {key for key in kept if key.startswith(f"{group}.")}
        if (net := _choice("net", words)) and net.isalpha():  # as opposed to net={blocks:2}
            released.add("net.kind")
        if kept.get("ray.address") and "ray.address" not in released:
            raise InputError(
                f"{self._folder} was played on the cluster {kept['ray.address']!r}: add "
                "ray.address= with that address again, or ray.address=null for this machine"
            )
        if "ray.address=null" in words:
            released.add("ray.gpus")
        return [f"++{key}={_written(value)}" for key, value in kept.items() if key not in released]

    def _game_settings(self) -> dict[str, Any]:
        """The record names no kind for gomoku, and no board for any other game."""
        kind = self._settings.get("game.kind", GOMOKU)
        no_board = dict.fromkeys(key for key in all_keys() if key.startswith("game."))
        return ({} if kind == GOMOKU else no_board) | {"game.kind": kind}

    def _check_files_are_named(self, typed: Collection[str]) -> None:
        if self._settings.get("game.kind") == OWN_GAME and "game.kind" not in typed:
            raise InputError(
                f"{self._folder} plays {self._settings['game.file']}, a game in a Python file: "
                "name it, with game=FILE.py"
            )
        if kind_of(self._settings["net.kind"]) == OWN_NET and "net.kind" not in typed:
            raise InputError("that net was defined in a Python file: name it, with net=FILE.py")

    def _chose(self, key: str) -> bool:
        """A value that the run only took from its machine is taken from this one again."""
        return key in self.typed or (key == "device.name" and "device" in self.typed)

    def _is_another_choice(self, group: str, words: Sequence[str]) -> bool:
        """Naming the same preset again changes nothing, whatever that preset has since become."""
        now, then = (_choice(group, each) for each in (words, self._words))
        return now is not None and now != (then or _USUAL_CHOICES[group])


def _choice(group: str, words: Sequence[str]) -> str | None:
    return next((word.partition("=")[2] for word in reversed(words) if key_of(word) == group), None)


def _written(value: Any) -> str:
    """In Hydra's grammar."""
    if isinstance(value, list):
        return f"[{','.join(map(_written, value))}]"
    if isinstance(value, bool | int | float):
        return str(value)
    return "null" if value is None else quoted(str(value))
