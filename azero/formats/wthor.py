"""WTHOR's `.wtb`, the French federation's database of Othello: a header, and 68 bytes a game.

Players are numbers. Their names are in another file, which azero does not read.
"""

import struct
from collections.abc import Iterator
from functools import partial

from azero.formats.labels import result_of_discs
from azero.formats.record import Record, Unread
from azero.games.catalog import built_in_game
from azero.games.position import Position
from azero.support.errors import InputError

# The century of the file's date, the count of games, a count that only lists of names have, the
# board's side, and whether these are puzzles. What azero does not need is skipped.
_HEADER = struct.Struct("<B3xIH2xBB2x")
_GAME = struct.Struct("<2xHHBx60s")  # Black, White, Black's discs, and the moves without passes
_SIDE = 8


def looks_like_wthor(data: bytes) -> bool:
    if len(data) < _HEADER.size:
        return False
    century, games, names, side, is_puzzles = _HEADER.unpack_from(data)
    return (
        century in (19, 20) and games > 0 and not (names or is_puzzles) and side in (0, _SIDE, 10)
    )


def wthor_games(data: bytes) -> Iterator[Unread]:
    """If the header counts more games than there are, the first that is missing says so."""
    _, games, _, side, _ = _HEADER.unpack_from(data)
    if side > _SIDE:
        raise InputError(f"these games of Othello are on {side}x{side}, and azero's are on 8x8")
    present = (len(data) - _HEADER.size) // _GAME.size
    for number in range(min(games, present + 1)):
        yield partial(_read, data, _HEADER.size + number * _GAME.size)


def _read(data: bytes, at: int) -> Record:
    if at + _GAME.size > len(data):
        raise InputError("the file is cut short")
    black, white, discs, moves = _GAME.unpack_from(data, at)
    points = [divmod(move, 10) for move in moves.rstrip(b"\0")]  # rows and columns, from 1
    if discs > _SIDE**2 or not all(1 <= each <= _SIDE for point in points for each in point):
        raise InputError("the game is damaged: a move or the score does not fit the board")
    cells = [(row - 1) * _SIDE + column - 1 for row, column in points]
    return Record.of(
        Position.parse(built_in_game("othello"), cells),
        black=f"Player {black}",
        white=f"Player {white}",
        result=result_of_discs(f"{discs}-{_SIDE**2 - discs}"),
    )
