"""A playout for gomoku and tic-tac-toe that takes a win, blocks a loss, and is otherwise random.

Try `azero eval rollout:search=win_or_block.py,CONNECT=4 --game gomoku6 --vs rollout`.
"""

import numpy as np

CONNECT = 5  # the stones in a winning line; on a smaller board, its side


def rollout_move(state, player, legal):
    block = -1
    for move in legal:
        if completes_a_line(state, move, 1 + player):
            return move
        if block < 0 and completes_a_line(state, move, 2 - player):
            block = move
    return block if block >= 0 else legal[np.random.randint(len(legal))]


def completes_a_line(state, move, stone):
    height, width = state.shape
    for dy, dx in ((0, 1), (1, 0), (1, 1), (1, -1)):
        length = 1
        for sign in (1, -1):
            y, x = move // width + sign * dy, move % width + sign * dx
            while 0 <= y < height and 0 <= x < width and state[y, x] == stone:
                length, y, x = length + 1, y + sign * dy, x + sign * dx
        if length >= min(CONNECT, max(height, width)):
            return True
    return False
