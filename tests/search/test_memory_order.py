"""On ARM a thread can see a node's index before the node. x86 cannot, so the code is read."""

import numba
import pytest

from azero.games.catalog import make_game
from azero.search import transpositions, tree
from azero.search.forest import FOR_A_CHEAP_NET, new_forest

FOREST = new_forest(
    make_game("gomoku8"), FOR_A_CHEAP_NET, trees=1, nodes=9, edges=9, batch=0, seed=0
)
TREE = tree.Tree(FOREST.heads[0], FOREST.nodes[0], FOREST.edges[0], FOREST.slots[0])


@pytest.mark.parametrize(
    ("function", "arguments", "fence"),
    [
        (tree.add_child, (TREE, 0), "fence release"),
        (tree.newest_child, (TREE.nodes[0],), "fence acquire"),
        (transpositions.register, (TREE, 0), "fence release"),
        (transpositions._find, (TREE, 0), "fence acquire"),
    ],
)
def test_an_index_that_is_read_without_a_lock_is_fenced(function, arguments, fence):
    types = tuple(map(numba.typeof, arguments))
    assert fence in numba.njit(types)(function.py_func).inspect_llvm(types)
