"""PUCT, as a net has it built in with `tuned=off`. A place to start a rule of your own from."""

import math


def score(q, n, prior, parent_n, c):
    # The parent's first visit only asked the net. With the 0.01, the prior decides the second.
    return q + c * prior * math.sqrt(parent_n - 1 + 0.01) / (1 + n)
