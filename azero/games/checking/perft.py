"""Counts the sequences of moves of each length, to compare with published figures."""

import numpy as np
from numpy.typing import NDArray

from azero.games.board import copy_board, legal_moves, load, outcome, play
from azero.games.game import Game
from azero.games.position import Position
from azero.games.proof import UNPROVEN
from azero.jit.compiled import Struct, compiled

_PARTS = 200  # compiled code cannot be interrupted, so it gets the work in at least this many


def perft(game: Game, depth: int) -> list[int]:
    """For the lengths 1 to `depth`. A finished game is not continued."""
    counts, level, plies = np.zeros(depth, np.int64), [Position(game)], 0
    while plies < depth - 1 and len(level) < _PARTS:
        level = [position.play(move) for position in level for move in position.legal_moves()]
        counts[plies] = len(level)
        plies += 1
    boards = game.backend.new_boards(depth + 1)
    moves, left = np.empty((depth, game.actions + 1), np.int16), np.zeros(depth, np.int64)
    for position in level:
        load(position.moves, boards[depth], boards[0])
        _count(boards, moves, left, counts[plies:])
    return counts.tolist()


@compiled
def _count(
    boards: Struct, moves: NDArray[np.int16], left: NDArray[np.int64], counts: NDArray[np.int64]
) -> None:
    """Depth first from `boards[0]`. At each depth, `left` of its `moves` are still to be tried."""
    depth, arrived = 0, True
    while depth >= 0:
        board = boards[depth]
        if arrived:
            left[depth] = legal_moves(board, moves[depth]) if outcome(board) == UNPROVEN else 0
            counts[depth] += left[depth]
        arrived = left[depth] > 0 and depth + 1 < len(counts)
        if arrived:
            left[depth] -= 1
            copy_board(board, boards[depth + 1])
            play(boards[depth + 1], moves[depth, left[depth]])
        depth += 1 if arrived else -1
