"""The memory that self-play is given, and the measure of the time that it takes."""

import time

from azero.games.board import Snapshots
from azero.games.game import Game
from azero.games.snapshots import encode
from azero.search.evaluator import Evaluator
from azero.search.forest import Forest, Settings, new_forest

# A cache holds this many searches of each game. A larger one costs more in misses than it saves.
_CACHED_SEARCHES, _MAX_CACHE_BYTES = 12, 256 << 20
_KEPT_SEARCHES = 4  # a tree that is reused has room for this many
_TIMED_POSITIONS = 256


def self_play_forest(
    game: Game, search: Settings, games: int, sims: int, seed: tuple[int, ...]
) -> Forest:
    """A tree for each game."""
    is_reused = search.transpositions
    # A search goes on past its budget while every move tried loses.
    evaluations = (sims + 32) * (_KEPT_SEARCHES if is_reused else 1)
    nodes_a_leaf = 4 if is_reused else 16  # with the forced moves that lead to it
    return new_forest(
        game,
        search,
        trees=games,
        nodes=nodes_a_leaf * evaluations + game.max_plies,
        edges=(evaluations + 2) * max(game.actions, nodes_a_leaf),
        batch=games,
        seed=seed,
    )


def cache_bytes(game: Game, games: int, sims: int) -> int:
    return min(_CACHED_SEARCHES * games * sims * 4 * game.cells, _MAX_CACHE_BYTES)


def microseconds_since(began: float) -> int:
    return round(1e6 * (time.thread_time() - began))


def microseconds_for(evaluations: int, evaluator: Evaluator, snapshots: Snapshots) -> int:
    """An estimate from a sample, for a net that spends its time inside the compiled search."""
    game, sample = evaluator.game, snapshots[:_TIMED_POSITIONS]
    began = time.thread_time()
    encode(game, sample, game.planes(False))
    setting_up = microseconds_since(began)  # `judge` sets up each board too, and a search does not
    began = time.thread_time()
    evaluator.judge(sample)
    return max(0, microseconds_since(began) - setting_up) * evaluations // len(sample)
