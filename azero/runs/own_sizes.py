"""Adjusts `configs/game/own.yaml`, which suits a small board, to a user's game or OpenSpiel's."""

from typing import Any

import numpy as np

from azero.games.board import NO_MOVE
from azero.games.from_file.board import GameFault
from azero.games.game import Game
from azero.training.samples import blank_samples

_FLAT_CHANNELS = 128
_TRIAL_GAMES = 4
_PLIES_A_JOB, _FEWEST_GAMES = 4000, 8
_WINDOW_BYTES = 1 << 30


def own_sizes(game: Game, games: int, window: int) -> dict[str, Any]:
    """The settings that should differ from the preset's, which has those `games` and `window`."""
    sizes: dict[str, Any] = {}
    if game.cells == 1:  # A layer then has no board to spread over, and costs little.
        sizes |= {"net.flat": True, "net.channels": _FLAT_CHANNELS}
    # A net is only renewed between jobs, so long games are played fewer at a time.
    if games * (plies := _usual_plies(game)) > _PLIES_A_JOB:
        sizes["selfplay.games"] = max(_FEWEST_GAMES, int(_PLIES_A_JOB / plies))
    stones, targets = blank_samples(game, 1)
    position_bytes = stones.nbytes + sum(target.nbytes for target in targets.values())
    if window * position_bytes > _WINDOW_BYTES:
        sizes["learner.window"] = round(_WINDOW_BYTES // position_bytes, -3)
    return sizes


def _usual_plies(game: Game) -> float:
    try:
        moves = game.backend.random_moves(_TRIAL_GAMES, game.max_plies, 1, np.random.default_rng(0))
    except GameFault:  # The check before training gives a shorter example.
        return 0
    return (moves != NO_MOVE).sum() / _TRIAL_GAMES
