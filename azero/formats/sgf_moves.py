"""Turns SGF's moves and setup stones into moves that alternate from Black, in gomoku and Othello.

Othello may also come as GGF, which has the same brackets and names its points as `d3`.
"""

import re
from collections.abc import Iterator
from copy import copy

from azero.formats.record import Flaw
from azero.formats.sgf_syntax import Property
from azero.games.catalog import built_in_game
from azero.games.game import BLACK, COLOURS, WHITE, Game
from azero.games.gomoku.game import Gomoku, alternate, in_playable_order
from azero.games.points import PASS, point_name
from azero.games.position import Position
from azero.support.errors import InputError
from azero.support.text import excerpt

STONE_KEYS = ("B", "W", "AB", "AW", "AE")
_LARGEST_WITH_TT_PASS = 19  # on a larger board, tt is a point
_POINTS = re.compile(r"[a-z]{2}(:[a-z]{2})?")

_OTHELLO_NAMES = {"8": "othello", "6": "othello6", "4": "othello:SIDE=4"}  # by the board's side
_GGF_STONES = "-*O"  # none, Black and White
# A synchronous pair of games, a bid for the colours, a chosen colour, and a random start, which
# `BO` then shows. Anti-Othello, `a`, is another game.
_SAME_RULES = re.compile("[skbw]|r[0-9]*")
_OTHER_START = "this game of Othello does not begin with the usual four discs, as azero's must"


def stopped_at(error: InputError, place: str = "") -> Flaw:
    """The warning for a line that is read only as far as that error."""
    point = error.point if isinstance(error, Flaw) else None
    return Flaw(f"{place}{error}: azero stops before it", point)


class Line:
    """One way through the tree of a game of gomoku."""

    def __init__(self, game: Gomoku) -> None:
        self.game = game
        self.moves: list[int] = []
        self.set_up = 0  # how many of the first moves are stones that came in no order
        self.result: str | None = None  # if a player resigned
        self._passed = False  # whether the last move was a pass
        self._setup: dict[int, int] = {}  # the colour of each stone set up since the last move
        self._unordered = False  # whether any property has set up several stones at once
        self._to_play: int | None = None  # what PL says of them

    def branch(self) -> "Line":
        """A copy, for a variation to go on with."""
        other = Line(self.game)
        vars(other).update(vars(self), moves=self.moves.copy(), _setup=self._setup.copy())
        return other

    @property
    def setting_up(self) -> bool:
        return bool(self._setup)

    def take(self, properties: list[Property]) -> None:
        """Some more of the line. After a `Flaw`, the moves before it still stand."""
        for key, values, *_ in properties:
            if key in ("B", "W"):
                self._move("BW".index(key), values)
            elif key in ("AB", "AW", "AE"):
                self._set_up(key, values)
            elif key == "PL":
                self._give_turn(values[0].strip().upper())

    def _give_turn(self, player: str) -> None:
        self._to_play = {"B": BLACK, "1": BLACK, "W": WHITE, "2": WHITE}.get(player)
        if self._passed and not self._setup and self._to_play == 1 - len(self.moves) % 2:
            self.moves.append(PASS)

    def _move(self, colour: int, values: list[str]) -> None:
        if values[0].strip().lower() == "resign":
            self.result = COLOURS[1 - colour]
            return
        cells = [cell for value in values for cell in self._cells(value)]
        passed, self._passed = self._passed, not cells
        for cell in cells:
            if self._setup:
                self._to_play = colour
                self.place_setup()
            if colour != len(self.moves) % 2 and (passed or self._to_play == colour):
                self.moves.append(PASS)
            self._to_play, passed = None, False
            if cell in self.moves:
                raise self._fault(cell, "on an occupied point")
            if colour != len(self.moves) % 2:
                if not self.moves:
                    raise InputError("White moves first, but in gomoku Black does: swap B and W")
                raise self._fault(cell, f"{COLOURS[colour]}'s second in a row")
            self.moves.append(cell)

    def _fault(self, cell: int, what: str) -> Flaw:
        return Flaw(f"move {len(self.moves) + 1}, {{point}}, is {what}", (self.game, cell))

    def _set_up(self, key: str, values: list[str]) -> None:
        played, before = set(self.moves), len(self._setup)
        for cell in (cell for value in dict.fromkeys(values) for cell in self._cells(value)):
            if cell in played:
                raise Flaw(f"{key} changes {{point}}, which was played earlier", (self.game, cell))
            if key == "AE":
                self._setup.pop(cell, None)
            else:
                self._setup[cell] = "BW".index(key[1])
        # Some programs write a whole game as one stone after another, which is a real order.
        self._unordered |= len(self._setup) != before + 1

    def place_setup(self) -> None:
        """Without `PL` or a move to say so, Black is to move, unless it has one stone more."""
        if not self._setup:
            return
        stones = [[cell for cell, c in self._setup.items() if c == colour] for colour in (0, 1)]
        mover, to_play = len(self.moves) % 2, self._to_play
        if to_play is None:
            to_play = WHITE if mover + len(stones[BLACK]) - len(stones[WHITE]) == 1 else BLACK
        placed = alternate(stones[mover], stones[1 - mover], to_play == mover)
        self.moves = list(in_playable_order(self.game, (*self.moves, *placed), len(self.moves)))
        if self._unordered or PASS in placed:
            self.set_up = len(self.moves)
        self._setup, self._unordered = {}, False

    def _cells(self, value: str) -> Iterator[int]:
        """The cells of a point or of a rectangle such as `aa:cc`. A pass has none."""
        game, text = self.game, value.strip().lower()
        if not text or (text == "tt" and max(game.width, game.height) <= _LARGEST_WITH_TT_PASS):
            return
        if not _POINTS.fullmatch(text):
            raise InputError(f"cannot read {excerpt(value)} as a point: write two letters, as hh")
        left, top, right, bottom = (ord(letter) - ord("a") for letter in text[:2] + text[-2:])
        if max(left, right) >= game.width or max(top, bottom) >= game.height:
            raise InputError(f"[{text}] is off the {game.width}x{game.height} board: check SZ")
        for y in range(min(top, bottom), max(top, bottom) + 1):
            for x in range(min(left, right), max(left, right) + 1):
                yield y * game.width + x


def othello_game(size: str) -> Game:
    """`size` is SGF's SZ, or GGF's TY, which also has a letter for each special arrangement."""
    side = _SAME_RULES.sub("", size.lower()) or "8"
    if side not in _OTHELLO_NAMES:
        raise InputError(
            f"azero plays ordinary Othello on 8x8, 6x6 or 4x4, and not the kind {size!r}"
        )
    return built_in_game(_OTHELLO_NAMES[side])


class OthelloLine:
    """One way through the tree of a game of Othello."""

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
        points = {_point(value.strip().lower()) for value in values}
        usual = {point_name(side, cell) for cell, stone in enumerate(stones) if stone == colour}
        return not self.moves and points == usual


def _point(text: str) -> str:
    """SGF's `dc` is `d3`."""
    is_two_letters = re.fullmatch("[a-h]{2}", text)
    return f"{text[0]}{ord(text[1]) - ord('a') + 1}" if is_two_letters else text


AnyLine = Line | OthelloLine
