"""The game interface, as plain Python sees it. `board.py` has the side that searches call.

Black begins, and the players alternate unless a move earns an extra turn. A pass is a move like any
other. A move is a number below `actions`. A net sees a grid of cells, numbered from the top left.
"""

import reprlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.support.errors import InputError

if TYPE_CHECKING:
    from azero.games.board import Backend

BLACK, WHITE = 0, 1
COLOURS = ("black", "white")
EMPTY_BOARD = "-"  # as text, the position before any move

Moves = tuple[int, ...]  # all of a game's so far


class Symmetries(NamedTuple):
    """Ways to turn the board that leave the game as it is. The identity comes first."""

    cells: NDArray[np.int16]  # [symmetry, cell]: the cell whose contents come to this one
    moves: NDArray[np.int16]  # [symmetry, move]: the same for moves


class LineRule(NamedTuple):
    """How a game such as gomoku is won: by an unbroken line of one player's stones."""

    connect: int  # the line's length
    overline_wins: tuple[bool, bool]  # whether a longer line wins too, for Black and for White
    closing: bool  # caro: a line with an enemy stone at both ends does not win
    fouls: bool  # renju: Black loses by a double three, a double four or an overline


class Outline(ABC):
    """What a net needs to know of a game, which is all that a checkpoint records.

    Code outside a game never tests its class. Whatever only some games have is asked of the game,
    and the defaults here and in `Game` are for a game that lacks it.
    """

    width: int
    height: int
    # Whether each move puts one stone on the empty cell of that number, where it then stays.
    places_stones = False
    record_suffixes: tuple[str, ...] = (".txt",)  # the formats that can hold it, the usual first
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


class Game(Outline):
    """A game that can be played. It is immutable, and can be hashed and pickled."""

    pass_move: int | None = None
    extra_turns = False  # whether a player may move twice in a row
    has_score = False
    hexagonal = False  # if so, each row is drawn half a cell to the right of the one above
    separator = ""  # between the names of two moves
    from_bottom = False  # whether its moves' names count rows from the bottom: see `with_rows`

    @property
    @abstractmethod
    def max_plies(self) -> int:
        """No game has more moves."""

    @property
    @abstractmethod
    def backend(self) -> "Backend":
        """The game's compiled side, which is slow to import."""

    @property
    @abstractmethod
    def description(self) -> str:
        """The rules, in a sentence or two."""

    @abstractmethod
    def symmetries(self) -> Symmetries: ...

    # Nets from other games

    @abstractmethod
    def suits(self, trained_on: Outline) -> bool:
        """Whether a net that was trained on that game can play this one."""

    def why_unsuited(self, trained_on: Outline) -> str:
        """For a net that cannot. The text follows the net's name."""
        return (
            f"was trained on {trained_on}, and cannot play {self}, whose moves or observation "
            "differ: choose the net's own game"
        )

    def can_start_from(self, trained_on: Outline) -> bool:
        """Whether training on this game can begin with the weights of that game's net."""
        return self.suits(trained_on)

    def distance_to(self, other: Outline) -> float | None:
        """How unlike the two games are, to choose the best net by. None if they are unrelated."""
        return 0 if other == self else None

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

    @abstractmethod
    def check_move(self, moves: Moves, move: int) -> None:
        """Raise an `InputError` that says why, if `move` is illegal in this unfinished game."""

    def foul(self, moves: Moves) -> str | None:
        """If the last move lost the game by a foul, what it was."""
        return None

    def forbidden(self, moves: Moves) -> list[int]:
        """The moves that would be fouls for Black, whoever is to move."""
        return []

    @property
    def offers_swap2(self) -> bool:
        """Whether a game can begin with that opening: see `players/swap2.py`."""
        return False

    def with_rule(self, rule: str | None) -> "Game":
        """The same game under another of its rules. None keeps the rule."""
        if rule not in (None, "freestyle"):
            raise InputError(
                f"only gomoku has a choice of rules, and {self.name} does not: leave it out"
            )
        return self

    def other_likely_rules(self) -> list["Game"]:
        """The other games that a record could be of, if it does not state its rule."""
        return []

    # Positions as arrays

    @abstractmethod
    def state(self, moves: Moves) -> NDArray[Any]: ...

    @abstractmethod
    def set_up(self, state: NDArray[Any], to_move: int) -> tuple["Game", Moves]:
        """Moves that reach that state, and their game, which may have another start."""

    def with_usual_start(self) -> "Game":
        return self

    # Exact answers

    def minimax(self) -> Callable[[Moves], int] | None:
        """A function that gives an unfinished game's value for the mover, as 1, 0 or -1."""
        return None

    def play_out(self, moves: Moves, line: Moves, proof: str) -> Moves:
        """A tree's best `line` after `moves`, with the rest of the proof that only tactics saw."""
        return line

    def puzzles(self) -> dict[str, list[tuple[Moves, int]]]:
        """Named sets of positions, each with its one right move, to chart a net's accuracy by."""
        return {}

    # Notation

    @abstractmethod
    def move_name(self, move: int) -> str:
        """Raises an `InputError` for a number that is no move."""

    @abstractmethod
    def parse_moves(self, text: str) -> list[int]:
        """The moves that `text` names. Whether they make a legal game is not checked."""

    def read_move(self, move: object) -> int:
        """One move, from its name or its number. Whether it is legal is not checked."""
        if isinstance(move, str):
            if len(moves := self.parse_moves(move)) == 1:
                return moves[0]
        elif isinstance(move, int | np.integer) and not isinstance(move, bool):
            self.move_name(int(move))
            return int(move)
        example = self.legal_moves(())[0]
        raise InputError(
            f"{reprlib.repr(move)} is not one move: write its name, as "
            f"{self.move_name(example)!r}, or its number, as {example}"
        )

    def format_moves(self, moves: Iterable[int]) -> str:
        return self.separator.join(map(self.move_name, moves)) or EMPTY_BOARD

    def row_number(self, y: int) -> int:
        return y + 1

    def with_rows(self, from_bottom: bool) -> "Game":
        """An equal game, in whose names of moves the rows count from the bottom or the top."""
        if from_bottom:
            raise InputError(f"only gomoku can count rows from the bottom, and not {self}")
        return self

    # Drawing

    def column_moves(self) -> list[str] | None:
        """If each move is a column, as in Connect Four, their names from the left."""
        if not self.actions == self.width < self.cells:
            return None
        moves = self.legal_moves(())
        cells = [self.cell_of((), move) for move in moves]
        columns = [None if cell is None else cell % self.width for cell in cells]
        return list(map(self.move_name, moves)) if columns == list(range(self.width)) else None

    @abstractmethod
    def picture(self, moves: Moves) -> list[int] | str:
        """Each cell's stone, as 0 for none, 1 for Black and 2 for White. Failing that, text."""

    @abstractmethod
    def cell_of(self, moves: Moves, move: int) -> int | None:
        """Where the legal `move` would put a stone, if anywhere."""

    def origin_of(self, moves: Moves, move: int) -> int | None:
        """If the legal `move` moves a piece, where that piece stands."""
        return None

    @abstractmethod
    def winning_cells(self, moves: Moves) -> tuple[int, ...]:
        """The cells to mark in a game that has been won."""
