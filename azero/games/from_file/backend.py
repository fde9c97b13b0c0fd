"""The compiled side of a game from a file, as the searches and training ask for it."""

import copy
import hashlib
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from azero.games.board import (
    NO_MOVE,
    Backend,
    MoveList,
    Odds,
    Snapshots,
    chances,
    copy_board,
    legal_moves,
    outcome,
    play,
    random_move,
)
from azero.games.from_file.board import BOARD, Prover, Workspace
from azero.games.from_file.definition import Definition, State
from azero.games.from_file.python_rules import PythonRules
from azero.games.game import Game, Moves
from azero.games.proof import UNPROVEN
from azero.games.snapshots import encode, snapshots_after
from azero.jit.compiled import Struct, compiled
from azero.jit.rng import Rng, new_rng
from azero.support.errors import InputError
from azero.support.user_code import UserCode

_FINGERPRINT_GAMES, _FINGERPRINT_GAMES_OF_OBJECTS = 32, 4


class Reached(NamedTuple):
    """A position."""

    data: bytes  # see `python_rules.py`
    to_move: int
    proof: int
    legal: list[int]
    chances: dict[int, float] | None


class FileBackend(Backend):
    def __init__(self, game: Game, code: UserCode, definition: Definition, rules: Any) -> None:
        """`rules` come from `compile_rules`. With None, the game runs as ordinary Python."""
        self._game, self._start = game, definition.start
        self.is_compiled, self.keeps_planes = rules is not None, not definition.is_array
        self.python = PythonRules(code, definition)
        # Boards hold the addresses of these two, so they must stay alive.
        self._rules, self._answer = rules, self.python.explain if rules else self.python.answer
        self._empty = np.zeros(1, BOARD)
        board = self._empty[0]
        board["rules"], board["python"] = rules.address if rules else 0, id(self._answer)
        board["max_plies"], board["draws_at_limit"] = game.max_plies, definition.draws_at_limit
        board["has_chance"], board["holds_moves"] = definition.has_chance, self.keeps_planes
        if self.keeps_planes:
            self.snapshot_size = game.cells * game.planes(True) + (game.actions + 7) // 8 + 1
        else:
            self.snapshot_size = self._start.nbytes + 1
            board["state"][: self._start.nbytes] = np.frombuffer(self._start.tobytes(), np.int8)
            board["state_bytes"] = self._start.nbytes

    def new_boards(self, count: int) -> Struct:
        return self._empty.repeat(count)

    def new_workspace(self) -> Workspace:
        return Workspace(self.new_boards(1))

    def new_prover(self) -> Prover:
        return Prover(np.zeros(1, np.int64))

    def forget(self) -> None:
        self.python.forget()

    def random_moves(
        self, count: int, plies: int, spread: float, rng: np.random.Generator
    ) -> NDArray[np.int16]:
        return self._random_games(count, plies, new_rng(int(rng.integers(1 << 62))))

    def starting_from(self, state: State, to_move: int) -> "FileBackend":
        """The same compiled rules, with that position on each new board."""
        other = copy.copy(self)
        other._empty = self._empty.copy()
        other._empty["state"][0, : state.nbytes] = np.frombuffer(state.tobytes(), np.int8)
        other._empty["player"] = to_move
        return other

    def after(self, moves: Moves) -> Reached:
        board, (listed, odds) = self.new_boards(1)[0], self._scratch()
        proof, count, is_chance = _after(board, np.array(moves, np.int16), listed, odds)
        data, legal = board["state"][: board["state_bytes"]].tobytes(), listed[:count].tolist()
        by_move = None
        if is_chance:
            shares = odds[:count] / odds[:count].sum(dtype=float)
            by_move = dict(sorted(zip(legal, shares.tolist(), strict=True)))
        return Reached(data, int(board["player"]), proof, sorted(legal), by_move)

    def state(self, moves: Moves) -> State:
        reached = self.after(moves)
        return self.state_from(reached.data, reached.to_move)

    def state_from(self, data: bytes, player: int) -> State:
        return self.python.state(data, player)

    def public_arrays(self, snapshots: Snapshots, policy: NDArray[Any]) -> dict[str, NDArray[Any]]:
        """The `stones` are the file's own states. If those are no arrays, they are its planes."""
        if self.keeps_planes:
            states = encode(self._game, snapshots, self._game.planes(False))[0]
        else:
            states = snapshots[:, :-1].copy().view(self._start.dtype)
            states = states.reshape(-1, *self._start.shape)
        return {"stones": states, "to_move": snapshots[:, -1], "policy": policy}

    def snapshots_from(self, states: State, to_move: ArrayLike | None) -> Snapshots:
        if self.keeps_planes:
            raise InputError(
                f"a state of {self._game} is no array: learn from its run folders or its records"
            )
        if to_move is None:
            raise InputError(
                f"the stones of {self._game} do not say whose turn it is: add to_move="
            )
        start, sides = self._start, np.ravel(to_move)
        fits = states.shape[-start.ndim :] == start.shape and states.size == len(sides) * start.size
        if not (fits and np.isin(sides, (0, 1)).all()):
            raise InputError(
                f"give states of the shape {start.shape}, and a 0 or 1 in to_move for each"
            )
        rows = np.ascontiguousarray(states, start.dtype).reshape(len(sides), start.size)
        return np.column_stack([rows.view(np.int8), sides.astype(np.int8)])

    def fingerprint(self) -> str:
        """It changes with the rules, the state or the observation, but not with a comment."""
        game = self._game
        count = _FINGERPRINT_GAMES_OF_OBJECTS if self.keeps_planes else _FINGERPRINT_GAMES
        games = self._random_games(count, game.max_plies, new_rng(0))
        rows, plies = np.nonzero(games != NO_MOVE)
        snapshots = snapshots_after(game, games, rows, plies + 1)
        planes, legal = encode(game, snapshots, game.planes(True))
        winners = [game.winner(tuple(moves[moves != NO_MOVE])) for moves in games]
        facts = snapshots.tobytes() + planes.tobytes() + legal.tobytes() + str(winners).encode()
        return hashlib.sha256(facts).hexdigest()[:16]

    def _random_games(self, count: int, plies: int, rng: Rng) -> NDArray[np.int16]:
        games = np.full((count, plies), NO_MOVE, np.int16)
        _play_at_random(self.new_boards(2), rng, *self._scratch(), games)
        return games

    def _scratch(self) -> tuple[MoveList, Odds]:
        return np.empty(self._game.actions + 1, np.int16), np.empty(self._game.actions, np.float32)


@compiled
def _after(
    board: Struct, moves: NDArray[np.int16], legal: MoveList, odds: Odds
) -> tuple[int, int, bool]:
    for move in moves:
        play(board, move)
    proof = outcome(board)
    if proof != UNPROVEN:
        return proof, 0, False
    return proof, legal_moves(board, legal), chances(board, odds)


@compiled
def _play_at_random(
    boards: Struct, rng: Rng, legal: MoveList, odds: Odds, games: NDArray[np.int16]
) -> None:
    empty, board = boards[0], boards[1]
    for number in range(len(games)):
        copy_board(empty, board)
        while outcome(board) == UNPROVEN and board.ply < games.shape[1]:
            move = random_move(board, rng, legal, odds)
            games[number, board.ply] = move
            play(board, move)
