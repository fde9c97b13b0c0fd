"""Targets that only a user's own loss reads. A run keeps them with `selfplay.further_targets`.

Each follows from a finished game and a ply, and is for the player to move at that ply. Unlike those
in `targets.py`, they need not be distributions. A sample that lacks them holds zeros.
"""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from azero.games.game import BLACK, Game
from azero.games.position import Position
from azero.training.targets import TARGETS, Size, Target, size_in


class FurtherTarget(NamedTuple):
    dtype: type
    size: Size
    compute: Callable[[Position, int], ArrayLike]  # from the game's end and the ply


def reply(final: Position, ply: int) -> ArrayLike:
    """1 for the move after this position's own. It is all zeros if the game has ended by then."""
    row = np.zeros(final.game.actions, np.uint8)
    row[list(final.moves[ply + 1 : ply + 2])] = 1
    return row


def final_board(final: Position, ply: int) -> ArrayLike:
    """1 where the mover has a stone at the game's end, and -1 where the other player has."""
    return _stones_for_black(final) * (1 if final.mover(ply) == BLACK else -1)


@functools.lru_cache(maxsize=1)  # A game's positions come one after another.
def _stones_for_black(final: Position) -> NDArray[np.int8]:
    stones = final.game.picture(final.moves)
    if isinstance(stones, str):
        return np.zeros(final.game.cells, np.int8)
    return np.array([0, 1, -1], np.int8)[stones]


def moves_left(final: Position, ply: int) -> ArrayLike:
    """This position's own move counts, so only a sample that lacks these targets has 0."""
    return len(final.moves) - ply


def score(final: Position, ply: int) -> ArrayLike:
    """The mover's margin at the game's end."""
    return final.score(final.mover(ply)) or 0


@functools.lru_cache(maxsize=8)
def _offered(game: Game) -> dict[str, FurtherTarget]:
    targets = {
        "reply": FurtherTarget(np.uint8, "moves", reply),
        "moves_left": FurtherTarget(np.int32, 1, moves_left),
    }
    if not isinstance(game.picture(()), str):
        targets["final_board"] = FurtherTarget(np.int8, "cells", final_board)
    if game.has_score:
        targets["score"] = FurtherTarget(np.float32, 1, score)
    return targets


def targets_of(game: Game, further: bool) -> Mapping[str, Target | FurtherTarget]:
    """All that a run's samples hold."""
    return {**TARGETS, **(_offered(game) if further else {})}


def further_targets(game: Game, places: Sequence[tuple[Position, int]]) -> dict[str, NDArray[Any]]:
    """A row of each target for each place, which is a finished game and a ply."""
    arrays: dict[str, NDArray[Any]] = {}
    for name, target in _offered(game).items():
        arrays[name] = np.zeros((len(places), size_in(game, target.size)), target.dtype)
        for row, (final, ply) in zip(arrays[name], places, strict=True):
            row[:] = target.compute(final, ply)
    return arrays
