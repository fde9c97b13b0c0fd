"""The `@compiled` decorator: Numba, with a disk cache that can be trusted."""

import contextlib
import functools
import hashlib
import os
import re
import sys
import tempfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, cast

import numba
import numpy as np
import platformdirs
from llvmlite import ir
from llvmlite.binding import Linkage
from numba import extending
from numba.core import cgutils
from numba.core.caching import FunctionCache
from numba.core.ccallback import CFunc
from numba.core.codegen import JITCodeLibrary, RuntimeLinker
from numba.core.compiler import Compiler
from numba.core.sigutils import normalize_signature

# One element of a NumPy structured array, or an array of them. Compiled code reads a field as an
# attribute, and passes the element as a single pointer. Its dtype lists the fields.
Struct: TypeAlias = Any
Function = TypeVar("Function", bound=Callable[..., Any])

_MARK = re.compile(rb"^@(compiled|implements|inlined|interface|intrinsic|recursive)", re.MULTILINE)
_IMPORT = re.compile(rb"^( *)from (azero[\w.]*) import (\([^)]*\)|.*)", re.MULTILINE)
_PACKAGE = Path(__file__).parents[1]
_QUIET = "AZERO_QUIET_COMPILE"  # in the environment, so that workers inherit it
_OPTIONS: Any = {
    "nogil": True,
    "fastmath": True,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
    "_nrt": False,
}
_INNER_OPTIONS: dict[str, Any] = _OPTIONS | {"no_cpython_wrapper": True}

# Numba names a struct's type after a counter, which differs between processes. Functions that two
# of them had cached for different boards could then share a name, and one would run for both.
numba.types.Record.mangling_args = property(  # type: ignore[assignment]
    lambda struct: ("Record", (zlib.crc32(struct.name.encode()),))
)


def compiled(function: Function) -> Function:
    """Compile `function` on its first call. It releases the GIL, and cannot allocate arrays.

    Without allocation Numba needs no reference counts, which would cost more than the search.
    """
    config: Any = numba.config
    if config.DISABLE_JIT:
        return function
    # Python calls one copy. Compiled code calls another, without the slow-to-compile glue.
    outer: Any = numba.njit(pipeline_class=_EntryCompiler, **_OPTIONS)(function)
    inner: Any = numba.njit(**_INNER_OPTIONS)(function)
    outer.get_call_template = lambda args, kws: inner.get_call_template(
        tuple(map(_widen, args)), kws
    )
    outer.get_overload = inner.get_overload
    _give_cache(outer, function, "", "the search, once; this takes under a minute")
    return outer


class _SelfContainedLibrary(JITCodeLibrary):
    """Machine code that calls only its own copies of the functions that it uses.

    Otherwise the linker takes whichever copy the process has already. Copies are optimised
    differently, and round differently, so a seed's result would depend on what was in the cache.
    """

    def _finalize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == Linkage.linkonce_odr:
                function.linkage = Linkage.internal
        super()._finalize_final_module()


class _EntryCompiler(Compiler):
    """For the copy of a function that Python calls."""

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = _SelfContainedLibrary(
            self.state.targetctx.codegen(), function.__name__
        )
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


def callback(function: Callable[..., Any], signature: str, key: str, what: str) -> Any:
    """Compile a closure now, as a C function that may allocate. The result has its `address`.

    `key` must change whenever its code could. `what` names it to a user who has to wait.
    """
    function.__qualname__ += key  # or two such functions would give the linker one name
    made = CFunc(function, normalize_signature(signature), locals={}, options={})
    _give_cache(made, function, key, what)
    made.compile()
    return made


def inlined(function: Function) -> Function:
    """Pasted into its compiled callers, which lets it return a struct or a slice of an array."""
    return cast(Function, numba.njit(inline="always")(function))


def recursive(function: Function) -> Function:
    """For a function that calls itself, which `compiled` cannot do. Python cannot call it."""
    return cast(Function, numba.njit(**_INNER_OPTIONS)(function))


def intrinsic(function: Callable[..., Any]) -> Callable[..., Any]:
    """An operation written in LLVM's own terms. Compiled callers leave out its first argument."""
    return cast(Callable[..., Any], extending.intrinsic(function))


