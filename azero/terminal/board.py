"""A position as text."""

import os
import sys
from collections.abc import Mapping

from azero.games.game import COLOURS
from azero.games.position import Position

STONES = "XO"  # Black, White
FORBIDDEN = "*"
_STONE_STYLES = ("1;31", "1;36")  # bold red and cyan show on both dark and light terminals
_DIM, _LABEL_STYLE = "2", "33"


def wants_colour() -> bool:
    """Whether to colour stdout. An old Windows console sets neither variable and shows codes."""
    terminal = os.environ.get("TERM", "dumb") != "dumb" or "WT_SESSION" in os.environ
    return terminal and sys.stdout.isatty() and not os.environ.get("NO_COLOR")


def side_name(side: int) -> str:
    """`Black (X)` or `White (O)`."""
    return f"{COLOURS[side].title()} ({STONES[side]})"


def render_board(
    position: Position, colour: bool = False, labels: Mapping[int, str] | None = None
) -> str:
    """The board with coordinates: `(X)` is the last move, and `[X]` part of the winning line.

    `labels` has one character for each of some legal moves, to put where they would be played.
    Of two for one cell, the first is shown.
    """
    game, moves = position.game, position.moves
    stones = game.view.picture(moves)
    if isinstance(stones, str):
        return stones

    def paint(text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if colour else text

    labels = dict.fromkeys(position.forbidden, FORBIDDEN) | dict(labels or {})
    marks = {game.view.cell_of(moves, move): label for move, label in reversed(labels.items())}
    last = game.view.cell_of(moves[:-1], moves[-1]) if moves else None
    cells = []
    for cell, stone in enumerate(stones):
        left, right = "[]" if cell in position.winning_line else "()" if cell == last else "  "
        if stone:
            cells.append(left + paint(STONES[stone - 1], _STONE_STYLES[stone - 1]) + right)
        else:
            cells.append(
                f" {paint(marks[cell], _LABEL_STYLE) if cell in marks else paint('.', _DIM)} "
            )

    columns = game.view.column_moves()
    headings = columns or [chr(ord("a") + x) for x in range(game.width)]
    gap, shift = (" ", "  ") if game.view.hexagonal else ("", "")
    lines = ["   " + gap.join(f"{heading:^3}" for heading in headings)]
    for y in range(game.height):
        row = gap.join(cells[y * game.width : (y + 1) * game.width])
        lines.append(f"{shift * y}{'' if columns else game.notation.row_number(y):2} {row}")
    return "\n".join(line.rstrip() for line in lines)
