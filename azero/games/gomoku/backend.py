"""Gomoku's compiled side, as the searches and training ask for it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from azero.games.board import Backend
from azero.games.gomoku.board import new_boards
from azero.games.gomoku.endings import play_out
from azero.games.gomoku.fours import Workspace, new_workspace
from azero.games.gomoku.hashing import hash_codes
from azero.games.gomoku.playout import new_bitboards
from azero.games.gomoku.puzzles import clustered_orders, puzzles
from azero.games.gomoku.rules import Gomoku
from azero.games.gomoku.threes import Prover, new_prover
from azero.games.position import Position
from azero.jit.compiled import Struct


class GomokuBackend(Backend):
    """A snapshot has a byte for each cell: 0 for empty, 1 for Black and 2 for White."""

    highest_byte = 2

    def __init__(self, game: Gomoku) -> None:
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

    def play_out(self, position: Position, line: Sequence[int], proof: str) -> tuple[int, ...]:
        return play_out(self._game, position, line, proof)

    def puzzles(self) -> dict[str, list[tuple[Position, int]]]:
        return puzzles(self._game)
