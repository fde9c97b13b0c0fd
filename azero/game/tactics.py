"""What is certain about a position without searching a tree, and which moves are worth a look."""

import numpy as np

from azero.game.board import (
    MAKES_FOUR,
    NO_CELL,
    empty_cells,
    is_dead,
    is_full,
    last_move_won,
    to_move,
)
from azero.game.fours import ALL_FREE, Workspace, continuous_fours
from azero.game.proof import DRAW, UNPROVEN, loss_in, win_in
from azero.game.threats import completions, four_cells, makes, winning_cells
from azero.jit.compiled import Struct, compiled

# How hard `survey` looks. From LEAF on, it is the number of free fours in `continuous_fours`.
RULES_ONLY, THREATS, LEAF, ROOT = -1, 0, 1, 3
FOUR_NODES = 100  # for one free four; each further one gets four times as many
ALL_FOUR_NODES = 200_000  # a fifth of a second. Nearly every position needs under a thousand


@compiled
def survey(work: Workspace, effort: int, moves: np.ndarray) -> tuple[int, int]:
    """The proof of `work.boards[0]`, and how many moves it listed in `moves` [cells + 1].

    In a proven position they are moves that achieve the proof. In any other, every legal move
    that is left out loses by force, so a proof that covers the listed moves covers them all.
    """
    board = work.boards[0]
    if last_move_won(board):
        return loss_in(0), 0
    if is_full(board):
        return DRAW, 0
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


@compiled
def survey_root(work: Workspace, four_nodes: int, moves: np.ndarray) -> tuple[int, int]:
    """`survey` at its hardest, and then every run of fours, until `four_nodes` have been tried."""
    proof, count = survey(work, ROOT, moves)
    if proof == UNPROVEN and four_nodes:
        move, plies = continuous_fours(work, ALL_FREE, four_nodes)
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
