"""The selection rule, which both compiled searches take as an argument, as `plain.py` does.

A rule is a NamedTuple of its constants. Its type decides, as a search compiles, which `select` that
search calls: `Ucb1` in `uct.py` serves rollout MCTS, and `Puct` in `puct.py` the neural search.
"""

from typing import Any, TypeAlias

from azero.jit.compiled import interface

Rule: TypeAlias = Any


@interface
def select(rule: Rule, tree: Any, parent: int) -> Any:
    """The child of the node `parent` that a simulation should visit next."""
