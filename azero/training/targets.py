"""What the net is taught about each position. Every target is for the player to move.

To add a target, list it in `TARGETS`, and return its logits from the net's `heads`. Samples, the
replay, the run folder and the loss then carry it. A row of zeros teaches nothing.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from azero.games.game import BLACK, Game, Outline
from azero.games.position import Position
from azero.jit.compiled import Struct

_FOR_BLACK = {"black": (1.0, 0.0, 0.0), "draw": (0.0, 1.0, 0.0), "white": (0.0, 0.0, 1.0)}


class Played(NamedTuple):
    """Finished games, with what the search found at each move."""

    finals: Sequence[Position]
    plies: Struct  # [games, plies] of `PLY`, in `playing.py`
    policies: NDArray[np.float32]  # [games, plies, actions]
    value_blend: float


# A target with an entry for each move or each cell is permuted by the board's symmetries.
Size = Literal["moves", "cells"] | int


class Target(NamedTuple):
    """A target with a `loss` is a distribution, which the head of its name learns by cross-entropy.

    Its `compute` takes `Played`, and gives [games, plies, size]. One without is a *further*
    target, for a user's own loss. Its `compute` takes a finished game and a ply, and gives one row.
    """

    dtype: type
    size: Size
    compute: Callable[..., ArrayLike]
    loss: str | None = None  # its name in the charts
    is_offered: Callable[[Game], bool] = lambda game: True


def search_policies(played: Played) -> NDArray[np.float32]:
    """The search's improvement on the net's prior. It is all zeros where every move loses."""
    return played.policies


def results(played: Played) -> NDArray[np.float32]:
    """The chances of a win, a draw and a loss.

    The textbook's target is how the game ended, which is noisy. This is the TD(lambda) return, with
    lambda = 1 - `value_blend`: going back from the last move, each search's own estimate is mixed
    in. If there is any blending, a proven position takes its exact value.
    """
    finals, plies, _, blend = played
    value, draw = plies["value"], plies["draw"]
    searched = np.stack([1 - draw + value, 2 * draw, 1 - draw - value], -1).clip(0) / 2
    weight = np.where(plies["proven"] & (blend > 0), 1, blend)
    weight = np.where(plies["kept"], weight, 0)[..., None]  # A roll has no search.
    targets = np.zeros_like(searched)
    lengths = np.array([len(final.moves) for final in finals])
    for_black = np.array([_FOR_BLACK[str(final.winner)] for final in finals])
    for ply in reversed(range(lengths.max())):
        is_black = plies["player"][:, ply, None] == BLACK
        later = np.where(is_black, for_black, for_black[:, ::-1])
        mixed = later + weight[:, ply] * (searched[:, ply] - later)
        targets[:, ply] = now = np.where((ply < lengths)[:, None], mixed, later)
        for_black = np.where(is_black, now, now[:, ::-1])
    return targets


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
    stones = final.game.view.picture(final.moves)
    if isinstance(stones, str):
        return np.zeros(final.game.cells, np.int8)
    return np.array([0, 1, -1], np.int8)[stones]


def moves_left(final: Position, ply: int) -> ArrayLike:
    """This position's own move counts, so only a sample that lacks further targets has 0."""
    return len(final.moves) - ply


def score(final: Position, ply: int) -> ArrayLike:
    """The mover's margin at the game's end."""
    return final.score(final.mover(ply)) or 0


def _has_stones(game: Game) -> bool:
    return not isinstance(game.view.picture(()), str)


# A name must differ from those of the other arrays in a replay file and in `azero.load_samples`.
TARGETS = {
    "policy": Target(np.float16, "moves", search_policies, loss="policy"),
    "wdl": Target(np.float32, 3, results, loss="value"),
    "reply": Target(np.uint8, "moves", reply),
    "moves_left": Target(np.int32, 1, moves_left),
    "final_board": Target(np.int8, "cells", final_board, is_offered=_has_stones),
    "score": Target(np.float32, 1, score, is_offered=lambda game: game.has_score),
}


def targets_of(game: Game, further: bool) -> dict[str, Target]:
    """Those that a run's samples hold. `further` is the setting `selfplay.further_targets`."""
    wanted = {name: target for name, target in TARGETS.items() if target.loss or further}
    return {name: target for name, target in wanted.items() if target.is_offered(game)}


def size_in(game: Outline, size: Size) -> int:
    if isinstance(size, int):
        return size
    return game.actions if size == "moves" else game.cells


def further_targets(game: Game, places: Sequence[tuple[Position, int]]) -> dict[str, NDArray[Any]]:
    """A row of each further target for each place, which is a finished game and a ply."""
    arrays: dict[str, NDArray[Any]] = {}
    for name, target in targets_of(game, further=True).items():
        if not target.loss:
            arrays[name] = np.zeros((len(places), size_in(game, target.size)), target.dtype)
            for row, (final, ply) in zip(arrays[name], places, strict=True):
                row[:] = target.compute(final, ply)
    return arrays
