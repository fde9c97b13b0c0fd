"""Which game a list of moves is of, when its file does not say."""

import re
from typing import NamedTuple

from azero.games.catalog import built_in_game, game_flags
from azero.games.game import Game
from azero.games.gomoku.game import Gomoku
from azero.games.gomoku.rules import NAMED_SIZES
from azero.games.points import MOVE_NUMBER
from azero.games.position import Position
from azero.support.errors import InputError
from azero.support.text import excerpt

USUAL_GAME = Gomoku(*NAMED_SIZES["gomoku15"])
# Othello's points are also gomoku's. But so few are legal that about one game of gomoku in a
# million begins with six legal moves of Othello.
_TELLING_MOVES = 6
_FIRST_MOVES = {"othello": ("c4", "d3", "e6", "f5"), "othello6": ("b3", "c2", "d5", "e4")}


class Expected(NamedTuple):
    """What the reader of a file is doing."""

    game: Game | None = None  # the game at hand: the net's, or the one on the board
    insisted: bool = False  # whether the user named it
    from_bottom: bool = False  # how gomoku's rows count, in a list of moves and in messages
    also_offered: Game | None = None  # a game that is not at hand, but that a record may name

    @property
    def own_game(self) -> Game | None:
        """The one of those two that is from a user's file."""
        return next((g for g in (self.game, self.also_offered) if g and game_flags(g)), None)


ANY_GAME = Expected()


def othello_of(moves: str) -> Game | None:
    """The Othello in which the first few of these moves are legal, if there is one."""
    points = _first_points(moves)
    for name, first_moves in _FIRST_MOVES.items():
        if points and points[0] in first_moves:  # Only then is it worth loading the rules.
            try:
                return Position.parse(built_in_game(name), points).game
            except InputError:
                return None
    return None


def game_of(moves: str, expected: Expected) -> Game | None:
    """None stands for gomoku, on a board and under a rule that nothing states."""
    if expected.game and (expected.insisted or game_flags(expected.game)):
        return expected.game
    if re.fullmatch(r"[1-7][0-9\s.)+-]*", moves):
        notation = expected.game.notation if expected.game else None
        also_has_digits = notation and notation.name(notation.example).isdigit()  # as Kalah has
        return expected.game if also_has_digits else built_in_game("connect4")
    othello = othello_of(moves)
    if othello and len(_first_points(moves)) == _TELLING_MOVES:
        return othello
    if othello and expected.game is None:
        raise InputError(f"{excerpt(moves)} may be Othello or gomoku: say which, with --game")
    return expected.game


def _first_points(moves: str) -> list[str]:
    unnumbered = re.sub(rf"(?<!\S){MOVE_NUMBER}", " ", moves[:200].lower())
    return re.findall("[a-z][0-9]+", unnumbered)[:_TELLING_MOVES]
