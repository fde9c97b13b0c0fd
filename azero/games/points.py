"""Cells as text. In `h8` the letter is the column, `i` included, and a1 is top left."""

import re

from azero.games.notation import EMPTY_BOARD
from azero.support.errors import InputError

MAX_COLUMNS = 26
PASS = 9999  # no board has such a cell
MOVE_NUMBER = r"[0-9]{1,3}(?:\.+|\))"
_POINT = re.compile(rf"[\s,]*(?:{MOVE_NUMBER}\s*)?(?:pass|([a-z])([0-9]{{1,4}}))[\s,]*")


def point_name(width: int, cell: int) -> str:
    y, x = divmod(cell, width)
    return f"{chr(ord('a') + x)}{y + 1}"


def parse_points(width: int, height: int, text: str) -> list[int]:
    """The cells that `text` names, in order. Moves may be numbered, as in `1. h8 i9 2. j10`."""
    text = text.strip().lower()
    cells, at = [], 0
    while text != EMPTY_BOARD and at < len(text):
        point = _POINT.match(text, at)
        if not point:
            raise InputError(
                f"cannot read {text[at : at + 12]!r} as a move: "
                f"write moves as h8i9, or {EMPTY_BOARD} for the empty board"
            )
        at = point.end()
        if not point[1]:
            cells.append(PASS)
            continue
        x, y = ord(point[1]) - ord("a"), int(point[2]) - 1
        if not (x < width and 0 <= y < height):
            raise InputError(
                f"{point[1]}{point[2]} is off the {width}x{height} board: "
                f"points run from a1 to {point_name(width, width * height - 1)}"
            )
        cells.append(y * width + x)
    return cells
