"""What a game's file must define, and what its functions must return. docs/own-game.md has both.

Here they run as plain Python, so that any error can name its line: once as the file is loaded,
and again whenever the compiled ones have failed.
"""

import inspect
import math
import numbers
import re
from collections import Counter
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import NDArray

from azero.games.from_file.names import Names
from azero.games.from_file.outline import check_sizes
from azero.games.game import BLACK, Symmetries
from azero.support.errors import InputError

MAX_STATE_BYTES = 4096
USUAL_PLIES, MOST_PLIES = 400, 900  # a proof counts its plies to below 1,000
MAX_SYMMETRIES = 64
NO_CHANCE = "azero cannot play a game with chance"
_STARTS = 100  # calls of `start`, which must all agree
_COUNT_OF_PLAYERS = re.compile(r"((N|NUM|NUMBER)_?(OF_)?)?PLAYERS|PLAYER_COUNT", re.IGNORECASE)
_REQUIRED = {
    "start": (),
    "legal_moves": ("state", "player"),
    "play": ("state", "move", "player"),
    "outcome": ("state", "player"),
    "observe": ("state", "player"),
}
_OPTIONAL = {
    "tactics": ("state", "player"),
    "threat_planes": ("state", "player"),
    "draw": ("state",),
    "winning_cells": ("state",),
    "score": ("state", "player"),
    "board": ("state",),
}
_STONES = {0: 0, 1: 1, 2: 2, -1: 2}  # from a board's numbers to a picture's

State = NDArray[Any]


class Definition:
    """Every method raises an `InputError` if the file breaks the contract."""

    def __init__(self, module: ModuleType) -> None:
        self.module = module
        _check_kind_of_game(module)
        _check_functions(module)
        if not isinstance(names := getattr(module, "MOVES", None), list | tuple):
            raise InputError('it needs MOVES, a list of the moves\' names, such as ["a1", "b1"]')
        self.actions = len(names)
        self.max_plies = getattr(module, "MAX_PLIES", USUAL_PLIES)
        if not (isinstance(self.max_plies, int) and 1 <= self.max_plies <= MOST_PLIES):
            raise InputError(f"MAX_PLIES must be a whole number from 1 to {MOST_PLIES}")
        self.extra_turns = bool(getattr(module, "EXTRA_TURNS", False))
        self.start = _checked_start(module.start())
        if any(
            _checked_start(module.start()).tobytes() != self.start.tobytes() for _ in range(_STARTS)
        ):
            raise InputError(f"start() gives two answers. {NO_CHANCE}: always start alike")
        self.height, self.width, self.plain_planes = self._planes("observe", self.start, BLACK)
        self.all_planes = self.plain_planes
        if self.has("threat_planes"):
            self.all_planes += self._planes("threat_planes", self.start, BLACK)[2]
        check_sizes(self.height, self.width, self.plain_planes, self.all_planes, self.actions)
        self.notation = Names(names)
        self.symmetries = self._read_symmetries()
        self.check_observation(self.start, BLACK)
        if self.outcome(self.start, BLACK) is not None:
            raise InputError("the game is over before it starts: until then, outcome returns None")
        self.play(self.start, self.moves("legal_moves", self.start, BLACK)[0], BLACK)

    def has(self, function: str) -> bool:
        return hasattr(self.module, function)

    def play(self, state: State, move: int, player: int) -> None:
        after = state.copy()
        returned = self.module.play(after, move, player)
        if isinstance(returned, numbers.Real | np.bool_):
            if returned and not self.extra_turns:
                raise InputError(
                    f"play returned {returned}, which asks for an extra turn: set EXTRA_TURNS = "
                    "True, or change the state in place and return nothing"
                )
        elif returned is not None and self.extra_turns:
            raise InputError("play must return True or False: whether the player moves again")
        elif returned is not None and not np.array_equal(returned, after):
            raise InputError("play must change its state in place, and need return nothing")

    def score(self, state: State, player: int) -> float:
        """For `player`, who is to move."""
        mine, theirs = (self.module.score(state.copy(), side) for side in (player, 1 - player))
        if not all(
            isinstance(each, numbers.Real) and math.isfinite(each) for each in (mine, theirs)
        ):
            raise InputError(f"score returned {mine!r} and {theirs!r}: each must be a number")
        if mine != -float(theirs):
            raise InputError(
                f"score gives one player {mine} and the other {theirs}: it must be a margin, "
                "which is the player's points less the opponent's"
            )
        result = self.outcome(state, player)
        if mine and result is not None and result != (1 if float(mine) > 0 else -1):
            raise InputError(f"score gives {mine} to a player whose outcome is {result}")
        return float(mine)

    def board(self, state: State) -> list[int]:
        stones = self.stones_in(np.asarray(self.module.board(state.copy())))
        if stones is None:
            raise InputError(
                f"board must return an array of [{self.height}, {self.width}], the size of the "
                "observation, with 0 for an empty cell, 1 for Black and 2 for White"
            )
        return stones

    def stones_in(self, grid: State) -> list[int] | None:
        """None unless the array is a board."""
        cells = grid.ravel().tolist()
        if grid.shape == (self.height, self.width) and set(cells) <= _STONES.keys():
            return [_STONES[number] for number in cells]
        return None

    def outcome(self, state: State, player: int) -> int | None:
        result = self.module.outcome(state.copy(), player)
        if result is None:
            return None
        if not (isinstance(result, numbers.Real) and result in (1, 0, -1)):
            raise InputError(f"outcome returned {result!r}: it must be 1, 0, -1 or None")
        return round(float(result))

    def moves(self, function: str, state: State, player: int) -> list[int]:
        """`function` is `legal_moves` or `tactics`."""
        moves = np.asarray(getattr(self.module, function)(state.copy(), player))
        if moves.size == 0:
            raise InputError(
                f"{function} lists no move, yet outcome says that the game goes on: "
                "end the game, or offer a move such as pass"
            )
        if moves.ndim != 1 or moves.dtype.kind not in "iu" or self._is_mask(moves.tolist()):
            raise InputError(
                f"{function} must list the moves' numbers; np.flatnonzero makes them from a mask"
            )
        listed = moves.tolist()
        for move, times in Counter(listed).items():
            if not 0 <= move < self.actions or self.notation.names[move] is None:
                raise InputError(f"{function} lists {move}, and MOVES has no name at that place")
            if times > 1:
                raise InputError(f"{function} lists {self.notation.name(move)} twice")
        return listed

    def _is_mask(self, listed: list[int]) -> bool:
        """Two zeros may as well be one move, listed twice."""
        has_repeats = len(listed) > len(set(listed))
        return has_repeats and set(listed) <= {0, 1} and len(listed) >= min(3, self.actions)

    def check_observation(self, state: State, player: int) -> None:
        counts = {
            "observe": self.plain_planes,
            "threat_planes": self.all_planes - self.plain_planes,
        }
        for function in filter(self.has, counts):
            wanted = [self.height, self.width, counts[function]]
            if (found := self._planes(function, state, player)) != wanted:
                raise InputError(f"{function} returned an array of {found}, and not of {wanted}")

    def _planes(self, function: str, state: State, player: int) -> list[int]:
        """The sizes of what `function` returns."""
        planes = getattr(self.module, function)(state.copy(), player)
        if not (isinstance(planes, np.ndarray) and planes.ndim == 3):
            raise InputError(f"{function} must return an array of [height, width, planes]")
        if (wrong := planes[~np.isin(planes, np.arange(256))]).size:
            raise InputError(
                f"{function} returned {wrong[0]}, and must return only whole numbers from 0 to "
                "255: give each kind of piece a plane of its own"
            )
        return list(planes.shape)

    def _read_symmetries(self) -> Symmetries:
        sizes = (self.height * self.width, self.actions)
        pairs = [[np.arange(size) for size in sizes]]
        for number, given in enumerate(getattr(self.module, "SYMMETRIES", ())):
            pair = [np.ravel(part) for part in given]
            if [sorted(part.tolist()) for part in pair] != [list(range(size)) for size in sizes]:
                raise InputError(
                    f"SYMMETRIES[{number}] must be a pair: all {sizes[0]} cells' numbers in a new "
                    f"order, and all {sizes[1]} moves' numbers"
                )
            pairs.append(pair)
            if number == MAX_SYMMETRIES:
                raise InputError(f"SYMMETRIES has more than the limit of {MAX_SYMMETRIES}")
        cells, moves = (np.array(parts, np.int16) for parts in zip(*pairs, strict=True))
        return Symmetries(cells, moves)


