"""A game class that was written for alpha-zero-general.

Its players are 1, who is Black here, and -1. As in its own trainer, moves are chosen on the
*canonical* board, which shows the mover as player 1, and are played on the real one.
"""

import contextlib
import inspect
import io
import random
from collections.abc import Iterator
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.games.from_file.adapters.levels import SAMPLED_GAMES, SAMPLED_PLIES, Levels, as_grid
from azero.games.from_file.outline import MAX_SIDE, check_sizes
from azero.games.options import Options
from azero.games.points import point_name
from azero.support.errors import InputError

_DRAW_BELOW = 0.5  # Its draws are small numbers, such as 0.0001.
_SYMMETRY_TESTS = 40


class _State(NamedTuple):
    board: Any
    player: int
    canonical: Any

    def __deepcopy__(self, _: object) -> "_State":
        """Its rules make a new board for each move."""
        return self

    def __str__(self) -> str:
        return str(self.board)


def game_class(module: ModuleType) -> type | None:
    """None if the file is no such game."""
    names = vars(module)
    found = {each for each in names.values() if inspect.isclass(each)}
    found = {each for each in found if hasattr(each, "getInitBoard")}
    found -= {base for each in found for base in each.__mro__[1:]}
    found = {each for each in found if each.__module__ == module.__name__} or found
    if not found or ("MOVES" in names and "start" in names):
        return None
    if len(found) > 1:
        classes = " and ".join(sorted(each.__name__ for each in found))
        raise InputError(f"{classes} each have getInitBoard: keep one game in a file")
    return found.pop()


