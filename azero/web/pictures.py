"""What the page needs in order to draw a game. The page itself knows no rules."""

import functools
from typing import Any

from azero.games.game import BLACK, Game, Moves
from azero.games.points import point_name
from azero.games.position import Position
from azero.study.steps import positions_along, steps_of

Json = dict[str, Any]

_KEPT_FRAMES = 4096  # Each move asks for the whole game again, and uncompiled rules are slow.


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
        "has_chance": game.has_chance,
        "hexagonal": game.view.hexagonal,
        "columns": game.view.column_moves(),
    }
    return facts | {"height": 2, "pits": True} if game.view.pits else facts


def frames(end: Position) -> list[Json] | None:
    """Each position of a game, with its legal moves. None if the page can work them out.

    Where a roll followed, `rolled` has that outcome's probability.
    """
    if end.game.view.on_lines:
        return None
    start = Position(end.game)
    earlier = zip(positions_along(start, end.moves), steps_of(start, end.moves), strict=True)
    return [*(_frame(each) | {"rolled": step.chance} for each, step in earlier), _frame(end)]


@functools.lru_cache(_KEPT_FRAMES)
def _frame(position: Position) -> Json:
    """`points` has each move to choose from, where it goes, and where it comes from.

    `lead` is Black's.
    """
    game, moves = position.game, position.moves
    picture = game.view.picture(moves)

    def places(move: int) -> list[str | None]:
        if isinstance(picture, str) and not game.view.pits:
            return [None, None]
        return [_target(position, move), _point(game, game.view.origin_of(moves, move))]

    choices = [] if position.chances else position.legal_moves()
    frame: Json = {
        "picture": picture,
        "labels": game.view.labels(moves),
        "mover": position.to_move,
        "is_roll": bool(position.chances),
        "points": [[position.move_name(move), *places(move)] for move in choices],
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
    before = positions_along(position, line)
    return {
        "line_points": list(map(_target, before, line)),
        "line_sides": [each.to_move for each in before],
    }


def _target(position: Position, move: int) -> str | None:
    game = position.game
    if position.chances:
        return None
    if pits := game.view.pits:
        return _point(game, pits.cell_of(position.to_move, move))
    return _point(game, game.view.cell_of(position.moves, move))


def _point(game: Game, cell: int | None) -> str | None:
    return None if cell is None else point_name(game.width, cell)
