"""The files that a user's Python file imports from beside it: its *neighbours*.

They can be imported only while its code runs, so two folders may each have a `helper.py`. A
neighbour never hides an installed library, so a game may be called `chess.py` and import `chess`.
"""

import ast
import contextlib
import functools
import os
import re
import sys
import threading
import types
from collections.abc import Iterator, Sequence
from importlib.abc import SourceLoader
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import resolve_name, spec_from_loader
from pathlib import Path
from typing import NamedTuple

from azero.support.errors import InputError

PACKAGE = "azero_beside"  # the file's folder, as a relative import sees it
_MOST_BYTES = 16 << 20
_LOOKS_ABOVE = re.compile(rb"sys\.path\.(append|insert)|^\s*from \.", re.MULTILINE)


class Neighbour(NamedTuple):
    name: str  # as a module
    path: str
    source: bytes


def imported_neighbours(path: str, source: bytes) -> tuple[Neighbour, ...]:
    """Every one that the file's import statements reach, however indirectly.

    The folder above counts too, if the file is part of a package or changes `sys.path`.
    """
    folder = Path(path).resolve().parent
    looks_above = (folder / "__init__.py").exists() or _LOOKS_ABOVE.search(source)
    roots = [folder, folder.parent] if looks_above else [folder]
    found: dict[str, Neighbour] = {}
    wanted = list(_imports(source, PACKAGE))
    for name in wanted:  # The list grows as it is gone through.
        if name in found or not (file := _locate(name, roots, found)):
            continue
        # The folder's own `__init__.py` is left out, since it may well import the file itself.
        text = file.read_bytes() if file.is_file() and name != PACKAGE else b""
        found[name] = Neighbour(name, str(file), text)
        if sum(len(each.source) for each in found.values()) > _MOST_BYTES:
            raise InputError(f"{path} imports more than the limit of 16 MB from beside it")
        wanted += _imports(text, name if file.stem == "__init__" else name.rpartition(".")[0])
    return tuple(found.values())


def _imports(source: bytes, package: str) -> Iterator[str]:
    """Whatever may be a module that it imports. A package comes before its contents."""
    names = []
    with contextlib.suppress(SyntaxError, ValueError, ImportError):  # Running it will say so.
        for node in ast.walk(ast.parse(source)):
            if isinstance(node, ast.Import):
                names += [each.name for each in node.names]
            elif isinstance(node, ast.ImportFrom):
                base = resolve_name("." * node.level + (node.module or ""), package)
                names += [f"{base}.{each.name}" for each in node.names]
    for parts in (name.split(".") for name in names):
        yield from (".".join(parts[:count]) for count in range(1, len(parts) + 1))


def _locate(name: str, roots: Sequence[Path], found: dict[str, Neighbour]) -> Path | None:
    """A package is located by its `__init__.py`, even if it has none."""
    package, _, last = name.rpartition(".")
    if name == PACKAGE:
        return roots[0] / "__init__.py"
    if package in found and found[package].path.endswith("__init__.py"):
        roots = [Path(found[package].path).parent]
    elif package or _is_taken(name, list(map(str, roots))):
        return None
    for root in roots:
        for file in (root / last / "__init__.py", root / f"{last}.py"):
            if file.is_file():
                return file
    return next((root / last / "__init__.py" for root in roots if (root / last).is_dir()), None)


def _is_taken(name: str, folders: Sequence[str]) -> bool:
    # The others are for the program that is using azero, which may have a helper.py too.
    others = (os.getcwd(), *folders)
    libraries = [each for each in sys.path[1:] if os.path.isabs(each) and each not in others]
    is_ours = name in ("azero", "__main__") or name in sys.stdlib_module_names
    return is_ours or PathFinder.find_spec(name, libraries) is not None


class Neighbourhood:
    """A context in which the neighbours can be imported. It is quick, and threads may share it.

    Those that are `carried` come from memory. Any others come from the `folder`, which a worker on
    another machine may lack.
    """

    def __init__(self, folder: str | None, carried: Sequence[Neighbour]) -> None:
        self._folder, self._carried = folder, {each.name: each for each in carried}
        self._names: frozenset[str] = frozenset()  # of the top-level modules
        self._asked: set[str] = set()  # the modules and submodules that have been imported
        self._own: dict[str, types.ModuleType] = {}
        self._hidden: dict[str, types.ModuleType] = {}
        self._lock, self._inside = threading.Lock(), 0

    def refreshed(self) -> "Neighbourhood":
        """Look for files that have appeared in the folder."""
        self._names = frozenset(name for name in self._carried if "." not in name)
        if self._folder:
            with contextlib.suppress(OSError):
                self._names |= _modules_in(self._folder, os.stat(self._folder).st_mtime_ns)
        return self

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        if name.partition(".")[0] not in self._names:
            return None
        self._asked.add(name)
        if name in self._carried:
            return spec_from_loader(name, _FromMemory(self._carried[name]))
        return None if "." in name else PathFinder.find_spec(name, [str(self._folder)])

    def __enter__(self) -> None:
        with self._lock:
            self._inside += 1
            if self._inside == 1:
                if sys.modules.keys() & self._names:
                    clashes = [n for n in list(sys.modules) if n.partition(".")[0] in self._names]
                    self._hidden = {name: sys.modules.pop(name) for name in clashes}
                sys.modules.update(self._own)
                sys.meta_path.insert(0, self)

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                sys.meta_path.remove(self)
                for name in sys.modules.keys() & self._asked:
                    self._own[name] = sys.modules.pop(name)
                sys.modules.update(self._hidden)
                self._hidden.clear()


class _FromMemory(SourceLoader):
    def __init__(self, neighbour: Neighbour) -> None:
        self._neighbour = neighbour

    def get_filename(self, fullname: str) -> str:
        return self._neighbour.path

    def get_data(self, path: str) -> bytes:
        return self._neighbour.source if path == self._neighbour.path else Path(path).read_bytes()


@functools.lru_cache(maxsize=64)
def _modules_in(folder: str, changed_at: int) -> frozenset[str]:
    """`changed_at` only keeps the cache fresh."""
    if folder in map(os.path.realpath, sys.path):  # Python finds them by itself.
        return frozenset()
    names = filter(str.isidentifier, {entry.partition(".")[0] for entry in os.listdir(folder)})
    found = (name for name in names if PathFinder.find_spec(name, [folder]))
    return frozenset(name for name in found if not _is_taken(name, [folder]))
