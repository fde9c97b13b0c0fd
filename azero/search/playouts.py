"""How a playout chooses its moves. As with the selection rule, a search takes that as an argument.

None plays at random. A `Trail` does too, and keeps the moves. A user's `rollout_move` is in `own/`.
"""

from typing import Any, TypeAlias

from azero.games.board import MoveList, Odds, Trail, playout
from azero.jit.compiled import Struct, implements, interface
from azero.jit.rng import Rng

Playouts: TypeAlias = Any


@interface
def play_out(playouts: Playouts, board: Struct, rng: Rng, moves: MoveList, odds: Odds) -> Any:
    """Play to the game's end. Returns 1, 0 or -1 for the player to move now."""


@implements(play_out, Trail)
@implements(play_out, None)
def _at_random(trail: Trail | None, board: Struct, rng: Rng, moves: MoveList, odds: Odds) -> int:
    return playout(board, rng, moves, odds, trail)
