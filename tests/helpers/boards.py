"""Ways into the compiled boards, whose interfaces only compiled code can call."""

import random

import numba
import numpy as np

from azero.games import board as any_board
from azero.games.position import Position
from azero.games.snapshots import encode, snapshots_of


def stones_of(position):
    return snapshots_of(position.game, [position.moves])[0]


def encode_stones(game, stones, planes):
    return encode(game, stones, planes)[0]


def playout_board(position):
    empty, board = position.game.backend.new_playout_boards(2)
    any_board.load(position.moves, empty, board)
    return board


def playouts(position, count, rng):
    scratch = np.zeros(position.game.actions + 1, np.int16)
    odds = np.zeros(position.game.actions, np.float32)
    return [_playout(playout_board(position), rng, scratch, odds) for _ in range(count)]


@numba.njit
def _playout(board, rng, scratch, odds):
    return any_board.playout(board, rng, scratch, odds, None)


@numba.njit
def wins_with(board, move):
    """Play the move, and say whether the other player has lost."""
    any_board.play(board, move)
    return any_board.outcome(board) == -1000


@numba.njit
def identify(cache, board):
    return any_board.identify(board, cache.codes, cache.hashes)


def random_game(game, seed):
    """Every position of one."""
    positions, rng = [Position(game)], random.Random(seed)
    while moves := positions[-1].legal_moves():
        positions.append(positions[-1].play(rng.choice(moves)))
    return positions
