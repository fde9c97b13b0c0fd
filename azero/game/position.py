"""A position in plain Python, for everything outside the compiled searches."""

from dataclasses import dataclass
from functools import cached_property

from azero.errors import InputError
from azero.game.notation import format_moves, parse_moves, point_name
from azero.game.rules import DIRECTIONS, Game

BLACK, WHITE = 0, 1
COLOURS = ("black", "white")


@dataclass(frozen=True)
class Position:
    """The moves so far, Black first. `parse` and `play` check them; the constructor does not."""

    game: Game
    moves: tuple[int, ...] = ()

    @classmethod
    def parse(cls, game: Game, text: str) -> "Position":
        """The position after moves such as `h8i9`; `-` is the empty board."""
        position = cls(game)
        for move in parse_moves(game, text):
            position = position.play(move)
        return position

    def __str__(self) -> str:
        return format_moves(self.game, self.moves)

    @property
    def to_move(self) -> int:
        return len(self.moves) % 2

    @cached_property
    def winning_line(self) -> tuple[int, ...]:
        """The cells of the line that the last move won with, if it did."""
        if not self.moves:
            return ()
        game, own = self.game, set(self.moves[::-2])
        last_y, last_x = divmod(self.moves[-1], game.width)
        for dx, dy in DIRECTIONS:
            line = [self.moves[-1]]
            for sign in (1, -1):
                x, y = last_x + sign * dx, last_y + sign * dy
                while 0 <= x < game.width and y * game.width + x in own:
                    line.append(y * game.width + x)
                    x, y = x + sign * dx, y + sign * dy
            if len(line) == game.connect or (len(line) > game.connect and game.rule == "freestyle"):
                return tuple(sorted(line))
        return ()

    @property
    def winner(self) -> str | None:
        """`black`, `white`, `draw`, or None while the game goes on."""
        if self.winning_line:
            return COLOURS[1 - self.to_move]
        return "draw" if len(self.moves) == self.game.cells else None

    @property
    def finished(self) -> bool:
        return self.winner is not None

    def legal_moves(self) -> list[int]:
        taken = set(self.moves)
        return [] if self.finished else [c for c in range(self.game.cells) if c not in taken]

    def play(self, move: int) -> "Position":
        """The position after `move`, a cell's number."""
        game = self.game
        if not 0 <= move < game.cells:
            raise InputError(f"cell {move} is off the {game.width}x{game.height} board")
        if self.finished:
            raise InputError(f"{point_name(game, move)} comes after the end of the game")
        if move in self.moves:
            raise InputError(f"{point_name(game, move)} is already taken: choose an empty point")
        return Position(game, (*self.moves, move))
