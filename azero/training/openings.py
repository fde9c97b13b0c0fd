"""Where self-play games start. The net is never trained on these random moves."""

import numpy as np
from numpy.typing import NDArray

from azero.game.rules import Game
from azero.players.net_player import softmax
from azero.search.evaluator import Evaluator
from azero.training.config import Config

EMPTY_SHARE = 0.1  # of games start from the empty board


def choose_openings(
    config: Config, evaluator: Evaluator, rng: np.random.Generator
) -> tuple[NDArray[np.int16], NDArray[np.int64]]:
    """For each game, every cell in some order [games, cells], and how many of them to play.

    Of several random openings, it keeps the one whose result the net is least sure of. That
    avoids both the dead draws of a small board and the first player's sure wins on a large one.
    """
    game, games, choices = config.rules, config.games_per_lane, config.recipe.opening_choices
    orders = clustered_orders(game, games * choices, config.selfplay.opening_spread, rng)
    most = min(config.selfplay.opening_stones, game.cells - 1)
    lengths = rng.integers(min(1, most), most + 1, len(orders))
    chosen = np.arange(games) * choices
    if choices > 1:
        parts = np.split(stones_after(orders, lengths), choices)
        logits = np.concatenate([evaluator.judge(part) for part in parts])
        chances = softmax(logits[:, -3:])
        doubt = -(chances * np.log(chances + 1e-9)).sum(1)
        chosen += doubt.reshape(games, choices).argmax(1)
    return orders[chosen], lengths[chosen] * (rng.random(games) >= EMPTY_SHARE)


def clustered_orders(
    game: Game, count: int, spread: float, rng: np.random.Generator
) -> NDArray[np.int16]:
    """[count, cells]: cells drawn without replacement, from a Gaussian about a random point."""
    y, x = np.divmod(np.arange(game.cells), game.width)
    centre_y, centre_x = np.divmod(rng.integers(game.cells, size=(count, 1)), game.width)
    logits = -((x - centre_x) ** 2 + (y - centre_y) ** 2) / (2 * spread**2)
    return np.argsort(-logits - rng.gumbel(size=logits.shape), axis=1).astype(np.int16)


def stones_after(orders: NDArray[np.int16], lengths: NDArray[np.int64]) -> NDArray[np.int8]:
    """[count, cells]: the board after the first `lengths` moves of each order of cells."""
    stones = np.zeros(orders.shape, np.int8)
    plies = np.arange(orders.shape[1])
    np.put_along_axis(stones, orders, np.where(plies < lengths[:, None], 1 + plies % 2, 0), 1)
    return stones
