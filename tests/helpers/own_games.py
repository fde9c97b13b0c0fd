"""Users' games: the manual's two, and copies with something changed."""

import re
from pathlib import Path

from paths import ROOT

PAGE = (ROOT / "docs/own-game.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"```(\w+)\n(.*?)```", PAGE, re.DOTALL)
NIM = BLOCKS[0][1]
HEX = (ROOT / "docs/examples/hex.py").read_text(encoding="utf-8")
SMALL_HEX = HEX.replace("SIDE = 7", "SIDE = 4")
CONNECT4 = (ROOT / "azero/games/connect4.py").read_text(encoding="utf-8")
OTHELLO4 = (ROOT / "azero/games/othello.py").read_text().replace("SIDE = 8", "SIDE = 4")
KALAH = (ROOT / "azero/games/kalah.py").read_text(encoding="utf-8")
SMALL_KALAH = KALAH.replace("STORE = 6", "STORE = 3").replace("SEEDS = 4", "SEEDS = 2")
BOXES = (ROOT / "docs/examples/boxes.py").read_text(encoding="utf-8").replace("S = 3", "S = 2")
DRAUGHTS = (ROOT / "docs/examples/draughts.py").read_text(encoding="utf-8")
# Its state holds more than its board: the last row counts the moves.
PAWNS = """
import numpy as np

def name(y, x):
    return f"{'abcd'[x]}{y + 1}"

STEPS = tuple((dy, dx) for dy in (-1, 1) for dx in (-1, 0, 1))
def move_name(y, x, dy, dx):
    is_possible = 0 <= x + dx < 4 and 0 < y + (dy > 0) < 4
    return name(y, x) + name(y + dy, x + dx) if is_possible else None
MOVES = [move_name(y, x, *step) for y in range(4) for x in range(4) for step in STEPS]

def start():
    return np.array([[2] * 4, [0] * 4, [0] * 4, [1] * 4, [0] * 4], np.int8)

def legal_moves(state, player):
    moves = []
    for y, x in np.ndindex(4, 4):
        for step in range(3 * player, 3 * player + 3):
            dy, dx = STEPS[step]
            if state[y, x] == 1 + player and 0 <= x + dx < 4:
                there = state[y + dy, x + dx]
                if there == 0 or (dx != 0 and there != 1 + player):
                    moves.append((4 * y + x) * 6 + step)
    return moves

def play(state, move, player):
    (y, x), (dy, dx) = divmod(move // 6, 4), STEPS[move % 6]
    state[y, x], state[y + dy, x + dx] = 0, 1 + player
    state[4, 0] += 1

def outcome(state, player):
    if (state[0] == 1).any() or (state[3] == 2).any() or len(legal_moves(state, player)) == 0:
        return -1
    return None

def observe(state, player):
    planes = np.full((4, 4, 3), player, np.uint8)
    planes[:, :, 0], planes[:, :, 1] = state[:4] == 1 + player, state[:4] == 2 - player
    return planes

def board(state):
    return state[:4]
"""


def write_game(folder, source, *changes, name="mine.py"):
    """`changes` are pairs of old and new text."""
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert source.count(old) == 1, old
        source = source.replace(old, new)
    (path := Path(folder, name)).write_text(source, encoding="utf-8")
    return str(path)


def line_of(path, text):
    [number] = [n for n, line in enumerate(Path(path).read_text().splitlines(), 1) if text in line]
    return number
