"""Opening lists: one opening a line, as Gomocup's offsets (`0,0, 1,-1`) or as points (`h8i7`)."""

import re
from pathlib import Path

from azero.errors import InputError
from azero.formats.text import (
    decode,
    excerpt,
    printable,
    read_limited,
    split_lines,
)
from azero.game.position import Position
from azero.game.rules import Game

MAX_OPENINGS = 100_000
_LONGEST_LINE = 10_000  # a full 22x22 board of offsets takes under half of this


def read_openings(path: Path, game: Game) -> list[Position]:
    """The list's openings, at least one, each legal and unfinished in `game`."""
    data = read_limited(path)
    try:
        return parse_openings(data, game)
    except InputError as error:
        raise InputError(f"{printable(str(path))}: {error}") from None


def parse_openings(data: bytes, game: Game) -> list[Position]:
    texts = (line.partition("#")[0].strip() for line in split_lines(decode(data).text))
    lines = [(number, text) for number, text in enumerate(texts, 1) if text]
    if not lines:
        raise InputError("the file has no openings: write one a line, as h8i7 or as 0,0, 1,-1")
    if len(lines) > MAX_OPENINGS:
        raise InputError(f"the file has more than the limit of {MAX_OPENINGS:,} openings: split it")
    openings = []
    for number, text in lines:
        try:
            openings.append(_opening(text, game))
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
    return openings


def _opening(text: str, game: Game) -> Position:
    if len(text) > _LONGEST_LINE:
        raise InputError(f"{excerpt(text)} is longer than any opening: write one opening a line")
    is_offsets = re.match(r"[-+]?[0-9]", text)
    position = _from_offsets(text, game) if is_offsets else Position.parse(game, text)
    if position.finished:
        raise InputError(f"{position} is a finished game of {game}: shorten or remove it")
    return position


def _from_offsets(text: str, game: Game) -> Position:
    words = text.replace(",", " ").split()
    if len(words) % 2 or not all(re.fullmatch(r"[-+]?[0-9]{1,6}", word) for word in words):
        raise InputError(f"cannot read {excerpt(text)}: offsets are pairs of numbers, as 0,0, 1,-1")
    position = Position(game)
    for dx, dy in zip(words[::2], words[1::2], strict=True):
        x, y = int(dx) + game.width // 2, int(dy) + game.height // 2
        if not (0 <= x < game.width and 0 <= y < game.height):
            raise InputError(
                f"the offset {dx},{dy} is off the {game.width}x{game.height} board: "
                "give the --game that the list was made for"
            )
        position = position.play(y * game.width + x)
    return position
