"""Black joins the top row to the bottom one, and White the left column to the right one.

A game of your own: Hex on 7x7. Try `azero check hex.py`, and then `azero train game=hex.py`.
The state is the board, with 0 for an empty cell, 1 for Black and 2 for White.
"""

import numpy as np

SIDE = 7
NEIGHBOURS = ((-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0))

# A move is a place in this list, which here is also a cell's number.
MOVES = [f"{chr(ord('a') + x)}{y + 1}" for y in range(SIDE) for x in range(SIDE)]

# These three are optional. Half a turn of the board moves cells and moves alike.
HALF_TURN = np.arange(SIDE * SIDE)[::-1]
SYMMETRIES = [(HALF_TURN, HALF_TURN)]
MAX_PLIES = SIDE * SIDE
HEXAGONAL = True


def start():
    return np.zeros((SIDE, SIDE), np.int8)


def legal_moves(state, player):
    """`player` is to move: 0 is Black, and 1 is White."""
    return np.flatnonzero(state == 0)


def play(state, move, player):
    state[move // SIDE, move % SIDE] = 1 + player


def outcome(state, player):
    """1 if `player` has won, -1 if they have lost, 0 for a draw, and None until the end."""
    if is_joined(state, 1 - player):  # only the player who has just moved can have won
        return -1
    return None


def observe(state, player):
    """What the net sees. The two players join different edges, so it must know which it has."""
    planes = np.zeros((SIDE, SIDE, 4), np.uint8)
    for y, x in np.ndindex(SIDE, SIDE):
        on_edge = (y == 0 or y == SIDE - 1, x == 0 or x == SIDE - 1)  # Black's, and White's
        planes[y, x, 0] = state[y, x] == 1 + player
        planes[y, x, 1] = state[y, x] == 2 - player
        planes[y, x, 2] = on_edge[player]
        planes[y, x, 3] = player
    return planes


def is_joined(state, player):
    """Spread from the player's first edge through their stones, in search of the other edge."""
    reached = np.zeros((SIDE, SIDE), bool)
    stack = [(0, along) if player == 0 else (along, 0) for along in range(SIDE)]
    while stack:
        y, x = stack.pop()
        if 0 <= y < SIDE and 0 <= x < SIDE and state[y, x] == 1 + player and not reached[y, x]:
            if (y if player == 0 else x) == SIDE - 1:
                return True
            reached[y, x] = True
            for dy, dx in NEIGHBOURS:
                stack.append((y + dy, x + dx))
    return False
