"""What is certain about a position without searching a tree, and which moves are worth a look."""

import numpy as np

from azero.games import tactics as any_tactics
from azero.games.gomoku.board import NO_CELL, is_dead, legal_cells, outcome, to_move, without_fouls
from azero.games.gomoku.tactics.defences import defences, lasting_threats, winning_fours
from azero.games.gomoku.tactics.fours import ALL_FREE, Workspace, continuous_fours
from azero.games.gomoku.tactics.threats import parries, winning_cells
from azero.games.proof import DRAW, UNPROVEN, loss_in, win_in
from azero.games.tactics import RULES_ONLY
from azero.jit.compiled import Struct, compiled, implements

AT_ROOT = 3  # from AT_LEAF on, an effort is the number of free fours in `continuous_fours`
FOUR_NODES = 100  # for one free four; each further one gets four times as many


@implements(any_tactics.survey, Workspace)
@compiled
def survey(work: Workspace, effort: int, moves: np.ndarray) -> tuple[int, int]:
    """Every legal move that it leaves out of an unproven position loses by force."""
    board = work.boards[0]
    if outcome(board) != UNPROVEN:
        return outcome(board), 0
    if effort == RULES_ONLY:
        return UNPROVEN, legal_cells(board, moves)

    me = to_move(board)
    count = winning_cells(board, me, moves)
    if count:
        return win_in(1), count
    count = winning_cells(board, 1 - me, moves)
    if count:
        replies = parries(board, moves, count)
        if replies:
            return UNPROVEN, replies
        return loss_in(2), _losing_moves(board, moves, count)
    count = winning_fours(board, me, moves)
    if count:
        return win_in(3), count
    if is_dead(board):
        return DRAW, legal_cells(board, moves)
    for free in range(1, effort + 1):
        moves[0], plies = continuous_fours(work, free, FOUR_NODES << 2 * (free - 1))
        if moves[0] != NO_CELL:
            return win_in(plies), 1
    count = lasting_threats(board, moves)
    if count:
        replies = defences(work, moves, count)
        if replies:
            return UNPROVEN, replies
        return loss_in(4), _losing_moves(board, moves, lasting_threats(board, moves))
    return UNPROVEN, legal_cells(board, moves)


@implements(any_tactics.survey_root, Workspace)
@compiled
def survey_root(work: Workspace, root_nodes: int, moves: np.ndarray) -> tuple[int, int]:
    """`survey` at its hardest, and then every run of fours, until `root_nodes` have been tried."""
    proof, count = survey(work, AT_ROOT, moves)
    if proof == UNPROVEN and root_nodes:
        move, plies = continuous_fours(work, ALL_FREE, root_nodes)
        if move != NO_CELL:
            proof, count, moves[0] = win_in(plies), 1, move
    return proof, count


@compiled
def _losing_moves(board: Struct, moves: np.ndarray, count: int) -> int:
    """Where every move loses, those in `moves` will do, unless they are fouls."""
    return without_fouls(board, to_move(board), moves, count) or legal_cells(board, moves)
