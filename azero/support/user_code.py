"""A Python file with a user's game, net or player. Only a file that the user has named is run.

It can import its *neighbours*, the files beside it, but only while its code runs. So two folders
may each have a `helper.py`. A neighbour never hides an installed library, so a game may be called
`chess.py` and import `chess`.
"""

import ast
import contextlib
import ctypes
import functools
import hashlib
import os
import re
import sys
import traceback
import types
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import NamedTuple

from azero.support.errors import InputError
from azero.support.process_wide import redirected, shared
from azero.support.text import printable

MAX_BYTES = 1 << 20
_imported: dict[str, dict[str, types.ModuleType]] = defaultdict(dict)  # by folder, and then by name


class UserCode(NamedTuple):
    """It holds the text, so a worker needs no file, and an edit cannot change a run under way."""

    path: str
    source: bytes


def is_python_file(name: str) -> bool:
    return name.lower().endswith(".py")


def read_code(path: str) -> UserCode:
    file = Path(os.path.expanduser(path))
    try:
        if not file.is_file():
            raise InputError(f"there is no file {path}: name a Python file")
        if file.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is too large for a Python file: the limit is 1 MB")
        source = file.read_bytes()
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    if b"\0" in source:
        raise InputError(f"{path} is binary or UTF-16, which Python cannot read: save it as UTF-8")
    return UserCode(str(file), source)


def with_constants(code: UserCode, constants: Mapping[str, int]) -> UserCode:
    """As if the line that sets each one said so. Whatever follows from it then changes too."""
    source = code.source
    for name, value in constants.items():
        source = re.sub(rf"(?m)^{name} = \w+".encode(), f"{name} = {value}".encode(), source)
    return code._replace(source=source)


@functools.cache
def run_code(
    code: UserCode, rewrite: Callable[[ast.Module], ast.Module] = lambda module: module
) -> types.ModuleType:
    """The module's name comes from its text, so a file called `torch.py` hides nothing."""
    module = types.ModuleType(f"azero_user_{hashlib.sha256(code.source).hexdigest()[:12]}")
    module.__file__ = code.path
    sys.modules[module.__name__] = module  # where a dataclass looks for it
    with running(code):
        tree = rewrite(ast.parse(code.source, code.path))
        exec(compile(tree, code.path, "exec", dont_inherit=True), module.__dict__)
    return module


@contextlib.contextmanager
def running(code: UserCode) -> Iterator[None]:
    """Around a call of the user's code, which may import its neighbours, print, and fail."""
    with beside(code), _output_to_stderr(), _blaming(code):
        yield


def beside(code: UserCode) -> contextlib.AbstractContextManager[None]:
    """Within it, the file's neighbours can be imported."""
    return _importing_from(os.path.dirname(os.path.realpath(code.path)))


@contextlib.contextmanager
def _blaming(code: UserCode) -> Iterator[None]:
    """Turn any error into one message, with the last line of the user's that led to it."""
    try:
        yield
    except SyntaxError as error:
        is_in_a_file = os.path.isfile(error.filename or "")  # which may be a neighbour
        file = error.filename if is_in_a_file else code.path
        line = f", line {error.lineno}" if error.lineno else ""
        raise InputError(f"{file}{line}: {printable(str(error.msg))}") from None
    except (Exception, SystemExit) as error:
        place = code.path
        for frame, line_number in traceback.walk_tb(error.__traceback__):
            if frame.f_code.co_filename == code.path:
                place = f"{code.path}, line {line_number}, in {frame.f_code.co_qualname}"
        raise InputError(f"{place}: {summary(error)}") from None


def summary(error: BaseException) -> str:
    first_line = str(error).strip().partition("\n")[0][:300]
    kind = "" if isinstance(error, InputError) else f"{type(error).__name__}: "
    return printable(kind + first_line)


@shared
def _output_to_stderr() -> Iterator[None]:
    """There it cannot spoil a table or JSON. Child processes and C write to the descriptor."""
    with contextlib.ExitStack() as undo:
        _flush_stdout()
        with contextlib.suppress(OSError):  # A process may have been started without either.
            undo.enter_context(redirected(1, to=2))
        undo.callback(_flush_stdout)
        with contextlib.redirect_stdout(sys.stderr):
            yield


def _flush_stdout() -> None:
    if sys.__stdout__ and not sys.__stdout__.closed:
        with contextlib.suppress(OSError):  # azero's own next write will report it.
            sys.__stdout__.flush()
    _c_library().fflush(None)


@functools.cache
def _c_library() -> ctypes.CDLL:
    return ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None)


class _Finder(NamedTuple):
    folder: str
    names: frozenset[str]

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [self.folder]) if name in self.names else None


@shared
def _importing_from(folder: str) -> Iterator[None]:
    """`folder` is an absolute path, which a worker on another machine may lack."""
    finder = _Finder(folder, frozenset())
    with contextlib.suppress(OSError):
        finder = _Finder(folder, _neighbours(folder, os.stat(folder).st_mtime_ns))
    hidden = _take_modules(finder.names)
    sys.modules.update(_imported[folder])
    sys.meta_path.insert(0, finder)
    try:
        yield
    finally:
        sys.meta_path.remove(finder)
        _imported[folder] = _take_modules(finder.names)
        sys.modules.update(hidden)


@functools.lru_cache(maxsize=64)
def _neighbours(folder: str, changed_at: int) -> frozenset[str]:
    """Their names as modules. `changed_at` only keeps the cache fresh."""
    if folder in map(os.path.realpath, sys.path):  # Python finds them by itself.
        return frozenset()
    # The other entries are for the program that is using azero, which may have a helper.py too.
    libraries = [entry for entry in sys.path[1:] if entry not in ("", os.getcwd())]
    taken = {"azero", "__main__", *sys.stdlib_module_names}
    names = {entry.partition(".")[0] for entry in os.listdir(folder)} - taken
    return frozenset(
        name
        for name in filter(str.isidentifier, names)
        if PathFinder.find_spec(name, [folder]) and not PathFinder.find_spec(name, libraries)
    )


def _take_modules(names: frozenset[str]) -> dict[str, types.ModuleType]:
    """Remove those of them that are imported from `sys.modules`, with their submodules."""
    taken = {name: sys.modules.pop(name) for name in names if name in sys.modules}
    packages = tuple(f"{name}." for name, module in taken.items() if hasattr(module, "__path__"))
    if packages:
        inside = [name for name in list(sys.modules) if name.startswith(packages)]
        taken |= {name: sys.modules.pop(name) for name in inside}
    return taken
