"""What a file of search rules must define, and what its functions must return.

Here they run as plain Python, so that any error can name its line.
"""

import contextlib
import inspect
import math
import numbers
import reprlib
import sys
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from azero.jit.loops import module_of
from azero.jit.reached import Reached, lines_that_draw
from azero.support.errors import InputError
from azero.support.text import printable
from azero.support.user_code import QuickCalls, UserCode

# What `score` may ask for. A *table* has a row for each of the first, and a column for each move.
OF_A_MOVE = ("q", "n", "prior", "variance", "amaf_q", "amaf_n")
OF_THE_PARENT = ("parent_q", "parent_n", "c")
COUNTS = ("n", "amaf_n", "parent_n")  # These are whole numbers.
Q, N, PRIOR, VARIANCE, AMAF_Q, AMAF_N = range(len(OF_A_MOVE))
PARENT_Q, PARENT_N, C = range(len(OF_THE_PARENT))

_RETRIES = 200  # A function that draws random numbers may seldom repeat its mistake.


class RuleFault(InputError):
    """A rule has failed in the course of a search, which adds the position to the message."""


@contextlib.contextmanager
def faults_in(position: Callable[[], object]) -> Iterator[None]:
    try:
        yield
    except RuleFault as fault:
        raise InputError(f"{fault}, in the position {position()}") from None


class Definition:
    def __init__(self, code: UserCode) -> None:
        self.code, self.module = code, module_of(code)
        self._run = QuickCalls(code, RuleFault).run
        self.score, self.rollout_move = map(self._function, ("score", "rollout_move"))
        if not (self.score or self.rollout_move):
            raise InputError(
                f"{code.path} has no search rules: add `def score(q, n, ...)`, "
                "`def rollout_move(state, player, legal)`, or both"
            )
        self.wanted: tuple[str, ...] = ()  # the arguments of `score`
        self.c: float | None = None  # if `score` gives `c` a default
        if self.score:
            self._read_score(self.score)
        if self.rollout_move:
            self._check_rollout_move(self.rollout_move)

    @property
    def wants_amaf(self) -> bool:
        return "amaf_q" in self.wanted or "amaf_n" in self.wanted

    @property
    def tells_untried_moves_apart(self) -> bool:
        """Without a net. Otherwise they all have one score, so one call serves for them all."""
        functions = Reached(self.module, ["score"]).functions
        draws = any(any(lines_that_draw(each.__code__, each.__globals__)) for each in functions)
        return self.wants_amaf or draws

    def score_of(self, known: Mapping[str, float]) -> float:
        """`known` has at least what `score` wants."""
        given = {name: int(known[name]) if name in COUNTS else known[name] for name in self.wanted}
        try:
            return float(self._checked(partial(self.score, **given), _fault_in_score))
        except RuleFault as fault:
            values = ", ".join(f"{name}={value:g}" for name, value in given.items())
            untried = " (a move that is untried)" if given.get("n") == 0 else ""
            raise RuleFault(f"{fault}, given {values or 'nothing'}{untried}") from None

    def move_in(self, state: Any, player: int, legal: NDArray[Any]) -> int:
        def call() -> Any:
            copy = state.copy() if isinstance(state, np.ndarray) else state
            return self.rollout_move(copy, player, legal.astype(np.int64))

        return int(self._checked(call, partial(_fault_in_move, legal)))

    def explain(self, name: str, ask: Callable[[], object]) -> RuleFault:
        """After a fault in compiled code, `ask` again here, where the error names its line."""
        with np.errstate(divide="raise"):  # as compiled code does
            for _ in range(_RETRIES):
                ask()
        return RuleFault(f"{self.code.path}: {name} fails when it is compiled, but not as Python")

    def _checked(self, call: Callable[[], Any], fault_in: Callable[[Any], str]) -> Any:
        result = self._run(call)
        if not (problem := fault_in(result)):
            return result
        for _ in range(_RETRIES):  # It is too slow to watch every call for its last line.
            result, place = self._run(self._watched, call)
            if fault_in(result):
                raise RuleFault(f"{place}: {fault_in(result)}")
        raise RuleFault(f"{self.code.path}: {problem}")

    def _watched(self, call: Callable[[], Any]) -> tuple[Any, str]:
        """The result, and the line that returned it."""
        places, profiler = [self.code.path], sys.getprofile()

        def watch(frame: Any, event: str, _: object) -> None:
            if event == "return" and frame.f_code.co_filename == self.code.path:
                places.append(f"{self.code.path}, line {frame.f_lineno}, in {frame.f_code.co_name}")

        sys.setprofile(watch)
        try:
            return call(), places[-1]
        finally:
            sys.setprofile(profiler)

    def _function(self, name: str) -> Any:
        found = getattr(self.module, name, None)
        found = getattr(found, "py_func", found)  # as when the user has compiled it already
        if not (found is None or inspect.isfunction(found)):
            raise InputError(f"{self.code.path}: {name} must be a function")
        return found

    def _read_score(self, score: Callable[..., Any]) -> None:
        known = (*OF_A_MOVE, *OF_THE_PARENT)
        parameters = inspect.signature(score).parameters
        for name, each in parameters.items():
            has_a_name = each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
            if not has_a_name or (name not in known and each.default is each.empty):
                raise InputError(
                    f"{self._place(score)}: score cannot be given {printable(str(each))}. "
                    f"Name what it wants of {', '.join(known)}"
                )
        self.wanted = tuple(name for name in parameters if name in known)
        if "c" in parameters and (c := parameters["c"].default) is not inspect.Parameter.empty:
            if not (isinstance(c, numbers.Real) and math.isfinite(c)):
                raise InputError(f"{self._place(score)}: the default of c must be a number")
            self.c = float(c)

    def _check_rollout_move(self, function: Callable[..., Any]) -> None:
        try:
            inspect.signature(function).bind("state", "player", "legal")
        except TypeError:
            raise InputError(
                f"{self._place(function)}: rollout_move must take (state, player, legal)"
            ) from None

    def _place(self, function: Callable[..., Any]) -> str:
        return f"{function.__code__.co_filename}, line {function.__code__.co_firstlineno}"


def _fault_in_score(result: Any) -> str:
    if isinstance(result, float | numbers.Real | np.bool_) and result == result:
        return ""
    shown = "NaN" if isinstance(result, numbers.Real) else reprlib.repr(result)
    return f"it returned {printable(shown)}, which is not a number"


def _fault_in_move(legal: NDArray[Any], result: Any) -> str:
    is_number = isinstance(result, numbers.Real) and not isinstance(result, bool)
    if is_number and result in legal.tolist():
        return ""
    shown = str(result) if is_number else reprlib.repr(result)
    return f"it returned {printable(shown)}, which is not among {reprlib.repr(legal.tolist())}"
