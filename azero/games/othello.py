"""Each move must trap a line of the other's stones, which turn over. The most stones win.

Othello, written as any user's game is: see docs/own-game.md. The state is the board, with 0 for an
empty cell, 1 for Black and 2 for White. A player who cannot move must pass.
"""

import numpy as np

SIDE = 8
CELLS = PASS = SIDE * SIDE
MAX_PLIES = 2 * CELLS
DIRECTIONS = ((-1, -1), (-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0), (1, 1))

GRID = np.arange(CELLS).reshape(SIDE, SIDE)
TURNED = [np.rot90(grid, turns) for grid in (GRID, GRID.T) for turns in range(4)]
SYMMETRIES = [(grid, np.append(grid, PASS)) for grid in TURNED[1:]]


def start() -> np.ndarray:
    state, middle = np.zeros((SIDE, SIDE), np.int8), slice(SIDE // 2 - 1, SIDE // 2 + 1)
    state[middle, middle] = [[2, 1], [1, 2]]
    return state


# The four cells in the middle are never played.
MOVES = [None if stone else f"{'abcdefgh'[x]}{y + 1}" for (y, x), stone in np.ndenumerate(start())]
MOVES.append("pass")


def legal_moves(state: np.ndarray, player: int) -> list[int]:
    moves = [cell for cell in range(CELLS) if can_play(state, cell, player)]
    return moves if moves else [PASS]


def play(state: np.ndarray, move: int, player: int) -> None:
    if move == PASS:
        return
    y, x = divmod(move, SIDE)
    for dy, dx in DIRECTIONS:
        for step in range(1, trapped(state, y, x, dy, dx, player) + 1):
            state[y + step * dy, x + step * dx] = 1 + player
    state[y, x] = 1 + player


def outcome(state: np.ndarray, player: int) -> int | None:
    """The game ends as soon as neither player can move."""
    for cell in range(CELLS):
        if can_play(state, cell, player) or can_play(state, cell, 1 - player):
            return None
    return np.sign((state == 1 + player).sum() - (state == 2 - player).sum())


def observe(state: np.ndarray, player: int) -> np.ndarray:
    planes = np.zeros((SIDE, SIDE, 2), np.uint8)
    for y, x in np.ndindex(SIDE, SIDE):
        planes[y, x, 0] = state[y, x] == 1 + player
        planes[y, x, 1] = state[y, x] == 2 - player
    return planes


def trapped(state: np.ndarray, y: int, x: int, dy: int, dx: int, player: int) -> int:
    """How many stones a move there would turn over, in one direction."""
    count, y, x = 0, y + dy, x + dx
    while 0 <= y < SIDE and 0 <= x < SIDE and state[y, x] != 0:
        if state[y, x] == 1 + player:
            return count
        count, y, x = count + 1, y + dy, x + dx
    return 0


def can_play(state: np.ndarray, cell: int, player: int) -> bool:
    y, x = divmod(cell, SIDE)
    if state[y, x] == 0:
        for dy, dx in DIRECTIONS:
            if trapped(state, y, x, dy, dx, player):
                return True
    return False


# The rest is optional. `recipe=fast` uses the knowledge in it, and `recipe=alphazero` does not.


def threat_planes(state: np.ndarray, player: int) -> np.ndarray:
    """What each side's move would turn over, which a small net cannot see along a whole line."""
    planes, empties = np.zeros((SIDE, SIDE, 10), np.uint8), (state == 0).sum()
    for y, x in np.ndindex(SIDE, SIDE):
        if state[y, x] == 0:
            for side in (0, 1):
                lines = stones = 0
                for dy, dx in DIRECTIONS:
                    count = trapped(state, y, x, dy, dx, player ^ side)
                    lines, stones = lines + (count > 0), stones + count
                planes[y, x, 3 * side] = 2 * (lines > 0)
                planes[y, x, 3 * side + 1] = max(lines - 1, 0)
                planes[y, x, 3 * side + 2] = min(stones // 2, 4)
        edges = (y == 0 or y == SIDE - 1) + (x == 0 or x == SIDE - 1)
        planes[y, x, 6], planes[y, x, 7] = edges == 1, 2 * (edges == 2)
        planes[y, x, 8] = empties % 2  # whether this player is due to make the last move
        planes[y, x, 9] = min(empties // 6, 3)
    return planes
