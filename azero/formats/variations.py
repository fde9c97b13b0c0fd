"""A game with all the lines that were tried in it, and what was said of each move."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from azero.games.game import Moves

MAX_MOVES = 10_000  # in all of one game's variations
MISTAKE, MISSED_WIN = "mistake", "missed win"
# A review's verdict is stored as a paragraph of the move's comment, where any program shows it.
VERDICT = re.compile(
    r"\s*(?:Mistake: (?:Black|White)'s value falls from \S+ to \S+"
    r"|Missed win: (?:Black|White) could have won by force)\."
)


class Review(NamedTuple):
    """What azero found wrong with a move. A later review replaces it."""

    verdict: str  # a sentence that `VERDICT` matches
    better: Moves = ()  # the line to play in the move's place

    @property
    def mark(self) -> str:
        return MISSED_WIN if self.verdict.startswith("Missed") else MISTAKE


@dataclass(eq=False)
class Node:
    """The position after `move`. The root has none."""

    move: int | None = None
    comment: str = ""
    bad: int = 0  # the record's own mark, as SGF's BM: 1 for a bad move, 2 for a very bad one
    review: Review | None = None
    children: dict[int, "Node"] = field(default_factory=dict, repr=False)  # by their moves

    @property
    def notes(self) -> tuple[str, int, Review | None]:
        return self.comment, self.bad, self.review

    def reach(self, moves: Iterable[int]) -> "Node":
        """The node after those moves from here. Any that are missing are added last."""
        node = self
        for move in moves:
            if move not in node.children:
                node.children[move] = Node(move)
            node = node.children[move]
        return node

    def walk(self) -> Iterator[tuple[Moves, "Node"]]:
        """This node and all below it, each with its moves from here, line by line."""
        waiting: list[tuple[Moves, Node]] = [((), self)]
        while waiting:
            moves, node = waiting.pop()
            yield moves, node
            waiting += [((*moves, move), child) for move, child in reversed(node.children.items())]


def add_comments(comments: Iterable[tuple[Node, str]]) -> None:
    """A file may come back to a position. Each different text becomes a paragraph."""
    paragraphs: dict[Node, list[str]] = {}
    for node, text in comments:
        paragraphs.setdefault(node, [node.comment]).append(text)
    for node, texts in paragraphs.items():
        node.comment = "\n\n".join(filter(None, dict.fromkeys(texts)))
