"""What a user's functions may call and read, found from their code without running them."""

import dis
import enum
import hashlib
import itertools
import random
import sys
import types
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

_PLAIN_VALUES = int | float | complex | str | bytes | range | slice | np.dtype | None
_LIBRARIES = ("numpy", "numba", "math", "cmath", "operator", "builtins")


def digest_of(parts: Sequence[bytes]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(len(part).to_bytes(8) + part)
    return digest.hexdigest()[:16]


class Reached:
    """The functions that some of a module's functions may call, and the values that they read."""

    def __init__(self, module: types.ModuleType, roots: Sequence[str]) -> None:
        self.functions: list[types.FunctionType] = []
        self.values: list[bytes] = []
        self.is_ordinary = False  # whether they use what only Python can run, such as a class
        self._names = vars(module)
        for name in roots:
            self._add(getattr(module, name, None), names=(), inside=())

    def digest(self, *others: bytes) -> str:
        """Of all that Numba builds into these functions, with `others`."""
        bodies = [part for each in self.functions for part in _bytecode(each.__code__)]
        return digest_of([*self.values, *bodies, *others])

    def _add(self, value: Any, names: Sequence[str], inside: tuple[Any, ...]) -> None:
        """`names` are those that the reading function mentions, as globals or as attributes."""
        self.is_ordinary |= self._is_ordinary(value)
        value = getattr(value, "py_func", value)  # as when the user has compiled it already
        if any(value is each for each in inside):
            return
        for part in self._parts(value, names):
            self._add(part, names, (*inside, value))

    def _is_ordinary(self, value: Any) -> bool:
        if isinstance(value, types.FunctionType):
            return value.__globals__ is not self._names and not _is_of_a_library(value.__module__)
        if isinstance(value, tuple | enum.Enum | enum.EnumMeta) or hasattr(value, "_fields"):
            return False
        kind = value if isinstance(value, type) else type(value)
        return isinstance(value, dict | set | frozenset) or not _is_of_a_library(kind.__module__)

    def _parts(self, value: Any, names: Sequence[str]) -> Sequence[Any]:
        """Note the value itself, and return the values that it holds."""
        if isinstance(value, types.FunctionType):
            is_standard = (value.__module__ or "").partition(".")[0] in sys.stdlib_module_names
            if not (value in self.functions or is_standard or _is_of_a_library(value.__module__)):
                self._add_function(value)
        elif isinstance(value, types.ModuleType):
            if not _is_of_a_library(value.__name__):
                return [vars(value)[name] for name in names if name in vars(value)]
        elif isinstance(value, enum.EnumMeta):
            return [[member.name, member.value] for member in value]  # type: ignore[var-annotated]
        elif isinstance(value, enum.Enum):
            return [value.value]
        elif isinstance(value, type):
            self.values.append(repr((value.__name__, getattr(value, "_fields", ()))).encode())
        elif isinstance(value, np.ndarray | np.generic) and not value.dtype.hasobject:
            self.values += [repr((value.dtype.descr, value.shape)).encode(), value.tobytes()]
        elif isinstance(value, tuple | list):
            self.values.append(repr((len(value), getattr(value, "_fields", ()))).encode())
            return value
        elif isinstance(value, _PLAIN_VALUES):
            self.values.append(repr(value).encode())
        return ()

    def _add_function(self, function: types.FunctionType) -> None:
        self.functions.append(function)
        names = sorted(set(names_in(function.__code__)))
        read = [function.__globals__[name] for name in names if name in function.__globals__]
        enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
        for value in (*read, *enclosed, *(function.__defaults__ or ())):
            self._add(value, names, inside=())


def _is_of_a_library(module_name: str | None) -> bool:
    return (module_name or "").partition(".")[0] in _LIBRARIES


def names_in(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from names_in(constant)


def _bytecode(code: types.CodeType) -> Iterator[bytes]:
    yield code.co_code + repr(code.co_names).encode()
    for constant in code.co_consts:
        is_code = isinstance(constant, types.CodeType)
        yield from _bytecode(constant) if is_code else [repr(constant).encode()]


def lines_that_draw(code: types.CodeType, names: dict[str, object]) -> Iterator[int | None]:
    steps = (step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG")
    for step, following in itertools.pairwise(steps):
        if isinstance(step.argval, types.CodeType):
            yield from lines_that_draw(step.argval, names)
        elif step.opname == "LOAD_GLOBAL":
            value = names.get(step.argval)
            if _is_generator(value) or (value is np and following.argval == "random"):
                yield step.positions and step.positions.lineno


def _is_generator(value: object) -> bool:
    """Of random numbers: a module, an object, or a method such as `randint`."""
    kinds = (random.Random, np.random.RandomState, np.random.Generator)
    is_module = value is random or value is np.random
    return is_module or isinstance(getattr(value, "__self__", value), kinds)
