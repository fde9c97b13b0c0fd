"""The compiled board and tactics of any game from a file. They put questions to its rules.

Those are compiled by `bridge.py`, or else they stay in Python, where `python_rules.py` answers.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.games import board as any_board
from azero.games import tactics as any_tactics
from azero.games.board import NO_MOVE, MoveList, Odds, Trail, note_move, random_move
from azero.games.from_file.definition import MAX_STATE_BYTES
from azero.games.proof import DRAW, UNPROVEN, WIN, proof_value
from azero.jit.compiled import Struct, call_address, call_python, compiled, implements
from azero.jit.rng import Rng
from azero.support.errors import InputError

# The questions. A move to play, or a count of planes, goes with one as its `number`.
PLAY, OUTCOME, LEGAL_MOVES, TACTICS, CHANCES, OBSERVE = range(6)
TOO_LONG, PLAYOUT, SNAPSHOT = range(6, 9)  # Only Python is asked these.
GOES_ON, FAULT = 2, -2  # two of the answers

BOARD = np.dtype(
    [
        ("state", np.int8, MAX_STATE_BYTES),  # the file's array, or else the moves so far
        ("before", np.int8, MAX_STATE_BYTES),  # and before the last move, in case that move fails
        ("ply", np.int32),
        ("player", np.int32),  # who is to move
        ("state_bytes", np.int32),
        # Fixed by the game:
        ("max_plies", np.int32),
        ("rules", np.int64),  # the address of the compiled file, or 0
        ("python", np.int64),  # the `id` of a function that answers instead, or explains a fault
        ("holds_moves", np.bool_),
        ("has_chance", np.bool_),
        ("draws_at_limit", np.bool_),
    ],
    align=True,
)


class GameFault(InputError):
    """A game's file has failed, or broken the contract, in the course of a game."""


class Workspace(NamedTuple):
    boards: Struct  # [1]


class Prover(NamedTuple):
    spent: NDArray[np.int64]  # [1]


@compiled
def _ask(board: Struct, question: int, number: int, out: int) -> int:
    """`out` is the address of the array that is to take the answer, if any."""
    state = board.state.ctypes.data
    if board.rules:
        answer = call_address(board.rules, question, state, board.player, number, out)
        if answer != FAULT:
            return answer
    return _ask_python(board, question, number, out)


@compiled
def _ask_python(board: Struct, question: int, number: int, out: int) -> int:
    state = board.before if question == PLAY and board.rules else board.state
    numbers = (np.int64(board.player), question, number, np.int64(board.ply))
    return call_python(board.python, state.ctypes.data, board.state_bytes, out, numbers)


@implements(any_board.copy_board, BOARD)
def _copy_board(source: Struct, target: Struct) -> None:
    target.ply, target.player, target.state_bytes = source.ply, source.player, source.state_bytes
    for index in range(source.state_bytes):
        target.state[index] = source.state[index]


@implements(any_board.play, BOARD)
@compiled
def _play(board: Struct, move: int) -> None:
    """NO_MOVE only passes the turn, for `azero check`."""
    for index in range(board.state_bytes if board.rules else 0):
        board.before[index] = board.state[index]
    again = _ask(board, PLAY, move, board.state.ctypes.data) == 1
    board.state_bytes += 2 * board.holds_moves
    board.ply += 1
    board.player = board.player if again else 1 - board.player


@implements(any_board.to_move, BOARD)
def _to_move(board: Struct) -> int:
    return board.player


@implements(any_board.outcome, BOARD)
@compiled
def _outcome(board: Struct) -> int:
    result = _ask(board, OUTCOME, 0, 0)
    if result != GOES_ON:
        return result * WIN
    if board.ply < board.max_plies:
        return UNPROVEN
    return DRAW if board.draws_at_limit else _ask_python(board, TOO_LONG, 0, 0)


