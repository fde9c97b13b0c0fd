"""A position as text."""

import os
from collections.abc import Mapping
from typing import TextIO

from azero.games.game import COLOURS
from azero.games.position import Position

STONES = "XO"  # Black, White
_STONE_STYLES = ("1;31", "1;36")  # bold red and cyan show on both dark and light terminals
_DIM, _LABEL_STYLE = "2", "33"


def wants_colour(stream: TextIO) -> bool:
    """Whether to colour `stream`. An old Windows console sets neither variable and shows codes."""
    terminal = os.environ.get("TERM", "dumb") != "dumb" or "WT_SESSION" in os.environ
    return terminal and stream.isatty() and not os.environ.get("NO_COLOR")


def side_name(side: int) -> str:
    """`Black (X)` or `White (O)`."""
    return f"{COLOURS[side].title()} ({STONES[side]})"


def render_board(
    position: Position, colour: bool = False, labels: Mapping[int, str] | None = None
) -> str:
    """The board with coordinates: `(X)` is the last move, and `[X]` part of the winning line.

    `labels` puts one character on each of some empty cells.
    """
    game = position.game

    def paint(text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if colour else text

    cells = [f" {paint('.', _DIM)} "] * game.cells
    for cell, label in (labels or {}).items():
        cells[cell] = f" {paint(label, _LABEL_STYLE)} "
    for ply, cell in enumerate(position.moves):
        if cell in position.winning_line:
            left, right = "[]"
        else:
            left, right = "()" if cell == position.moves[-1] else "  "
        cells[cell] = left + paint(STONES[ply % 2], _STONE_STYLES[ply % 2]) + right
    lines = ["    " + "  ".join(game.move_name(x)[0] for x in range(game.width))]
    for y in range(game.height):
        row = "".join(cells[y * game.width : (y + 1) * game.width])
        lines.append(f"{y + 1:2} {row}".rstrip())
    return "\n".join(lines)
