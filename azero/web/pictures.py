"""What the page needs in order to draw a game. The page itself knows no rules."""

from typing import Any

from azero.games.game import BLACK, Game, Moves
from azero.games.points import point_name
from azero.games.position import Position

Json = dict[str, Any]


def game_json(game: Game) -> Json:
    facts: Json = {"name": game.name, "suffixes": game.notation.records.suffixes}
    if game.view.on_lines:
        return facts | game.facts()
    facts |= {
        "width": game.width,
        "height": game.height,
        "rule": None,
        "description": game.view.description,
        "extra_turns": game.extra_turns,
        "hexagonal": game.view.hexagonal,
        "columns": game.view.column_moves(),
    }
    return facts | {"height": 2, "pits": True} if game.view.pits else facts


def frames(end: Position) -> list[Json] | None:
    """Each position of a game, with its legal moves. None if the page can work them out."""
    game = end.game
    if game.view.on_lines:
        return None
    return [_frame(Position(game, end.moves[:ply])) for ply in range(len(end.moves) + 1)]


def _frame(position: Position) -> Json:
    """`points` has each legal move, where it goes, and where it comes from. `lead` is Black's."""
    game, moves = position.game, position.moves
    points = [
        [
            game.move_name(move),
            _target(position, move),
            _point(game, game.view.origin_of(moves, move)),
        ]
        for move in position.legal_moves()
    ]
    frame: Json = {
        "picture": game.view.picture(moves),
        "mover": position.to_move,
        "points": points,
        "lead": game.score(moves, BLACK),
    }
    if pits := game.view.pits:
        frame |= {"picture": [], "seeds": position.state.tolist(), "capture": None}
        if capture := pits.capture(moves):
            seeds, cells = capture
            frame["capture"] = {"seeds": seeds, "points": [_point(game, cell) for cell in cells]}
    return frame


def forbidden_by_ply(end: Position) -> list[list[str]] | None:
    """In renju, Black's forbidden points in each position of a game."""
    game = end.game
    if not game.referee:
        return None
    positions = (Position(game, end.moves[:ply]) for ply in range(len(end.moves) + 1))
    return [list(map(game.move_name, position.forbidden)) for position in positions]


def line_json(position: Position, line: Moves) -> Json:
    """Where each move of a line from `position` would be played, and by whom."""
    before = [Position(position.game, position.moves + line[:ply]) for ply in range(len(line))]
    return {
        "line_points": list(map(_target, before, line)),
        "line_sides": [each.to_move for each in before],
    }


def _target(position: Position, move: int) -> str | None:
    game = position.game
    if pits := game.view.pits:
        return _point(game, pits.cell_of(position.to_move, move))
    return _point(game, game.view.cell_of(position.moves, move))


def _point(game: Game, cell: int | None) -> str | None:
    return None if cell is None else point_name(game.width, cell)
