"""The web board's routes. The page holds its own game and sends it with every request."""

import mimetypes
from typing import TypeVar

from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException

from azero.errors import InputError, RunError
from azero.formats.files import format_records, parse_records, record_of
from azero.formats.move_lists import parse_move_lists
from azero.formats.record import Record
from azero.games.catalog import NAMED_GAMES, built_in_game
from azero.games.game import Game
from azero.games.gomoku.rules import Gomoku
from azero.games.points import point_name
from azero.games.position import Position
from azero.players.player import Forfeit
from azero.ui.positions import replay
from azero.ui.report import analysis_json
from azero.ui.web.guard import guard
from azero.ui.web.pictures import Json, frames, game_json, line_points
from azero.ui.web.roster import MAX_SECONDS, MAX_SIMS, Roster
from azero.validation import Checked

MAX_RECORD_BYTES = 2**20
MAX_JSON_BYTES = 16 * 2**10  # a full 22x22 board takes under 2 KB


class _PositionRequest(Checked):
    """In every request, null is the same as a key that is left out."""

    game: str
    rule: str = "freestyle"
    position: str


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

    def find_game(name: str, rule: str = "freestyle") -> Game:
        """A request must never make the server run a file, so it can name only the first game's."""
        is_the_users = name == start.game.name and not isinstance(start.game, Gomoku)
        return start.game if is_the_users else built_in_game(name, rule)

    def position_in(body: _PositionRequest) -> Position:
        return Position.parse(find_game(body.game, body.rule), body.position)

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/api/setup")
    def setup() -> Json:
        games = map(find_game, dict.fromkeys([*NAMED_GAMES, start.game.name]))
        return {
            "launch": launch,
            "games": [_listed(game) for game in games],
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
        position = position_in(_body(_PositionRequest))
        game = position.game
        return {
            "game": game_json(game),
            "moves": [game.move_name(move) for move in position.moves],
            "winner": position.winner,
            "winning_line": [point_name(game.width, cell) for cell in position.winning_line],
            "frames": frames(position),
            "players": roster.menu(game),
        }

    @app.post("/api/search")
    def search() -> Json:
        body = _body(_SearchRequest)
        analysis = roster.search(
            body.player,
            position_in(body),
            sims=body.sims,
            tactics=body.tactics,
            seed=body.seed % 2**32,
            stop=request.environ.get("waitress.client_disconnected"),
        )
        points = line_points(analysis.position, analysis.line)
        return analysis_json(analysis) | {"line_points": points}

    @app.post("/api/load")
    def load() -> Json:
        """A list of moves does not say which game it is of, so the page names its own."""
        name, game = request.args.get("name", ""), find_game(request.args.get("game", "gomoku15"))
        if isinstance(game, Gomoku) or name.lower().endswith((".sgf", ".psq")):
            records = parse_records(request.get_data(), name)
            return {"records": [_record_json(record) for record in records]}
        return {"records": list(map(_position_json, parse_move_lists(request.get_data(), game)))}

    @app.post("/api/save")
    def save() -> Response:
        body = _body(_SaveRequest)
        record = record_of(position_in(body), black=body.black, white=body.white)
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


def _listed(game: Game) -> Json:
    """For the menu. Only gomoku can be described without compiling it."""
    return game_json(game) if isinstance(game, Gomoku) else {"name": game.name, "rule": None}


def _position_json(position: Position) -> Json:
    game = position.game
    names = {"black": "", "white": "", "comment": "", "warnings": ()}
    return {"game": game.name, "rule": game.rule, "position": str(position), **names}


def _record_json(record: Record) -> Json:
    return _position_json(replay(record, record.game)) | {
        "black": record.black,
        "white": record.white,
        "comment": record.comment,
        "warnings": record.warnings,
    }
