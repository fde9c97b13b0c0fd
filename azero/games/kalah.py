"""Sow one of your pits. End in your store to move again, or in an empty pit of yours to capture
the seeds opposite. The most seeds win.

Kalah, with six pits of four seeds, written as any user's game is: see docs/own-game.md. The state
has a row for each player, with their pits in the order of sowing, and then their store.
"""

import numpy as np

PITS = STORE = 6
SEEDS = 4  # in each pit, at the start
MOVES = [str(pit + 1) for pit in range(PITS)]
EXTRA_TURNS = True
MAX_PLIES = 900  # the most that any game may have. A random one lasts about 45 moves


def start() -> np.ndarray:
    state = np.zeros((2, PITS + 1), np.int8)
    state[:, :PITS] = SEEDS
    return state


def legal_moves(state: np.ndarray, player: int) -> list[int]:
    return [pit for pit in range(PITS) if state[player, pit]]


def play(state: np.ndarray, move: int, player: int) -> bool:
    side, pit, seeds = player, move, state[player, move]
    state[player, move] = 0
    for _ in range(seeds):
        pit += 1
        if pit > STORE or (pit == STORE and side != player):  # The other's store is passed over.
            side, pit = 1 - side, 0
        state[side, pit] += 1
    if side == player and pit != STORE and state[player, pit] == 1:
        capture(state, pit, player)
    if is_over(state):  # Each player keeps the seeds on their own side.
        for owner in range(2):
            state[owner, STORE] = state[owner].sum()
            state[owner, :PITS] = 0
    return pit == STORE


def capture(state: np.ndarray, pit: int, player: int) -> None:
    opposite = PITS - 1 - pit
    if state[1 - player, opposite]:
        state[player, STORE] += 1 + state[1 - player, opposite]
        state[player, pit] = state[1 - player, opposite] = 0


def is_over(state: np.ndarray) -> bool:
    return not (state[0, :PITS].any() and state[1, :PITS].any())


def outcome(state: np.ndarray, player: int) -> int | None:
    return np.sign(lead(state, player)) if is_over(state) else None


def lead(state: np.ndarray, player: int) -> int:
    return state[player, STORE] - state[1 - player, STORE]


def score(state: np.ndarray, player: int) -> int:
    return lead(state, player)


def observe(state: np.ndarray, player: int) -> np.ndarray:
    """A cell for each of the mover's pits, which also shows the pit opposite and the stores."""
    planes = np.zeros((1, PITS, 16 + 6 + PITS), np.uint8)
    for pit in range(PITS):
        seen = planes[0, pit]
        write_count(seen[0:4], state[player, pit])
        write_count(seen[4:8], state[1 - player, PITS - 1 - pit])
        write_count(seen[8:12], lead(state, player))
        write_count(seen[12:16], lead(state, 1 - player))
        write_count(seen[16:22], state[player, STORE])
        seen[22 + pit] = 2
    return planes


def write_count(planes: np.ndarray, count: int) -> None:
    """A net learns best from small numbers, so each plane takes up to four of the count."""
    for index in range(len(planes)):
        planes[index] = min(max(count - 4 * index, 0), 4)


# The rest is optional. `recipe=fast` uses the knowledge in it, and `recipe=alphazero` does not.


def draw(state: np.ndarray) -> str:
    """Black's pits are in the lower row. The seeds go round anticlockwise."""

    def row(counts: np.ndarray) -> str:
        return "".join(f"({count:2})" for count in counts)

    names = [f"{name:>3} " for name in MOVES]
    return "\n".join(
        [
            f"     {''.join(reversed(names))}      White (O)",
            f"     {row(state[1, PITS - 1 :: -1])}",
            f"[{state[1, STORE]:2}] {' ' * 4 * PITS} [{state[0, STORE]:2}]",
            f"     {row(state[0, :PITS])}",
            f"     {''.join(names)}      Black (X)",
        ]
    )


def threat_planes(state: np.ndarray, player: int) -> np.ndarray:
    """For each side's pits: whether they are empty, earn another turn, and what they gain."""
    planes = np.zeros((1, PITS, 10), np.uint8)
    for side in range(2):
        mover = player ^ side
        for pit in range(PITS):
            seen = planes[0, PITS - 1 - pit if side else pit, 5 * side :]
            if state[mover, pit] == 0:
                seen[0] = 2
                continue
            after = state.copy()
            seen[1] = 2 * play(after, pit, mover)
            write_count(seen[2:5], after[mover, STORE] - state[mover, STORE])
    return planes


def tactics(state: np.ndarray, player: int) -> list[int]:
    """A store with over half of the seeds has won. Both then play for the margin alone."""
    moves = legal_moves(state, player)
    if state[:, STORE].max() <= PITS * SEEDS:
        return moves
    leads = np.array([lead_after(state, move, player) for move in moves])
    return [moves[leads.argmax()]]


def lead_after(state: np.ndarray, move: int, player: int) -> int:
    """The player's lead in the stores after that move, and the greediest one after it."""
    after = state.copy()
    mover = player if play(after, move, player) else 1 - player
    best = lead(after, mover)
    for reply in legal_moves(after, mover):
        later = after.copy()
        play(later, reply, mover)
        best = max(best, lead(later, mover))
    return best if mover == player else -best
