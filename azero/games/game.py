"""The game interface, as plain Python sees it. `board.py` has the side that searches call.

Black begins, and the players alternate unless a move earns an extra turn. A pass is a move like any
other, and so is an outcome of chance. A move is a number below `actions`. A net sees a grid of
cells, numbered from the top left.

`Game` has the rules. How a game is written and drawn, and whatever only some games have, are
objects that it offers. Code outside a game never tests its class or its name.
"""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from azero.games.notation import Notation
from azero.support.errors import InputError

if TYPE_CHECKING:
    from azero.games.board import Backend

BLACK, WHITE = 0, 1
COLOURS = ("black", "white")

Moves = tuple[int, ...]  # all of a game's so far


class Symmetries(NamedTuple):
    """Ways to turn the board that leave the game as it is. The identity comes first."""

    cells: NDArray[np.int16]  # [symmetry, cell]: the cell whose contents come to this one
    moves: NDArray[np.int16]  # [symmetry, move]: the same for moves


class LineRule(NamedTuple):
    """How a game such as gomoku is won: by an unbroken line of one player's stones."""

    connect: int  # the line's length
    overline_wins: tuple[bool, bool]  # whether a longer line wins too, for Black and for White
    closing: bool = False  # caro: a line with an enemy stone at both ends does not win
    fouls: bool = False  # renju: Black loses by a double three, a double four or an overline


class Outline(ABC):
    """What a net needs to know of a game, which is all that a checkpoint records."""

    width: int
    height: int
    rule: str | None = None  # the name of its variant, if it has several

    @property
    @abstractmethod
    def name(self) -> str: ...

    @property
    @abstractmethod
    def actions(self) -> int:
        """How many different moves there are."""

    @property
    def cells(self) -> int:
        return self.width * self.height

    @abstractmethod
    def planes(self, threat_planes: bool) -> int:
        """How many numbers the net sees in each cell."""

    @abstractmethod
    def facts(self) -> dict[str, Any]:
        """As JSON, for azero's files. `facts.py` reads it back."""

    @property
    def line_rule(self) -> LineRule | None:
        """Only a game that is won by a line of stones has one."""
        return None

    @property
    def summary(self) -> str:
        """Its name, or whatever says more in a few words."""
        return self.name

    def __str__(self) -> str:
        return self.name


class Suitability(NamedTuple):
    """What a net that was trained on another game can do in this one."""

    problem: str = ""  # If it cannot play, why not. The text follows the net's name.
    can_start_from: bool = True  # whether training can begin with its weights
    distance: float = 0.0  # how unlike the games are, to choose the best net by; inf if unrelated


class Pits(Protocol):
    """A board of two rows of pits, whose seeds are the game's state."""

    def cell_of(self, player: int, move: int) -> int: ...

    def capture(self, moves: Moves) -> tuple[int, list[int]] | None:
        """How many seeds the last move took, and the cells of the pits that held them."""


class View(ABC):
    """How a game is drawn."""

    description: str  # the rules, in a sentence or two
    on_lines = False  # whether stones stand where lines cross, and any empty point is a move
    hexagonal = False  # if so, each row is drawn half a cell to the right of the one above
    pits: Pits | None = None

    @abstractmethod
    def picture(self, moves: Moves) -> list[int] | str:
        """Each cell's stone, as 0 for none, 1 for Black and 2 for White. Failing that, text."""

    def labels(self, moves: Moves) -> list[str] | None:
        """If stones differ by more than colour, a letter or two for each cell's, or else ""."""
        return None

    @abstractmethod
    def cell_of(self, moves: Moves, move: int) -> int | None:
        """Where the legal `move` would put a stone, if anywhere."""

    def origin_of(self, moves: Moves, move: int) -> int | None:
        """If the legal `move` moves a piece, where that piece stands."""
        return None

    @abstractmethod
    def winning_cells(self, moves: Moves) -> tuple[int, ...]:
        """The cells to mark in a game that has been won."""

    def column_moves(self) -> list[str] | None:
        """If each move is a column, as in Connect Four, their names from the left."""
        return None


