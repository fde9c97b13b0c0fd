"""C5, the renju records of China's computer games contest.

{[C5][first][second][result][date and place][event];B(H,8);W(H,9)}

Many programs leave fields out, or write the header as `{C5;[date];`.
"""

import itertools
import re
from collections.abc import Iterator
from functools import partial

from azero.formats.gomoku_records import judged
from azero.formats.labels import labelled_game, result_named
from azero.formats.record import Record, Unread
from azero.support.errors import InputError
from azero.support.text import excerpt, printable, split_lines

_SIDE = 15
_START = re.compile(r"\{[\s;]*+(?:\[C5\]|C5\b|(?=B\s*+\())", re.IGNORECASE)
_HEADER = re.compile(r"(?:[^\[;}(]*+\[[^\]]*+\]|;(?=[\s;]*+\[))*+(?:[^\[;}(]*+(?!\())?")
_FIELD = re.compile(r"\[([^\]]*)\]|([^\[\]\s;]+)")  # A draw is often written without brackets.
_ALL_FIELDS = 5
_DATE = re.compile(r"[0-9]{4}\s*[-./年]\s*[0-9]{1,2}")
_OUTCOME = re.compile(r"[-+:胜勝负負和平]|win|won|draw", re.IGNORECASE)  # A name may be `Black`.
_MOVE = re.compile(r"([BW])\s*\(\s*([A-Z])\s*,\s*([0-9]{1,2})\s*\)(\s*MARK\[[^\]]*\])?")


def looks_like_c5(text: str) -> bool:
    return bool(_START.match(text.lstrip()) or _MOVE.match(text.lstrip()))


def c5_games(text: str) -> Iterator[Unread]:
    """Without headers, each line is a game."""
    games = _START.split(text)[1:] or [f";{line}}}" for line in split_lines(text) if line.strip()]
    return (partial(_read, game) for game in games)


def _read(text: str) -> Record:
    header = _HEADER.match(text)
    assert header, "it matches an empty text too"
    body, closed, _ = text[header.end() :].partition("}")
    if not closed:
        raise InputError("the C5 record has no closing }: the file is cut short")
    points = []
    for number, word in enumerate(filter(None, map(str.strip, body.upper().split(";")))):
        move, colour = _MOVE.fullmatch(word), "BW"[number % 2]
        if not (move and move[1] == colour):
            raise InputError(f"move {number + 1} is {excerpt(word)}: write it as {colour}(H,8)")
        points.append(move[2] + move[3])
    fields = ["".join(parts) for parts in _FIELD.findall(header[0])]
    black, white, result = _players_and_result(fields)
    game = labelled_game(_SIDE, _SIDE, "renju")
    moves = game.with_rows(True).notation.parse(" ".join(points))
    return judged(game, moves, "renju", black=black, white=white, result=result)


def _players_and_result(fields: list[str]) -> tuple[str, str, str | None]:
    """If some fields are missing, the players are whatever comes before a result or a date."""

    def may_be_a_name(text: str) -> bool:
        return not (_DATE.match(text.strip()) or (result_named(text) and _OUTCOME.search(text)))

    names = fields[:2]
    if len(fields) < _ALL_FIELDS:
        names = list(itertools.takewhile(may_be_a_name, names))
    black, white = map(printable, [*names, "", ""][:2])
    return black, white, next(filter(None, map(result_named, fields[len(names) :][:2])), None)
