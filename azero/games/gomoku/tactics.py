"""What is certain about a position without searching a tree, and which moves are worth a look."""

import numpy as np

from azero.games import tactics as any_tactics
from azero.games.gomoku.board import (
    MAKES_FOUR,
    NO_CELL,
    empty_cells,
    is_dead,
    outcome,
    to_move,
)
from azero.games.gomoku.fours import ALL_FREE, Workspace, continuous_fours
from azero.games.gomoku.threats import completions, four_cells, makes, winning_cells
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
        return UNPROVEN, empty_cells(board, moves)

    me = to_move(board)
    count = winning_cells(board, me, moves)
    if count:
        return win_in(1), count
    count = winning_cells(board, 1 - me, moves)
    if count:  # one can be blocked; two cannot
        if count == 1:
            return UNPROVEN, 1
        return loss_in(2), count
    count = _double_threats(board, me, moves)
    if count:
        return win_in(3), count
    if is_dead(board):
        return DRAW, empty_cells(board, moves)
    for free in range(1, effort + 1):
        moves[0], plies = continuous_fours(work, free, FOUR_NODES << 2 * (free - 1))
        if moves[0] != NO_CELL:
            return win_in(plies), 1
    count = _double_threats(board, 1 - me, moves)
    if count:
        defences = _defences(board, moves, count)
        if defences:
            return UNPROVEN, defences
        return loss_in(4), count
    return UNPROVEN, empty_cells(board, moves)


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
def _double_threats(board: Struct, player: int, out: np.ndarray) -> int:
    """List the cells that give `player` two ways to win, as an open four does."""
    count = 0
    for index in range(four_cells(board, player, out)):
        if completions(board, player, out[index])[0] >= 2:
            out[count] = out[index]
            count += 1
    return count


@compiled
def _defences(board: Struct, moves: np.ndarray, threats: int) -> int:
    """Replace the opponent's double threats in `moves` by the replies that may hold, if any do.

    A reply must make a four, or spoil every double threat: by taking its cell, or one of the
    only two winning cells that it would create.
    """
    me = to_move(board)
    _, first, second = completions(board, 1 - me, moves[0])
    spoilers = (
        _if_spoils_all(board, moves, threats, moves[0]),
        _if_spoils_all(board, moves, threats, first),
        _if_spoils_all(board, moves, threats, second),
    )
    count = four_cells(board, me, moves)
    for cell in spoilers:
        if cell != NO_CELL and not makes(board, me, cell, MAKES_FOUR):
            moves[count] = cell
            count += 1
    return count


@compiled
def _if_spoils_all(board: Struct, threats: np.ndarray, count: int, cell: int) -> int:
    for threat in threats[:count]:
        ways, first, second = completions(board, 1 - to_move(board), threat)
        if cell != threat and not (ways == 2 and cell in (first, second)):
            return NO_CELL
    return cell
