"""Compiles a game's file into one function, which the searches call by its address.

So the searches are compiled once for all such games, and an edit recompiles only the file. Its
code may allocate, and its indices are checked. What it returns is checked too, since a search
would trust it with its memory.
"""

from pathlib import Path
from typing import Any

import numba
import numpy as np
from numba.extending import overload

from azero.games.board import NO_MOVE
from azero.games.from_file.board import (
    CHANCES,
    FAULT,
    GOES_ON,
    LEGAL_MOVES,
    OBSERVE,
    OUTCOME,
    PLAY,
    TACTICS,
)
from azero.games.from_file.definition import MAX_STATE_BYTES, ODDS_TOLERANCE, Definition
from azero.games.from_file.digests import digest_of_compiled
from azero.jit.user_functions import CHECKS, Uncompilable, checked, compiled_copies, users_callback
from azero.support.user_code import UserCode

_SIGNATURE = "int64(int64, voidptr, int64, int64, voidptr)"


def compile_rules(code: UserCode, definition: Definition) -> Any:
    """Its `address` is of `rules(question, state, player, number, out)`: see `board.py`."""
    if not definition.is_array:
        kind = type(definition.start).__name__
        raise Uncompilable(
            f"Its state, of type {kind}, is no NumPy array of up to {MAX_STATE_BYTES:,} bytes"
        )
    names = compiled_copies(vars(definition.module))
    play, outcome, observe = names["play"], names["outcome"], names["observe"]
    legal_moves = names["legal_moves"]
    tactics, threat_planes = names.get("tactics", legal_moves), names.get("threat_planes", observe)
    shape, dtype, actions = definition.start.shape, definition.start.dtype, definition.actions
    named = np.array([name is not None for name in definition.notation.names])
    height, width, plain = definition.height, definition.width, definition.plain_planes
    extra_turns = definition.extra_turns
    chances = names["chances"] if definition.has_chance else _never

    def answer(question: int, state: Any, player: int, number: int, out: Any) -> int:
        if question == PLAY:
            again = number != NO_MOVE and _take(play(state, number, player), state)
            return FAULT if again and not extra_turns else int(again)
        if question == OUTCOME:
            return _result(outcome(state, player))
        if question == CHANCES:
            odds = chances(state)
            if odds is None:
                return 0
            return _copy_odds(
                odds, legal_moves(state, player), numba.carray(out, actions, np.float32)
            )
        if question == LEGAL_MOVES or (question == TACTICS and chances(state) is not None):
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
    compiled_answer = checked(answer)

    def rules(question: int, state: Any, player: int, number: int, out: Any) -> int:
        try:
            return compiled_answer(question, numba.carray(state, shape, dtype), player, number, out)
        except Exception:
            return FAULT

    return users_callback(code, rules, _SIGNATURE, key, lambda: _culprit(definition))


def _digest(code: UserCode, definition: Definition) -> str:
    sizes = (definition.start.shape, definition.height, definition.width, definition.plain_planes)
    facts = (definition.start.dtype, definition.notation.names, definition.extra_turns)
    layout = repr((*sizes, *facts))
    return digest_of_compiled(code, definition.module, Path(__file__).read_bytes(), layout.encode())


def _culprit(definition: Definition) -> str:
    """For an error that has no line, compile each function alone, with the use of its result."""
    names, state = compiled_copies(vars(definition.module)), numba.typeof(definition.start)
    of_play = (checked(lambda returned, state: _take(returned, state)), (state,), _OF_PLAY)
    for name, (use, further_arguments, wanted) in ({"play": of_play} | _RESULTS).items():
        if not definition.has(name):
            continue
        numbers = (numba.int64,) * (2 if name == "play" else 1)
        try:
            returned = _result_type(names[name], (state, *numbers))
        except Exception:
            return f"the function {name}"
        try:
            _result_type(use, (returned, *further_arguments))
        except Exception:
            return f"what the function {name} returns, which must be {wanted}"
    return "this"


def _result_type(function: Any, arguments: tuple[Any, ...]) -> Any:
    return function.get_call_template(arguments, {})[0].cases[-1].return_type


def _take(returned: Any, state: Any) -> bool:
    """Whether `play` has asked for an extra turn. If it has returned a state, copy that."""
    raise NotImplementedError("only compiled code can call this")


@overload(_take, strict=False)
def _take_by_type(returned: Any, state: Any) -> Any:
    kind = returned.type if isinstance(returned, numba.types.Optional) else returned
    if isinstance(kind, numba.types.Boolean | numba.types.Number):
        return lambda returned, state: returned is not None and returned != 0
    if isinstance(kind, numba.types.Array):
        return lambda returned, state: returned is not None and _copy_state(returned, state)
    if isinstance(kind, numba.types.BaseTuple) and len(kind) == 2:
        return lambda returned, state: _copy_state(returned[0], state) or returned[1] != 0
    return (lambda returned, state: False) if kind == numba.none else None


@checked
def _copy_state(returned: Any, state: np.ndarray) -> bool:
    new = returned.copy()  # It may be a view of `state`.
    assert new.shape == state.shape
    for index in np.ndindex(state.shape):
        state[index] = new[index]
    return False


@checked
def _never(state: np.ndarray) -> None:
    return None


def _copy_odds(odds: Any, outcomes: Any, out: np.ndarray) -> int:
    raise NotImplementedError("only compiled code can call this")


@overload(_copy_odds, strict=False, jit_options=CHECKS)
def _copy_odds_by_type(odds: Any, outcomes: Any, out: Any) -> Any:
    def copy(odds: Any, outcomes: Any, out: np.ndarray) -> int:
        count, total = 0, 0.0
        for chance in odds:
            out[count] = chance
            if not out[count] > 0:
                return FAULT
            count, total = count + 1, total + chance
        return count if count == len(outcomes) and abs(total - 1) <= ODDS_TOLERANCE else FAULT

    return (lambda odds, outcomes, out: 0) if odds == numba.none else copy


@checked
def _result(result: Any) -> int:
    if result is None:
        return GOES_ON
    return int(result) if result == 1 or result == 0 or result == -1 else FAULT


@checked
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


@checked
def _copy_planes(planes: np.ndarray, out: np.ndarray) -> None:
    assert planes.shape == out.shape
    for y in range(out.shape[0]):
        for x in range(out.shape[1]):
            for plane in range(out.shape[2]):
                number = planes[y, x, plane]
                # First the range: what a float outside it is converted to is undefined.
                assert 0 <= number <= 255
                out[y, x, plane] = number
                assert out[y, x, plane] == number


# For each function: what takes its result, the types of that one's other arguments, and advice.
_OF_PLAY = "True, False, a state or nothing"
_OF_MOVES = (_list, (numba.bool_[::1], numba.int16[::1]), "a list or array of whole numbers")
_OF_PLANES = (_copy_planes, (numba.uint8[:, :, :],), "an array of [height, width, planes]")
_RESULTS: dict[str, tuple[Any, tuple[Any, ...], str]] = {
    "outcome": (_result, (), "1, 0, -1 or None"),
    "legal_moves": _OF_MOVES,
    "tactics": _OF_MOVES,
    "observe": _OF_PLANES,
    "threat_planes": _OF_PLANES,
}
