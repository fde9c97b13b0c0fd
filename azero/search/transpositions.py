"""A transposition is a position that two orders of moves reach. They then share one subtree.

`Tree.slots` finds a position's node by its hash. `tree.py` says how the later node points to it.
"""

from azero.games.proof import UNPROVEN
from azero.jit.atomics import acquire_fence, lock, release_fence, unlock
from azero.jit.compiled import compiled
from azero.search.tree import NO_NODE, ROOT, TRANSPOSED, Tree, reset


@compiled
def register(tree: Tree, index: int) -> None:
    """Enter this node in the transposition table."""
    if len(tree.slots):
        release_fence()
        tree.slots[tree.nodes[index].key & (len(tree.slots) - 1)] = index


@compiled
def _find(tree: Tree, key: int) -> int:
    if len(tree.slots) == 0:
        return NO_NODE
    index = tree.slots[key & (len(tree.slots) - 1)]
    acquire_fence()
    return index if index != NO_NODE and tree.nodes[index].key == key else NO_NODE


@compiled
def link_transposition(tree: Tree, leaf: int) -> bool:
    """If another node holds the leaf's position already, point the leaf to it."""
    node = tree.nodes[leaf]
    earlier = _find(tree, node.key)
    if earlier == NO_NODE or leaf == ROOT or node.visits > 0:
        return False
    lock(node)
    if node.proof == UNPROVEN:
        node.position, node.state = earlier, TRANSPOSED
    unlock(node)
    return True


@compiled
def replant(tree: Tree, key: int) -> None:
    """Reuse the tree for the next position, whose hash is `key`.

    The root starts afresh, and its children find their old subtrees in the transposition table.
    """
    reset(tree.nodes[ROOT], ROOT)
    tree.nodes[ROOT].key = key
