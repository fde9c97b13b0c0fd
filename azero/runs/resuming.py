"""A run keeps its own settings. When it is continued, only what the user types changes."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from azero.games.from_file.outline import OWN
from azero.games.gomoku.rules import GOMOKU
from azero.runs.config import GAME_OPTIONS, all_keys, flatten
from azero.runs.folder.history import BUDGET_KEYS
from azero.runs.hydra_app import escaped
from azero.store.run_file import key_of, read_run_file
from azero.support.errors import InputError
from azero.support.user_code import is_python_file

_USUAL_CHOICES = {"game": "tictactoe", "recipe": "fast", "device": "auto"}


class EarlierRun:
    """What its folder records. That may be anyone's, so it cannot name a file to run, or a host."""

    def __init__(self, folder: Path) -> None:
        record = read_run_file(folder)
        self._folder, self._words = folder, record["overrides"]
        self._settings = flatten(record["config"])
        self.typed: set[str] = set(record["typed"])

    def kept_settings(self, typed: Collection[str], words: Sequence[str]) -> dict[str, Any]:
        """The run's own settings, without those that the keys `typed` now among `words` replace."""
        kept = {key: self._settings[key] for key in all_keys() if key in self._settings}
        kept |= self._game_settings()
        self._check_files_are_named(typed)
        released = {"run", *typed, *map(key_of, words)}
        released |= BUDGET_KEYS if BUDGET_KEYS & released else set()
        released |= {key for key in kept if key.startswith("device.") and not self._chose(key)}
        for group in _USUAL_CHOICES:
            if self._is_another_choice(group, words):
                released |= {key for key in kept if key.startswith(f"{group}.")}
        if (net := _choice("net", words)) and net.isidentifier():  # as opposed to net={blocks:2}
            released.add("net.kind")
        if kept.get("ray.address") and "ray.address" not in released:
            raise InputError(
                f"{self._folder} was played on the cluster {kept['ray.address']!r}: add "
                "ray.address= with that address again, or ray.address=null for this machine"
            )
        if "ray.address=null" in words:
            released.add("ray.gpus")
        return {key: _inert(value) for key, value in kept.items() if key not in released}

    def kept_options(self, kind: str, typed: Collection[str]) -> dict[str, Any]:
        """Those of its game that are not `typed` now. Another `kind` of game gets none."""
        if self._settings.get("game.kind") != (OWN if is_python_file(kind) else kind):
            return {}
        keys = (key for key in self._settings if key.startswith(GAME_OPTIONS) and key not in typed)
        return {key: _inert(self._settings[key]) for key in keys}

    def _game_settings(self) -> dict[str, Any]:
        """The record names no kind for gomoku, and no board for any other game."""
        if "game.kind" not in self._settings:
            return {"game.kind": GOMOKU}
        no_board = dict.fromkeys(key for key in all_keys() if key.startswith("game."))
        return no_board | {"game.kind": self._settings["game.kind"]}

    def _check_files_are_named(self, typed: Collection[str]) -> None:
        if self._settings.get("game.kind") == OWN and "game.kind" not in typed:
            raise InputError(
                f"{self._folder} plays {self._settings['game.file']}, a game in a Python file: "
                "name it, with game=FILE.py"
            )
        if is_python_file(self._settings["net.kind"]) and "net.kind" not in typed:
            raise InputError("that net was defined in a Python file: name it, with net=FILE.py")
        if (
            is_python_file(search := str(self._settings.get("recipe.search")))
            and "recipe.search" not in typed
        ):
            raise InputError(
                f"{self._folder} searches by the rules in {search!r}: name that file, with "
                "recipe.search=FILE.py"
            )

    def _chose(self, key: str) -> bool:
        """A value that the run only took from its machine is taken from this one again."""
        return key in self.typed or (key == "device.name" and "device" in self.typed)

    def _is_another_choice(self, group: str, words: Sequence[str]) -> bool:
        """Naming the same preset again changes nothing, whatever that preset has since become."""
        now, then = (_choice(group, each) for each in (words, self._words))
        return now is not None and now != (then or _USUAL_CHOICES[group])


def _choice(group: str, words: Sequence[str]) -> str | None:
    return next((word.partition("=")[2] for word in reversed(words) if key_of(word) == group), None)


def _inert(value: Any) -> Any:
    """So that no text in the record is taken for an interpolation."""
    if isinstance(value, list):
        return list(map(_inert, value))
    return value if isinstance(value, bool | int | float | None) else escaped(str(value))
