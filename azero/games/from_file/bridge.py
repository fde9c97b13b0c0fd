"""Compiles a game's file into one function, which the searches call by its address.

So the searches are compiled once for all such games, and an edit recompiles only the file. Its
code may allocate, and its indices are checked. What it returns is checked too, since a search
would trust it with its memory.
"""

import re
import types
import warnings
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.extending import overload

from azero.games.from_file.board import FAULT, GOES_ON, LEGAL_MOVES, OBSERVE, OUTCOME, PLAY, TACTICS
from azero.games.from_file.definition import Definition
from azero.games.from_file.digests import digest_of_compiled
from azero.jit.compiled import callback
from azero.support.errors import InputError
from azero.support.user_code import UserCode

_SIGNATURE = "int64(int64, voidptr, int64, int64, voidptr)"
_ADVICE = {  # in place of Numba's own words, for the commonest slips
    r"function [hvd]?(stack|concatenate) .*(LiteralList|list\()": (
        "Give it a tuple of arrays, and not a list, as in np.stack((a, b), axis=-1)"
    ),
    r"list\(.* in globals": "It reads a global list: make that a tuple or an np.array",
}
_checked: Any = numba.njit(boundscheck=True)


def compile_rules(code: UserCode, definition: Definition) -> Any:
    """Its `address` is of `rules(question, state, player, number, out)`: see `board.py`."""
    names = _compiled_copies(vars(definition.module))
    play, outcome, observe = names["play"], names["outcome"], names["observe"]
    legal_moves = names["legal_moves"]
    tactics, threat_planes = names.get("tactics", legal_moves), names.get("threat_planes", observe)
    shape, dtype, actions = definition.start.shape, definition.start.dtype, definition.actions
    named = np.array([name is not None for name in definition.notation.names])
    height, width, plain = definition.height, definition.width, definition.plain_planes
    extra_turns = definition.extra_turns

    def answer(question: int, state: Any, player: int, number: int, out: Any) -> int:
        if question == PLAY:
            again = _is_true(play(state, number, player))
            return FAULT if again and not extra_turns else int(again)
        if question == OUTCOME:
            return _result(outcome(state, player))
        if question == LEGAL_MOVES:
            return _list(legal_moves(state, player), named, numba.carray(out, actions, np.int16))
        if question == TACTICS:
            return _list(tactics(state, player), named, numba.carray(out, actions, np.int16))
        assert question == OBSERVE
        planes = numba.carray(out, (height, width, number), np.uint8)
        _copy_planes(observe(state, player), planes[:, :, :plain])
        if number > plain:
            _copy_planes(threat_planes(state, player), planes[:, :, plain:])
        return 0

    key = _digest(code, definition)
    answer.__qualname__ += key  # or two games would give the linker one name
    compiled_answer = _checked(answer)

    def rules(question: int, state: Any, player: int, number: int, out: Any) -> int:
        try:
            return compiled_answer(question, numba.carray(state, shape, dtype), player, number, out)
        except Exception:
            return FAULT

    try:
        with warnings.catch_warnings(action="ignore"):  # they are about Numba's own future
            return callback(rules, _SIGNATURE, key, Path(code.path).name)
    except Exception as error:  # not all of Numba's errors share a base
        raise InputError(_compile_failure(code, error)) from None


def _compiled_copies(names: dict[str, Any]) -> dict[str, Any]:
    """The file's names, with functions that compile when first called, and call one another."""
    copies = {"bool": np.bool_} | names  # Numba knows `int` as a dtype, but not `bool`
    for name, value in names.items():
        if isinstance(value, types.FunctionType) and value.__globals__ is names:
            parts = (value.__name__, value.__defaults__, value.__closure__)
            copies[name] = _checked(types.FunctionType(value.__code__, copies, *parts))
    return copies


def _digest(code: UserCode, definition: Definition) -> str:
    sizes = (definition.start.shape, definition.height, definition.width, definition.plain_planes)
    facts = (definition.start.dtype, definition.notation.names, definition.extra_turns)
    layout = repr((*sizes, *facts))
    return digest_of_compiled(code, definition.module, Path(__file__).read_bytes(), layout.encode())


def _compile_failure(code: UserCode, error: Exception) -> str:
    """Numba's report is long. It has the cause first, and then the innermost line."""
    report = re.sub(r"\x1b\[[0-9;]*m", "", str(error))
    lines = [line.strip() for line in report.splitlines()]
    causes = (line for line in lines if line and not line.startswith("Failed in"))
    cause = next(causes, type(error).__name__)
    if cause.endswith(":"):
        cause += f" {next(causes, '').removeprefix('>>> ')}"
    file = re.escape(Path(code.path).name)
    place = re.search(rf'(?:^|[\s"/\\]){file}(?:", line | \()([0-9]+)', report)
    line = f", line {place[1]}" if place else ""
    advice = next((text for words, text in _ADVICE.items() if re.search(words, cause)), cause[:300])
    return f"{code.path}{line}: Numba cannot compile this. {advice}"


def _is_true(returned: Any) -> bool:
    """Whether `play` has asked for an extra turn. It may also return nothing, or its state."""
    raise NotImplementedError("only compiled code can call this")


@overload(_is_true, strict=False)
def _is_true_by_type(returned: Any) -> Any:
    kind = returned.type if isinstance(returned, numba.types.Optional) else returned
    if isinstance(kind, numba.types.Boolean | numba.types.Number):
        return lambda returned: returned is not None and returned != 0
    return lambda returned: False


@_checked
def _result(result: Any) -> int:
    if result is None:
        return GOES_ON
    return int(result) if result == 1 or result == 0 or result == -1 else FAULT


@_checked
def _list(moves: Any, named: np.ndarray, out: np.ndarray) -> int:
    count, highest = 0, -1
    for listed in moves:
        move = int(listed)
        if move < 0 or move != listed or not named[move]:
            return FAULT
        if move <= highest:  # moves in ascending order cannot repeat
            for earlier in out[:count]:
                if earlier == move:
                    return FAULT
        out[count], highest = move, max(highest, move)
        count += 1
    return count if count else FAULT


@_checked
def _copy_planes(planes: np.ndarray, out: np.ndarray) -> None:
    assert planes.shape == out.shape
    for y in range(out.shape[0]):
        for x in range(out.shape[1]):
            for plane in range(out.shape[2]):
                out[y, x, plane] = planes[y, x, plane]
                assert out[y, x, plane] == planes[y, x, plane]
