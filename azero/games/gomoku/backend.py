"""Gomoku's compiled side, as the searches and training ask for it."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from azero.games.board import Backend, Snapshots
from azero.games.game import Game, Moves
from azero.games.gomoku.board import new_boards
from azero.games.gomoku.hashing import hash_codes
from azero.games.gomoku.planes import FIVES_PLANE  # it also implements `observe`
from azero.games.gomoku.playout import new_bitboards
from azero.games.gomoku.rules import THREAT_PLANES, GomokuRules
from azero.games.gomoku.tactics import survey  # noqa: F401 - it implements `survey`
from azero.games.gomoku.tactics.fours import Workspace, new_workspace
from azero.games.gomoku.tactics.threes import Prover, new_prover
from azero.games.snapshots import encode, snapshots_of
from azero.jit.compiled import Struct
from azero.support.errors import InputError

_PUZZLE_GAMES, _PUZZLE_SPREAD = 100, 2.0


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

    def state_from(self, data: bytes, player: int) -> NDArray[np.int8]:
        return np.frombuffer(data, np.int8).reshape(self._game.height, self._game.width)

    def hash_codes(self) -> NDArray[np.int64]:
        return hash_codes(self._game)

    def random_moves(
        self, count: int, plies: int, spread: float, rng: np.random.Generator
    ) -> NDArray[np.int16]:
        """Cells drawn without replacement, from a Gaussian about a random point."""
        game = self._game
        y, x = np.divmod(np.arange(game.cells), game.width)
        centre_y, centre_x = np.divmod(rng.integers(game.cells, size=(count, 1)), game.width)
        logits = -((x - centre_x) ** 2 + (y - centre_y) ** 2) / (2 * spread**2)
        order = np.argsort(-logits - rng.gumbel(size=logits.shape), axis=1)
        return order[:, :plies].astype(np.int16)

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


def puzzles(game: Game) -> dict[str, list[tuple[Moves, int]]]:
    """Positions with just one move that wins, or just one that saves the game for now."""
    positions = []
    rng = np.random.default_rng(0)
    orders = game.backend.random_moves(_PUZZLE_GAMES, game.cells, _PUZZLE_SPREAD, rng)
    for order in orders.tolist():
        length = next(n for n in range(1, game.cells + 1) if game.winner(tuple(order[:n])))
        positions += [tuple(order[: length - back]) for back in (1, 2)]
    planes, legal = encode(game, snapshots_of(game, positions), THREAT_PLANES)
    found: dict[str, list[tuple[Moves, int]]] = {}
    for position, seen, allowed in zip(positions, planes, legal, strict=True):
        mine = np.flatnonzero(seen[..., FIVES_PLANE]).tolist()
        theirs = np.flatnonzero(seen[..., THREAT_PLANES // 2 + FIVES_PLANE]).tolist()
        name, cells = ("winning_move", mine) if mine else ("saving_move", theirs)
        if len(cells) == 1 and allowed[cells[0]]:
            found.setdefault(name, []).append((position, cells[0]))
    return found