@implements(any_board.legal_moves, BOARD)
@compiled
def _legal_moves(board: Struct, out: MoveList) -> int:
    return _ask(board, LEGAL_MOVES, 0, out.ctypes.data)


@implements(any_board.chances, BOARD)
@compiled
def _chances(board: Struct, out: Odds) -> bool:
    return board.has_chance and _ask(board, CHANCES, 0, out.ctypes.data) > 0


@implements(any_board.observe, BOARD)
def _observe(board: Struct, out: NDArray[np.uint8]) -> None:
    _ask(board, OBSERVE, out.shape[1], out.ctypes.data)


@implements(any_board.state_data, BOARD)
def _state_data(board: Struct) -> tuple[int, int]:
    return board.state.ctypes.data, board.state_bytes


@implements(any_board.snapshot, BOARD)
def _snapshot(board: Struct, out: NDArray[np.int8]) -> None:
    """The array's bytes, or else what the net sees. The player to move comes last."""
    if board.holds_moves:
        _ask_python(board, SNAPSHOT, 0, out.ctypes.data)
        return
    for index in range(board.state_bytes):
        out[index] = board.state[index]
    out[board.state_bytes] = board.player


@implements(any_board.restore, BOARD)
def _restore(board: Struct, written: NDArray[np.int8]) -> None:
    for index in range(board.state_bytes):
        board.state[index] = written[index]
    board.player = written[board.state_bytes] & 1


@compiled
def _hash(board: Struct, salt: int) -> int:
    """FNV-1a, with its high bits folded down, since tables use the low ones."""
    mixed: Any = np.uint64(0xCBF29CE484222325) + np.uint64(board.player << 8 | salt << 9)
    for index in range(board.state_bytes):
        mixed = (mixed ^ np.uint64(np.uint8(board.state[index]))) * np.uint64(0x100000001B3)
        mixed ^= mixed >> np.uint64(29)
    return int(np.int64(mixed >> np.uint64(2))) + 1


@implements(any_board.key_after, BOARD)
def _key_after(board: Struct, key: int, move: int) -> int:
    """The ply counts too. Otherwise a position that comes back would make a cycle in the tree."""
    return _hash(board, board.ply)


@implements(any_board.identify, BOARD)
def _identify(board: Struct, codes: np.ndarray, scratch: np.ndarray) -> tuple[int, int]:
    return _hash(board, 0), 0


@implements(any_board.playout, BOARD)
def _playout(board: Struct, rng: Rng, moves: MoveList, odds: Odds, trail: Trail | None) -> int:
    if trail is None and not board.rules:  # Python plays it on one copy of the state.
        return _ask_python(board, PLAYOUT, int(np.int64(rng[0])), rng.ctypes.data)
    player, proof = board.player, UNPROVEN
    while proof == UNPROVEN:
        move = random_move(board, rng, moves, odds)
        note_move(trail, board.player, move)
        _play(board, move)
        proof = _outcome(board)
    return proof_value(proof) if board.player == player else -proof_value(proof)


@implements(any_tactics.survey, Workspace)
@compiled
def _survey(work: Workspace, effort: int, moves: MoveList) -> tuple[int, int]:
    """The file's tactics only narrow the moves. A search follows a single move at no cost."""
    board = work.boards[0]
    proof = _outcome(board)
    if proof != UNPROVEN:
        return proof, 0
    question = LEGAL_MOVES if effort == any_tactics.RULES_ONLY else TACTICS
    return UNPROVEN, _ask(board, question, 0, moves.ctypes.data)


@implements(any_tactics.survey_root, Workspace)
def _survey_root(work: Workspace, node_limit: int, moves: MoveList) -> tuple[int, int]:
    return _survey(work, any_tactics.AT_LEAF, moves)


@implements(any_tactics.prove, Prover)
def _nothing_more_to_prove(prover: Prover, board: Struct, node_limit: int) -> tuple[int, int]:
    return NO_MOVE, 0
