"""Lets a user's file import the files beside it.

They can be imported only while its code runs, so two folders may each have a `helper.py`. A
neighbour never hides an installed library, so a game may be called `chess.py` and import `chess`.
"""

import contextlib
import functools
import os
import sys
from collections import defaultdict
from collections.abc import Iterator
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import NamedTuple

_imported: dict[str, dict[str, ModuleType]] = defaultdict(dict)  # by folder, and then by name


class _Finder(NamedTuple):
    folder: str
    names: frozenset[str]

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [self.folder]) if name in self.names else None


@contextlib.contextmanager
def importing_from(folder: str) -> Iterator[None]:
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


def _take_modules(names: frozenset[str]) -> dict[str, ModuleType]:
    """Remove those of them that are imported from `sys.modules`, with their submodules."""
    taken = {name: sys.modules.pop(name) for name in names if name in sys.modules}
    packages = tuple(f"{name}." for name, module in taken.items() if hasattr(module, "__path__"))
    if packages:
        inside = [name for name in list(sys.modules) if name.startswith(packages)]
        taken |= {name: sys.modules.pop(name) for name in inside}
    return taken
