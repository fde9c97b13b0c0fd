"""What a game's file must define, and what its functions must return. docs/own-game.md has both.

Here they run as plain Python, so that any error can name its line. A game that is not compiled
comes here for every answer, so the usual case is quick.
"""

import copy
import math
import numbers
import pickle
from array import array
from collections import Counter
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from azero.games.from_file.names import Names
from azero.games.from_file.outline import check_sizes
from azero.games.from_file.requirements import check_functions, check_players, defines
from azero.games.game import BLACK, Symmetries
from azero.support.errors import InputError

MAX_STATE_BYTES = 4096  # of an array that compiled code can hold
USUAL_PLIES, MOST_PLIES = 400, 2000  # That many moves fit in the place of such an array.
MAX_SYMMETRIES = 64
ODDS_TOLERANCE = 1e-3  # in the sum of the probabilities
USE_CHANCES = "In a game with chance, list the outcomes as moves, and define chances(state)"
_STARTS = 100  # calls of `start`, which must all agree
_STONES = {0: 0, 1: 1, 2: 2, -1: 2}  # from a board's numbers to a picture's
_LONGEST_LABEL = 2
_NUMBERS_WANTED = "{} must list the moves' numbers; np.flatnonzero makes them from a mask"

State: TypeAlias = Any


class Definition:
    """Every method raises an `InputError` if the file breaks the contract."""

    def __init__(self, module: Any) -> None:
        """`module` is the file, or an adapter that has the same names."""
        self.module, self.is_adapted = module, not isinstance(module, ModuleType)
        check_players(module)
        check_functions(module)
        if not isinstance(names := getattr(module, "MOVES", None), list | tuple):
            raise InputError('it needs MOVES, a list of the moves\' names, such as ["a1", "b1"]')
        self.actions = len(names)
        self.max_plies = getattr(module, "MAX_PLIES", USUAL_PLIES)
        if not (isinstance(self.max_plies, int) and 1 <= self.max_plies <= MOST_PLIES):
            raise InputError(f"MAX_PLIES must be a whole number from 1 to {MOST_PLIES:,}")
        self.extra_turns = bool(getattr(module, "EXTRA_TURNS", False))
        self.has_chance = defines(module, "chances", ("state",))
        self.draws_at_limit = self.has_chance or self.is_adapted
        self._read_start()
        self.height, self.width, self.plain_planes = self._planes(
            "observe", self.start, BLACK
        ).shape
        self.all_planes = self.plain_planes
        if self.has("threat_planes"):
            self.all_planes += self._planes("threat_planes", self.start, BLACK).shape[2]
        check_sizes(self.height, self.width, self.plain_planes, self.all_planes, self.actions)
        self.notation = Names(names)
        self._named = frozenset(self.notation.numbers.values())
        self.symmetries = self._read_symmetries()
        self.observe(self.start, BLACK, self.all_planes)
        if self.outcome(self.start, BLACK) is not None:
            raise InputError("the game is over before it starts: until then, outcome returns None")
        first_moves = self.moves("legal_moves", self.start, BLACK)
        self.chances(self.start, len(first_moves))
        self.play(self.copy(self.start), first_moves[0], BLACK)

    def _read_start(self) -> None:
        if (start := self.module.start()) is None:
            raise InputError("start must return the first state")
        is_of_numbers = type(start) is np.ndarray and start.ndim and start.dtype.kind in "biuf"
        self.is_array = bool(is_of_numbers and 0 < start.nbytes <= MAX_STATE_BYTES)
        self._by_pickle = not hasattr(start, "__deepcopy__")
        self.start: State = self.copy(start)
        if self.is_array and any(
            np.asarray(self.module.start()).tobytes() != self.start.tobytes()
            for _ in range(_STARTS)
        ):
            raise InputError(f"start() gives two answers: always start alike. {USE_CHANCES}")

    def has(self, function: str) -> bool:
        return hasattr(self.module, function)

    def copy(self, state: State) -> State:
        if self.is_array:
            return state.copy()
        if self._by_pickle:  # which is several times faster than `deepcopy`
            try:
                return pickle.loads(pickle.dumps(state, pickle.HIGHEST_PROTOCOL))
            except (pickle.PickleError, TypeError, AttributeError):
                self._by_pickle = False
        return copy.deepcopy(state)

    def lend(self, state: State) -> State:
        """For a function that only reads it. An object would take too long to copy."""
        return state.copy() if self.is_array else state

    def play(self, state: State, move: int, player: int) -> tuple[State, bool]:
        """The next state, and whether the player moves again. It may change `state` itself."""
        returned, again = self.module.play(state, move, player), None
        if returned is None:
            return state, False
        if self.extra_turns and type(returned) is tuple and len(returned) == 2:
            returned, again = returned
        elif isinstance(returned, numbers.Real | np.bool_) and not isinstance(state, numbers.Real):
            if returned and not self.extra_turns:
                raise InputError(
                    f"play returned {returned}, which asks for an extra turn: set EXTRA_TURNS = "
                    "True, or change the state in place and return nothing"
                )
            return state, bool(returned)
        if self.extra_turns and not isinstance(again, numbers.Real | np.bool_):
            raise InputError(
                "play must return True or False: whether the player moves again. "
                "If it makes a new state, return both, as in (state, again)"
            )
        if self.is_array and isinstance(returned, np.ndarray) and returned.shape == state.shape:
            return returned.astype(state.dtype), bool(again)
        if self.is_array or not isinstance(returned, type(state)):
            raise InputError("play must change its state in place, or return a new one like it")
        return returned, bool(again)

    def score(self, state: State, player: int) -> float:
        """For `player`, who is to move."""
        mine, theirs = (self.module.score(self.lend(state), side) for side in (player, 1 - player))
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
        stones = self.stones_in(np.asarray(self.module.board(self.lend(state))))
        if stones is None:
            raise InputError(
                f"board must return an array of [{self.height}, {self.width}], the size of the "
                "observation, with 0 for an empty cell, 1 for Black and 2 for White"
            )
        return stones

    def stones_in(self, grid: NDArray[Any]) -> list[int] | None:
        """None unless the array is a board."""
        cells = grid.ravel().tolist()
        if grid.shape == (self.height, self.width) and set(cells) <= _STONES.keys():
            return [_STONES[number] for number in cells]
        return None

    def stone_labels(self, state: State) -> list[str]:
        labels = np.asarray(self.module.stone_labels(self.lend(state)), object)
        texts = [str(label or "") for label in labels.ravel()]
        are_short = all(len(text) <= _LONGEST_LABEL and text.isprintable() for text in texts)
        if labels.shape != (self.height, self.width) or not are_short:
            raise InputError(
                f"stone_labels must return [{self.height}, {self.width}] numbers or texts, "
                f"each of up to {_LONGEST_LABEL} characters"
            )
        return texts

    def outcome(self, state: State, player: int) -> int | None:
        result = self.module.outcome(self.lend(state), player)
        if result is None:
            return None
        if not (isinstance(result, numbers.Real) and result in (1, 0, -1)):
            raise InputError(f"outcome returned {result!r}: it must be 1, 0, -1 or None")
        return round(float(result))

    def moves(self, function: str, state: State, player: int) -> "array[int]":
        """`function` is `legal_moves` or `tactics`. The moves have 16 bits, as a board's do."""
        returned = getattr(self.module, function)(self.lend(state), player)
        try:
            listed = returned.tolist() if isinstance(returned, np.ndarray) else list(returned)
            moves, distinct = array("h", listed), set(listed)
        except (TypeError, OverflowError):
            raise InputError(_NUMBERS_WANTED.format(function)) from None
        if not (listed and len(distinct) == len(listed) and distinct <= self._named):
            raise InputError(self._fault_in(function, moves.tolist()))
        if isinstance(listed[0], bool):
            raise InputError(_NUMBERS_WANTED.format(function))
        return moves

    def _fault_in(self, function: str, listed: list[int]) -> str:
        if not listed:
            return (
                f"{function} lists no move, yet outcome says that the game goes on: "
                "end the game, or offer a move such as pass"
            )
        move, times = Counter(listed).most_common(1)[0]
        # Two zeros may as well be one move, listed twice.
        if times > 1 and set(listed) <= {0, 1} and len(listed) >= min(3, self.actions):
            return _NUMBERS_WANTED.format(function)
        if unnamed := [each for each in listed if each not in self._named]:
            return f"{function} lists {unnamed[0]}, and MOVES has no name at that place"
        return f"{function} lists {self.notation.name(move)} twice"

    def chances(self, state: State, outcomes: int) -> NDArray[np.float32] | None:
        """`outcomes` is the number of legal moves."""
        if not self.has_chance or (returned := self.module.chances(self.lend(state))) is None:
            return None
        if isinstance(returned, dict) or np.shape(returned) != (outcomes,):
            raise InputError(
                f"chances must return None, or a list of {outcomes} probabilities: "
                "one for each of legal_moves, in the same order"
            )
        odds = np.array(returned, np.float32)
        if not (odds.min() > 0 and abs(odds.sum() - 1) <= ODDS_TOLERANCE):
            raise InputError(
                f"chances returned probabilities from {odds.min():g}, with a sum of "
                f"{odds.sum():g}: each must be above 0, and the sum must be 1"
            )
        return odds

    def observe(self, state: State, player: int, planes: int) -> NDArray[np.uint8]:
        """With the threat planes, if that many `planes` include them."""
        seen = self._planes("observe", state, player, self.plain_planes)
        if planes == self.plain_planes:
            return seen
        threats = self._planes("threat_planes", state, player, planes - self.plain_planes)
        return np.concatenate([seen, threats], 2)

    def _planes(
        self, function: str, state: State, player: int, count: int = 0
    ) -> NDArray[np.uint8]:
        """With a `count` of planes, the sizes are checked too."""
        planes = np.asarray(getattr(self.module, function)(self.lend(state), player))
        if planes.ndim != 3 or planes.dtype.kind not in "biuf":
            raise InputError(f"{function} must return an array of [height, width, planes]")
        if count and planes.shape != (wanted := (self.height, self.width, count)):
            found = list(planes.shape)
            raise InputError(f"{function} returned an array of {found}, and not of {list(wanted)}")
        if planes.dtype.char in "?B":
            return planes.view(np.uint8)
        with np.errstate(invalid="ignore"):
            whole = planes.astype(np.uint8)
        if (wrong := planes[whole != planes]).size:
            raise InputError(
                f"{function} returned {wrong[0]}, and must return only whole numbers from 0 to "
                "255: give each kind of piece a plane of its own"
            )
        return whole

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


def text_of(state: State) -> str:
    """An object that has no text of its own is shown by its attributes."""
    if str(state) == object.__repr__(state) and hasattr(state, "__dict__"):
        return "\n".join(f"{name}: {value}" for name, value in vars(state).items())
    return str(state)
