"""The web board's routes. The page holds its own game and sends it with every request."""

import mimetypes
import random
from contextlib import AbstractContextManager
from typing import TypeVar

from flask import Flask, Response, request
from werkzeug.exceptions import HTTPException

from azero.errors import InputError, RunError
from azero.formats.move_lists import parse_move_lists
from azero.formats.reading import USUAL_GAME, RecordFile, picked
from azero.formats.record import Record
from azero.formats.text import MAX_BYTES
from azero.formats.writing import format_records, record_of
from azero.games.catalog import NAMED_GAMES, built_in_game
from azero.games.game import Game
from azero.games.gomoku.rules import NAMED_RULES, Gomoku
from azero.games.points import point_name
from azero.games.position import Position
from azero.players.player import Forfeit, Player
from azero.search.analysis import Limits, without_proofs
from azero.ui.positions import replay
from azero.ui.report import analysis_json
from azero.ui.web.guard import guard
from azero.ui.web.pictures import Json, forbidden_by_ply, frames, game_json, line_points
from azero.ui.web.roster import MAX_SECONDS, MAX_SIMS, Roster
from azero.validation import Checked

MAX_RECORD_BYTES = MAX_BYTES
MAX_JSON_BYTES = 16 * 2**10  # a full 22x22 board takes under 2 KB
_GOMOKU_SUFFIXES = (".sgf", ".psq", ".rec", ".rif")


class _PositionRequest(Checked):
    """In every request, null is the same as a key that is left out."""

    game: str
    rule: str | None = None
    position: str
    from_bottom: bool = False  # how `position` counts its rows. An answer counts from the top


class _SearchRequest(_PositionRequest):
    player: str
    sims: int | None = None
    tactics: bool | None = None
    seed: int = 0
    rule_known: bool = True


class _SaveRequest(_PositionRequest):
    suffix: str
    black: str = ""
    white: str = ""


_Request = TypeVar("_Request", bound=_PositionRequest)


def create_app(
    roster: Roster, start: Position, human: int, seed: int | None, host: str, swap2: bool = False
) -> Flask:
    """A new tab opens at `start`, playing the side `human`. `host` is where the server listens."""
    from_bottom = isinstance(start.game, Gomoku) and start.game.from_bottom
    start = Position(start.game.with_rows(False), start.moves)
    mimetypes.add_type("text/javascript", ".js")  # Windows may say text/plain, which won't load
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = MAX_RECORD_BYTES
    guard(app, host)
    _answer_errors_in_json(app)
    # A tab keeps its game over a reload, but not once the server starts with other arguments.
    launch = f"{start.game} {start} {human} {seed} {swap2} {from_bottom}"
    launch += f" {list(roster.offered(start.game))}"

    def find_game(name: str, rule: str | None = None) -> Game:
        """A request must never make the server run a file, so it can name only the first game's."""
        is_the_users = name == start.game.name and not isinstance(start.game, Gomoku)
        return start.game if is_the_users else built_in_game(name, rule)

    def position_in(body: _PositionRequest) -> Position:
        game = find_game(body.game, body.rule)
        return Position(game, Position.parse(game.with_rows(body.from_bottom), body.position).moves)

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/api/setup")
    def setup() -> Json:
        boards = [name for name in NAMED_GAMES if name not in NAMED_RULES]
        games = map(find_game, dict.fromkeys([*boards, start.game.name]))
        return {
            "launch": launch,
            "games": [_listed(game) for game in games],
            "start": {"game": start.game.name, "rule": start.game.rule, "position": str(start)},
            "human": human,
            "seed": seed,
            "swap2": swap2,
            "from_bottom": from_bottom,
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
            "foul": position.foul,
            "forbidden_by_ply": forbidden_by_ply(position),
            "frames": frames(position),
            "players": roster.menu(game),
        }

    @app.post("/api/search")
    def search() -> Json:
        body = _body(_SearchRequest)
        position = position_in(body)
        with _lend(roster, body, position.game) as (player, limits):
            analysis = player.analyse(position, limits)
        if not body.rule_known:
            analysis = without_proofs(analysis)
        return analysis_json(analysis) | {"line_points": line_points(position, analysis.line)}

    @app.post("/api/swap2")
    def decide_swap2() -> Json:
        """The stones that the player adds. With none, it takes Black."""
        body = _body(_SearchRequest)
        position = position_in(body)
        with _lend(roster, body, position.game) as (player, limits):
            decision = player.swap2(position, random.Random(body.seed), limits)
        return {"stones": [position.game.move_name(move) for move in decision]}

    @app.post("/api/load")
    def load() -> Json:
        """Every game of a file, or the one to `pick`. A list of moves is of the page's own game."""
        query, data = request.args, request.get_data()
        name, pick = query.get("name", ""), query.get("pick", type=int)
        game = find_game(query.get("game", USUAL_GAME.name), query.get("rule") or None)
        if not isinstance(game, Gomoku) and not name.lower().endswith(_GOMOKU_SUFFIXES):
            ends = parse_move_lists(data, game)
            records = [_position_json(ends[number - 1]) for number in picked(len(ends), pick)]
            return {"records": records, "count": len(ends)}
        listed = game if isinstance(game, Gomoku) else USUAL_GAME
        file = RecordFile(data, name, listed.with_rows(query.get("from_bottom") == "true"))
        records = [_record_json(file.read(number)) for number in file.numbers(pick)]
        return {"records": records, "count": len(file)}

    @app.post("/api/save")
    def save() -> Response:
        body = _body(_SaveRequest)
        record = record_of(position_in(body), black=body.black, white=body.white)
        data = format_records([record], body.suffix)
        return Response(data, mimetype="application/octet-stream")

    return app


def _lend(
    roster: Roster, body: _SearchRequest, game: Game
) -> AbstractContextManager[tuple[Player, Limits]]:
    stop = request.environ.get("waitress.client_disconnected")
    return roster.lend(
        body.player, game, sims=body.sims, tactics=body.tactics, seed=body.seed % 2**32, stop=stop
    )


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
    names = {"black": "", "white": "", "comment": "", "warnings": (), "rule_known": True}
    return {"game": game.name, "rule": game.rule, "position": str(position), **names}


def _record_json(record: Record) -> Json:
    return _position_json(replay(record, record.game)) | {
        "black": record.black,
        "white": record.white,
        "comment": record.comment,
        "warnings": record.warnings,
        "rule_known": record.rule_known,
    }
