"""The compiled side of a game from a file, as the searches and training ask for it."""

import copy
import ctypes
import hashlib
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from azero.games.board import (
    NO_MOVE,
    Backend,
    MoveList,
    Snapshots,
    copy_board,
    legal_moves,
    outcome,
    play,
)
from azero.games.from_file import board as questions
from azero.games.from_file import loops
from azero.games.from_file.board import BOARD, Prover, Workspace, explained
from azero.games.from_file.bridge import compile_rules
from azero.games.from_file.definition import Definition, State
from azero.games.game import COLOURS, Game, Moves
from azero.games.proof import UNPROVEN
from azero.games.snapshots import encode, snapshots_after
from azero.jit.compiled import Struct, compiled
from azero.jit.rng import Rng, new_rng, random_below
from azero.support.errors import InputError
from azero.support.user_code import UserCode, running

_EXPLAIN = ctypes.CFUNCTYPE(*[ctypes.c_int64] * 6)
_FINGERPRINT_GAMES = 32


class Reached(NamedTuple):
    """A position."""

    state: State  # read-only
    to_move: int
    proof: int
    legal: list[int]


class FileBackend(Backend):
    def __init__(self, game: Game, code: UserCode, definition: Definition) -> None:
        self._game, self._code, self._definition = game, code, definition
        self._start = definition.start
        self.snapshot_size = self._start.nbytes + 1
        # Boards hold the addresses of these two, so they must stay alive.
        self._rules = compile_rules(code, definition)
        self._explainer = _EXPLAIN(self._explain)
        self._endless_loops: dict[int, str] = {}  # by question. Python takes seconds to find one.
        self._empty = np.zeros(1, BOARD)
        board = self._empty[0]
        board["state"][: self._start.nbytes] = np.frombuffer(self._start.tobytes(), np.int8)
        board["state_bytes"], board["max_plies"] = self._start.nbytes, game.max_plies
        board["rules"] = self._rules.address
        board["explain"] = ctypes.cast(self._explainer, ctypes.c_void_p).value

    def new_boards(self, count: int) -> Struct:
        return self._empty.repeat(count)

    def new_workspace(self) -> Workspace:
        return Workspace(self.new_boards(1))

    def new_prover(self) -> Prover:
        return Prover(np.zeros(1, np.int64))

    def random_moves(
        self, count: int, spread: float, rng: np.random.Generator
    ) -> NDArray[np.int16]:
        return self._random_games(count, new_rng(int(rng.integers(1 << 62))))

    def starting_from(self, state: State, to_move: int) -> "FileBackend":
        """The same compiled rules, with that position on each new board."""
        other = copy.copy(self)
        other._empty = self._empty.copy()
        other._empty["state"][0, : state.nbytes] = np.frombuffer(state.tobytes(), np.int8)
        other._empty["player"] = to_move
        return other

    def after(self, moves: Moves) -> Reached:
        board, legal = self.new_boards(1)[0], np.empty(self._game.actions + 1, np.int16)
        proof, count = _after(board, np.array(moves, np.int16), legal)
        state = self.state_in(board["state"].tobytes())
        return Reached(state, int(board["player"]), proof, sorted(legal[:count].tolist()))

    def state_in(self, data: bytes) -> State:
        return np.frombuffer(data, self._start.dtype, self._start.size).reshape(self._start.shape)

    def public_arrays(self, snapshots: Snapshots, policy: NDArray[Any]) -> dict[str, NDArray[Any]]:
        """The `stones` are the file's own states."""
        states = snapshots[:, :-1].copy().view(self._start.dtype).reshape(-1, *self._start.shape)
        return {"stones": states, "to_move": snapshots[:, -1], "policy": policy}

    def snapshots_from(self, states: State, to_move: ArrayLike | None) -> Snapshots:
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
        game, games = self._game, self._random_games(_FINGERPRINT_GAMES, new_rng(0))
        rows, plies = np.nonzero(games != NO_MOVE)
        snapshots = snapshots_after(game, games[rows], plies + 1)
        planes, legal = encode(game, snapshots, game.planes(True))
        winners = [game.winner(tuple(moves[moves != NO_MOVE])) for moves in games]
        facts = snapshots.tobytes() + planes.tobytes() + legal.tobytes() + str(winners).encode()
        return hashlib.sha256(facts).hexdigest()[:16]

    def _random_games(self, count: int, rng: Rng) -> NDArray[np.int16]:
        games = np.full((count, self._game.max_plies), NO_MOVE, np.int16)
        _play_at_random(self.new_boards(2), rng, np.empty(self._game.actions + 1, np.int16), games)
        return games

    def _explain(self, question: int, address: int, player: int, number: int, _: int) -> int:
        """Ask the question again in plain Python, where the error names its line."""
        state = self.state_in(ctypes.string_at(address, self._start.nbytes))
        problem = f"{self._code.path} fails when it is compiled, but not as plain Python"
        explained.message = problem  # in case Ctrl-C ends this function
        try:
            if question in self._endless_loops:
                raise InputError(self._endless_loops[question])
            with running(self._code):
                self._ask_in_python(question, state, player, number)
        except InputError as error:
            problem = str(error)
        if problem.endswith(loops.MESSAGE):
            self._endless_loops[question] = problem
        mover = COLOURS[player].title()
        explained.message = f"{problem}\nThe state, with {mover} to move:\n{state}"
        return 0

    def _ask_in_python(self, question: int, state: State, player: int, number: int) -> None:
        definition = self._definition
        match question:
            case questions.PLAY:
                definition.play(state, number, player)
            case questions.OUTCOME:
                definition.outcome(state, player)
            case questions.LEGAL_MOVES | questions.TACTICS:
                own = question == questions.TACTICS and definition.has("tactics")
                definition.moves("tactics" if own else "legal_moves", state, player)
            case questions.OBSERVE:
                definition.check_observation(state, player)
            case questions.TOO_LONG:
                raise InputError(
                    f"the game has not ended after MAX_PLIES = {definition.max_plies} moves: "
                    "make outcome end it, or raise MAX_PLIES"
                )


@compiled
def _after(board: Struct, moves: NDArray[np.int16], legal: MoveList) -> tuple[int, int]:
    for move in moves:
        play(board, move)
    proof = outcome(board)
    return proof, legal_moves(board, legal) if proof == UNPROVEN else 0


@compiled
def _play_at_random(boards: Struct, rng: Rng, legal: MoveList, games: NDArray[np.int16]) -> None:
    empty, board = boards[0], boards[1]
    for number in range(len(games)):
        copy_board(empty, board)
        while outcome(board) == UNPROVEN:
            move = legal[random_below(rng, legal_moves(board, legal))]
            games[number, board.ply] = move
            play(board, move)