@intrinsic
def call_address(_: Any, address: Any, a: Any, b: Any, c: Any, d: Any, e: Any) -> Any:
    """Call a C function, such as a `callback`, that takes five 64-bit integers and returns one."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        kind = ir.FunctionType(ir.IntType(64), [ir.IntType(64)] * 5)
        return builder.call(builder.inttoptr(values[0], kind.as_pointer()), values[1:])

    return numba.int64(*[numba.int64] * 6), emit


@intrinsic
def call_python(_: Any, function: Any, data: Any, size: Any, out: Any, numbers: Any) -> Any:
    """Call the Python `function` that has that `id`, with `size` bytes and a tuple's `numbers`.

    It returns an integer, which is the result, and bytes, which are copied to `out`. Whatever it
    raises, even Ctrl-C, passes up through the compiled callers. A ctypes callback would lose that.
    """

    def emit(context: Any, builder: Any, _: Any, values: Any) -> Any:
        python, text = context.get_python_api(builder), cgutils.voidptr_t
        address, source, length, target, packed = values
        gil = python.gil_ensure()
        arguments = [
            python.bytes_from_string_and_size(builder.inttoptr(source, text), length),
            *map(python.long_from_longlong, cgutils.unpack_tuple(builder, packed)),
        ]
        pair = python.call_function_objargs(builder.inttoptr(address, python.pyobj), arguments)
        for argument in arguments:
            python.decref(argument)
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, pair)):
            python.gil_release(gil)
            context.call_conv.return_exc(builder)
        result = python.long_as_longlong(python.tuple_getitem(pair, 0))
        start, count = (cgutils.alloca_once(builder, kind) for kind in (text, python.py_ssize_t))
        python.bytes_as_string_and_size(python.tuple_getitem(pair, 1), start, count)
        cgutils.raw_memcpy(
            builder, builder.inttoptr(target, text), builder.load(start), builder.load(count), 1
        )
        python.decref(pair)
        python.gil_release(gil)
        return result

    return numba.int64(*[numba.int64] * 4, numba.types.UniTuple(numba.int64, len(numbers))), emit


def interface(declared: Function) -> Function:
    """A function with no body of its own, which only compiled code can call: see `implements`."""

    @functools.wraps(declared)
    def refuse(*_: Any) -> None:
        raise NotImplementedError(f"only compiled code can call {declared.__name__}")

    return cast(Function, refuse)


def implements(
    declared: Callable[..., Any], kind: type | np.dtype[Any] | None
) -> Callable[[Function], Function]:
    """Compiled calls of the `declared` interface reach this function if given a `kind` first.

    `kind` is a NamedTuple, a struct's dtype, or None. The choice is made as the caller compiles, so
    it costs nothing, and unlike a function passed as an argument it suits the disk cache.
    """

    def matches(argument: Any) -> bool:
        if kind is None:
            return bool(argument == numba.none)
        if isinstance(kind, np.dtype):
            return bool(argument == numba.from_dtype(kind))
        return getattr(argument, "instance_class", None) is kind

    def register(function: Function) -> Function:
        @extending.overload(declared, jit_options=_OPTIONS, strict=False)
        def choose(*arguments: Any) -> Any:
            return getattr(function, "py_func", function) if matches(arguments[0]) else None

        return function

    return register


def _widen(argument: Any) -> Any:
    """Numba would compile a callee again for each constant and each width of integer passed."""
    argument = numba.types.unliteral(argument)
    return numba.int64 if isinstance(argument, numba.types.Integer) else argument


def silence() -> None:
    """Compile without saying so."""
    os.environ[_QUIET] = "1"


def is_silenced() -> bool:
    return _QUIET in os.environ


def _give_cache(made: Any, function: Callable[..., Any], key: str, what: str) -> None:
    config: Any = numba.config
    if folder := _cache_folder():
        usual, config.CACHE_DIR = config.CACHE_DIR, str(folder / key)
        with contextlib.suppress(RuntimeError):  # nowhere to write: compile in every process
            made._cache = _ForgivingCache(function, what)
        config.CACHE_DIR = usual


class _ForgivingCache(FunctionCache):
    """A damaged or unwritable cache costs a compilation, and nothing more."""

    def __init__(self, function: Callable[..., Any], what: str) -> None:
        super().__init__(function)
        self._what = what

    def _index_key(self, sig: Any, codegen: Any) -> Any:
        """The folder's name covers the code. Numba's own key differs for every closure."""
        return sig, codegen.magic_tuple()

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            found = super().load_overload(sig, target_context)
        except Exception:  # unpickling a truncated file can raise nearly anything
            with contextlib.suppress(OSError):
                self.flush()
            found = None
        if found is None and not is_silenced():
            _announce(self._what)
        return found

    def save_overload(self, sig: Any, data: Any) -> None:
        # Numba links some recursive calls only as it compiles. Loading them would end the process.
        data.library._ensure_finalized()
        names = (variable.name for variable in data.library._final_module.global_variables)
        if any(name.startswith(RuntimeLinker.PREFIX) for name in names):
            return
        with contextlib.suppress(OSError):
            super().save_overload(sig, data)


@functools.cache
def _announce(what: str) -> None:
    print(f"azero: compiling {what}", file=sys.stderr)


def sources_digest(package: Path) -> str:
    """Of each file with compiled code, and of every file that those import, however indirectly.

    Numba alone misses an edit to a callee, or to a constant from another file.
    """
    sources = {path: path.read_bytes() for path in sorted(package.rglob("*.py"))}
    read = [path for path, source in sources.items() if _MARK.search(source)]
    for path in read:  # The list grows as it is gone through.
        for indent, module, names in _IMPORT.findall(sources[path]):
            if indent and not _MARK.search(sources[path]):
                continue  # An import inside a function makes none of the file's constants.
            stem = package.joinpath(*module.decode().split(".")[1:])
            submodules = (stem / f"{name.decode()}.py" for name in re.findall(rb"\w+", names))
            for imported in (stem.with_suffix(".py"), *submodules):
                if imported in sources and imported not in read:
                    read.append(imported)
    digest = hashlib.sha256(os.environ.get("NUMBA_BOUNDSCHECK", "").encode())
    for path in sorted(read):
        digest.update(sources[path])
    return digest.hexdigest()[:16]


@functools.cache
def _cache_folder() -> Path | None:
    root = os.environ.get("NUMBA_CACHE_DIR") or platformdirs.user_cache_dir()
    folder = Path(root, "azero", sources_digest(_PACKAGE))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return None
    return folder
