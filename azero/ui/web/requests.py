"""What the page may send, and the game and position that it stands for."""

import contextlib
from typing import Literal, TypeVar

from flask import request

from azero.errors import InputError
from azero.games.catalog import built_in_game
from azero.games.game import Game
from azero.games.gomoku.rules import Gomoku
from azero.games.position import Position
from azero.validation import Checked

MAX_JSON_BYTES = 16 * 2**10  # a full 22x22 board takes under 2 KB


class PositionRequest(Checked):
    """In every request, null is the same as a key that is left out."""

    game: str
    rule: str | None = None
    position: str
    from_bottom: bool = False  # how `position` counts its rows. An answer counts from the top
    rule_known: bool = True
    cut: bool = False  # if so, the position ends before a move that its rule does not allow


class SearchRequest(PositionRequest):
    player: str
    sims: int | None = None
    tactics: bool | None = None
    level: str | None = None
    seed: int = 0


class StandingJson(Checked):
    value: float
    proof: Literal["win", "draw", "loss"] | None
    line: list[str]


class ReviewRequest(SearchRequest):
    played: str | None = None
    after: StandingJson | None = None


Request = TypeVar("Request", bound=PositionRequest)


def read_body(kind: type[Request], limit: int = MAX_JSON_BYTES) -> Request:
    request.max_content_length = limit
    try:
        body = request.get_json()
    except RecursionError:
        body = None
    if not isinstance(body, dict):
        raise InputError("send one JSON object")
    return kind.read({key: value for key, value in body.items() if value is not None})


class Games:
    """A request must never make the server run a file, so it can name only the first game's."""

    def __init__(self, first: Game) -> None:
        self._first = first

    def find(self, name: str, rule: str | None = None) -> Game:
        is_the_users = name == self._first.name and not isinstance(self._first, Gomoku)
        return self._first if is_the_users else built_in_game(name, rule)

    def position(self, body: PositionRequest) -> Position:
        game = self.find(body.game, body.rule)
        written = game.with_rows(body.from_bottom)
        if not body.cut:
            return Position(game, Position.parse(written, body.position).moves)
        position, moves = Position(game), written.parse_moves(body.position)
        with contextlib.suppress(InputError):
            for move in moves:
                position = position.play(move)
        return position
