"""What the page may send, and the game and position that it stands for."""

import contextlib
import json
from collections.abc import Callable
from typing import Literal, TypeVar

from flask import request
from werkzeug.exceptions import UnsupportedMediaType

from azero.games.catalog import built_in_game
from azero.games.game import Game, Moves
from azero.games.position import Position
from azero.support.errors import InputError
from azero.support.validation import Checked

MAX_JSON_BYTES = 2**19  # the moves and the values of the longest game take less


class PositionRequest(Checked):
    """In every request, null is the same as a key that is left out."""

    game: str
    rule: str | None = None
    position: str
    from_bottom: bool = False  # how `position` counts its rows. An answer counts from the top
    rule_known: bool = True
    cut: bool = False  # if so, the position ends before a move that its rule does not allow


class RollRequest(PositionRequest):
    seed: int


class SearchRequest(PositionRequest):
    player: str
    sims: int | None = None
    tactics: bool | None = None
    level: str | None = None
    seed: int = 0

    @property
    def stop(self) -> Callable[[], bool] | None:
        """For `Limits.stop`: it says whether the page has given up waiting."""
        return request.environ.get("waitress.client_disconnected")


class StandingJson(Checked):
    value: float
    proof: Literal["win", "draw", "loss"] | None
    line: list[str]


class ReviewRequest(SearchRequest):
    played: str | None = None
    after: StandingJson | None = None
    closer: bool = False  # whether it is one of the game's worst moves, for which less is a mistake


class WorstRequest(PositionRequest):
    values: list[tuple[int, float, float]]  # a ply, its best move's value, and the played move's


Request = TypeVar("Request", bound=Checked)


def read_body(kind: type[Request]) -> Request:
    request.max_content_length = MAX_JSON_BYTES
    if not request.is_json:
        raise UnsupportedMediaType("send JSON")
    return read_json(kind, request.get_data())


def read_json(kind: type[Request], data: bytes) -> Request:
    try:
        body = json.loads(data)
    except (ValueError, RecursionError):
        body = None
    if not isinstance(body, dict):
        raise InputError("send one JSON object")
    return kind.read({key: value for key, value in body.items() if value is not None})


def read_line(game: Game, moves: Moves, names: list[str]) -> Moves:
    """The line that has those names, after `moves`."""
    line: Moves = ()
    for name in names:
        line += (game.notation.after(moves + line).read(name),)
    return line


class Games:
    """A request must never make the server run a file, so it can name only the first game's."""

    def __init__(self, first: Game) -> None:
        self.first = first

    def find(self, name: str, rule: str | None = None) -> Game:
        is_first = name == self.first.name and self.first.rule is None
        return self.first if is_first else built_in_game(name, rule)

    def position(self, body: PositionRequest) -> Position:
        game = self.find(body.game, body.rule)
        written = game.with_rows(body.from_bottom)
        if not body.cut:
            return Position(game, Position.parse(written, body.position).moves)
        position, moves = Position(game), written.notation.parse(body.position)
        with contextlib.suppress(InputError):
            for move in moves:
                position = position.play(move)
        return position
