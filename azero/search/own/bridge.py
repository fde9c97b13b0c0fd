"""Compiles a file's rules into C functions, which the searches call by their addresses.

So each search is compiled once for all such files, and an edit recompiles only the file. One call
scores all of a node's moves, in a loop that the compiler can vectorise.
"""

from pathlib import Path
from typing import Any

import numba
import numpy as np

from azero.jit.reached import Reached, names_in
from azero.jit.user_functions import Uncompilable, checked, compiled_copies, users_callback
from azero.search.own.calls import FAULT, HUGE
from azero.search.own.definition import OF_A_MOVE, OF_THE_PARENT, Definition

_COUNT_MASK = 2**31 - 1
_SCORE_SIGNATURE = "int64(voidptr, int64, int64, voidptr, voidptr)"
_MOVE_SIGNATURE = "int64(voidptr, int64, voidptr, int64, int64)"


def compile_score(definition: Definition) -> Any:
    """Its `address` is of `score_all(table, stride, count, parent, out)`: see `calls.py`."""
    key, wanted = _key(definition, "score"), definition.wanted
    names = compiled_copies(vars(definition.module), forceinline=True)
    # Numba cannot unpack keywords, so the call is spelled out. These names are all azero's own.
    everything, given = ", ".join(OF_A_MOVE + OF_THE_PARENT), (f"{n}={n}" for n in wanted)
    call = eval(f"lambda {everything}: score({', '.join(given)})", {"score": names["score"]})
    call.__qualname__ = f"score_one{key}"
    score_one: Any = numba.njit(forceinline=True)(call)
    # A table may lack the rows that are not wanted. The first stands in for them.
    q, n, prior, variance, amaf_q, amaf_n = (
        i * (name in wanted) for i, name in enumerate(OF_A_MOVE)
    )
    rows = len(OF_A_MOVE)

    def score_each(table: Any, count: int, parent: Any, out: Any) -> int:
        parent_q, parent_n, c, faults = parent[0], int(parent[1]), parent[2], 0
        for at in range(count):
            # Most processors can vectorise a conversion only to 32 bits. The mask shows that
            # 1 + n is never 0, so that dividing by it needs no check.
            visits, amaf_visits = np.int32(table[n, at]), np.int32(table[amaf_n, at])
            score = np.float64(
                score_one(
                    table[q, at],
                    np.int64(visits) & _COUNT_MASK,
                    table[prior, at],
                    table[variance, at],
                    table[amaf_q, at],
                    np.int64(amaf_visits) & _COUNT_MASK,
                    parent_q,
                    parent_n,
                    c,
                )
            )
            faults += score != score
            out[at] = HUGE if score > HUGE else -HUGE if score < -HUGE else score
        return FAULT if faults else 0

    score_each.__qualname__ += key
    compiled_each: Any = numba.njit(score_each)

    def score_all(table: Any, stride: int, count: int, parent: Any, out: Any) -> int:
        try:
            return compiled_each(
                numba.carray(table, (rows, stride), np.float64),
                count,
                numba.carray(parent, 3, np.float64),
                numba.carray(out, count, np.float64),
            )
        except Exception:
            return FAULT

    culprit = "what score returns, which must be a number"
    return users_callback(definition.code, score_all, _SCORE_SIGNATURE, key, lambda: culprit)


def compile_rollout_move(definition: Definition, start: Any) -> Any:
    """Its `address` is of `choose(state, player, legal, count, 0)`, for states like `start`."""
    shape, dtype = start.shape, start.dtype
    key = _key(definition, "rollout_move", repr((shape, dtype)).encode())
    rollout_move = compiled_copies(vars(definition.module))["rollout_move"]

    def legal_choice(state: Any, player: int, legal: Any) -> int:
        move = rollout_move(state.copy(), player, legal.astype(np.int64))
        for each in legal:
            if each == move:
                return each
        return FAULT

    legal_choice.__qualname__ += key
    compiled_choice = checked(legal_choice)

    def choose(state: Any, player: int, legal: Any, count: int, _: int) -> int:
        try:
            moves = numba.carray(legal, count, np.int16)
            return compiled_choice(numba.carray(state, shape, dtype), player, moves)
        except Exception:
            return FAULT

    culprit = "what rollout_move returns, which must be a move's number"
    return users_callback(definition.code, choose, _MOVE_SIGNATURE, key, lambda: culprit)


def _key(definition: Definition, name: str, *others: bytes) -> str:
    """It changes whenever the compiled function could."""
    reached = Reached(definition.module, [name])
    if any("print" in names_in(function.__code__) for function in reached.functions):
        raise Uncompilable("It prints")  # Compiled, it would write into a table or JSON.
    return reached.digest(
        name.encode(), definition.code.source, Path(__file__).read_bytes(), *others
    )
