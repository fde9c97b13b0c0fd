"""Compiles the functions of a user's file, or says in one line why Numba cannot."""

import re
import types
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
import numpy as np

from azero.jit.compiled import callback
from azero.support.errors import notify
from azero.support.user_code import UserCode, beside

CHECKS: Any = {"boundscheck": True}
checked: Any = numba.njit(**CHECKS)

_ADVICE = {  # in place of Numba's own words, for the commonest slips
    r"function [hvd]?(stack|concatenate) .*(LiteralList|list\()": (
        "Give it a tuple of arrays, and not a list, as in np.stack((a, b), axis=-1)"
    ),
    r"list\(.* in globals": "It reads a global list: make that a tuple or an np.array",
}


class Uncompilable(Exception):
    """Its message says why."""

    def announce(self, what: str) -> None:
        notify(
            f"{what} runs as ordinary Python, so searches may be 10 to 100 times slower. "
            f"{str(self).rstrip('.')}. COMPILE = False accepts this."
        )


def compiled_copies(names: dict[str, Any], **options: Any) -> dict[str, Any]:
    """The file's names, with functions that compile when first called, and call one another."""
    copies = {"bool": np.bool_} | names  # Numba knows `int` as a dtype, but not `bool`
    for name, value in names.items():
        if isinstance(value, types.FunctionType) and value.__globals__ is names:
            parts = (value.__name__, value.__defaults__, value.__closure__)
            function = types.FunctionType(value.__code__, copies, *parts)
            copies[name] = numba.njit(**CHECKS, **options)(function)
    return copies


def users_callback(
    code: UserCode,
    function: Callable[..., Any],
    signature: str,
    key: str,
    culprit: Callable[[], str],
) -> Any:
    """A `callback` that calls the file's functions. `culprit` is for an error that has no line."""
    # Numba's warnings are about its own future.
    with beside(code), warnings.catch_warnings(action="ignore"):
        try:
            return callback(function, signature, key, Path(code.path).name)
        except Exception as error:  # not all of Numba's errors share a base
            raise Uncompilable(_failure(code, error, culprit)) from None


def _failure(code: UserCode, error: Exception, culprit: Callable[[], str]) -> str:
    """Numba's report is long. It has the cause first, and then the innermost line."""
    report = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    lines = [line.strip() for line in report.splitlines()]
    causes = (line for line in lines if line and not line.startswith("Failed in"))
    cause = next(causes, type(error).__name__)
    if cause.endswith(":"):
        cause += f" {next(causes, '').removeprefix('>>> ')}"
    file = re.escape(Path(code.path).name)
    place = re.search(rf'(?:^|[\s"/\\]){file}(?:", line | \()([0-9]+)', report)
    advice = next((text for words, text in _ADVICE.items() if re.search(words, cause)), cause[:300])
    return f"Numba cannot compile {f'line {place[1]}' if place else culprit()}. {advice}"
