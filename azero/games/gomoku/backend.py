"""Gomoku's compiled side, as the searches and training ask for it."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from azero.games.board import Backend, Snapshots
from azero.games.gomoku import planes  # noqa: F401 - it implements `observe`
from azero.games.gomoku.board import new_boards
from azero.games.gomoku.hashing import hash_codes
from azero.games.gomoku.playout import new_bitboards
from azero.games.gomoku.puzzles import clustered_orders
from azero.games.gomoku.rules import GomokuRules
from azero.games.gomoku.tactics import survey  # noqa: F401 - it implements `survey`
from azero.games.gomoku.tactics.fours import Workspace, new_workspace
from azero.games.gomoku.tactics.threes import Prover, new_prover
from azero.jit.compiled import Struct
from azero.support.errors import InputError


class GomokuBackend(Backend):
    """A snapshot has a byte for each cell: 0 for empty, 1 for Black and 2 for White."""

    highest_byte = 2

    def __init__(self, game: GomokuRules) -> None:
        self._game, self.snapshot_size = game, game.cells

    def new_boards(self, count: int) -> Struct:
        return new_boards(self._game, count)

    def new_playout_boards(self, count: int) -> Struct:
        if self._game.fouls or self._game.closing:
            return self.new_boards(count)
        return new_bitboards(self._game, count)

    def new_workspace(self) -> Workspace:
        return new_workspace(self._game)

    def new_prover(self) -> Prover:
        return new_prover(self._game)

    def hash_codes(self) -> NDArray[np.int64]:
        return hash_codes(self._game)

    def random_moves(
        self, count: int, spread: float, rng: np.random.Generator
    ) -> NDArray[np.int16]:
        return clustered_orders(self._game, count, spread, rng)

    def public_arrays(self, snapshots: Snapshots, policy: NDArray[Any]) -> dict[str, NDArray[Any]]:
        board = (-1, self._game.height, self._game.width)
        return {"stones": snapshots.reshape(board), "policy": policy.reshape(board)}

    def snapshots_from(self, stones: NDArray[Any], to_move: ArrayLike | None) -> Snapshots:
        game = self._game
        if stones.shape[-2:] != (game.height, game.width) or not np.isin(stones, (0, 1, 2)).all():
            raise InputError(
                f"the stones of {game} are {game.height} rows of {game.width}: 0, 1 or 2"
            )
        flat = stones.reshape(-1, game.cells).astype(np.int8)
        if not np.isin((flat == 1).sum(1) - (flat == 2).sum(1), (0, 1)).all():
            raise InputError("Black, who is 1, must have as many stones as White, or one more")
        return flat
