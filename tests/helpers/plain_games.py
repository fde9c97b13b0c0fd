"""A game in ordinary Python, for the tests of runs, matches and workers."""

from own_games import write_game

RACE = """
import multiprocessing
import time

import numpy as np

COMPILE = False
GOAL = 9
DELAY = 0.0
MOVES = ["one", "two"]
MAX_PLIES = 60

def start():
    return {"total": 0}

def legal_moves(state, player):
    return [0, 1]

def play(state, move, player):
    state["total"] += 1 + move
    if DELAY:
        time.sleep(DELAY)

def outcome(state, player):
    return -1 if state["total"] >= GOAL else None

def observe(state, player):
    planes = np.zeros((1, 3, 1), np.uint8)
    planes[0, (GOAL - state["total"]) % 3] = 1
    return planes
"""


def write_race(folder, in_play="pass", at_the_top=""):
    """Whoever brings the total to `GOAL` wins. `in_play` is a line that each move runs."""
    changes = (
        "    if DELAY:",
        f"    {in_play}\n    if DELAY:",
        "COMPILE",
        f"{at_the_top}\nCOMPILE",
    )
    return write_game(folder, RACE, *changes, name="race.py")
