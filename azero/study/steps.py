"""A line of play, move by move: its names, who moves, and what was left to chance."""

from typing import NamedTuple

from azero.games.game import Moves
from azero.games.position import Position


class Step(NamedTuple):
    name: str
    side: int  # who makes the move, or whose roll it is
    chance: float | None  # the probability of a roll. None if a player chose the move

    def __str__(self) -> str:
        """A roll is in brackets, so that nobody takes it for a choice."""
        return self.name if self.chance is None else f"[{self.name}]"


def step_from(position: Position, move: int) -> Step:
    chances = position.chances
    return Step(position.move_name(move), position.to_move, chances[move] if chances else None)


def positions_along(start: Position, line: Moves) -> list[Position]:
    """The position before each move of the line."""
    return [Position(start.game, start.moves + line[:ply]) for ply in range(len(line))]


def steps_of(start: Position, line: Moves) -> list[Step]:
    return list(map(step_from, positions_along(start, line), line))


def before_rolls(position: Position) -> Position:
    """The position without the rolls that have followed the last move that a player chose."""
    game, moves = position.game, position.moves
    while moves and game.chances(moves[:-1]):
        moves = moves[:-1]
    return Position(game, moves)
