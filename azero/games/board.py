"""The game interface, as compiled code sees it.

A *board* is a struct that holds one position, and counts its moves in the field `ply`. Each kind
of board implements the functions here, and its dtype decides, as a caller compiles, which of them
that caller gets. Searches copy a board and never take a move back.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from azero.games.proof import UNPROVEN
from azero.jit.compiled import Struct, compiled, implements, interface
from azero.jit.rng import Rng, random_below, random_index

NO_MOVE = -1
HASHED_SYMMETRIES = 8

MoveList = NDArray[np.int16]  # [actions + 1]: room for a position's moves
Odds = NDArray[np.float32]  # [at least actions]: room for the probability of each of them
Snapshots = NDArray[np.int8]  # [positions, snapshot_size]: positions as the replay stores them


class Trail(NamedTuple):
    """The moves of a playout."""

    moves: NDArray[np.int16]  # [max_plies]
    movers: NDArray[np.int8]  # [max_plies]
    length: NDArray[np.int64]  # [1]


@interface
def note_move(trail: Trail | None, mover: int, move: int) -> None:
    """Add a move to the trail, if there is one."""


@implements(note_move, Trail)
def _note_move(trail: Trail, mover: int, move: int) -> None:
    trail.moves[trail.length[0]], trail.movers[trail.length[0]] = move, mover
    trail.length[0] += 1


@implements(note_move, None)
def _note_nothing(trail: None, mover: int, move: int) -> None:
    pass


@interface
def copy_board(source: Struct, target: Struct) -> None:
    """Both are boards of one game."""


@interface
def play(board: Struct, move: int) -> None:
    """The move must be legal."""


@interface
def to_move(board: Struct) -> Any:
    """BLACK or WHITE. It may be the player who has just moved."""


@interface
def outcome(board: Struct) -> Any:
    """The proof of a finished game, as in `proof.py`. UNPROVEN while it goes on."""


@interface
def legal_moves(board: Struct, out: MoveList) -> Any:
    """List an unfinished game's moves in `out`, and return how many they are: at least one."""


@interface
def chances(board: Struct, out: Odds) -> Any:
    """Whether chance moves next in an unfinished game. Its outcomes are then the legal moves.

    If so, write their probabilities into `out`, in the order in which `legal_moves` lists them.
    """


@interface
def observe(board: Struct, out: NDArray[np.uint8]) -> None:
    """Write what the net sees into `out` [cells, planes], for the player to move."""


@interface
def state_data(board: Struct) -> Any:
    """The address and the size of the bytes from which `Backend.state_from` makes its state."""


@interface
def snapshot(board: Struct, out: NDArray[np.int8]) -> None:
    """Write the position in a few bytes."""


@interface
def restore(board: Struct, written: NDArray[np.int8]) -> None:
    """Turn a board on which nothing has been played into that snapshot's position."""


@interface
def key_after(board: Struct, key: int, move: int) -> Any:
    """A hash of `board`, which `move` has just reached from a position with that `key`."""


@interface
def identify(board: Struct, codes: NDArray[np.int64], scratch: NDArray[np.int64]) -> Any:
    """A hash above 0, and a symmetry. Mirror images may share a hash, each under its own."""


@interface
def playout(board: Struct, rng: Rng, scratch: MoveList, odds: Odds, trail: Trail | None) -> Any:
    """Play a `random_move` until the game ends. Returns 1, 0 or -1 for the player to move now."""


@compiled
def random_move(board: Struct, rng: Rng, moves: MoveList, odds: Odds) -> int:
    """A player's moves are equally likely, and the outcomes of chance have their own odds."""
    count = legal_moves(board, moves)
    if chances(board, odds):
        return moves[random_index(rng, odds[:count])]
    return moves[random_below(rng, count)]


@compiled
def is_legal(board: Struct, move: int, scratch: MoveList) -> bool:
    if outcome(board) == UNPROVEN:
        for legal in scratch[: legal_moves(board, scratch)]:
            if legal == move:
                return True
    return False


class Backend(ABC):
    """Allocates what one game's compiled code works on, and does what varies with its kind."""

    snapshot_size: int
    highest_byte = 255  # in any snapshot
    is_compiled = True  # If not, the board calls rules in ordinary Python, which are far slower.
    # If a state is no array, a snapshot holds what the net saw, and no board can be restored.
    keeps_planes = False

    @abstractmethod
    def new_boards(self, count: int) -> Struct:
        """An array of boards on which nothing has been played."""

    def new_playout_boards(self, count: int) -> Struct:
        """For rollout MCTS, which needs only their moves, outcomes and playouts."""
        return self.new_boards(count)

    @abstractmethod
    def new_workspace(self) -> Any:
        """For `tactics.survey`."""

    @abstractmethod
    def new_prover(self) -> Any:
        """For `tactics.prove`."""

    @abstractmethod
    def state_from(self, data: bytes, player: int) -> Any:
        """As `Game.state` gives it, from a board's `state_data`."""

    def forget(self) -> None:  # noqa: B027
        """Drop any answers of the rules that are remembered, so that they are asked again."""

    def hash_codes(self) -> NDArray[np.int64]:
        """Random numbers for `identify`, if it needs any."""
        return np.zeros(0, np.int64)

    @abstractmethod
    def random_moves(
        self, count: int, plies: int, spread: float, rng: np.random.Generator
    ) -> NDArray[np.int16]:
        """[count, plies]: how some random games begin. NO_MOVE pads one that has ended."""

    @abstractmethod
    def public_arrays(self, snapshots: Snapshots, policy: NDArray[Any]) -> dict[str, NDArray[Any]]:
        """The positions and their policies, in the shapes that `azero.load_samples` gives."""

    @abstractmethod
    def snapshots_from(self, stones: NDArray[Any], to_move: ArrayLike | None) -> Snapshots:
        """The reverse, for a user's arrays. Compiled code trusts the result, so it checks all."""


def load(moves: Sequence[int], empty: Struct, board: Struct) -> None:
    """Make `board` hold the position after `moves`. Nothing has been played on `empty`."""
    _replay(empty, np.array(moves, np.int16), board)


@compiled
def _replay(empty: Struct, moves: np.ndarray, board: Struct) -> None:
    copy_board(empty, board)
    for move in moves:
        play(board, move)
