"""The selection rule, which both compiled searches take as an argument, as `plain.py` does.

A rule is a NamedTuple of its constants. Its type decides, as a search compiles, which `select` that
search calls: `Ucb1` in `uct.py` serves rollout MCTS, and `Puct` in `puct.py` the neural search.
A user's `score` becomes such a rule in `own/`.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from azero.jit.compiled import inlined, interface

Rule: TypeAlias = Any


@interface
def select(rule: Rule, tree: Any, parent: int) -> Any:
    """The child of the node `parent` that a simulation should visit next."""


@interface
def learn(rule: Rule, tree: Any, path: NDArray[np.int32], value: float) -> None:
    """After a backup, update whatever further statistics the rule keeps.

    `value` is that of the path's last node, for the player to move there.
    """


@inlined
def first_highest(scores: NDArray[Any], count: int) -> int:
    """The index of the highest of the first `count` scores, which are all finite."""
    best = scores[0]
    for index in range(count):
        best = scores[index] if scores[index] > best else best
    chosen = count
    for index in range(count):  # no early exit, so that this loop is vectorised too
        chosen = min(chosen, index if scores[index] == best else count)
    return chosen
