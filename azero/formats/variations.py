"""A game with all the lines that were tried in it, and what was said of each move."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from azero.games.game import Moves

MAX_MOVES = 10_000  # in all of one game's variations


@dataclass(eq=False)
class Node:
    """The position after `move`. The root has none, and its first children make the main line."""

    move: int | None = None
    comment: str = ""
    bad: bool = False  # SGF's BM
    children: dict[int, "Node"] = field(default_factory=dict, repr=False)  # by their moves

    def reach(self, moves: Iterable[int]) -> "Node":
        """The node after those moves from here. Any that are missing are added last."""
        node = self
        for move in moves:
            if move not in node.children:
                node.children[move] = Node(move)
            node = node.children[move]
        return node

    def remark(self, text: str) -> None:
        """Add to the comment, unless it says that already."""
        if text not in self.comment:
            self.comment = f"{self.comment}\n\n{text}".strip()

    def main_line(self) -> Moves:
        node, moves = self, []
        while node.children:
            move, node = next(iter(node.children.items()))
            moves.append(move)
        return tuple(moves)

    def descendants(self) -> Iterator[tuple["Node", "Node"]]:
        """Each node below this one with its parent. A line comes whole before the next."""
        waiting = [(self, child) for child in reversed(self.children.values())]
        while waiting:
            parent, node = waiting.pop()
            yield parent, node
            waiting += [(node, child) for child in reversed(node.children.values())]