def _check_kind_of_game(module: ModuleType) -> None:
    """What a file says of itself must not be ignored."""
    if _defines(module, "chances", ("state",)):
        raise InputError(f"it defines chances(state). {NO_CHANCE}")
    for name in filter(_COUNT_OF_PLAYERS.fullmatch, vars(module)):
        players = getattr(module, name)
        # Marks to draw with, such as [".", "X", "O"], are no list of players.
        if isinstance(players, list | tuple) and all(map(_names_a_player, players)):
            players = len(players) or 2
        if isinstance(players, numbers.Real) and players != 2:
            raise InputError(f"{name} says {players}, and azero plays only games for two players")


def _names_a_player(name: object) -> bool:
    return isinstance(name, str) and name.isalnum() and name.lower() not in ("none", "empty")


def _check_functions(module: ModuleType) -> None:
    for name, arguments in (_REQUIRED | _OPTIONAL).items():
        if (name in _REQUIRED or hasattr(module, name)) and not _defines(module, name, arguments):
            otherwise = "" if name in _REQUIRED else f", or nothing that is named {name}"
            raise InputError(f"it needs a function {name}({', '.join(arguments)}){otherwise}")


def _defines(module: ModuleType, name: str, arguments: tuple[str, ...]) -> bool:
    try:
        inspect.signature(getattr(module, name)).bind(*arguments)
    except (AttributeError, TypeError):
        return False
    return True


def _checked_start(state: Any) -> State:
    if not (isinstance(state, np.ndarray) and state.ndim and state.dtype.kind in "biuf"):
        raise InputError("start must return a NumPy array of numbers")
    if not 0 < state.nbytes <= MAX_STATE_BYTES:
        raise InputError(f"a state has 1 to {MAX_STATE_BYTES:,} bytes, and not {state.nbytes:,}")
    return state.copy()
