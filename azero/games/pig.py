"""Roll a die as often as you dare, and hold to bank the sum. A 1 loses the sum, and the turn.
The first to reach the goal wins.

The state has Black's points, White's, the sum of this turn, and whether the die is in the air.
"""

import numpy as np
from numpy.typing import NDArray

GOAL = 100
MOVES = ["roll", "hold", "1", "2", "3", "4", "5", "6"]
ROLL, HOLD, ONE = 0, 1, 2
SUM, ROLLING = 2, 3
EXTRA_TURNS = True
MAX_PLIES = 1000  # A good game has about 160.

State = NDArray[np.int16]


def start() -> State:
    return np.zeros(4, np.int16)


def legal_moves(state: State, player: int) -> NDArray[np.int64]:
    if state[ROLLING]:
        return np.arange(ONE, ONE + 6)
    return np.arange(2 if state[SUM] else 1)  # Every turn begins with a roll.


def chances(state: State) -> NDArray[np.float64] | None:
    return np.full(6, 1 / 6) if state[ROLLING] else None


def play(state: State, move: int, player: int) -> bool:
    state[ROLLING] = move == ROLL
    if move == ROLL:
        return True
    if move == ONE:
        state[SUM] = 0
        return False
    if move != HOLD:
        state[SUM] += move - ONE + 1
        if state[player] + state[SUM] < GOAL:
            return True
    state[player] += state[SUM]
    state[SUM] = 0
    return False


def outcome(state: State, player: int) -> int | None:
    if max(state[0], state[1]) < GOAL:
        return None
    return 1 if state[player] >= GOAL else -1


def observe(state: State, player: int) -> NDArray[np.uint8]:
    """There is no board, so it is one cell. Each number sets that many of its planes."""
    planes = np.zeros((4, GOAL), np.uint8)
    planes[0, : state[player]] = 1
    planes[1, : state[1 - player]] = 1
    planes[2, : state[SUM]] = 1
    planes[3, : state[player] + state[SUM]] = 1
    return planes.reshape(1, 1, -1)


def draw(state: State) -> str:
    return f"Black {state[0]}, White {state[1]}, of {GOAL}\nThis turn: {state[SUM]}"
