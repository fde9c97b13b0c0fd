"""What the page needs in order to draw a game. The page itself knows no rules."""

from typing import Any

from azero.games.game import Game, Moves
from azero.games.points import point_name
from azero.games.position import Position

Json = dict[str, Any]


def game_json(game: Game) -> Json:
    facts = {"name": game.name, "suffixes": game.record_suffixes}
    if game.places_stones:
        return facts | game.facts()
    return facts | {
        "width": game.width,
        "height": game.height,
        "rule": None,
        "description": game.description,
        "hexagonal": game.hexagonal,
        "columns": game.column_moves(),
    }


def frames(end: Position) -> list[Json] | None:
    """Each position of a game, with its legal moves. None if the page can work them out."""
    game = end.game
    if game.places_stones:
        return None
    positions = (Position(game, end.moves[:ply]) for ply in range(len(end.moves) + 1))
    return [
        {
            "picture": game.picture(position.moves),
            "points": [
                [game.move_name(move), _point(game, position.moves, move)]
                for move in position.legal_moves()
            ],
        }
        for position in positions
    ]


def forbidden_by_ply(end: Position) -> list[list[str]] | None:
    """In renju, Black's forbidden points in each position of a game."""
    game = end.game
    if not (game.line_rule and game.line_rule.fouls):
        return None
    positions = (Position(game, end.moves[:ply]) for ply in range(len(end.moves) + 1))
    return [list(map(game.move_name, position.forbidden)) for position in positions]


def line_points(position: Position, line: Moves) -> list[str | None]:
    """Where each move of a line from `position` would be played."""
    moves = position.moves
    return [_point(position.game, moves + line[:ply], move) for ply, move in enumerate(line)]


def _point(game: Game, moves: Moves, move: int) -> str | None:
    cell = game.cell_of(moves, move)
    return None if cell is None else point_name(game.width, cell)
