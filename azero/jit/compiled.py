"""The `@compiled` decorator: Numba, with a disk cache that can be trusted."""

import contextlib
import functools
import hashlib
import os
import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numba
import platformdirs
from numba import extending
from numba.core.caching import FunctionCache

# One element of a NumPy structured array, or an array of them. Compiled code reads a field as an
# attribute, and passes the element as a single pointer. Its dtype lists the fields.
Struct: TypeAlias = Any
Function = TypeVar("Function", bound=Callable[..., Any])

_MARK = re.compile(rb"^@(compiled|inlined)", re.MULTILINE)
_READ_BY_COMPILED = ("atomics", "compiled", "evaluator", "rules", "vectors", "windows")
_QUIET = "AZERO_QUIET_COMPILE"  # in the environment, so that workers inherit it
_OPTIONS: Any = {
    "nogil": True,
    "fastmath": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "_nrt": False,
}
_INNER_OPTIONS: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True}


def compiled(function: Function) -> Function:
    """Compile `function` on its first call. It releases the GIL, and cannot allocate arrays.

    Without allocation Numba needs no reference counts, which would cost more than the search.
    """
    config: Any = numba.config
    if config.DISABLE_JIT:
        return function
    # Python calls one copy. Compiled code calls another, without the slow-to-compile glue.
    outer: Any = numba.njit(**_OPTIONS)(function)
    inner: Any = numba.njit(**_INNER_OPTIONS)(function)
    outer.get_call_template = lambda args, kws: inner.get_call_template(
        tuple(map(_widen, args)), kws
    )
    outer.get_overload = inner.get_overload
    if folder := _cache_folder():
        usual, config.CACHE_DIR = config.CACHE_DIR, str(folder)
        with contextlib.suppress(RuntimeError):  # nowhere to write: compile in every process
            outer._cache = _ForgivingCache(function)
        config.CACHE_DIR = usual
    return outer


def inlined(function: Function) -> Function:
    """Pasted into its compiled callers, which lets it return a struct or a slice of an array."""
    return cast(Function, numba.njit(inline="always")(function))


def intrinsic(function: Callable[..., Any]) -> Callable[..., Any]:
    """An operation written in LLVM's own terms. Compiled callers leave out its first argument."""
    return cast(Callable[..., Any], extending.intrinsic(function))


def implements(interface: Callable[..., Any], kind: type) -> Callable[[Function], Function]:
    """Compiled calls of `interface` reach the decorated function if given a `kind` first.

    `kind` is a NamedTuple. The choice is made as the caller compiles, so it costs nothing, and
    unlike a function passed as an argument it leaves the caller fit for the disk cache.
    """

    def register(function: Function) -> Function:
        @extending.overload(interface, jit_options=_OPTIONS, strict=False)
        def choose(*arguments: Any) -> Any:
            if getattr(arguments[0], "instance_class", None) is kind:
                return getattr(function, "py_func", function)
            return None

        return function

    return register


def _widen(argument: Any) -> Any:
    """Numba would compile a callee again for each constant and each width of integer passed."""
    argument = numba.types.unliteral(argument)
    return numba.int64 if isinstance(argument, numba.types.Integer) else argument


def silence() -> None:
    """Compile without saying so."""
    os.environ[_QUIET] = "1"


class _ForgivingCache(FunctionCache):
    """A damaged or unwritable cache costs a compilation, and nothing more."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            found = super().load_overload(sig, target_context)
        except Exception:  # unpickling a truncated file can raise nearly anything
            with contextlib.suppress(OSError):
                self.flush()
            found = None
        if found is None and _QUIET not in os.environ:
            print("azero: compiling the search, once; this takes under a minute", file=sys.stderr)
            silence()
        return found

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(OSError):
            super().save_overload(sig, data)


@functools.cache
def _cache_folder() -> Path | None:
    """A folder named after every compiled source: Numba alone misses an edit to a callee."""
    digest = hashlib.sha256(os.environ.get("NUMBA_BOUNDSCHECK", "").encode())
    for path in sorted(Path(__file__).parents[1].rglob("*.py")):
        if _MARK.search(source := path.read_bytes()) or path.stem in _READ_BY_COMPILED:
            digest.update(source)
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir()
    folder = Path(root, "azero", digest.hexdigest()[:16])
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder
