"""Othello's moves in SGF, and in GGF, which has the same brackets and names its points as `d3`."""

import re
from copy import copy

from azero.formats.record import Flaw
from azero.formats.sgf_syntax import Property
from azero.games.catalog import built_in_game
from azero.games.game import COLOURS, Game
from azero.games.position import Position
from azero.support.errors import InputError

_NAMES = {"8": "othello", "6": "othello6"}  # by the board's side
_GGF_STONES = "-*O"  # none, Black and White
# A synchronous pair of games, a bid for the colours, a chosen colour, and a random start, which
# `BO` then shows. Anti-Othello, `a`, is another game.
_SAME_RULES = re.compile("[skbw]|r[0-9]*")
_OTHER_START = "this game of Othello does not begin with the usual four discs, as azero's must"


def othello_game(size: str) -> Game:
    """`size` is SGF's SZ, or GGF's TY, which also has a letter for each special arrangement."""
    side = _SAME_RULES.sub("", size.lower()) or "8"
    if side not in _NAMES:
        raise InputError(f"azero plays ordinary Othello on 8x8 or 6x6, and not the kind {size!r}")
    return built_in_game(_NAMES[side])


class OthelloLine:
    """One way through a game's tree, as `sgf_moves.Line` is for gomoku."""

    result = None
    setting_up = False
    set_up = 0

    def __init__(self, game: Game) -> None:
        self.game, self._position = game, Position(game)

    @property
    def moves(self) -> tuple[int, ...]:
        return self._position.moves

    def branch(self) -> "OthelloLine":
        return copy(self)

    def take(self, properties: list[Property]) -> None:
        """Some more of the line. After a `Flaw`, the moves before it still stand."""
        for key, values, *_ in properties:
            if key in ("B", "W"):
                try:
                    self._move("BW".index(key), values[0].partition("/")[0].strip().lower())
                except InputError as error:
                    raise Flaw(f"move {len(self.moves) + 1} cannot be played ({error})") from None
            elif key in ("AB", "AW", "AE", "BO") and not self._is_usual_start(key, values):
                raise InputError(_OTHER_START)

    def place_setup(self) -> None:
        """Only the usual start is accepted, so there is nothing to place."""

    def _move(self, colour: int, text: str) -> None:
        """A pass may be left out, and there may be some after the end."""
        position, passing = self._position, self.game.notation.pass_move
        move = passing if text in ("", "tt") else self.game.notation.read(_point(text))
        if move == passing and position.finished:
            return
        if colour != position.to_move:
            if position.legal_moves() != [passing]:
                raise InputError(f"it is {COLOURS[position.to_move]}'s turn")
            position = position.play("pass")
        self._position = position.play("pass" if move is None else move)

    def _is_usual_start(self, key: str, values: list[str]) -> bool:
        stones, side = self.game.view.picture(()), self.game.width
        if key == "BO":  # the side, each cell, and who is to move
            cells = "".join(_GGF_STONES[int(stone)] for stone in stones)
            return "".join(values[0].split()) == f"{side}{cells}*"
        colour = ("AE", "AB", "AW").index(key)
        points = [_point(value.strip().lower()) for value in values]
        usual = [(cell % side, cell // side) for cell, s in enumerate(stones) if s == colour]
        return not self.moves and set(points) == {f"{chr(ord('a') + x)}{y + 1}" for x, y in usual}


def _point(text: str) -> str:
    """SGF's `dc` is `d3`."""
    is_two_letters = re.fullmatch("[a-h]{2}", text)
    return f"{text[0]}{ord(text[1]) - ord('a') + 1}" if is_two_letters else text
