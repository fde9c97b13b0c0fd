"""A Python file with a user's game, net, player or search. Only a file that they name is run."""

import ast
import contextlib
import ctypes
import functools
import hashlib
import os
import sys
import threading
import traceback
import types
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from azero.support.constants import Value, set_constants
from azero.support.errors import InputError
from azero.support.neighbours import PACKAGE, Neighbour, Neighbourhood, imported_neighbours
from azero.support.process_wide import redirected, shared
from azero.support.text import printable

MAX_BYTES = 1 << 20
_Result = TypeVar("_Result")


class UserCode(NamedTuple):
    """It holds the text, so a worker needs no file, and an edit cannot change a run under way."""

    path: str
    source: bytes
    neighbours: tuple[Neighbour, ...] = ()  # Those that are not here are read from its folder.
    options: tuple[tuple[str, Value], ...] = ()  # in place of its own constants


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


def with_neighbours(code: UserCode) -> UserCode:
    try:
        return code._replace(neighbours=imported_neighbours(code.path, code.source))
    except OSError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from None


@functools.cache
def run_code(
    code: UserCode, rewrite: Callable[[ast.Module], ast.Module] = lambda module: module
) -> types.ModuleType:
    """The module's name comes from its text, so a file called `torch.py` hides nothing."""
    digest = hashlib.sha256(repr((code.source, code.neighbours, code.options)).encode())
    module = types.ModuleType(f"azero_user_{digest.hexdigest()[:12]}")
    module.__file__, module.__package__ = code.path, PACKAGE
    sys.modules[module.__name__] = module  # where a dataclass and pickle look for it
    with running(code):
        tree = rewrite(set_constants(ast.parse(code.source, code.path), dict(code.options)))
        exec(compile(tree, code.path, "exec", dont_inherit=True), module.__dict__)
    return module


@contextlib.contextmanager
def running(code: UserCode) -> Iterator[None]:
    """Around a call of the user's code, which may import its neighbours, print, and fail."""
    with beside(code), _output_to_stderr():
        try:
            yield
        except (Exception, SystemExit) as error:
            raise InputError(blame(code, error)) from None


class QuickCalls:
    """As `running`, but quick enough for every simulation. `fault` makes the error to raise."""

    def __init__(self, code: UserCode, fault: Callable[[str], Exception]) -> None:
        self._code, self._fault, self._neighbours = code, fault, beside(code)
        self._lock = threading.RLock()  # The user's code need not be safe for threads.

    def run(self, function: Callable[..., _Result], *arguments: Any) -> _Result:
        with self._lock, self._neighbours:
            stdout, sys.stdout = sys.stdout, sys.stderr
            try:
                return function(*arguments)
            except (Exception, SystemExit) as error:
                raise self._fault(blame(self._code, error)) from None
            finally:
                if stdout is not sys.stderr:  # Otherwise another thread has it to put back.
                    sys.stdout = stdout


def beside(code: UserCode) -> Neighbourhood:
    """Within it, the file's neighbours can be imported."""
    folder = os.path.dirname(os.path.realpath(code.path)) if code.source else None
    return _neighbourhood(folder, code.neighbours).refreshed()


_neighbourhood = functools.cache(Neighbourhood)


def blame(code: UserCode, error: BaseException) -> str:
    """Any error as one message, with the last line of the user's that led to it."""
    if isinstance(error, SyntaxError):
        is_in_a_file = os.path.isfile(error.filename or "")  # which may be a neighbour
        file = error.filename if is_in_a_file else code.path
        line = f", line {error.lineno}" if error.lineno else ""
        return f"{file}{line}: {printable(str(error.msg))}"
    place, files = code.path, {code.path, *(each.path for each in code.neighbours)}
    for frame, line_number in traceback.walk_tb(error.__traceback__):
        if (file := frame.f_code.co_filename) in files:
            place = f"{file}, line {line_number}, in {frame.f_code.co_qualname}"
    return f"{place}: {summary(error)}"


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
