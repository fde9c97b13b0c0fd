"""How a compiled search calls a file's rules.

Each rule has the `address` of its compiled form, or 0. Its `python` is the `id` of a function that
answers instead, or that explains a fault in the compiled form.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.games.board import (
    MoveList,
    Odds,
    Trail,
    chances,
    legal_moves,
    note_move,
    outcome,
    play,
    state_data,
    to_move,
)
from azero.games.proof import UNPROVEN, proof_value
from azero.jit.compiled import Struct, call_address, call_python, compiled, implements, inlined
from azero.jit.rng import Rng, random_index
from azero.search.own.definition import PARENT_N, PARENT_Q
from azero.search.playouts import play_out
from azero.search.selection import first_highest

FAULT = -1
HUGE = 1e300  # It stands for an infinite score, since the searches assume that there is none.

Table = NDArray[np.float64]  # [rows, moves]: see `definition.OF_A_MOVE`


class Scorer(NamedTuple):
    address: int
    python: int
    wants: NDArray[np.bool_]  # [rows]: whether `score` reads that row of a table
    parent: NDArray[np.float64]  # [3]: see `definition.OF_THE_PARENT`
    scores: NDArray[np.float64]  # [actions]


class OwnPlayouts(NamedTuple):
    address: int
    python: int
    trail: Trail
    keeps_trail: bool  # for the selection rule, which then empties it


@inlined
def best_column(
    scorer: Scorer, table: Table, first: int, count: int, parent_q: float, parent_n: int
) -> tuple[int, float]:
    """Of `count` moves from `first` on, which has the highest score, and that score."""
    scorer.parent[PARENT_Q], scorer.parent[PARENT_N] = parent_q, max(parent_n, 1)
    start, stride = np.int64(table.ctypes.data) + first * table.itemsize, table.shape[1]
    parent, out = scorer.parent.ctypes.data, scorer.scores.ctypes.data
    if not scorer.address or call_address(scorer.address, start, stride, count, parent, out):
        call_python(scorer.python, parent, scorer.parent.nbytes, out, (start, stride, count))
    best = first_highest(scorer.scores, count)
    return best, scorer.scores[best]


@implements(play_out, OwnPlayouts)
def _play_out(own: OwnPlayouts, board: Struct, rng: Rng, moves: MoveList, odds: Odds) -> int:
    player, proof = to_move(board), UNPROVEN
    while proof == UNPROVEN:
        count = legal_moves(board, moves)
        if chances(board, odds):
            move = moves[random_index(rng, odds[:count])]
        else:
            move = _rollout_move(own, board, moves, count)
        note_move(own.trail, to_move(board), move)
        play(board, move)
        proof = outcome(board)
    if not own.keeps_trail:
        own.trail.length[0] = 0
    return proof_value(proof) if to_move(board) == player else -proof_value(proof)


@compiled
def _rollout_move(own: OwnPlayouts, board: Struct, moves: MoveList, count: int) -> int:
    (state, size), player = state_data(board), np.int64(to_move(board))
    legal, move = np.int64(moves.ctypes.data), FAULT
    if own.address:
        move = call_address(own.address, state, player, legal, count, 0)
    if move == FAULT:
        move = call_python(own.python, state, size, legal, (player, legal, count))
    return move
