"""Step diagonally forward. If you can jump a piece you must, and then go on jumping. Reach the far
row, or leave the other player without a move, to win.

Draughts without kings, as an example of moving pieces. The state has a number for each cell, row by
row, with 1 for Black and 2 for White. One more number says which piece is in a chain of jumps.
"""

import numpy as np

SIDE = 6
CELLS = JUMPER = SIDE * SIDE  # state[JUMPER] is 1 + that piece's cell, or 0 if there is none.
EXTRA_TURNS = True

# A move's number is `cell * KINDS + kind`, for the piece on that cell. Each kind is (dy, dx).
STEPS = ((-1, -1), (-1, 1), (1, -1), (1, 1))
JUMPS = ((-2, -2), (-2, 2), (2, -2), (2, 2))
SHIFTS = STEPS + JUMPS
KINDS = len(SHIFTS)
FORWARD = (-1, 1)  # Black moves up the board, and White down.


def is_dark(y, x):
    return 0 <= y < SIDE and 0 <= x < SIDE and (y + x) % 2 == 1


def move_name(y, x, dy, dx):
    if not (is_dark(y, x) and is_dark(y + dy, x + dx)):
        return None
    sign = "x" if (dy, dx) in JUMPS else "-"
    return f"{'abcdef'[x]}{y + 1}{sign}{'abcdef'[x + dx]}{y + dy + 1}"


MOVES = [move_name(y, x, dy, dx) for y, x in np.ndindex(SIDE, SIDE) for dy, dx in SHIFTS]


def start():
    state = np.zeros(CELLS + 1, np.int8)
    for y, x in np.ndindex(2, SIDE):
        board(state)[y, x] = 2 * is_dark(y, x)
        board(state)[-1 - y, -1 - x] = is_dark(y, x)
    return state


def board(state):
    return state[:CELLS].reshape(SIDE, SIDE)


def legal_moves(state, player):
    jumps = moves_over(state, player, 2)
    return jumps if jumps else moves_over(state, player, 1)


def moves_over(state, player, rows):
    """The player's steps, which go one row forward, or their jumps, which go two."""
    moves = []
    for cell in range(CELLS):
        if state[cell] != 1 + player or state[JUMPER] not in (0, 1 + cell):
            continue
        y, x = divmod(cell, SIDE)
        for kind, (dy, dx) in enumerate(SHIFTS):
            if dy != rows * FORWARD[player] or not is_dark(y + dy, x + dx):
                continue
            shift = dy * SIDE + dx
            if state[cell + shift] == 0 and (rows == 1 or state[cell + shift // 2] == 2 - player):
                moves.append(cell * KINDS + kind)
    return moves


def play(state, move, player):
    cell, kind = divmod(move, KINDS)
    dy, dx = SHIFTS[kind]
    shift = dy * SIDE + dx
    state[cell], state[cell + shift] = 0, 1 + player
    if kind >= len(STEPS):
        state[cell + shift // 2] = 0
        state[JUMPER] = 1 + cell + shift
        if moves_over(state, player, 2):
            return True
    state[JUMPER] = 0
    return False


def outcome(state, player):
    far_row = board(state)[-1 if player == 0 else 0]  # the opponent's goal
    if (far_row == 2 - player).any() or len(legal_moves(state, player)) == 0:
        return -1
    return None


def observe(state, player):
    planes = np.zeros((SIDE, SIDE, 4), np.uint8)
    for y, x in np.ndindex(SIDE, SIDE):
        cell = y * SIDE + x
        planes[y, x, 0] = state[cell] == 1 + player
        planes[y, x, 1] = state[cell] == 2 - player
        planes[y, x, 2] = state[JUMPER] == 1 + cell
        planes[y, x, 3] = player  # The two sides move in opposite directions.
    return planes
