"""A position in plain Python, for everything outside the compiled searches."""

import bisect
import itertools
import reprlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from azero.games.catalog import make_game
from azero.games.drawing import position_html
from azero.games.game import BLACK, WHITE, Game, Moves
from azero.games.notation import Notation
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
        position, passing = cls(game), game.notation.pass_move
        for written in game.notation.parse(text) if isinstance(text, str) else text:
            move = position.notation.read(written)
            if passing is not None and move != passing and position.legal_moves() == [passing]:
                position = position.play(passing)
            position = position.play(move)
        return position

    @classmethod
    def from_state(cls, game: Game | str, state: ArrayLike, to_move: int) -> "Position":
        """The reverse of `state`. Its `moves` need not be those of any game that was played."""
        game = make_game(game).with_usual_start()
        if game.backend.keeps_planes:
            raise InputError(f"a state of {game} is no array, so only moves can lead to one")
        start = game.state(())
        if not (isinstance(to_move, int | np.integer) and to_move in (BLACK, WHITE)):
            raise InputError(f"to_move is 0 for Black or 1 for White, not {reprlib.repr(to_move)}")
        try:
            fitted = np.asarray(state).astype(start.dtype)
        except (TypeError, ValueError):
            fitted = None
        if fitted is None or fitted.shape != start.shape or not np.array_equal(fitted, state):
            raise InputError(f"a state of {game} is an array {start.shape} of {start.dtype}")
        return cls(*game.set_up(fitted, int(to_move)))

    def __str__(self) -> str:
        return self.game.notation.format(self.moves)

    def _repr_html_(self) -> str:
        """For a notebook."""
        return position_html(self.game, self.moves)

    @cached_property
    def to_move(self) -> int:
        return self.game.to_move(self.moves)

    def moves_since(self, earlier: "Position | None") -> Moves:
        """Those that lead here from `earlier`. There are none if this does not follow from it."""
        if earlier is None or Position(self.game, self.moves[: len(earlier.moves)]) != earlier:
            return ()
        return self.moves[len(earlier.moves) :]

    def mover(self, ply: int) -> int:
        """The player who made the move of that number, counted from 0."""
        return self.game.to_move(self.moves[:ply])

    @property
    def state(self) -> Any:
        """The game's own array, which cannot be changed, or a copy of its object."""
        return self.game.state(self.moves)

    @property
    def notation(self) -> Notation:
        """For the moves from here on."""
        return self.game.notation.after(self.moves)

    def move_name(self, move: int) -> str:
        return self.notation.name(move)

    @property
    def chances(self) -> dict[int, float] | None:
        """If chance moves next, the probability of each legal move."""
        return self.game.chances(self.moves)

    def roll(self, luck: float) -> int:
        """The outcome of chance that a random number from 0 to 1 stands for."""
        if not (chances := self.chances):
            raise InputError(f"chance does not move in the position {self}")
        possible = [move for move, chance in chances.items() if chance > 0]
        totals = list(itertools.accumulate(chances[move] for move in possible))
        return possible[bisect.bisect(totals[:-1], luck * totals[-1])]

    def score(self, player: int) -> float | None:
        """That player's margin, if the game is over and has a score."""
        return self.game.score(self.moves, player) if self.finished else None

    @cached_property
    def winning_line(self) -> tuple[int, ...]:
        """The cells of the line that the last move won with, if it did."""
        return self.game.view.winning_cells(self.moves)

    @cached_property
    def winner(self) -> str | None:
        """`black`, `white`, `draw`, or None while the game goes on."""
        return self.game.winner(self.moves)

    @property
    def foul(self) -> str | None:
        """In renju, what Black's last move lost by, as in `a double three`."""
        referee = self.game.referee
        return referee.foul(self.moves) if referee else None

    @property
    def forbidden(self) -> list[int]:
        """In renju, the points that Black may not play, whoever is to move."""
        referee = self.game.referee
        return referee.forbidden(self.moves) if referee and not self.finished else []

    @property
    def finished(self) -> bool:
        return self.winner is not None

    def legal_moves(self) -> list[int]:
        return [] if self.finished else self.game.legal_moves(self.moves)

    def play(self, move: int | str) -> "Position":
        """The position after the move of that number or name. White may play on after a foul."""
        move = self.notation.read(move)
        if self.finished and not self.foul:
            raise InputError(f"{self.move_name(move)} comes after the end of the game")
        self.game.check_move(self.moves, move)
        return Position(self.game, (*self.moves, move))

    def play_fairly(self, move: int) -> "Position":
        """As `play`, but refuses what only a record may hold: a foul, or a pass in gomoku."""
        after, name = self.play(move), self.move_name(move)
        if move not in self.legal_moves():
            why = f"it is {after.foul}" if after.foul else "a stone must be placed"
            raise InputError(f"{name} is forbidden: {why}")
        return after
