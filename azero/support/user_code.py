"""A Python file with a user's net or game. Only a file that the user has named is ever run."""

import ast
import contextlib
import functools
import hashlib
import os
import sys
import traceback
import types
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from azero.support.errors import InputError

MAX_BYTES = 1 << 20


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


@functools.cache
def run_code(
    code: UserCode, rewrite: Callable[[ast.Module], ast.Module] = lambda module: module
) -> types.ModuleType:
    """The module's name comes from its text, so a file called `torch.py` hides nothing."""
    module = types.ModuleType(f"azero_user_{hashlib.sha256(code.source).hexdigest()[:12]}")
    module.__file__ = code.path
    sys.modules[module.__name__] = module  # where a dataclass looks for it
    with blaming(code):
        tree = rewrite(ast.parse(code.source, code.path))
        exec(compile(tree, code.path, "exec", dont_inherit=True), module.__dict__)
    return module


@contextlib.contextmanager
def blaming(code: UserCode) -> Iterator[None]:
    """Turn any error into one message, with the last line of the user's that led to it."""
    try:
        yield
    except SyntaxError as error:
        line = f", line {error.lineno}" if error.lineno else ""
        raise InputError(f"{code.path}{line}: {error.msg}") from None
    except (Exception, SystemExit) as error:
        place = code.path
        for frame, line_number in traceback.walk_tb(error.__traceback__):
            if frame.f_code.co_filename == code.path:
                place = f"{code.path}, line {line_number}, in {frame.f_code.co_qualname}"
        raise InputError(f"{place}: {summary(error)}") from None


def summary(error: BaseException) -> str:
    first_line = str(error).strip().partition("\n")[0][:300]
    return first_line if isinstance(error, InputError) else f"{type(error).__name__}: {first_line}"
