"""Opening lists: one opening a line, as Gomocup's offsets (`0,0, 1,-1`) or as points (`h8i7`)."""

import re
from pathlib import Path

from azero.formats.decoding import check_size, decode, read_limited
from azero.formats.move_lists import lines_of, parse_line
from azero.games.game import Game
from azero.games.points import PASS
from azero.games.position import Position
from azero.support.errors import InputError, errors_at
from azero.support.text import excerpt, printable

MAX_OPENINGS = 100_000


def read_openings(path: Path, game: Game) -> list[Position]:
    """The list's openings, at least one, each legal and unfinished in `game`."""
    data = read_limited(path)
    with errors_at(printable(str(path))):
        return parse_openings(data, game)


def parse_openings(data: bytes, game: Game) -> list[Position]:
    check_size(data)
    lines = [line for line in lines_of(decode(data).text) if line.moves]
    if len(lines) > MAX_OPENINGS:
        raise InputError(f"the file has more than the limit of {MAX_OPENINGS:,} openings: split it")
    openings = []
    for line in lines:
        with errors_at(f"line {line.number}"):
            openings.append(_opening(line.moves, game))
    if not openings:
        raise InputError("the file has no openings: write one a line, as h8i7 or as 0,0, 1,-1")
    return openings


def _opening(text: str, game: Game) -> Position:
    is_offsets = game.notation.are_points and re.match(r"[-+]?[0-9]", text)
    position = _from_offsets(text, game) if is_offsets else parse_line(game, text)
    if PASS in position.moves:
        raise InputError("an opening of gomoku has no passes")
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
