"""Drop a stone into one of seven columns. Four in a row wins.

Connect Four, written as any user's game is: see docs/own-game.md. The state is the board, top row
first, with 0 for an empty cell, 1 for Black and 2 for White.
"""

import numpy as np

HEIGHT, WIDTH = 6, 7
MOVES = [str(column + 1) for column in range(WIDTH)]
MAX_PLIES = HEIGHT * WIDTH

GRID = np.arange(HEIGHT * WIDTH).reshape(HEIGHT, WIDTH)
SYMMETRIES = [(GRID[:, ::-1], np.arange(WIDTH)[::-1])]
LINES = np.array(  # [69, 4]: the cells of every possible four
    [
        [GRID[y + step * dy, x + step * dx] for step in range(4)]
        for y, x in np.ndindex(HEIGHT, WIDTH)
        for dy, dx in ((0, 1), (1, 0), (1, 1), (1, -1))
        if y + 3 * dy < HEIGHT and 0 <= x + 3 * dx < WIDTH
    ]
)


def start() -> np.ndarray:
    return np.zeros((HEIGHT, WIDTH), np.int8)


def legal_moves(state: np.ndarray, player: int) -> list[int]:
    return [column for column in range(WIDTH) if state[0, column] == 0]


def play(state: np.ndarray, move: int, player: int) -> None:
    state[landing_row(state, move), move] = 1 + player


def outcome(state: np.ndarray, player: int) -> int | None:
    if full_line(state) >= 0:
        return -1  # only the last move can have made it
    return 0 if state[0].all() else None


def observe(state: np.ndarray, player: int) -> np.ndarray:
    planes = np.zeros((HEIGHT, WIDTH, 3), np.uint8)
    for y, x in np.ndindex(HEIGHT, WIDTH):
        planes[y, x, 0] = state[y, x] == 1 + player
        planes[y, x, 1] = state[y, x] == 2 - player
        planes[y, x, 2] = player
    return planes


def landing_row(state: np.ndarray, column: int) -> int:
    """It is -1 if the column is full."""
    row = HEIGHT - 1
    while row >= 0 and state[row, column] != 0:
        row -= 1
    return row


def full_line(state: np.ndarray) -> int:
    """The number of a line that one player has filled, or -1."""
    cells = state.ravel()
    for number in range(len(LINES)):
        a, b, c, d = LINES[number]
        if cells[a] != 0 and cells[a] == cells[b] == cells[c] == cells[d]:
            return number
    return -1


# The rest is optional. `recipe=fast` uses the knowledge in it, and `recipe=alphazero` does not.


def winning_cells(state: np.ndarray) -> np.ndarray:
    return LINES[full_line(state)]


def open_lines(state: np.ndarray, player: int) -> np.ndarray:
    """[y, x, side, n]: the lines through an empty cell with n + 1 stones, all of that side.

    Side 0 is `player`. With n = 2 the cell is a *threat*: a stone there would win.
    """
    cells, counts = state.ravel(), np.zeros((HEIGHT * WIDTH, 2, 3), np.uint8)
    for line in LINES:
        mine = theirs = 0
        for cell in line:
            mine += cells[cell] == 1 + player
            theirs += cells[cell] == 2 - player
        if (mine == 0) != (theirs == 0):
            for cell in line:
                if cells[cell] == 0:
                    counts[cell, int(mine == 0), mine + theirs - 1] += 1
    return counts.reshape(HEIGHT, WIDTH, 2, 3)


def tactics(state: np.ndarray, player: int) -> list[int]:
    """Win if possible, else block, and never play just below a threat of the opponent's."""
    lines, moves = open_lines(state, player), legal_moves(state, player)
    for side in (0, 1):
        for move in moves:
            if lines[landing_row(state, move), move, side, 2]:
                return [move]
    safe = []
    for move in moves:
        row = landing_row(state, move)
        if row == 0 or not lines[row - 1, move, 1, 2]:
            safe.append(move)
    return safe if safe else moves[:1]


def threat_planes(state: np.ndarray, player: int) -> np.ndarray:
    """Each side's open lines, and what decides whether a threat will ever be played.

    As the board fills up, Black tends to get the odd rows from the bottom, and White the even.
    """
    lines, planes = open_lines(state, player), np.zeros((HEIGHT, WIDTH, 13), np.uint8)
    for x in range(WIDTH):
        landing = landing_row(state, x)
        for y in range(landing + 1):
            row_of_mine = (HEIGHT - 1 - y) % 2 == player
            for side in (0, 1):
                threat = lines[y, x, side, 2] > 0
                planes[y, x, 4 * side] = min(lines[y, x, side, 0], 4)
                planes[y, x, 4 * side + 1] = lines[y, x, side, 1]
                planes[y, x, 4 * side + 2] = 2 * (threat and row_of_mine)
                planes[y, x, 4 * side + 3] = 2 * (threat and not row_of_mine)
            planes[y, x, 8] = y == landing
            planes[y, x, 9] = y == landing - 1
            planes[y, x, 10] = row_of_mine
            planes[y, x, 11] = landing % 2
            planes[y, x, 12] = x == WIDTH // 2
    return planes
