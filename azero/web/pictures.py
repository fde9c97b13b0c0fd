"""What the page needs in order to draw a game. The page itself knows no rules."""

from typing import Any

import numpy as np

from azero.games.game import BLACK, Game, Moves
from azero.games.points import point_name
from azero.games.position import Position

Json = dict[str, Any]
_KALAH = "kalah"  # The page draws its pits, in two rows.


def game_json(game: Game) -> Json:
    facts = {"name": game.name, "suffixes": game.record_suffixes}
    if game.places_stones:
        return facts | game.facts()
    return (
        facts
        | {
            "width": game.width,
            "height": game.height,
            "rule": None,
            "description": game.description,
            "extra_turns": game.extra_turns,
            "hexagonal": game.hexagonal,
            "columns": game.column_moves(),
        }
        | ({"height": 2, "pits": True} if game.name == _KALAH else {})
    )


def frames(end: Position) -> list[Json] | None:
    """Each position of a game, with its legal moves. None if the page can work them out."""
    game = end.game
    if game.places_stones:
        return None
    frame = _kalah_frame if game.name == _KALAH else _frame
    return [frame(Position(game, end.moves[:ply])) for ply in range(len(end.moves) + 1)]


def _frame(position: Position) -> Json:
    """`points` has each legal move, where it goes, and where it comes from. `lead` is Black's."""
    game, moves = position.game, position.moves
    points = [
        [game.move_name(move), _target(position, move), _point(game, game.origin_of(moves, move))]
        for move in position.legal_moves()
    ]
    return {
        "picture": game.picture(moves),
        "mover": position.to_move,
        "points": points,
        "lead": game.score(moves, BLACK),
    }


def _kalah_frame(position: Position) -> Json:
    seeds = {"seeds": position.state.tolist(), "capture": _kalah_capture(position)}
    return _frame(position) | {"picture": []} | seeds


def _kalah_capture(position: Position) -> Json | None:
    """How many `seeds` the last move took, and the `points` of the two pits that held them.

    The state cannot tell, since a game's last move empties every pit.
    """
    if not position.moves:
        return None
    game, move = position.game, position.moves[-1]
    before, pits = Position(game, position.moves[:-1]), game.width
    track = np.concatenate([before.state[before.to_move], before.state[1 - before.to_move, :pits]])
    sown = (move + 1 + np.arange(track[move])) % len(track)
    track[move] = 0
    np.add.at(track, sown, 1)
    last = int(sown[-1])
    if last >= pits or track[last] != 1 or not track[-1 - last]:
        return None
    column = last if before.to_move == BLACK else pits - 1 - last
    points = [_point(game, column), _point(game, pits + column)]
    return {"seeds": 1 + int(track[-1 - last]), "points": points}


def forbidden_by_ply(end: Position) -> list[list[str]] | None:
    """In renju, Black's forbidden points in each position of a game."""
    game = end.game
    if not (game.line_rule and game.line_rule.fouls):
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
    if game.name == _KALAH:  # Black sows along the lower row, and White back along the upper.
        return _point(game, game.width + (move if position.to_move == BLACK else -1 - move))
    return _point(game, game.cell_of(position.moves, move))


def _point(game: Game, cell: int | None) -> str | None:
    return None if cell is None else point_name(game.width, cell)
