"""A game's options, which follow its name after a colon: `hex.py:SIDE=9,SWAP=true`."""

import contextlib
import math
import os
import re
from collections.abc import Mapping

from azero.support.constants import Value
from azero.support.errors import InputError

Options = Mapping[str, Value]

_WITH_OPTIONS = re.compile(r"(.+?\.py|.+?(?=:\w+=)):([^/\\]*)", re.IGNORECASE)
_LONGEST = 100  # characters in a value


def split_options(name: str) -> tuple[str, dict[str, Value]]:
    if os.path.isfile(name) or not (found := _WITH_OPTIONS.fullmatch(name)):
        return name, {}
    options: dict[str, Value] = {}
    for option in found[2].split(","):
        key, _, text = map(str.strip, option.partition("="))
        if not (key.isidentifier() and text) or key in options:
            raise InputError(
                f"cannot read the options of {name}: write each once, as NAME=VALUE, "
                "with commas between"
            )
        options[key] = value_of(text)
    return found[1], options


def join_options(name: str, options: Options) -> str:
    words = (f"{key}={_text(value)}" for key, value in sorted(options.items()))
    return f"{name}:{','.join(words)}" if options else name


def check_options(options: object) -> None:
    """They may come from a file of anyone's, and must be fit to write after a name."""
    if not isinstance(options, Mapping):
        raise InputError("a game's options must be names with values")
    for key, value in options.items():
        text = _text(value)
        is_plain = text.isprintable() and re.fullmatch(rf"[^,/\\]{{1,{_LONGEST}}}", text)
        if not (str(key).isidentifier() and isinstance(value, Value) and is_plain):
            raise InputError(
                f"the option {str(key)[:_LONGEST]!r} must be a number, true, false, or text of up "
                f"to {_LONGEST} characters without commas or slashes"
            )


def value_of(text: str) -> Value:
    """A truth value, a number or else text, as it looks."""
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    for kind in (int, float):
        with contextlib.suppress(ValueError, OverflowError):
            if math.isfinite(kind(text)):
                return kind(text)
    return text


def _text(value: object) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)
