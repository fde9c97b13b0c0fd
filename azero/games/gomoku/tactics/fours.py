"""Victory by continuous fours (VCF): make a four, force the block, and repeat.

Each win found is certain. Finding none proves nothing, because the search is selective: after
the first few fours, each must build on the one before. That keeps it cheap enough for every leaf.
Only with `ALL_FREE` does it try every run of fours, of any length.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.games.gomoku.board import (
    MAKES_FOUR,
    MAKES_THREE,
    NO_CELL,
    copy_board,
    new_boards,
    play,
    to_move,
    without_fouls,
)
from azero.games.gomoku.hashing import STONE_KEYS
from azero.games.gomoku.rules import GomokuRules
from azero.games.gomoku.tactics.threats import along, answers, four_cells, makes, winning_cells
from azero.jit.compiled import Struct, compiled

ALL_FREE = 1000
_SELECTIVE_FOURS = 20  # a selective search goes no deeper
_SEEN_SLOTS = 1 << 15


class Workspace(NamedTuple):
    """A stack for the depth-first search. `boards[0]` holds the position in question."""

    boards: Struct  # [depth]
    options: NDArray[np.int16]  # [depth, cells + 1]: the fours to try
    left: NDArray[np.int32]  # [depth]: how many of them are still untried
    keys: NDArray[np.int64]  # [depth]: a hash of the stones added so far
    seen: NDArray[np.int64]  # [slots]: the keys that an exhaustive search has been through


def new_workspace(game: GomokuRules) -> Workspace:
    depth = game.cells // 2 + 2
    return Workspace(
        new_boards(game, depth),
        np.zeros((depth, game.cells + 1), np.int16),
        np.zeros(depth, np.int32),
        np.zeros(depth, np.int64),
        np.zeros(_SEEN_SLOTS, np.int64),
    )


@compiled
def continuous_fours(work: Workspace, free: int, node_limit: int) -> tuple[int, int]:
    """A winning first move and the plies to the win, or NO_CELL. The attacker has no four yet.

    The first `free` fours may be anywhere on the board.
    """
    attacker, exhaustive = to_move(work.boards[0]), free == ALL_FREE
    if exhaustive:
        for slot in range(_SEEN_SLOTS):
            work.seen[slot] = 0
    depth = 0
    work.left[0] = _next_fours(work.boards[0], NO_CELL, False, work.options[0])
    while depth >= 0 and node_limit > 0:
        if work.left[depth] == 0:
            depth -= 1
            continue
        work.left[depth] -= 1
        before, four = work.boards[depth], work.options[depth, work.left[depth]]
        follow_up = depth + 1 >= free
        if follow_up and not makes(before, attacker, four, MAKES_THREE):
            continue
        replies, block = answers(before, attacker, four)
        if replies == 0:  # only at depth 0: deeper ones are found as they are listed
            return four, 3
        if replies > 1:  # in caro. `threes.py` can follow both
            continue
        if exhaustive:
            key = work.keys[depth] ^ STONE_KEYS[0, four] ^ STONE_KEYS[1, block]
            if work.seen[key % _SEEN_SLOTS] == key:  # the same fours, in another order
                continue
            work.seen[key % _SEEN_SLOTS] = work.keys[depth + 1] = key
        elif depth + 1 == _SELECTIVE_FOURS:
            continue
        node_limit -= 1
        depth += 1
        board, options = work.boards[depth], work.options[depth]
        copy_board(before, board)
        play(board, four)
        play(board, block)
        work.left[depth] = _next_fours(board, four, follow_up, options)
        for index in range(work.left[depth]):
            if answers(board, attacker, options[index])[0] == 0:
                return work.options[0, work.left[0]], 2 * depth + 3
    return NO_CELL, 0


@compiled
def fours_and_blocks(work: Workspace, plies: int, out: np.ndarray) -> int:
    """List the win that `continuous_fours` has just found, short of its last three plies."""
    for depth in range((plies - 3) // 2):
        before, four = work.boards[depth], work.options[depth, work.left[depth]]
        out[2 * depth], out[2 * depth + 1] = four, answers(before, to_move(before), four)[1]
    return plies - 3


@compiled
def _next_fours(board: Struct, last: int, follow_up: bool, out: np.ndarray) -> int:
    """List the fours to try after the attacker's four on `last` was blocked."""
    attacker = to_move(board)
    counter_threats = winning_cells(board, 1 - attacker, out)
    if counter_threats:  # the block made a four, and the answer to it must be a four too
        if counter_threats == 1 and makes(board, attacker, out[0], MAKES_FOUR):
            return without_fouls(board, attacker, out, 1)
        return 0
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
    return without_fouls(board, attacker, out, count)
