"""Swap2, the opening of gomoku tournaments, which makes the first player's advantage worthless.

The *opener* places three stones: black, white and black. The other player then takes Black, or
takes White and moves, or places two more stones and leaves that choice to the opener. A *decision*
is the stones that a player adds, so that none at all means taking Black.
"""

import itertools
import random
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from azero.games.game import BLACK, WHITE, Game, Moves
from azero.games.position import Position
from azero.search.analysis import Analysis, Limits
from azero.support.errors import InputError

Decider = Callable[[Position], Moves]
Searcher = Callable[[Position, Limits], Analysis]

# For each number of stones on the board, how many stones a decision may add.
_ALLOWED = {0: (3,), 3: (0, 1, 2), 5: (0, 1)}
_ROUNDS = (48, 12, 4)  # the openings that are searched, each round more deeply than the last
_SPREAD = 2.0  # of an opening's stones about a random point


def check_game(game: Game) -> None:
    if not (game.theory and game.theory.offers_swap2):
        raise InputError(f"swap2 is for gomoku with four or more in a row, and not for {game}")


def check_turn(position: Position) -> None:
    check_game(position.game)
    if len(position.moves) not in _ALLOWED:
        raise InputError(f"swap2 has a decision at 0, 3 or 5 stones, not {len(position.moves)}")


def after(position: Position, decision: Moves) -> Position:
    """Raises an `InputError` if the decision breaks the rule."""
    allowed = _ALLOWED[len(position.moves)]
    if len(decision) not in allowed:
        raise InputError(f"place {' or '.join(map(str, allowed))} stones, not {len(decision)}")
    for move in decision:
        position = position.play_fairly(move)
    return position


def open_game(game: Game, opener: Decider, other: Decider) -> tuple[Position, int]:
    """The position from which the game goes on, and the opener's colour."""
    position = Position(game)
    for decider in itertools.cycle((opener, other)):
        decision = decider(position)
        position = after(position, decision)
        if len(decision) < 2:
            break
    colour = WHITE if decision else BLACK
    return position, colour if decider is opener else 1 - colour


def decide(search: Searcher, position: Position, limits: Limits, rng: random.Random) -> Moves:
    """It never places two more stones, which would hand the choice of the better side away."""
    check_turn(position)
    if not position.moves:
        return _balanced_opening(search, position.game, limits, rng)
    as_white = search(position, limits)
    return (as_white.move,) if as_white.value >= 0 else ()


def _balanced_opening(search: Searcher, game: Game, limits: Limits, rng: random.Random) -> Moves:
    """Of many random openings, the one whose value is nearest to zero. One clock covers all."""
    luck = np.random.default_rng(rng.getrandbits(32))
    openings = list(map(tuple, game.backend.random_moves(_ROUNDS[0], 3, _SPREAD, luck).tolist()))
    began = time.perf_counter()
    for number, count in enumerate(_ROUNDS, 1):
        sims = limits.sims and max(1, limits.sims * _ROUNDS[-1] // count)
        imbalance: dict[Moves, float] = {}
        for tried, opening in enumerate(openings[:count]):
            seconds = limits.seconds
            if seconds is not None:
                left = began + seconds * number / len(_ROUNDS) - time.perf_counter()
                if left <= 0:
                    break
                seconds = left / (count - tried)
            found = search(Position(game, opening), replace(limits, sims=sims, seconds=seconds))
            imbalance[opening] = abs(found.value)
        openings = sorted(imbalance, key=imbalance.__getitem__) or openings
    return openings[0]
