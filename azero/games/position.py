"""A position in plain Python, for everything outside the compiled searches."""

import reprlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from azero.games.catalog import make_game
from azero.games.drawing import position_html
from azero.games.game import Game, Moves
from azero.support.errors import InputError


@dataclass(frozen=True)
class Position:
    """The moves so far, Black first. `parse` and `play` check them; the constructor does not."""

    game: Game
    moves: Moves = ()

    def __post_init__(self) -> None:
        """Users may name the game, and write the moves as `parse` takes them."""
        if not (isinstance(self.game, Game) and isinstance(self.moves, tuple)) or (
            self.moves and isinstance(self.moves[0], str)
        ):
            vars(self).update(vars(self.parse(self.game, self.moves)))

    @classmethod
    def parse(cls, game: Game | str, text: str | Iterable[int | str]) -> "Position":
        """The position after moves such as `h8i9`, or a list of them; `-` is the empty board.

        A pass that was the only move may be left out, as it is in Othello's transcripts.
        """
        if not isinstance(game, Game):
            game = make_game(game)
        if isinstance(text, bytes) or not isinstance(text, Iterable):
            raise InputError(f"{reprlib.repr(text)} is no position: give moves, as text or a list")
        position, passing = cls(game), game.pass_move
        for move in game.parse_moves(text) if isinstance(text, str) else map(game.read_move, text):
            if passing is not None and move != passing and position.legal_moves() == [passing]:
                position = position.play(passing)
            position = position.play(move)
        return position

    def __str__(self) -> str:
        return self.game.format_moves(self.moves)

    def _repr_html_(self) -> str:
        """For a notebook."""
        return position_html(self.game, self.moves)

    @property
    def to_move(self) -> int:
        return len(self.moves) % 2

    @cached_property
    def winning_line(self) -> tuple[int, ...]:
        """The cells of the line that the last move won with, if it did."""
        return self.game.winning_cells(self.moves)

    @cached_property
    def winner(self) -> str | None:
        """`black`, `white`, `draw`, or None while the game goes on."""
        return self.game.winner(self.moves)

    @property
    def foul(self) -> str | None:
        """In renju, what Black's last move lost by, as in `a double three`."""
        return self.game.foul(self.moves)

    @property
    def forbidden(self) -> list[int]:
        """In renju, the points that Black may not play, whoever is to move."""
        return [] if self.finished else self.game.forbidden(self.moves)

    @property
    def finished(self) -> bool:
        return self.winner is not None

    def legal_moves(self) -> list[int]:
        return [] if self.finished else self.game.legal_moves(self.moves)

    def play(self, move: int | str) -> "Position":
        """The position after the move of that number or name. White may play on after a foul."""
        move = self.game.read_move(move)
        name = self.game.move_name(move)
        if self.finished and not self.foul:
            raise InputError(f"{name} comes after the end of the game")
        self.game.check_move(self.moves, move)
        return Position(self.game, (*self.moves, move))

    def play_fairly(self, move: int) -> "Position":
        """As `play`, but refuses what only a record may hold: a foul, or a pass in gomoku."""
        after, name = self.play(move), self.game.move_name(move)
        if move not in self.legal_moves():
            why = f"it is {after.foul}" if after.foul else "a stone must be placed"
            raise InputError(f"{name} is forbidden: {why}")
        return after
