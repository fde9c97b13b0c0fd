"""The grammar of a player, `WHO[:option=value,...]`, the same in every verb."""

import ast
import contextlib
import math
import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from azero.games.options import value_of
from azero.search.analysis import Limits
from azero.support.constants import plain_constants_of
from azero.support.errors import InputError
from azero.support.user_code import UserCode, is_python_file, read_code, with_neighbours

MAX_SIMS = 100_000_000
MAX_MS = 86_400_000
LEVEL_NAMES = ("beginner", "casual", "club", "expert", "master", "full")
_ENGINE = "engine:"
# A slash after a colon means that all of it is a path. But `search` takes a path, and so may the
# options of a player in a file.
_OPTION = r"(?:\w+=[^,:/\\]*|search=[^,]*\.py)"
_WITH_OPTIONS = re.compile(rf"(.*):({_OPTION}(?:,{_OPTION})*)", re.IGNORECASE | re.DOTALL)
_FILE_WITH_OPTIONS = re.compile(r"([^=]+\.py):(\w+=[^,]*(?:,\w+=[^,]*)*)", re.IGNORECASE)

Reader = Callable[[str], Any]


def _number(kind: type, low: float, high: float) -> Reader:
    def read(text: str) -> Any:
        try:
            number = kind(text)
        except ValueError:
            number = math.nan
        if not low <= number <= high:
            wanted = "a whole number" if kind is int else "a number"
            raise ValueError(f"{wanted} from {low} to {high:,}")
        return number

    return read


def _choice(**meanings: Any) -> Reader:
    def read(text: str) -> Any:
        if text not in meanings:
            raise ValueError(" or ".join(meanings))
        return meanings[text]

    return read


def _search(*built_in: str) -> Reader:
    def read(text: str) -> str:
        if not (text in built_in or is_python_file(text)):
            raise ValueError(f"{', '.join(built_in)} or a FILE.py")
        return text

    return read


_SWITCH = _choice(on=True, off=False)
_SEARCH = {
    "ms": _number(float, 0, MAX_MS),
    "c": _number(float, 0, 1000),
    "tactics": _SWITCH,
    "reuse": _SWITCH,
    "level": _choice(**{name: name for name in LEVEL_NAMES}),
    "vary": _number(float, 0, 2),
}
_OPTIONS: dict[str, dict[str, Reader]] = {
    "random": {},
    "perfect": {},
    "rollout": {"sims": _number(int, 1, MAX_SIMS), **_SEARCH, "search": _search("ucb1")},
    "net": {
        "sims": _number(int, 0, MAX_SIMS),
        **_SEARCH,
        "search": _search("puct", "gumbel"),
        "policy": _choice(net="net", uniform="uniform"),
        "value": _choice(net="net", rollout="rollout"),
        "tuned": _SWITCH,
        "device": _choice(auto="auto", cpu="cpu", cuda="cuda"),
        "threads": _number(int, 1, 256),
        "int8": _SWITCH,
    },
}


@dataclass(frozen=True)
class PlayerSpec:
    """A player as the user wrote it. It is checked. Unless it is a guest, it can be pickled."""

    kind: str  # random, perfect, rollout, net, engine, file or guest
    who: str  # a path or a net's name, an engine's command or a guest's name; else the kind again
    written: dict[str, str] = field(default_factory=dict, hash=False)  # the options, as text
    copy: Path | None = field(default=None, compare=False)  # of a net's file, to play in its place
    guest: Any = field(default=None, hash=False)  # the caller's own loaded player, or function
    # Of a player's file, or of its search's, as it was when it was named.
    code: UserCode | None = field(default=None, repr=False)

    def __post_init__(self) -> None:
        for key in self.written:
            self.option(key)

    def __str__(self) -> str:
        who = _ENGINE + self.who if self.kind == "engine" else self.who
        options = ",".join(f"{key}={text}" for key, text in self.written.items())
        return f"{who}:{options}" if options else who

    def option(self, key: str, default: Any = None) -> Any:
        """The typed value of one option. An engine's options are its INFO keys, and stay text."""
        if key not in self.written or self.kind == "engine":
            return self.written.get(key, default)
        if self.kind == "file":  # They are the arguments of its `move`, which checks them.
            return value_of(self.written[key])
        readers = _OPTIONS[self.kind]
        if key not in readers:
            readers = readers | dict.fromkeys(_constants_of(self.code), value_of)
        if key not in readers:
            known = f"use {', '.join(readers)}" if readers else "it takes none"
            raise InputError(f"unknown option {key!r} for {self.who}: {known}")
        try:
            return readers[key](self.written[key])
        except ValueError as wanted:
            raise InputError(f"{key}={self.written[key]} for {self.who}: use {wanted}") from None

    @property
    def searches(self) -> bool:
        return self.kind in ("net", "rollout")

    @property
    def rules(self) -> UserCode | None:
        """The file of `search=`. Any option that azero does not know sets one of its constants."""
        if not (self.searches and self.code):
            return None
        keys = sorted(self.written.keys() - _OPTIONS[self.kind].keys())
        return self.code._replace(options=tuple((key, self.option(key)) for key in keys))

    def limits(self, default_sims: int) -> Limits:
        """`ms` alone lifts the limit on simulations. With both, the first to run out counts."""
        ms = self.option("ms")
        sims = self.option("sims", default_sims if ms is None else None)
        return Limits(sims, None if ms is None else ms / 1000)

    def with_options(self, **options: object) -> "PlayerSpec":
        """This player with options added or replaced, as in `with_options(tactics="off")`."""
        return replace(self, written=self.written | {k: str(v) for k, v in options.items()})


def _constants_of(code: UserCode | None) -> list[str]:
    with contextlib.suppress(SyntaxError, ValueError):  # Running the file will say so.
        return plain_constants_of(ast.parse(code.source)) if code else []
    return []


def parse_player(text: str) -> PlayerSpec:
    """Options follow a colon, and only if they are a list of `key=value`."""
    is_engine = text.startswith(_ENGINE)
    who = text.removeprefix(_ENGINE)
    written: dict[str, str] = {}
    found = _WITH_OPTIONS.fullmatch(who) or (not is_engine and _FILE_WITH_OPTIONS.fullmatch(who))
    if found:
        who, written = found[1], dict(item.split("=", 1) for item in found[2].split(","))
    if not who.strip():
        raise InputError(
            f"{text!r} names no player: "
            "use random, perfect, rollout, a checkpoint, FILE.py or engine:COMMAND"
        )
    if is_engine:
        return PlayerSpec("engine", who, written)
    if who == "rollout":
        return PlayerSpec(who, who, written, code=_rules_file(written))
    if who in ("random", "perfect"):
        return PlayerSpec(who, who, written)
    return player_at(who, written)


def player_at(path: str, written: dict[str, str]) -> PlayerSpec:
    """A user's Python file, or else a net."""
    if is_python_file(path) and not os.path.isdir(path):
        return PlayerSpec("file", path, written, code=read_code(path))
    return PlayerSpec("net", path, written, code=_rules_file(written))


def _rules_file(written: dict[str, str]) -> UserCode | None:
    path = written.get("search", "")
    return with_neighbours(read_code(path)) if is_python_file(path) else None
