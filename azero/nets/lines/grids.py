"""How the line net reads a game other than gomoku: where its stones are, and which moves cells are.

A game's file says neither, so both are found by playing it at random. The net then needs only the
game's planes, as any other net does. It differs from gomoku's net in four ways:

- The windows have no facts. Each cell adds a linear function of all its planes, and a vector for
  its place on the board. So the net learns who is to move, and whatever else the file shows.
- The presets set `net.radius=0`, since stones that can turn over need features too.
- Without the eight symmetries of a square, each direction has its own row in the table. In Connect
  Four or Hex, a row is not like a column.
- A column's logit is the sum of its cells', and a move without a cell has a logit of 0.
"""

import functools
import random

import numpy as np
from numpy.typing import NDArray

from azero.games.game import Game, Outline
from azero.games.gomoku.rules import MAX_SIDE
from azero.games.position import Position
from azero.games.snapshots import encode, snapshots_of
from azero.nets.lines.facts import has_facts
from azero.support.errors import InputError

NO_VALUE = -1
_GAMES, _MOST_POSITIONS = 12, 1500
_SQUARE_SYMMETRIES = 8
_NO_STONES = "it has no board of stones, which `board(state)` could give"


def has_columns(game: Outline) -> bool:
    """Whether each move is a column. Otherwise it is a cell, or comes after the cells."""
    return game.actions < game.cells


def check_sizes(game: Outline) -> None:
    if max(game.width, game.height) > MAX_SIDE:
        raise _unserved(game, f"its board is over {MAX_SIDE} cells wide or high")
    if has_columns(game) and game.actions != game.width:
        raise _unserved(game, "its moves are neither the board's cells nor its columns")


def is_directed(game: Game) -> bool:
    """Whether the net must tell rows from columns, and one diagonal from the other."""
    return not has_facts(game) and len(game.symmetries().cells) < _SQUARE_SYMMETRIES


def beats_resnet(game: Game) -> bool:
    """Whether the net can play the game, and it is like those in which it beat the ResNet.

    It won where the board has a square's symmetries, and in Connect Four. It lost in Hex. Moves
    without a cell all get the same logit, so there may be only one of them, such as a pass.
    """
    if game.actions > game.cells + 1 or (is_directed(game) and not has_columns(game)):
        return False
    try:
        stone_values(game)
    except InputError:
        return False
    return True


@functools.lru_cache(maxsize=8)
def stone_values(game: Game) -> NDArray[np.float32]:
    """[planes, 2]: each plane's value for the mover's stone and the opponent's, or NO_VALUE.

    Raises an `InputError` that says why, if the line net cannot play the game.
    """
    if isinstance(game.view.picture(()), str):
        raise _unserved(game, _NO_STONES)
    positions = _random_positions(game)
    pictures = [game.view.picture(position.moves) for position in positions]
    if any(isinstance(picture, str) for picture in pictures):
        raise _unserved(game, _NO_STONES)
    check_sizes(game)
    for position in positions:
        if position.moves and not game.chances(position.moves[:-1]):
            _check_last_move(position)

    snapshots = snapshots_of(game, [position.moves for position in positions])
    planes = encode(game, snapshots, game.planes(False))[0].reshape(-1, game.planes(False))
    movers = np.array([[position.to_move] for position in positions])
    sides = (np.array(pictures) == 1 + movers, np.array(pictures) == 2 - movers)
    return np.stack([_values_meaning(game, stones.ravel(), planes) for stones in sides], 1)


def _random_positions(game: Game) -> list[Position]:
    positions, rng = [], random.Random(0)
    for _ in range(_GAMES):
        position = Position(game)
        while legal := position.legal_moves():  # Asked once, in case the rules are unsteady.
            positions.append(position)
            position = position.play(rng.choice(legal))
        positions.append(position)
    return rng.sample(positions, min(len(positions), _MOST_POSITIONS))


def _check_last_move(position: Position) -> None:
    game, before, move = position.game, position.moves[:-1], position.moves[-1]
    if game.view.origin_of(before, move) is not None:
        raise _unserved(game, "its pieces move, and the net has only one logit for each cell")
    cell = game.view.cell_of(before, move)
    if cell is not None and move != (cell % game.width if has_columns(game) else cell):
        name = game.move_name(move)
        raise _unserved(game, f"the move {name} is number {move} in MOVES, but its cell is {cell}")
    if cell is None and move < game.cells and move != game.notation.pass_move:
        raise _unserved(game, f"the move {game.move_name(move)} puts no stone on a cell")


def _values_meaning(
    game: Game, stones: NDArray[np.bool_], planes: NDArray[np.uint8]
) -> NDArray[np.float32]:
    """For each plane, a value that it has only where these `stones` are. They must cover all."""
    values = np.full(planes.shape[1], NO_VALUE, np.float32)
    unseen = stones.copy()
    while unseen.any():
        # The value that finds the most is taken first, since a rare one may fit by chance.
        found = [
            ((planes[unseen, plane] == value).sum(), plane, value)
            for plane in np.flatnonzero(values == NO_VALUE)
            for value in np.setdiff1d(planes[unseen, plane], planes[~stones, plane])
        ]
        if not found:
            raise _unserved(game, "observe does not mark the mover's stones and the opponent's")
        _, plane, value = max(found, key=lambda each: each[0])
        values[plane] = value
        unseen &= planes[:, plane] != value
    return values


def _unserved(game: Outline, cause: str) -> InputError:
    return InputError(f"the line net cannot play {game}, since {cause}: use net=resnet")
