"""The web board's routes. The page holds its own game and sends it with every request."""

import mimetypes
import random

from flask import Flask, Response
from werkzeug.exceptions import HTTPException

from azero.formats.decoding import MAX_BYTES
from azero.games.catalog import NAMED_GAMES
from azero.games.game import BLACK, Game
from azero.games.gomoku.rules import NAMED_RULES
from azero.games.points import point_name
from azero.games.position import Position
from azero.players.player import Forfeit
from azero.search.analysis import Analysis
from azero.study.as_json import analysis_json, judgement_json
from azero.study.review import (
    MISTAKE_LOSS,
    SMALL_LOSS,
    Reviewer,
    Standing,
    multiplied,
    standing_in,
    worst_moves,
)
from azero.support.errors import InputError, RunError
from azero.support.text import printable_lines
from azero.web.pictures import Json, forbidden_by_ply, frames, game_json, line_json
from azero.web.records import MAX_SAVED_BYTES, add_record_routes
from azero.web.requests import (
    Games,
    PositionRequest,
    ReviewRequest,
    RollRequest,
    SearchRequest,
    WorstRequest,
    read_body,
    read_line,
)
from azero.web.roster import MAX_SECONDS, MAX_SIMS, Roster, within_bounds
from azero.web.server import guard

MAX_RECORD_BYTES = MAX_BYTES + MAX_SAVED_BYTES  # a file, and the changes to one of its games


def create_app(
    roster: Roster,
    start: Position,
    human: int,
    seed: int | None,
    host: str,
    swap2: bool = False,
    command: str = "azero play --web",
) -> Flask:
    """A new tab opens at `start`, playing the side `human`.

    `host` is where the server listens, and `command` would start it again.
    """
    from_bottom = start.game.notation.from_bottom
    start = Position(start.game.with_rows(False), start.moves)
    mimetypes.add_type("text/javascript", ".js")  # Windows may say text/plain, which won't load
    app = Flask(__name__)
    app.config["MAX_CONTENT_LENGTH"] = MAX_RECORD_BYTES
    guard(app, host)
    _answer_errors_in_json(app)
    games = Games(start.game)
    add_record_routes(app, games)

    @app.get("/")
    def page() -> Response:
        return app.send_static_file("index.html")

    @app.get("/api/setup")
    def setup() -> Json:
        boards = [name for name in NAMED_GAMES if name not in NAMED_RULES]
        listed = map(games.find, dict.fromkeys([*boards, start.game.name]))
        return {
            "games": [_listed(game) for game in listed],
            "start": {
                "game": start.game.name,
                "rule": start.game.rule,
                "position": str(start),
                "moves": start.game.notation.line(start.moves),
            },
            "human": human,
            "seed": seed,
            "swap2": swap2,
            "command": command,
            "from_bottom": from_bottom,
            "max_sims": MAX_SIMS,
            "max_seconds": MAX_SECONDS,
            "max_record_bytes": MAX_BYTES,
        }

    @app.post("/api/position")
    def position() -> Json:
        """Check a game's moves. The rules live here alone, and not in the page as well."""
        position = games.position(read_body(PositionRequest))
        game = position.game
        return {
            "game": game_json(game),
            "moves": game.notation.line(position.moves),
            "winner": position.winner,
            "margin": abs(position.score(BLACK) or 0),
            "winning_line": [point_name(game.width, cell) for cell in position.winning_line],
            "foul": position.foul,
            "forbidden_by_ply": forbidden_by_ply(position),
            "frames": frames(position),
            "players": roster.menu(game),
        }

    @app.post("/api/search")
    def search() -> Json:
        body = read_body(SearchRequest)
        position = games.position(body)
        return _analysis_json(_reviewer(roster, body, position.game).analyse(position))

    @app.post("/api/review")
    def review() -> Json:
        """One step back through a game: the move `played`, given how things stood `after` it."""
        body = read_body(ReviewRequest)
        position = games.position(body)
        reviewer, marks, after = _reviewer(roster, body, position.game), {}, None
        if body.played is None or position.chances:  # A roll is nobody's move.
            best = standing_in(analysis := reviewer.analyse(position))
        else:
            played = position.notation.read(body.played)
            if body.after:
                line = read_line(position.game, position.play(played).moves, body.after.line)
                after = Standing(body.after.value, body.after.proof, line)
            bar = SMALL_LOSS if body.closer else MISTAKE_LOSS
            judgement = reviewer.judge(position, played, after, bar)
            analysis, best = judgement.analysis, judgement.best
            marks = judgement_json(judgement) | {"verdict": judgement.comment}
        line_names = position.notation.line(best.line)
        standing = {"value": best.value, "proof": best.proof, "line": line_names}
        return {"analysis": _analysis_json(analysis), "standing": standing, **marks}

    @app.post("/api/worst")
    def worst() -> Json:
        """The moves of a reviewed game that deserve a closer look."""
        body = read_body(WorstRequest)
        values = {ply: (best, played) for ply, best, played in body.values}
        return {"plies": list(worst_moves(games.position(body), values))}

    @app.post("/api/move")
    def move() -> Json:
        body = read_body(SearchRequest)
        position = games.position(body)
        if position.chances:
            raise InputError("chance decides here, and no player has a move")
        with roster.lend(body, position.game, playing=True) as (player, limits):
            return {"move": position.move_name(player.choose(position, limits))}

    @app.post("/api/roll")
    def roll() -> Json:
        body = read_body(RollRequest)
        position = games.position(body)
        if not position.chances:
            raise InputError("there is nothing to roll here")
        return {"move": position.move_name(position.roll(random.Random(body.seed).random()))}

    @app.post("/api/swap2")
    def decide_swap2() -> Json:
        """The stones that the player adds. With none, it takes Black."""
        body = read_body(SearchRequest)
        position = games.position(body)
        with roster.lend(body, position.game, playing=True) as (player, limits):
            decision = player.swap2(position, random.Random(body.seed), limits)
        return {"stones": [position.game.move_name(move) for move in decision]}

    return app


def _reviewer(roster: Roster, body: SearchRequest, game: Game) -> Reviewer:
    def search(position: Position, effort: int) -> Analysis:
        with roster.lend(body, position.game) as (player, limits):
            if effort > 1:
                limits = within_bounds(multiplied(limits, effort))
            return player.analyse(position, limits)

    return Reviewer(search, body.rule_known or game.rule is None)


def _analysis_json(analysis: Analysis) -> Json:
    line = line_json(analysis.position, analysis.line)
    return analysis_json(analysis) | line | {"move_value": analysis.move_value}


def _answer_errors_in_json(app: Flask) -> None:
    @app.errorhandler(HTTPException)
    def refused(error: HTTPException) -> tuple[Json, int]:
        return {"error": error.description}, error.code or 500

    @app.errorhandler(InputError)
    def mistake(error: InputError) -> tuple[Json, int]:
        return {"error": printable_lines(str(error))}, 400

    @app.errorhandler(Forfeit)
    @app.errorhandler(RunError)
    def failure(error: Exception) -> tuple[Json, int]:
        return {"error": printable_lines(f"the player failed: {error}")}, 502


def _listed(game: Game) -> Json:
    """For the menu. Any other game would have to be compiled to be described in full."""
    return game_json(game) if game.view.on_lines else {"name": game.name, "rule": None}