class GeneralGame:
    COMPILE, EXTRA_TURNS = False, True
    MAX_PLIES = 1000

    def __init__(self, module: ModuleType, kind: type, arguments: Options) -> None:
        vars(np).setdefault("int", int)  # Its Connect Four is older than NumPy 1.24.
        self._game = game = _made(kind, arguments)
        self.__doc__ = module.__doc__
        self._display = getattr(game, "display", None) or getattr(module, "display", None)
        self._actions = int(game.getActionSize())
        self._start = self._state(_first_board(game), 1)
        height, width, planes = self._grid(self.start().canonical).shape
        check_sizes(height, width, planes, planes, self._actions)

        samples = list(self._samples())
        self._levels = Levels([self._grid(state.canonical) for state, _, _ in samples])
        self.SYMMETRIES = self._symmetries([after for _, _, after in samples])
        self.MOVES = list(map(str, range(self._actions)))
        cells = height * width
        if planes == 1 and self._actions in (cells, cells + 1) and self._fills(samples, cells):
            self.MOVES = [*(point_name(width, cell) for cell in range(cells)), "pass"]
            self.MOVES, self.board = self.MOVES[: self._actions], self._stones
        elif planes == 1 and self._actions == width and self._fills(samples, width):
            self.board = self._stones

    def start(self) -> _State:
        return self._start

    def legal_moves(self, state: _State, player: int) -> NDArray[np.intp]:
        return np.flatnonzero(self._game.getValidMoves(state.canonical, 1))

    def play(self, state: _State, move: int, player: int) -> tuple[_State, bool]:
        after = self._state(*self._game.getNextState(state.board, state.player, move))
        return after, after.player == state.player

    def outcome(self, state: _State, player: int) -> int | None:
        ended = self._game.getGameEnded
        if not (result := ended(state.board, state.player)):
            return None
        if result == ended(state.board, -state.player):  # Some answer only for player 1.
            result = ended(state.canonical, 1) or result
        return 0 if abs(result) < _DRAW_BELOW else 1 if result > 0 else -1

    def observe(self, state: _State, player: int) -> NDArray[np.bool_]:
        """A last plane says who is to move, since a canonical board may fail to, as in tafl."""
        seen = self._levels(self._grid(state.canonical))
        planes = np.full((*seen.shape[:2], seen.shape[2] + 1), player, np.bool_)
        planes[..., :-1] = seen
        return planes

    def draw(self, state: _State) -> str:
        if not self._display:
            return str(state)
        with contextlib.redirect_stdout(io.StringIO()) as printed:
            self._display(state.board)
        return printed.getvalue().rstrip()

    def _stones(self, state: _State) -> NDArray[Any]:
        return self._grid(state.board)[..., 0]

    def _state(self, board: Any, player: int) -> _State:
        return _State(board, int(player), self._game.getCanonicalForm(board, player))

    def _grid(self, board: Any) -> NDArray[Any]:
        """As [height, width, planes]. Its own trainer needs only `astype` of a board."""
        cells = np.asarray(board.astype(np.float32) if hasattr(board, "astype") else board)
        if cells.ndim == 2:
            return as_grid(cells[..., None])
        if cells.ndim == 3:
            first, second, last = cells.shape
            if self._actions - cells.size in (0, 1) and first * second <= MAX_SIDE:
                # The layers of a cube, one below another.
                return as_grid(cells.reshape(-1, last, 1))
            if first != second and (second == last or first < last):
                return as_grid(cells.transpose(1, 2, 0))
        return as_grid(cells)

    def _samples(self) -> Iterator[tuple[_State, int, _State]]:
        """The moves of some random games, each between its two states."""
        rng, plies = random.Random(0), 0
        for _ in range(SAMPLED_GAMES):
            state = self.start()
            for _ in range(self.MAX_PLIES):
                if not (moves := self.legal_moves(state, 0).tolist()):
                    raise InputError("getValidMoves allows no move, yet the game has not ended")
                move, before = rng.choice(moves), state
                state, plies = self.play(before, move, 0)[0], plies + 1
                yield before, move, state
                if self.outcome(state, 0) is not None:
                    break
            if plies >= SAMPLED_PLIES:
                return

    def _fills(self, samples: list[tuple[_State, int, _State]], places: int) -> bool:
        """Whether each move puts a stone in the cell of its number, or else in that column."""
        for before, move, after in samples:
            old, new = self._stones(before).ravel(), self._stones(after).ravel()
            filled = np.flatnonzero((old == 0) & (new == before.player)) % places
            if abs(new).max() > 1 or (move < places and filled.tolist() != [move]):
                return False
        return True

    def _symmetries(self, states: list[_State]) -> list[tuple[NDArray[Any], NDArray[Any]]]:
        """Read off from what `getSymmetries` does to a board and a policy that count up.

        Only those are kept that move whole cells, and that leave the rules as they are.
        """
        game, board = self._game, states[0].canonical
        tests = random.Random(0).sample(states, min(len(states), _SYMMETRY_TESTS))
        kept = {}
        with contextlib.suppress(Exception):  # It may need a real board, or be left unwritten.
            counting = np.arange(board.size).reshape(board.shape)
            numbers = self._grid(counting)[..., 0].astype(int).ravel()
            for turned, policy in game.getSymmetries(counting, list(range(self._actions))):
                order, moves = np.asarray(turned, int), np.asarray(policy, int)
                cells = numbers.searchsorted(self._grid(order)[..., 0].ravel())
                is_new = (cells != np.arange(len(cells))).any()
                if is_new and all(self._keeps_rules(each, order, cells, moves) for each in tests):
                    kept[cells.tobytes()] = cells, moves
        return list(kept.values())

    def _keeps_rules(
        self, state: _State, order: NDArray[Any], cells: NDArray[Any], moves: NDArray[Any]
    ) -> bool:
        game, board = self._game, state.canonical
        turned = board.ravel()[order]
        before, after = (self._grid(each).reshape(len(cells), -1) for each in (board, turned))
        valid = np.asarray(game.getValidMoves(board, 1))
        return (
            sorted(cells) == list(range(len(cells)))
            and sorted(moves) == list(range(self._actions))
            and np.array_equal(before[cells], after)
            and np.array_equal(valid[moves], game.getValidMoves(turned, 1))
            and game.getGameEnded(board, 1) == game.getGameEnded(turned, 1)
        )


def _first_board(game: Any) -> Any:
    """A game has one start. Its Santorini tosses a coin for two that mirror each other."""
    pythons, numpys = random.getstate(), np.random.get_state()
    random.seed(0)
    np.random.seed(0)
    try:
        return game.getInitBoard()
    finally:
        random.setstate(pythons)
        np.random.set_state(numpys)


def _made(kind: type, arguments: Options) -> Any:
    signature = inspect.signature(kind)
    try:
        signature.bind(**arguments)
    except TypeError as error:
        example = f"{next(iter(signature.parameters), 'NAME')}=VALUE"
        raise InputError(
            f"{kind.__name__}{signature}: {error}. "
            f"Arguments follow the file, as in FILE.py:{example}"
        ) from None
    return kind(**arguments)
