"""The web board's routes. The page holds its own game and sends it with every request."""

import mimetypes
from dataclasses import asdict
from typing import Any, TypeVar

from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException

from azero.errors import InputError, RunError
from azero.formats.files import format_records, parse_records
from azero.formats.record import Record
from azero.games.catalog import NAMED_GAMES, make_game
from azero.games.game import Game
from azero.games.position import Position
from azero.players.player import Forfeit
from azero.ui.positions import replay
from azero.ui.report import analysis_json
from azero.ui.web.guard import guard
from azero.ui.web.roster import MAX_SECONDS, MAX_SIMS, Roster
from azero.validation import Checked

MAX_RECORD_BYTES = 2**20
MAX_JSON_BYTES = 16 * 2**10  # a full 22x22 board takes under 2 KB

Json = dict[str, Any]


class _PositionRequest(Checked):
    """In every request, null is the same as a key that is left out."""

    game: str
    rule: str = "freestyle"
    position: str

    def parsed(self) -> Position:
        return Position.parse(make_game(self.game, self.rule), self.position)


class _SearchRequest(_PositionRequest):
    player: str
    sims: int | None = None
    tactics: bool | None = None
    seed: int = 0


class _SaveRequest(_PositionRequest):
    suffix: str
    black: str = ""
    white: str = ""


_Request = TypeVar("_Request", bound=_PositionRequest)


def create_app(roster: Roster, start: Position, human: int, seed: int | None, host: str) -> Flask:
    """A new tab opens at `start`, playing the side `human`. `host` is where the server listens."""
    mimetypes.add_type("text/javascript", ".js")  # Windows may say text/plain, which won't load
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = MAX_RECORD_BYTES
    guard(app, host)
    _answer_errors_in_json(app)
    # A tab keeps its game over a reload, but not once the server starts with other arguments.
    launch = f"{start.game} {start} {human} {seed} {list(roster.offered(start.game))}"

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/api/setup")
    def setup() -> Json:
        games = [make_game(name) for name in dict.fromkeys([*NAMED_GAMES, start.game.name])]
        return {
            "launch": launch,
            "games": [_game_json(game) for game in games],
            "start": {"game": start.game.name, "rule": start.game.rule, "position": str(start)},
            "human": human,
            "seed": seed,
            "max_sims": MAX_SIMS,
            "max_seconds": MAX_SECONDS,
            "max_record_bytes": MAX_RECORD_BYTES,
        }

    @app.post("/api/position")
    def position() -> Json:
        """Check a game's moves. The rules live here alone, and not in the page as well."""
        position = _body(_PositionRequest).parsed()
        game = position.game
        return {
            "game": _game_json(game),
            "moves": [game.move_name(move) for move in position.moves],
            "winner": position.winner,
            "winning_line": [game.move_name(cell) for cell in position.winning_line],
            "players": roster.menu(game),
        }

    @app.post("/api/search")
    def search() -> Json:
        body = _body(_SearchRequest)
        analysis = roster.search(
            body.player,
            body.parsed(),
            sims=body.sims,
            tactics=body.tactics,
            seed=body.seed % 2**32,
            stop=request.environ.get("waitress.client_disconnected"),
        )
        return analysis_json(analysis)

    @app.post("/api/load")
    def load() -> Json:
        records = parse_records(request.get_data(), request.args.get("name", ""))
        return {"records": [_record_json(record) for record in records]}

    @app.post("/api/save")
    def save() -> Response:
        body = _body(_SaveRequest)
        record = Record.of(body.parsed(), black=body.black, white=body.white)
        data = format_records([record], body.suffix)
        return Response(data, mimetype="application/octet-stream")

    return app


def _answer_errors_in_json(app: Flask) -> None:
    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> tuple[Json, int]:
        return {"error": error.description}, error.code or 500

    @app.errorhandler(InputError)
    def mistake(error: InputError) -> tuple[Json, int]:
        return {"error": str(error)}, 400

    @app.errorhandler(Forfeit)
    @app.errorhandler(RunError)
    def failure(error: Exception) -> tuple[Json, int]:
        return {"error": f"the player failed: {error}"}, 502


def _body(kind: type[_Request]) -> _Request:
    request.max_content_length = MAX_JSON_BYTES
    try:
        body = request.get_json()
    except RecursionError:
        body = None
    if not isinstance(body, dict):
        raise InputError("send one JSON object")
    return kind.read({key: value for key, value in body.items() if value is not None})


def _game_json(game: Game) -> Json:
    return {"name": game.name, **asdict(game)}


def _record_json(record: Record) -> Json:
    position = replay(record, record.game)
    return {
        "game": position.game.name,
        "rule": position.game.rule,
        "position": str(position),
        "black": record.black,
        "white": record.white,
        "comment": record.comment,
        "warnings": record.warnings,
    }
