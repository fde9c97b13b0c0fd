"""A search's tree as plain objects, for people and for other programs.

Where a position is symmetric, moves that are mirror images share one branch, and so do their trees.
"""

import json
import statistics
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.games.game import COLOURS
from azero.games.position import Position
from azero.games.snapshots import own_symmetries
from azero.support.errors import InputError
from azero.support.text import printable, signed

if TYPE_CHECKING:
    from azero.search.analysis import Analysis, Candidate, Children

MAX_BRANCHES, MAX_DEPTH = 200_000, 200
_ROOT = 0  # in both searches' trees
_HTML_CHILDREN, _HTML_DEPTH = 8, 4


@dataclass(frozen=True)
class Branch:
    """A move, and the search below it. `value` and `proof` are for `player`, who makes the move.

    The root has no move, and its `player` is the one to move.
    """

    move: int | None
    name: str
    player: str
    visits: int
    value: float | None
    proof: str | None = None
    prior: float | None = None  # with that of its mirror images
    chance: float | None = None  # its probability, if it is a roll
    mirrors: tuple[str, ...] = ()  # the other moves that it stands for
    transposition: bool = False  # If so, another branch shows what follows this position.
    children: tuple["Branch", ...] = field(default=(), repr=False)  # the most visited first

    def to_json(self) -> str:
        return json.dumps(self._facts())

    def to_dot(self) -> str:
        """For Graphviz."""
        style = 'node [shape=box, style="rounded,filled", fontname="Helvetica", fontsize=11]'
        lines = ["digraph tree {", "rankdir=LR", style, *self._dot_lines("n", self.visits), "}\n"]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        """For a notebook: the top of the tree, in which each branch opens on a click."""
        return self._html(0)

    def _facts(self) -> dict[str, Any]:
        return vars(self) | {"children": [child._facts() for child in self.children]}

    def _labels(self) -> list[str]:
        name = " = ".join([self.name, *self.mirrors])
        value = self.proof or (None if self.value is None else signed(self.value))
        shown = {
            "n": f"{self.visits:,}",
            "Q": value,
            "P": None if self.prior is None else f"{self.prior:.1%}",
        }
        return [
            printable(name if self.chance is None else f"[{name}] {self.chance:.1%}"),
            ", ".join(f"{key} {text}" for key, text in shown.items() if text),
            *["a transposition"] * self.transposition,
        ]

    def _dot_lines(self, node: str, all_visits: int) -> Iterator[str]:
        texts = (escape(text, quote=False) for text in self._labels())  # Graphviz reads entities.
        label = r"\n".join(text.replace("\\", r"\\").replace('"', r"\"") for text in texts)
        fill, ink = ("#333333", "white") if self.player == "black" else ("white", "black")
        fill, ink = ("#dbe7f6", "black") if self.move is None else (fill, ink)
        yield f'{node} [label="{label}", fillcolor="{fill}", fontcolor="{ink}"]'
        for number, child in enumerate(self.children):
            width = 0.5 + 5 * child.visits / max(all_visits, 1)
            yield f"{node} -> {node}_{number} [penwidth={width:.1f}, arrowhead=none]"
            yield from child._dot_lines(f"{node}_{number}", all_visits)

    def _html(self, depth: int) -> str:
        name, *figures = map(escape, self._labels())
        text = f"{self.player.title()} <b>{name}</b>: {', '.join(figures)}"
        if not self.children or depth == _HTML_DEPTH:
            return f'<div style="margin-left: 2.1em">{text}</div>'
        inner = [child._html(depth + 1) for child in self.children[:_HTML_CHILDREN]]
        if more := len(self.children) - len(inner):
            inner.append(f'<div style="margin-left: 2.1em">and {more} more</div>')
        start = f'<details style="margin-left: 1em"{" open" * (depth == 0)}>'
        return f"{start}<summary>{text}</summary>{''.join(inner)}</details>"


class _Image(NamedTuple):
    """A node of the search's own tree, which holds a branch's position or a mirror image of it."""

    node: int
    turned: NDArray[np.int16]  # [actions]: what each of its moves is in the branch's position


class _Group(NamedTuple):
    """The candidates that one branch stands for."""

    candidates: list["Candidate"]
    images: list[_Image]


def grow_branches(analysis: "Analysis", children: "Children", fewest_visits: int) -> Branch:
    position = analysis.position
    root = _Image(_ROOT, np.arange(position.game.actions, dtype=np.int16))
    below = _Grower(children, fewest_visits).below(position, [root], 0)
    visits = sum(candidate.visits for candidate, _ in children(_ROOT))
    player = COLOURS[position.to_move]
    return Branch(
        None, str(position), player, visits, analysis.value, analysis.proof, children=below
    )


class _Grower:
    def __init__(self, children: "Children", fewest_visits: int) -> None:
        self._children, self._fewest_visits = children, fewest_visits
        self._shown: set[int] = set()  # the nodes whose children have a place already
        self._count = 0

    def below(self, position: Position, images: Sequence[_Image], depth: int) -> tuple[Branch, ...]:
        self._shown.update(image.node for image in images)
        moves = [(image, *pair) for image in images for pair in self._children(image.node)]
        moves = [each for each in moves if each[1].visits or each[1].proof]
        if not moves:
            return ()
        mirrors, legal = own_symmetries(position.game, position.moves)
        groups: dict[int, _Group] = {}
        for image, candidate, node in sorted(moves, key=lambda each: -each[1].visits):
            if not legal[move := image.turned[candidate.move]]:  # The game's symmetries are wrong.
                continue
            turn = next((each for each in mirrors if each[move] in groups), mirrors[0])
            group = groups.setdefault(int(turn[move]), _Group([], []))
            group.candidates.append(candidate)
            if node is not None:
                group.images.append(_Image(node, turn[image.turned]))
        visits = {move: sum(each.visits for each in groups[move].candidates) for move in groups}
        return tuple(
            self._branch(position, move, groups[move], mirrors, depth + 1)
            for move in sorted(groups, key=lambda move: -visits[move])
            if visits[move] >= self._fewest_visits
        )

    def _branch(
        self, position: Position, move: int, group: _Group, mirrors: NDArray[np.int16], depth: int
    ) -> Branch:
        self._count += 1
        if self._count > MAX_BRANCHES or depth > MAX_DEPTH:
            raise InputError(
                f"the tree is beyond the limit of {MAX_BRANCHES:,} moves, or of {MAX_DEPTH} in a "
                "line: cut it at more visits, with --tree-visits or cut_tree"
            )
        candidates, odds = group.candidates, position.chances
        alike = sorted({*mirrors[:, move].tolist()} - {move})
        proven = next((each for each in candidates if each.proof), None)
        visits = sum(each.visits for each in candidates)
        total = sum(each.visits * (each.value or 0) for each in candidates)
        priors = [each.prior for each in candidates if each.prior is not None and not odds]
        new = {image.node: image for image in group.images if image.node not in self._shown}
        after = Position(position.game, (*position.moves, move))
        return Branch(
            move,
            position.move_name(move),
            COLOURS[position.to_move],
            visits,
            proven.value if proven else total / visits,
            proven.proof if proven else None,
            statistics.fmean(priors) * (1 + len(alike)) if priors else None,
            sum(odds[each] for each in (move, *alike)) if odds else None,
            tuple(map(position.move_name, alike)),
            bool(group.images and not new),
            self.below(after, list(new.values()), depth),
        )
