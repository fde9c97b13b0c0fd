"""Renju's fouls, for plain Python. It asks `fouls.py` about every point, with no short cut."""

import numpy as np
from numpy.typing import NDArray

from azero.games.game import BLACK, Moves
from azero.games.gomoku.board import EMPTY, new_boards
from azero.games.gomoku.fouls import FAIR, FOUL_NAMES, foul_at
from azero.games.gomoku.rules import GomokuRules
from azero.games.points import PASS
from azero.jit.compiled import Struct, compiled


def name_foul(game: GomokuRules, moves: Moves, cell: int) -> str | None:
    """What a black stone on that empty cell would be, as in `a double three`."""
    verdicts = _judge(game, moves, [cell])
    return FOUL_NAMES[verdicts[0]]


def forbidden_points(game: GomokuRules, moves: Moves) -> list[int]:
    return np.flatnonzero(_judge(game, moves, list(range(game.cells))) != FAIR).tolist()


def first_foul(game: GomokuRules, moves: Moves) -> int | None:
    """How many moves had been played once Black had fouled, if it did."""
    return _first_foul(new_boards(game, 1)[0], np.array(moves, np.int16)) or None


def _judge(game: GomokuRules, moves: Moves, cells: list[int]) -> NDArray[np.int16]:
    verdicts = np.array(cells, np.int16)
    _judge_each(new_boards(game, 1)[0], np.array(moves, np.int16), verdicts)
    return verdicts


@compiled
def _judge_each(board: Struct, moves: NDArray[np.int16], cells: NDArray[np.int16]) -> None:
    """Replaces each of `cells` by its verdict."""
    for ply, move in enumerate(moves):
        if move != PASS:
            board.stones[move] = 1 + ply % 2
    for index, cell in enumerate(cells):
        cells[index] = foul_at(board, cell) if board.stones[cell] == EMPTY else FAIR


@compiled
def _first_foul(board: Struct, moves: NDArray[np.int16]) -> int:
    for ply, move in enumerate(moves):
        if move != PASS:
            if ply % 2 == BLACK and foul_at(board, move) != FAIR:
                return ply + 1
            board.stones[move] = 1 + ply % 2
    return 0
