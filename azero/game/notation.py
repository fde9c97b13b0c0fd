"""Points as text. In `h8` the letter is the column, `i` included, and a1 is top left."""

import re
from collections.abc import Iterable

from azero.errors import InputError
from azero.game.rules import Game

EMPTY_BOARD = "-"
_POINT = re.compile(r"[\s,]*([a-z])([0-9]{1,4})[\s,]*")


def point_name(game: Game, cell: int) -> str:
    y, x = divmod(cell, game.width)
    return f"{chr(ord('a') + x)}{y + 1}"


def format_moves(game: Game, moves: Iterable[int]) -> str:
    return "".join(point_name(game, move) for move in moves) or EMPTY_BOARD


def parse_moves(game: Game, text: str) -> list[int]:
    """The cells that `text` names, in order. Whether they make a legal game is not checked."""
    text = text.strip().lower()
    moves, at = [], 0
    while text != EMPTY_BOARD and at < len(text):
        point = _POINT.match(text, at)
        if not point:
            raise InputError(
                f"cannot read {text[at : at + 12]!r} as a move: "
                f"write moves as h8i9, or {EMPTY_BOARD} for the empty board"
            )
        x, y = ord(point[1]) - ord("a"), int(point[2]) - 1
        if not (x < game.width and 0 <= y < game.height):
            raise InputError(
                f"{point[1]}{point[2]} is off the {game.width}x{game.height} board: "
                f"points run from a1 to {point_name(game, game.cells - 1)}"
            )
        moves.append(y * game.width + x)
        at = point.end()
    return moves
