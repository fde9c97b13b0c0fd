"""Fours that have no answer, such as an open four, and the moves that can prevent them."""

import numpy as np

from azero.games.game import WHITE
from azero.games.gomoku.board import (
    EMPTY,
    MAKES_FOUR,
    NO_CELL,
    copy_board,
    play,
    seems_double_three,
    to_move,
    without_fouls,
)
from azero.games.gomoku.tactics.fours import Workspace
from azero.games.gomoku.tactics.threats import along, answers, completions, four_cells, makes
from azero.jit.compiled import Struct, compiled


@compiled
def winning_fours(board: Struct, player: int, out: np.ndarray) -> int:
    """List the fours of `player` that have no answer, and return how many there are."""
    count = 0
    for index in range(four_cells(board, player, out)):
        if answers(board, player, out[index])[0] == 0:
            out[count] = out[index]
            count += 1
    return count


@compiled
def lasting_threats(board: Struct, out: np.ndarray) -> int:
    """List the opponent's winning fours, which the player to move must prevent.

    In renju a stone far away can change what is forbidden, so it omits those that depend on that.
    """
    attacker = 1 - to_move(board)
    count = winning_fours(board, attacker, out)
    if not board.fouls:
        return count
    kept = 0
    for cell in out[:count]:
        if attacker == WHITE:
            lasting = completions(board, attacker, cell)[0] >= 2
        else:
            lasting = not seems_double_three(board, cell)
        if lasting:
            out[kept] = cell
            kept += 1
    return kept


@compiled
def defences(work: Workspace, moves: np.ndarray, threats: int) -> int:
    """Replace the `lasting_threats` in `moves` by the replies that may hold, if any do.

    A reply must make a four, or spoil every threat: by taking its cell, or one of the only two
    winning cells that it would create.
    """
    board = work.boards[0]
    if board.closing:
        return _defences_by_trial(work, moves, threats)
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
    return without_fouls(board, me, moves, count)


@compiled
def _if_spoils_all(board: Struct, threats: np.ndarray, count: int, cell: int) -> int:
    for threat in threats[:count]:
        ways, first, second = completions(board, 1 - to_move(board), threat)
        if cell != threat and not (ways == 2 and cell in (first, second)):
            return NO_CELL
    return cell


@compiled
def _defences_by_trial(work: Workspace, moves: np.ndarray, count: int) -> int:
    """In caro a stone beyond a line's end may spoil it too. Try all in line with one threat."""
    board, threats = work.boards[0], work.options[0, :count]
    for index in range(count):
        threats[index] = moves[index]
    me, centre = to_move(board), threats[0]
    found = _add_if_it_holds(work, threats, centre, moves, four_cells(board, me, moves))
    for direction in range(4):
        if makes(board, 1 - me, centre, along(MAKES_FOUR, direction)):
            back, forth = board.behind[centre, direction], board.ahead[centre, direction]
            for offset in range(-min(board.connect, back), min(board.connect, forth) + 1):
                if offset:
                    cell = centre + offset * board.step[direction]
                    found = _add_if_it_holds(work, threats, cell, moves, found)
    return found


@compiled
def _add_if_it_holds(
    work: Workspace, threats: np.ndarray, cell: int, moves: np.ndarray, found: int
) -> int:
    """Returns how many `moves` there are then. Those that make a four are among them already."""
    board, trial = work.boards[0], work.boards[1]
    me = to_move(board)
    if board.stones[cell] != EMPTY or makes(board, me, cell, MAKES_FOUR):
        return found
    copy_board(board, trial)
    play(trial, cell)
    for threat in threats:
        if makes(trial, 1 - me, threat, MAKES_FOUR) and answers(trial, 1 - me, threat)[0] == 0:
            return found
    moves[found] = cell
    return found + 1
