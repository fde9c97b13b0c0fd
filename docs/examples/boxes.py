"""Draw a line between two dots. Whoever closes a box takes it, and moves again. The most boxes win.

Dots and Boxes, as an example of extra turns and of a score. The state is a grid in which dots,
lines and boxes take turns. A line that is drawn holds 3, and a box 1 for Black or 2 for White.
"""

import numpy as np

BOXES = 3  # along each side
SIDE = 2 * BOXES + 1
DRAWN = 3
EXTRA_TURNS = True

# A move is a cell of that grid. Only the cells of lines have a name.
IS_LINE = np.indices((SIDE, SIDE)).sum(0) % 2 == 1
MOVES = [f"{chr(97 + x)}{y + 1}" if line else None for (y, x), line in np.ndenumerate(IS_LINE)]
MAX_PLIES = 2 * BOXES * (BOXES + 1)
GRID = np.arange(SIDE * SIDE).reshape(SIDE, SIDE)
TURNED = [np.rot90(grid, turns) for grid in (GRID, GRID.T) for turns in range(4)]
SYMMETRIES = [(grid, grid) for grid in TURNED[1:]]


def start():
    return np.zeros((SIDE, SIDE), np.int8)


def legal_moves(state, player):
    return np.flatnonzero(IS_LINE & (state == 0))


def play(state, move, player):
    state[move // SIDE, move % SIDE] = DRAWN
    closed = False
    for y in range(1, SIDE, 2):
        for x in range(1, SIDE, 2):
            if state[y, x] == 0 and sides_drawn(state, y, x) == 4:
                state[y, x], closed = 1 + player, True
    return closed


def sides_drawn(state, y, x):
    return (state[y - 1, x] + state[y + 1, x] + state[y, x - 1] + state[y, x + 1]) // DRAWN


def score(state, player):
    return (state == 1 + player).sum() - (state == 2 - player).sum()


def outcome(state, player):
    """After an extra turn, `player` is the one who has just moved."""
    if (state == DRAWN).sum() < MAX_PLIES:
        return None
    return np.sign(score(state, player))


def observe(state, player):
    planes = np.zeros((SIDE, SIDE, 5), np.uint8)
    for y, x in np.ndindex(SIDE, SIDE):
        planes[y, x, 0] = state[y, x] == 1 + player
        planes[y, x, 1] = state[y, x] == 2 - player
        planes[y, x, 2] = state[y, x] == DRAWN
        planes[y, x, 3] = IS_LINE[y, x]
        if y % 2 == 1 and x % 2 == 1:
            planes[y, x, 4] = sides_drawn(state, y, x)
    return planes


def draw(state):
    rows = ["  " + " ".join(chr(97 + x) for x in range(SIDE))]
    for y in range(SIDE):
        marks = [" XO" + "-|"[y % 2] if y % 2 or x % 2 else "+" for x in range(SIDE)]
        rows.append(f"{y + 1} " + " ".join(mark[state[y, x]] for x, mark in enumerate(marks)))
    return "\n".join(rows)
