"""Where self-play games start. The net is never trained on these random moves."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.games.board import NO_MOVE
from azero.games.game import Game

EMPTY_SHARE = 0.1  # of games start from the empty board

Opening = NDArray[np.int16]  # its moves


class Openings(NamedTuple):
    stones: int  # the most moves in one
    spread: float  # of gomoku's stones about a random point, in cells


def choose_openings(
    settings: Openings, count: int, game: Game, rng: np.random.Generator
) -> list[Opening]:
    most = min(settings.stones, game.max_plies - 1)
    moves = game.backend.random_moves(count, most + 1, settings.spread, rng)
    lengths = rng.integers(min(1, most), most + 1, count)
    lengths = np.minimum(lengths, (moves != NO_MOVE).sum(1) - 1)
    lengths = np.where(rng.random(count) < EMPTY_SHARE, 0, lengths)
    return [row[:length] for row, length in zip(moves, lengths, strict=True)]
