"""Plays a proof out to the end of the game, so that a person can read it.

A tree keeps only the result of the tactics at its leaves. They are repeatable, so asking them
again, this time for the moves, finds the same wins.
"""

import numpy as np

from azero.games.board import load
from azero.games.game import COLOURS, Game, Moves
from azero.games.gomoku.board import NO_CELL, copy_board
from azero.games.gomoku.tactics.fours import fours_and_blocks
from azero.games.gomoku.tactics.survey import survey_root
from azero.games.gomoku.tactics.threes import Prover, continuous_threats, threats_and_replies
from azero.games.proof import DRAW, UNPROVEN, WIN, win_in
from azero.games.tactics import ROOT_NODES
from azero.jit.compiled import Struct, compiled

_THREAT_NODES = 20_000  # far more than a search spends on one position


def play_out(game: Game, played: Moves, line: Moves, proof: str) -> Moves:
    """`line`, a tree's best from a position with that `proof`, and the moves that end the game."""
    mover = len(played) % 2
    winner = {"win": COLOURS[mover], "loss": COLOURS[1 - mover], "draw": "draw"}[proof]
    prover, (empty, board) = game.backend.new_prover(), game.backend.new_boards(2)
    moves = np.zeros(game.cells + 1, np.int16)
    # A tree's last moves may lie inside a run of threats, which only its start can find again.
    for known in range(len(line), -1, -1):
        end = (*played, *line[:known])
        while not game.winner(end):
            load(end, empty, board)
            count = _next_moves(prover, board, COLOURS[len(end) % 2] == winner, moves)
            if count == 0:
                break
            end = (*end, *moves[:count].tolist())
        whole = end[len(played) :]
        if game.winner(end) == winner and whole[0] == line[0]:
            return whole
    return line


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
