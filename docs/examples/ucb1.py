"""UCB1, as `rollout` has it built in. A place to start a rule of your own from."""

import math


def score(q, n, parent_n, c):
    if n == 0:
        return math.inf  # Untried moves come first.
    return q + c * math.sqrt(math.log(parent_n) / n)
