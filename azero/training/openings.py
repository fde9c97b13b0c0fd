"""Where self-play games start. The net is never trained on these random moves."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.games.board import NO_MOVE
from azero.games.snapshots import snapshots_after
from azero.search.evaluator import Evaluator, softmax, split_outputs

EMPTY_SHARE = 0.1  # of games start from the empty board


class Openings(NamedTuple):
    stones: int  # the most moves in one
    spread: float  # of gomoku's stones about a random point, in cells
    choices: int  # random openings that each one is chosen from


def choose_openings(
    settings: Openings, games: int, evaluator: Evaluator, rng: np.random.Generator
) -> list[NDArray[np.int16]]:
    """Some random moves for each game.

    Of several random openings, it keeps the one whose result the net is least sure of. That
    avoids both the dead draws of a small board and the first player's sure wins on a large one.
    """
    game, choices = evaluator.game, settings.choices
    moves = game.backend.random_moves(games * choices, settings.spread, rng)
    most = min(settings.stones, game.max_plies - 1)
    lengths = rng.integers(min(1, most), most + 1, len(moves))
    lengths = np.minimum(lengths, (moves != NO_MOVE).sum(1) - 1)
    chosen = np.arange(games) * choices
    if choices > 1:
        parts = np.split(snapshots_after(game, moves, lengths), choices)
        _, results = split_outputs(np.concatenate([evaluator.judge(part) for part in parts]))
        chances = softmax(results)
        doubt = -(chances * np.log(chances + 1e-9)).sum(1)
        chosen += doubt.reshape(games, choices).argmax(1)
    lengths = np.where(rng.random(games) < EMPTY_SHARE, 0, lengths[chosen])
    return [row[:length] for row, length in zip(moves[chosen], lengths, strict=True)]
