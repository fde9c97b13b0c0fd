"""What a search is allowed to spend, and what it reports."""

import numbers
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from html import escape

from azero.games.drawing import position_html
from azero.games.game import COLOURS
from azero.games.position import Position
from azero.search.branches import Branch, grow_branches
from azero.support.errors import InputError
from azero.support.text import signed

_PROVEN_VALUES = {"win": 1.0, "draw": 0.0, "loss": -1.0}
_HTML_ROWS = 6


@dataclass(frozen=True)
class Limits:
    """A search ends at the first limit it meets, and always returns a move."""

    sims: int | None = None
    seconds: float | None = None
    memory: int | None = None  # bytes for the tree and the cache
    stop: Callable[[], bool] | None = None  # polled every few milliseconds


@dataclass(frozen=True)
class Candidate:
    """One move in the tree. `value` and `proof` are for the player who makes it."""

    move: int
    prior: float | None  # None without a net
    visits: int
    value: float | None  # in [-1, 1]; None if never visited
    proof: str | None = None  # "win", "draw" or "loss"
    replies: tuple["Candidate", ...] = ()  # the few most visited, for the best few moves


# From a node of a tree to its moves, each with the node it leads to, or None if it was never tried.
Children = Callable[[int], Iterable[tuple[Candidate, int | None]]]


@dataclass(frozen=True)
class Variation:
    """One of the root's moves with the play that a tree expects after it, for the root's mover."""

    moves: tuple[int, ...]
    visits: int
    value: float | None
    proof: str | None


@dataclass(frozen=True)
class Analysis:
    """A search's result. `value`, `wdl` and `proof` are for the player to move."""

    position: Position
    move: int
    value: float = 0.0
    wdl: tuple[float, float, float] | None = None  # chances of a win, a draw and a loss
    proof: str | None = None
    simulations: int = 0
    evaluations: int = 0  # positions that the net saw
    seconds: float = 0.0
    moves: tuple[Candidate, ...] = ()  # best first
    line: tuple[int, ...] = ()  # the expected play, from `move` on
    searched: Children | None = field(default=None, compare=False, repr=False)  # the whole tree

    @cached_property
    def tree(self) -> Branch:
        return self.cut_tree(0)

    def cut_tree(self, visits: int) -> Branch:
        """The tree, without the moves that have fewer visits than that."""
        if not self.searched:
            raise InputError("this player grows no tree: use rollout or a net")
        if isinstance(visits, bool) or not isinstance(visits, numbers.Real):
            raise InputError("cut_tree takes a number of visits")
        return grow_branches(self, self.searched, visits)

    @property
    def move_value(self) -> float:
        """The chosen move's own. A net's `value` also reflects the other moves that it searched."""
        if self.proof:
            return _PROVEN_VALUES[self.proof]
        own = self.moves[0].value if self.moves and not self.position.chances else None
        return self.value if own is None else own

    def _repr_html_(self) -> str:
        """For a notebook."""
        return _html(self)


def without_proofs(analysis: Analysis) -> Analysis:
    """For a position whose rule is only a guess."""

    def unproven(moves: tuple[Candidate, ...]) -> tuple[Candidate, ...]:
        return tuple(replace(move, proof=None, replies=unproven(move.replies)) for move in moves)

    def children(node: int) -> Iterable[tuple[Candidate, int | None]]:
        assert analysis.searched
        return ((replace(move, proof=None), child) for move, child in analysis.searched(node))

    searched = children if analysis.searched else None
    return replace(analysis, proof=None, moves=unproven(analysis.moves), searched=searched)


def _html(analysis: Analysis) -> str:
    """The board, shaded by visits or else by the prior, beside the best few moves."""
    from tabulate import tabulate  # slow to import

    name, total = analysis.position.move_name, sum(each.visits for each in analysis.moves)
    shares = {
        each.move: each.visits / total if total else each.prior or 0 for each in analysis.moves
    }
    rows = [
        (
            name(each.move),
            "" if each.prior is None else f"{each.prior:.1%}",
            f"{each.visits:,}",
            each.proof or ("" if each.value is None else signed(each.value)),
        )
        for each in analysis.moves[:_HTML_ROWS]
    ]
    table = tabulate(rows, ("move", "prior", "visits", "value"), "html", disable_numparse=True)
    worth = f"a proven {analysis.proof}" if analysis.proof else signed(analysis.move_value)
    side = COLOURS[analysis.position.to_move].title()
    chosen = "Chance moves" if analysis.position.chances else name(analysis.move)
    line = " ".join(analysis.position.notation.line(analysis.line))
    board = position_html(analysis.position.game, analysis.position.moves, shares)
    return (
        '<div style="display: flex; flex-wrap: wrap; gap: 16px">'
        f"<div>{board}</div>"
        f"<div><p><b>{escape(chosen)}</b> for {side}: {worth}, after "
        f"{analysis.simulations:,} simulations</p>{table}"
        f"<p>Line: {escape(line)}</p></div></div>"
    )
