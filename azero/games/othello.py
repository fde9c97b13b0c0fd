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

# A set of cells is one integer, with a bit for each. For each direction: how far a step moves
# those bits, and the cells that a step can arrive at.
BITS, NOWHERE = np.uint64(1) << np.arange(CELLS, dtype=np.uint64), np.uint64(0)
STEPS = np.array([dy * SIDE + dx for dy, dx in DIRECTIONS])
ARRIVALS = np.array(
    [
        BITS[GRID[max(dy, 0) : SIDE + min(dy, 0), max(dx, 0) : SIDE + min(dx, 0)]].sum()
        for dy, dx in DIRECTIONS
    ]
)


def start() -> np.ndarray:
    state, middle = np.zeros((SIDE, SIDE), np.int8), slice(SIDE // 2 - 1, SIDE // 2 + 1)
    state[middle, middle] = [[2, 1], [1, 2]]
    return state


# The four cells in the middle are never played.
MOVES = [None if stone else f"{'abcdefgh'[x]}{y + 1}" for (y, x), stone in np.ndenumerate(start())]
MOVES.append("pass")


def legal_moves(state: np.ndarray, player: int) -> list[int]:
    cells = playable(state, player)
    moves = [cell for cell in range(CELLS) if cells & BITS[cell]]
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
    if playable(state, player) or playable(state, 1 - player):
        return None
    return np.sign(score(state, player))


def score(state: np.ndarray, player: int) -> int:
    return (state == 1 + player).sum() - (state == 2 - player).sum()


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


def playable(state: np.ndarray, player: int) -> np.uint64:
    mine, theirs = stones_of(state, player)
    return moves_of(mine, theirs)


def stones_of(state: np.ndarray, player: int) -> tuple[np.uint64, np.uint64]:
    """The player's, and the opponent's."""
    mine = theirs = NOWHERE
    for y in range(SIDE):
        for x in range(SIDE):
            mine |= np.uint64(state[y, x] == 1 + player) << np.uint64(y * SIDE + x)
            theirs |= np.uint64(state[y, x] == 2 - player) << np.uint64(y * SIDE + x)
    return mine, theirs


def moves_of(mine: np.uint64, theirs: np.uint64) -> np.uint64:
    """The empty cells beyond a line of their stones that starts at one of mine.

    It follows all lines at once, which is several times as quick as asking `trapped` for each.
    """
    moves = NOWHERE
    for direction in range(len(DIRECTIONS)):
        moves |= stepped(lines_from(mine, theirs, direction), direction)
    return moves & ~(mine | theirs)


def lines_from(starts: np.uint64, theirs: np.uint64, direction: int) -> np.uint64:
    """The unbroken lines of their stones that begin one step from any of `starts`."""
    lines = stepped(starts, direction) & theirs
    for _ in range(SIDE - 3):
        lines |= stepped(lines, direction) & theirs
    return lines


def stepped(cells: np.uint64, direction: int) -> np.uint64:
    distance = np.uint64(abs(STEPS[direction]))
    return (cells << distance if STEPS[direction] > 0 else cells >> distance) & ARRIVALS[direction]


# The rest is optional. `recipe=fast` uses the knowledge in it, and `recipe=alphazero` does not.

# With so few empty cells, tactics search to the game's end: for the result, and for the margin.
# Solving from 10 empty cells is no stronger at equal time.
SOLVED_EMPTIES, COUNTED_EMPTIES = 8, 6
CORNERS = BITS[GRID[:: SIDE - 1, :: SIDE - 1]].sum()  # which that search tries first
# A net learns to keep very few stones, and may then lose them all. So tactics look for a wipe-out.
# Against a side with at most HUNTED_STONES, they look WIPE_OUT_MOVES moves ahead. To stay quick,
# they follow only the moves that leave that side at most SPARED_STONES.
WIPE_OUT_MOVES, HUNTED_STONES, SPARED_STONES = 3, 8, 3


def threat_planes(state: np.ndarray, player: int) -> np.ndarray:
    """What each side's move would turn over, which a small net cannot see along a whole line."""
    planes, empties = np.zeros((SIDE, SIDE, 10), np.uint8), (state == 0).sum()
    cells = playable(state, player), playable(state, 1 - player)
    for y, x in np.ndindex(SIDE, SIDE):
        for side in (0, 1):
            if cells[side] & BITS[y * SIDE + x]:
                lines = stones = 0
                for dy, dx in DIRECTIONS:
                    count = trapped(state, y, x, dy, dx, player ^ side)
                    lines, stones = lines + (count > 0), stones + count
                planes[y, x, 3 * side] = 2
                planes[y, x, 3 * side + 1] = lines - 1
                planes[y, x, 3 * side + 2] = min(stones // 2, 4)
        edges = (y == 0 or y == SIDE - 1) + (x == 0 or x == SIDE - 1)
        planes[y, x, 6], planes[y, x, 7] = edges == 1, 2 * (edges == 2)
        planes[y, x, 8] = empties % 2  # whether this player is due to make the last move
        planes[y, x, 9] = min(empties // 6, 3)
    return planes


def tactics(state: np.ndarray, player: int) -> list[int]:
    """Near the end, the best move. Before that, a move that is sure to wipe the opponent out."""
    moves, (mine, theirs) = legal_moves(state, player), stones_of(state, player)
    if len(moves) == 1:
        return moves
    empties = CELLS - np.count_nonzero(state)
    if empties <= SOLVED_EMPTIES:
        return [best_move(moves, mine, theirs, CELLS if empties <= COUNTED_EMPTIES else 1)]
    most_moves = WIPE_OUT_MOVES if count_of(theirs) <= HUNTED_STONES else 1
    for moves_left in range(1, most_moves + 1):
        cell = wipe_out(mine, theirs, moves_left)
        if cell:
            return [count_of(cell - BITS[0])]  # Its number is that of the bits below it.
    return moves


def wipe_out(mine: np.uint64, theirs: np.uint64, moves_left: int) -> np.uint64:
    """A move that takes all their stones within so many moves, whatever they do. Or NOWHERE."""
    moves = moves_of(mine, theirs)
    while moves:
        cell = lowest_of(moves)
        turned, moves = turned_by(cell, mine, theirs), moves ^ cell
        grown, left = mine | turned | cell, theirs ^ turned
        if left == 0:
            return cell
        if moves_left == 1 or count_of(left) > SPARED_STONES:
            continue
        replies = moves_of(left, grown)
        escapes = replies == 0 and not wipe_out(grown, left, moves_left - 1)  # They pass.
        while replies and not escapes:
            reply = lowest_of(replies)
            regained, replies = turned_by(reply, left, grown), replies ^ reply
            escapes = not wipe_out(grown ^ regained, left | regained | reply, moves_left - 1)
        if not escapes:
            return cell
    return NOWHERE


def best_move(moves: list[int], mine: np.uint64, theirs: np.uint64, enough: int) -> int:
    """The first move that wins by `enough`, or else the one with the best margin."""
    best, margin = moves[0], -enough
    for move in moves:
        turned = turned_by(BITS[move], mine, theirs)
        found = -final_margin(theirs ^ turned, mine | turned | BITS[move], -enough, -margin)
        if found > margin:
            best, margin = move, found
        if margin >= enough:
            break
    return best


def final_margin(mine: np.uint64, theirs: np.uint64, low: int, high: int) -> int:
    """The mover's, with best play. As in any alpha-beta search, it is exact between the bounds."""
    moves = moves_of(mine, theirs)
    if moves == 0:
        if moves_of(theirs, mine) == 0:
            return count_of(mine) - count_of(theirs)
        return -final_margin(theirs, mine, -high, -low)
    while moves and low < high:
        cell = lowest_of(moves & CORNERS if moves & CORNERS else moves)
        turned, moves = turned_by(cell, mine, theirs), moves ^ cell
        low = max(low, -final_margin(theirs ^ turned, mine | turned | cell, -high, -low))
    return low


def turned_by(cell: np.uint64, mine: np.uint64, theirs: np.uint64) -> np.uint64:
    turned = NOWHERE
    for direction in range(len(DIRECTIONS)):
        line = lines_from(cell, theirs, direction)
        turned |= line if stepped(line, direction) & mine else NOWHERE
    return turned


def lowest_of(cells: np.uint64) -> np.uint64:
    return cells & ~(cells - BITS[0])


def count_of(cells: np.uint64) -> int:
    count = 0
    while cells:
        cells, count = cells ^ lowest_of(cells), count + 1
    return count
