"""Yixin-Board's `.sav`: the board's sides, the number of moves, and each one's row and column."""

import re

from azero.formats.decoding import PADDING
from azero.formats.gomoku_records import judged
from azero.formats.labels import labelled_game
from azero.formats.record import Record
from azero.games.gomoku.rules import MAX_SIDE
from azero.support.errors import InputError


def looks_like_sav(text: str) -> bool:
    """The first move tells it from three short games of Connect Four."""
    return bool(re.match(r"\s*([0-9]{1,2})\s+\1\s+[0-9]{1,3}\s*[\r\n]\s*[0-9]+[ \t]+[0-9]", text))


def parse_sav(text: str) -> Record:
    words = text.strip(PADDING).split(maxsplit=2 * MAX_SIDE**2 + 3)
    if not all(re.fullmatch("[0-9]{1,3}", word) for word in words):
        raise InputError("a Yixin-Board record has only small whole numbers, and this has more")
    height, width, count, *points = map(int, words)
    if len(points) != 2 * count:
        raise InputError(f"the record announces {count} moves, but has {len(points) / 2:g}")
    game, moves = labelled_game(width, height, ""), []
    for row, column in zip(points[::2], points[1::2], strict=True):
        if row >= height or column >= width:
            raise InputError(f"the move {row} {column} is off the {width}x{height} board")
        moves.append(row * width + column)
    return judged(game, moves, "")
