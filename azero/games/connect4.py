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

ROW_OWNER = (HEIGHT - 1 - GRID.ravel() // WIDTH) % 2  # [cell]: the player who tends to get it
SOLVER_FROM, SOLVER_NODES = 20, 1000  # stones on the board, and positions that it may look at
CENTRE_FIRST = (3, 2, 4, 1, 5, 0, 6)

# For tactics, a set of cells is one integer. Each column takes seven bits, from the bottom up, and
# the spare one keeps lines from running on into the next.
BITS = 1 << np.arange((HEIGHT + 1) * WIDTH).reshape(WIDTH, -1).T[HEIGHT - 1 :: -1]
STEPS = (1, HEIGHT, HEIGHT + 1, HEIGHT + 2)  # from a cell to the next, in each direction
COLUMNS, BOARD = BITS.sum(0), int(BITS.sum())
BOTTOM, EVEN_ROWS = int(BITS[-1].sum()), int(BITS[::2].sum())


def winning_cells(state: np.ndarray) -> np.ndarray:
    return LINES[full_line(state)]


def threat_planes(state: np.ndarray, player: int) -> np.ndarray:
    """Each side's open lines, and what decides whether they will ever be filled.

    As the board fills up, Black tends to get the odd rows from the bottom, and White the even. A
    *threat* is an empty cell in which a stone would win.
    """
    cells, planes = state.ravel(), np.zeros((HEIGHT * WIDTH, 25), np.uint8)
    for line in LINES:
        mine = theirs = my_rows = 0  # the last counts empty cells
        for cell in line:
            mine += cells[cell] == 1 + player
            theirs += cells[cell] == 2 - player
            my_rows += cells[cell] == 0 and ROW_OWNER[cell] == player
        for side, stones, others in ((0, mine, theirs), (1, theirs, mine)):
            lacking = 4 - stones
            own_rows = lacking - my_rows if side else my_rows
            for cell in line if others == 0 else line[:0]:
                if cells[cell] == 0:
                    own_row, seen = ROW_OWNER[cell] == player ^ side, planes[cell, 10 * side :]
                    if lacking == 1:
                        seen[0 if own_row else 1] = 2
                    elif lacking == 2:  # a stone here would make a threat
                        seen[2 if own_rows - own_row else 3] += 1
                    elif lacking == 3:
                        seen[4] = min(seen[4] + 1, 4)
                    if own_rows == lacking:  # it needs only cells that it tends to get
                        seen[5 if lacking > 2 else 6] += 1
                    elif own_rows == 0:
                        seen[7] += 1
    for x in range(WIDTH):
        landing = landing_row(state, x)
        for y in range(landing, -1, -1):
            seen = planes[GRID[y, x]]
            if y < landing:  # whether either side has a threat of either kind further down
                below = planes[GRID[y + 1, x]]
                for first in (0, 1, 10, 11):
                    seen[first + 8] = below[first] > 0 or below[first + 8] > 0
            seen[20], seen[21] = y == landing, y == landing - 1
            seen[22], seen[23] = ROW_OWNER[GRID[y, x]] == player, landing % 2
            seen[24] = x == WIDTH // 2
    return planes.reshape(HEIGHT, WIDTH, -1)


def tactics(state: np.ndarray, player: int) -> list[int]:
    """Win if possible, and never allow a win at once. Late in a game, try to solve it."""
    mine = taken = 0
    for y, x in np.ndindex(HEIGHT, WIDTH):
        mine |= int(BITS[y, x]) if state[y, x] == 1 + player else 0
        taken |= int(BITS[y, x]) if state[y, x] != 0 else 0
    wins = landings(taken) & threats(mine)
    if wins:
        return columns_of(wins)[:1]
    safe = safe_cells(mine, taken)
    if safe == 0:
        blocks = landings(taken) & threats(mine ^ taken)
        return columns_of(blocks if blocks else landings(taken))[:1]
    moves, budget = columns_of(safe), np.array([SOLVER_NODES])
    if len(moves) == 1 or np.count_nonzero(state) < SOLVER_FROM:
        return moves
    for goal in (1, 0):
        for move in moves:
            after = taken | safe & COLUMNS[move]
            if not reaches(mine ^ taken, after, 1 - goal, budget) and budget[0] > 0:
                return [move]
    return moves[:1] if budget[0] > 0 else moves


def reaches(mine: int, taken: int, goal: int, budget: np.ndarray) -> bool:
    """Whether the mover, who cannot win at once, can force a win (1) or at least a draw (0).

    Each position takes one from the `budget`. Once that is spent, the answer means nothing.
    """
    budget[0] -= 1
    if taken == BOARD or budget[0] <= 0:
        return goal == 0
    theirs, empty = mine ^ taken, BOARD ^ taken
    # If every column is even, the opponent can answer each move in its column (Allis's claimeven).
    outplayed = landings(taken) & EVEN_ROWS == 0 and not has_four(mine | empty & ~EVEN_ROWS)
    if outplayed and (goal == 1 or has_four(theirs | empty & EVEN_ROWS)):
        return False
    safe = safe_cells(mine, taken)
    for column in CENTRE_FIRST:
        cell = safe & COLUMNS[column]
        if cell and not reaches(theirs, taken | cell, 1 - goal, budget):
            return True
    return False


def landings(taken: int) -> int:
    """The lowest empty cell of each column."""
    return (taken + BOTTOM) & BOARD


def threats(stones: int) -> int:
    """The cells, empty or not, that would make a four with three of these."""
    cells = 0
    for step in STEPS:
        below, above = stones << step & stones << 2 * step, stones >> step & stones >> 2 * step
        cells |= below & (stones << 3 * step | stones >> step)
        cells |= above & (stones >> 3 * step | stones << step)
    return cells & BOARD


def has_four(stones: int) -> bool:
    return threats(stones) & stones != 0


def safe_cells(mine: int, taken: int) -> int:
    """The moves after which the opponent cannot win at once."""
    cells, dangers = landings(taken), threats(mine ^ taken) & ~taken
    blocks = cells & dangers
    if blocks:
        cells = 0 if blocks & (blocks - 1) else blocks
    return cells & ~(dangers >> 1)


def columns_of(cells: int) -> list[int]:
    return [column for column in CENTRE_FIRST if cells & COLUMNS[column]]
