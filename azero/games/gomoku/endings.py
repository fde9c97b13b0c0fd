"""Plays a proof out to the end of the game, so that a person can read it.

A tree keeps only the result of the tactics at its leaves. They are repeatable, so asking them
again, this time for the moves, finds the same wins.
"""

from collections.abc import Sequence

import numpy as np

from azero.games.board import load
from azero.games.game import COLOURS
from azero.games.gomoku.board import NO_CELL, copy_board, new_boards
from azero.games.gomoku.fours import fours_and_blocks
from azero.games.gomoku.rules import Gomoku
from azero.games.gomoku.tactics import survey_root
from azero.games.gomoku.threes import Prover, continuous_threats, new_prover, threats_and_replies
from azero.games.position import Position
from azero.games.proof import DRAW, UNPROVEN, WIN, win_in
from azero.games.tactics import ROOT_NODES
from azero.jit.compiled import Struct, compiled

_THREAT_NODES = 20_000  # far more than a search spends on one position


def play_out(game: Gomoku, position: Position, line: Sequence[int], proof: str) -> tuple[int, ...]:
    """`line`, a tree's best from a position with that `proof`, and the moves that end the game."""
    mover = position.to_move
    winner = {"win": COLOURS[mover], "loss": COLOURS[1 - mover], "draw": "draw"}[proof]
    prover, (empty, board) = new_prover(game), new_boards(game, 2)
    moves = np.zeros(game.cells + 1, np.int16)

    # A tree's last moves may lie inside a run of threats, which only its start can find again.
    for known in range(len(line), -1, -1):
        end = Position(game, (*position.moves, *line[:known]))
        while not end.finished:
            load(end, empty, board)
            count = _next_moves(prover, board, COLOURS[end.to_move] == winner, moves)
            if count == 0:
                break
            end = Position(game, (*end.moves, *moves[:count].tolist()))
        whole = end.moves[len(position.moves) :]
        if end.winner == winner and whole[0] == line[0]:
            return whole
    return tuple(line)


@compiled
def _next_moves(prover: Prover, board: Struct, winning: bool, out: np.ndarray) -> int:
    """List as many moves of the proof as tactics can give at once, which may be none."""
    copy_board(board, prover.work.boards[0])
    proof, count = survey_root(prover.work, ROOT_NODES, out)
    if DRAW < proof < win_in(3):
        return fours_and_blocks(prover.work, WIN - proof, out)
    if proof != UNPROVEN:
        return 1
    if winning and continuous_threats(prover, board, _THREAT_NODES)[0] != NO_CELL:
        return threats_and_replies(prover, out)
    return 1 if count == 1 else 0
