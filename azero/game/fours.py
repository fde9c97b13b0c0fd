"""Victory by continuous fours (VCF): make a four, force the block, and repeat.

Each win found is certain. Finding none proves nothing, because the search is selective: after
the first few fours, each must build on the one before. That keeps it cheap enough for every leaf.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.game.board import (
    MAKES_FOUR,
    MAKES_THREE,
    NO_CELL,
    copy_board,
    new_boards,
    play,
    to_move,
)
from azero.game.compiled import Struct, compiled
from azero.game.rules import Game
from azero.game.threats import along, completions, four_cells, makes, winning_cells

MAX_FOURS = 20


class Workspace(NamedTuple):
    """A stack for the depth-first search. `boards[0]` holds the position in question."""

    boards: Struct  # [depth]
    options: NDArray[np.int16]  # [depth, cells + 1]: the fours to try
    left: NDArray[np.int32]  # [depth]: how many of them are still untried


def new_workspace(game: Game) -> Workspace:
    return Workspace(
        new_boards(game, MAX_FOURS),
        np.zeros((MAX_FOURS, game.cells + 1), np.int16),
        np.zeros(MAX_FOURS, np.int32),
    )


@compiled
def continuous_fours(work: Workspace, free: int, node_limit: int) -> tuple[int, int]:
    """A winning first move and the plies to the win, or NO_CELL. Neither side has a four yet.

    The first `free` fours may be anywhere on the board.
    """
    attacker = to_move(work.boards[0])
    depth = 0
    work.left[0] = four_cells(work.boards[0], attacker, work.options[0])
    while depth >= 0 and node_limit > 0:
        if work.left[depth] == 0:
            depth -= 1
            continue
        work.left[depth] -= 1
        before, four = work.boards[depth], work.options[depth, work.left[depth]]
        follow_up = depth + 1 >= free
        if depth + 1 == MAX_FOURS or (follow_up and not makes(before, attacker, four, MAKES_THREE)):
            continue
        node_limit -= 1
        depth += 1
        board, options = work.boards[depth], work.options[depth]
        copy_board(before, board)
        play(board, four)
        play(board, completions(before, attacker, four)[1])
        work.left[depth] = _next_fours(board, four, follow_up, options)
        for index in range(work.left[depth]):
            if completions(board, attacker, options[index])[0] >= 2:
                return work.options[0, work.left[0]], 2 * depth + 3
    return NO_CELL, 0


@compiled
def _next_fours(board: Struct, last: int, follow_up: bool, out: np.ndarray) -> int:
    """List the fours to try after the attacker's four on `last` was blocked."""
    attacker = to_move(board)
    counter_threats = winning_cells(board, 1 - attacker, out)
    if counter_threats:  # the block made a four, and the answer to it must be a four too
        return int(counter_threats == 1 and makes(board, attacker, out[0], MAKES_FOUR))
    if not follow_up:
        return four_cells(board, attacker, out)
    count, reach = 0, board.connect - 1
    for direction in range(4):
        back, forth = board.behind[last, direction], board.ahead[last, direction]
        for offset in range(-min(reach, back), min(reach, forth) + 1):
            cell = last + offset * board.step[direction]
            if makes(board, attacker, cell, along(MAKES_FOUR, direction)):
                out[count] = cell
                count += 1
    return count
