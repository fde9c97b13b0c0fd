"""Digests of what a game's file computes, which change if its rules could have.

A file may take its constants from anywhere, such as another file. So its text is not enough: the
values that its functions read are followed too.
"""

import ast
import contextlib
import enum
import hashlib
import sys
import types
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from azero.support.constants import constants_of, set_constants
from azero.support.user_code import UserCode

RULES = ("legal_moves", "play", "outcome", "observe", "threat_planes")
_FOR_PEOPLE = ("draw", "board", "stone_labels", "winning_cells", "display", "__str__", "__repr__")
_SETTINGS = ("MOVES", "EXTRA_TURNS")
_PLAIN_VALUES = int | float | complex | str | bytes | range | slice | np.dtype | None
_LIBRARIES = ("numpy", "numba", "math", "cmath", "operator", "builtins")


def digest_of_rules(code: UserCode, module: types.ModuleType) -> str:
    """Comments, docstrings, layout and the functions that the rules never call leave it alone."""
    reached = _Reached(module, _rules_of(module))
    if reached.is_ordinary:
        return digest_of_text(code)
    own = {each.__name__ for each in reached.functions if each.__globals__ is vars(module)}
    texts = []
    for function in ast.parse(code.source).body:
        if isinstance(function, ast.FunctionDef) and function.name in own:
            body = function.body[bool(ast.get_docstring(function, clean=False)) :]
            arguments = ", ".join(argument.arg for argument in function.args.args)
            texts.append("\n".join([f"{function.name}({arguments})", *map(ast.unparse, body)]))
    return _digest([*(text.encode() for text in sorted(texts)), *reached.values])


def digest_of_text(code: UserCode) -> str:
    """For ordinary Python, whose calls cannot be followed: of the whole file and its neighbours.

    Comments, docstrings, layout and the functions that draw a position leave it alone.
    """
    trees = [set_constants(ast.parse(code.source), dict(code.options))]
    arguments = [each for each in code.options if each[0] not in constants_of(trees[0])]
    for neighbour in sorted(code.neighbours):
        with contextlib.suppress(SyntaxError, ValueError):  # Then it is never imported.
            trees.append(ast.parse(neighbour.source))
    for node in (node for tree in trees for node in ast.walk(tree)):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = list(filter(_may_matter, node.body))
    return _digest([*(ast.unparse(tree).encode() for tree in trees), repr(arguments).encode()])


def _may_matter(line: ast.stmt) -> bool:
    if isinstance(line, ast.FunctionDef):
        return line.name not in _FOR_PEOPLE or _is_decorated(line)
    is_docstring = isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant)
    return not (is_docstring or ast.unparse(line).startswith("COMPILE = "))


def _is_decorated(function: ast.FunctionDef) -> bool:
    """As a property called `board` is, which the rules may well read."""
    return any(ast.unparse(each) != "staticmethod" for each in function.decorator_list)


def _rules_of(module: types.ModuleType) -> tuple[str, ...]:
    return (*RULES, "chances") if callable(getattr(module, "chances", None)) else RULES


def digest_of_compiled(code: UserCode, module: types.ModuleType, *others: bytes) -> str:
    """Of all that Numba builds into the compiled file, with `others`."""
    reached = _Reached(module, (*_rules_of(module), "tactics"))
    bodies = [part for each in reached.functions for part in _bytecode(each.__code__)]
    return _digest([code.source, *reached.values, *bodies, *others])


def functions_of_rules(module: types.ModuleType) -> list[types.FunctionType]:
    """The rules, and every function of the user's that they may call."""
    return _Reached(module, _rules_of(module)).functions


def digests_by_name(module: types.ModuleType) -> dict[str, str]:
    """Of each part of a game. The constants come first, since the others follow from them."""
    module_names = vars(module)
    functions = _Reached(module, (*_rules_of(module), "tactics")).functions
    read = {name for each in functions for name in _names(each.__code__)} & module_names.keys()
    names = [*sorted(read, key=lambda name: (callable(module_names[name]), name)), *_SETTINGS]
    return {name: _digest(_Reached(module, [name]).values) for name in (*names, *RULES)}


def _digest(parts: Sequence[bytes]) -> str:
    digest = hashlib.sha256()
    for part in parts:
        digest.update(len(part).to_bytes(8) + part)
    return digest.hexdigest()[:16]


class _Reached:
    """The functions that some of a module's functions may call, and the values that they read."""

    def __init__(self, module: types.ModuleType, roots: Sequence[str]) -> None:
        self.functions: list[types.FunctionType] = []
        self.values: list[bytes] = []
        self.is_ordinary = False  # whether they use what only Python can run, such as a class
        self._names = vars(module)
        for name in roots:
            self._add(getattr(module, name, None), names=(), inside=())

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
        names = sorted(set(_names(function.__code__)))
        read = [function.__globals__[name] for name in names if name in function.__globals__]
        enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
        for value in (*read, *enclosed, *(function.__defaults__ or ())):
            self._add(value, names, inside=())


def _is_of_a_library(module_name: str | None) -> bool:
    return (module_name or "").partition(".")[0] in _LIBRARIES


def _names(code: types.CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _names(constant)


def _bytecode(code: types.CodeType) -> Iterator[bytes]:
    yield code.co_code + repr(code.co_names).encode()
    for constant in code.co_consts:
        is_code = isinstance(constant, types.CodeType)
        yield from _bytecode(constant) if is_code else [repr(constant).encode()]