class Referee(Protocol):
    """For a game in which a move can be a foul."""

    def foul(self, moves: Moves) -> str | None:
        """If the last move lost the game by a foul, what it was."""

    def forbidden(self, moves: Moves) -> list[int]:
        """The moves that would be fouls for Black, whoever is to move."""


class Theory(Protocol):
    """What azero knows of a game beyond its rules."""

    offers_swap2: bool  # whether a game can begin with that opening: see `players/swap2.py`

    def minimax(self, moves: Moves) -> int:
        """An unfinished game's value for the mover, as 1, 0 or -1. It suits only a tiny board."""

    def play_out(self, moves: Moves, line: Moves, proof: str) -> Moves:
        """A tree's best `line` after `moves`, with the rest of the proof that only tactics saw."""

    def puzzles(self) -> dict[str, list[tuple[Moves, int]]]:
        """Named sets of positions, each with its one right move, to chart a net's accuracy by."""

    def other_likely_rules(self) -> list["Game"]:
        """The other games that a record could be of, if it does not state its rule."""


class Game(Outline):
    """A game that can be played. It is immutable, and can be hashed and pickled."""

    extra_turns = False  # whether a player may move twice in a row
    has_chance = False
    has_score = False

    @property
    @abstractmethod
    def max_plies(self) -> int:
        """No game has more moves."""

    @property
    @abstractmethod
    def backend(self) -> "Backend":
        """The game's compiled side, which is slow to import."""

    @abstractmethod
    def symmetries(self) -> Symmetries: ...

    @abstractmethod
    def suitability(self, trained_on: Outline) -> Suitability: ...

    # The rules

    def to_move(self, moves: Moves) -> int:
        return len(moves) % 2

    def score(self, moves: Moves, player: int) -> float | None:
        """That player's margin so far, if the game can tell."""
        return None

    @abstractmethod
    def winner(self, moves: Moves) -> str | None:
        """`black`, `white`, `draw`, or None while the game goes on."""

    @abstractmethod
    def legal_moves(self, moves: Moves) -> list[int]:
        """In an unfinished game, in ascending order."""

    def chances(self, moves: Moves) -> dict[int, float] | None:
        """If chance moves next, each legal move's probability. `to_move` says whose roll it is."""
        return None

    @abstractmethod
    def check_move(self, moves: Moves, move: int) -> None:
        """Raise an `InputError` that says why, if `move` is illegal in this unfinished game."""

    # Positions as arrays

    @abstractmethod
    def state(self, moves: Moves) -> Any:
        """An array, unless the game is in ordinary Python."""

    @abstractmethod
    def set_up(self, state: NDArray[Any], to_move: int) -> tuple["Game", Moves]:
        """Moves that reach that state, and their game, which may have another start."""

    def with_usual_start(self) -> "Game":
        return self

    # What it offers

    @property
    @abstractmethod
    def notation(self) -> Notation: ...

    @property
    @abstractmethod
    def view(self) -> View: ...

    @property
    def referee(self) -> Referee | None:
        return None

    @property
    def theory(self) -> Theory | None:
        return None

    def move_name(self, move: int) -> str:
        """If names depend on the position, use `Position.move_name`."""
        return self.notation.name(move)

    def with_rows(self, from_bottom: bool) -> "Game":
        """An equal game, in whose names of moves the rows count from the bottom or the top."""
        if from_bottom:
            raise InputError(f"only gomoku can count rows from the bottom, and not {self}")
        return self


def unrelated(trained_on: Outline, game: Game) -> Suitability:
    problem = (
        f"was trained on {trained_on}, and cannot play {game}, whose moves or observation "
        "differ: choose the net's own game"
    )
    return Suitability(problem, can_start_from=False, distance=np.inf)
