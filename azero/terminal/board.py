"""A position as text."""

import os
import sys
from collections.abc import Mapping

from azero.games.game import COLOURS
from azero.games.position import Position
from azero.study.steps import before_rolls

STONES = "XO"  # Black, White
FORBIDDEN = "*"
_STONE_STYLES = ("1;31", "1;36")  # bold red and cyan show on both dark and light terminals
_DIM, _MARK_STYLE = "2", "33"


def wants_colour() -> bool:
    """Whether to colour stdout. An old Windows console sets neither variable and shows codes."""
    terminal = os.environ.get("TERM", "dumb") != "dumb" or "WT_SESSION" in os.environ
    return terminal and sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def side_name(side: int) -> str:
    """`Black (X)` or `White (O)`."""
    return f"{COLOURS[side].title()} ({STONES[side]})"


def render_board(
    position: Position, colour: bool = False, marks: Mapping[int, str] | None = None
) -> str:
    """The board with coordinates: `(X)` is the last move, and `[X]` part of the winning line.

    A stone's label follows it, as in `X3`.
    `marks` has one character for each of some legal moves, to put where they would be played.
    Of two for one cell, the first is shown.
    """
    game, moves = position.game, position.moves
    stones = game.view.picture(moves)
    if isinstance(stones, str):
        return stones

    def paint(text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if colour else text

    marks = dict.fromkeys(position.forbidden, FORBIDDEN) | dict(marks or {})
    marked = {game.view.cell_of(moves, move): mark for move, mark in reversed(marks.items())}
    chosen = before_rolls(position).moves
    last = game.view.cell_of(chosen[:-1], chosen[-1]) if chosen else None
    labels = game.view.labels(moves) or [""] * game.cells
    room = max(map(len, labels))
    cells = []
    for cell, stone in enumerate(stones):
        left, right = "[]" if cell in position.winning_line else "()" if cell == last else "  "
        if stone:
            text = paint(STONES[stone - 1] + labels[cell], _STONE_STYLES[stone - 1])
            cells.append(left + text + right + " " * (room - len(labels[cell])))
        else:
            text = paint(marked[cell], _MARK_STYLE) if cell in marked else paint(".", _DIM)
            cells.append(f" {text} {' ' * room}")

    columns = game.view.column_moves()
    headings = columns or [chr(ord("a") + x) for x in range(game.width)]
    gap, shift = (" ", " " * (2 + room // 2)) if game.view.hexagonal else ("", "")
    lines = ["   " + gap.join(f"{heading:^3}{' ' * room}" for heading in headings)]
    for y in range(game.height):
        row = gap.join(cells[y * game.width : (y + 1) * game.width])
        lines.append(f"{shift * y}{'' if columns else game.notation.row_number(y):2} {row}")
    return "\n".join(line.rstrip() for line in lines)
