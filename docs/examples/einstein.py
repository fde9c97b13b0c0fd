"""EinStein würfelt nicht. Roll the die, and move your stone of that number one step towards the far
corner, taking any stone that stands there. If it is gone, move the next higher or the next lower.
Reach the far corner, or take all of the opponent's stones, to win.

The state has a row for each player, with the cell of each stone, or GONE. Both rows end with the
die, which is 0 until it is rolled.
"""

import numpy as np

SIDE, STONES, GONE = 5, 6, -1
CELLS = SIDE * SIDE
DIE = STONES
STEPS = ((0, 1), (1, 0), (1, 1), (0, -1), (-1, 0), (-1, -1))  # Black's three, and then White's
FIRST_FACE = CELLS * len(STEPS)
FAR_CORNERS = (CELLS - 1, 0)
EXTRA_TURNS = True  # Whoever rolls then moves.


def name_of(y, x, dy, dx):
    if 0 <= y + dy < SIDE and 0 <= x + dx < SIDE:
        return f"{'abcde'[x]}{y + 1}{'abcde'[x + dx]}{y + dy + 1}"
    return None


MOVES = [name_of(y, x, *step) for y in range(SIDE) for x in range(SIDE) for step in STEPS]
MOVES += ["1", "2", "3", "4", "5", "6"]


def start():
    black = np.array([0, 1, 5, 2, 10, 6])
    return np.array([[*black, 0], [*(CELLS - 1 - black), 0]], np.int8)


def chances(state):
    return np.full(6, 1 / 6) if state[0, DIE] == 0 else None


def movable(state, player):
    """The cells of the stones that the die allows to move."""
    cells = []
    for direction in (1, -1):
        stone = state[0, DIE] - 1
        while 0 <= stone < STONES and state[player, stone] == GONE:
            stone += direction
        if 0 <= stone < STONES and state[player, stone] not in cells:
            cells.append(state[player, stone])
    return cells


def legal_moves(state, player):
    if state[0, DIE] == 0:
        return [FIRST_FACE + face for face in range(6)]
    moves = []
    for cell in movable(state, player):
        for step in range(3 * player, 3 * player + 3):
            dy, dx = STEPS[step]
            if 0 <= cell // SIDE + dy < SIDE and 0 <= cell % SIDE + dx < SIDE:
                moves.append(int(cell) * len(STEPS) + step)
    return moves


def play(state, move, player):
    if move >= FIRST_FACE:
        state[:, DIE] = move - FIRST_FACE + 1
        return True
    origin, step = divmod(move, len(STEPS))
    target = origin + STEPS[step][0] * SIDE + STEPS[step][1]
    for side in range(2):
        for stone in range(STONES):
            if state[side, stone] == target:
                state[side, stone] = GONE
            elif state[side, stone] == origin:
                state[side, stone] = target
    state[:, DIE] = 0
    return False


def outcome(state, player):
    """Only the player who has just moved can have won."""
    mine, theirs = state[player, :STONES], state[1 - player, :STONES]
    if (mine == GONE).all() or (theirs == FAR_CORNERS[1 - player]).any():
        return -1
    return None


def observe(state, player):
    """For each side: a plane for each stone, and how many faces of the die would let it move."""
    planes = np.zeros((CELLS, 2 * (STONES + 1) + 2), np.uint8)
    rolled = state.copy()
    for side, owner in enumerate((player, 1 - player)):
        first = side * (STONES + 1)
        for stone in range(STONES):
            if state[owner, stone] != GONE:
                planes[state[owner, stone], first + stone] = 1
            rolled[0, DIE] = stone + 1
            for cell in movable(rolled, owner):
                planes[cell, first + STONES] += 1
    for cell in movable(state, player):
        planes[cell, -2] = 1
    planes[:, -1] = player
    return planes.reshape(SIDE, SIDE, -1)


def on_the_board(state, marks):
    """`marks` has a row for each player, with a number for each stone."""
    cells, grid = state[:, :STONES], np.zeros(CELLS, int)
    grid[cells[cells != GONE]] = np.broadcast_to(marks, cells.shape)[cells != GONE]
    return grid.reshape(SIDE, SIDE)


def board(state):
    return on_the_board(state, [[1], [2]])


def stone_labels(state):
    return on_the_board(state, [1, 2, 3, 4, 5, 6])
