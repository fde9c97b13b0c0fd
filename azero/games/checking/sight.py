"""Questions a game through the same code that the searches use.

A `Looker` asks everything about one position. `perft` counts the sequences of moves of each length,
to compare with published figures.
"""

import functools
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.games.board import (
    NO_MOVE,
    chances,
    copy_board,
    is_legal,
    legal_moves,
    load,
    observe,
    outcome,
    play,
    snapshot,
    to_move,
)
from azero.games.from_file.board import GameFault
from azero.games.game import Game, Moves
from azero.games.position import Position
from azero.games.proof import UNPROVEN
from azero.games.tactics import THREATS, Workspace, survey
from azero.jit.compiled import Struct, compiled

NEVER = -1
_ILLEGAL = UNPROVEN - 1
_SHARE_IN_PYTHON = 0.1
_PARTS = 200  # compiled code cannot be interrupted, so it gets the work in at least this many


class Sight(NamedTuple):
    proof: int
    again: bool  # whether the last move has earned an extra turn
    legal: Moves  # in ascending order, and empty at the end of the game
    worthwhile: Moves  # those that its tactics list
    planes: NDArray[np.uint8]  # [cells, planes], with any threat planes
    snapshot: bytes  # or the moves, if the state is no array. In a file's game, the player ends it
    disturbed: bool  # whether the questions changed the position
    odds: tuple[float, ...]  # of the legal moves, if chance is to move


class Looker:
    def __init__(self, game: Game) -> None:
        self.game, self._backend = game, game.backend
        self._empty, self._work = self._backend.new_boards(1)[0], self._backend.new_workspace()
        # Ordinary Python is too slow for every test to be made in full.
        self.thoroughness = 1.0 if self._backend.is_compiled else _SHARE_IN_PYTHON
        self.look = functools.lru_cache(maxsize=4096)(self.look_afresh)

    def see(self, moves: Moves, swap_at: int = NEVER) -> Sight | None:
        """As `look`, but None also if the game fails there."""
        try:
            return self.look(moves, swap_at)
        except GameFault:
            return None

    def look_afresh(self, moves: Moves, swap_at: int = NEVER) -> Sight | None:
        """None if the moves are not legal. After `swap_at` of them, the turn changes hands."""
        game = self.game
        lists = np.empty((2, game.actions + 1), np.int16)
        planes = np.empty((game.cells, game.planes(True)), np.uint8)
        snapshots = np.empty((2, self._backend.snapshot_size), np.int8)
        played = np.array(moves, np.int16)
        odds = np.zeros(game.actions, np.float32)
        proof, again, *counts = _look(
            self._empty, self._work, played, swap_at, lists, odds, planes, snapshots
        )
        if proof == _ILLEGAL:
            return None
        legal, listed = (tuple(sorted(lists[row, : counts[row]].tolist())) for row in (0, 1))
        before, after = map(bytes, snapshots)
        name = played.tobytes() + before[-1:] if self._backend.keeps_planes else before
        in_order = odds[lists[0, : counts[0]].argsort()].tolist() if odds[0] else ()
        return Sight(proof, again, legal, listed, planes, name, before != after, tuple(in_order))


@compiled
def _look(
    empty: Struct,
    work: Workspace,
    moves: NDArray[np.int16],
    swap_at: int,
    lists: NDArray[np.int16],
    odds: NDArray[np.float32],
    planes: NDArray[np.uint8],
    snapshots: NDArray[np.int8],
) -> tuple[int, bool, int, int]:
    """The first two fields of a `Sight`, and how many moves are in each of the two `lists`."""
    board, again = work.boards[0], False
    copy_board(empty, board)
    for ply in range(len(moves) + 1):
        if ply == swap_at:  # Only for a game from a file.
            play(board, NO_MOVE)
            board.ply -= 1
        if ply < len(moves):
            if not is_legal(board, moves[ply], lists[0]):
                return _ILLEGAL, False, 0, 0
            mover = to_move(board)
            play(board, moves[ply])
            again = to_move(board) == mover
    snapshot(board, snapshots[0])
    proof, legal, listed = outcome(board), 0, 0
    observe(board, planes)
    if proof == UNPROVEN:
        legal, listed = legal_moves(board, lists[0]), survey(work, THREATS, lists[1])[1]
        chances(board, odds)
    snapshot(board, snapshots[1])
    return proof, again, legal, listed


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
