"""UCB1-tuned (Auer, Cesa-Bianchi and Fischer, 2002) explores a move less if its results agree.

Try `azero eval rollout:search=ucb1_tuned.py --game connect4 --vs rollout`.
"""

import math


def score(q, n, variance, parent_n, c=1.0):
    if n == 0:
        return math.inf  # Untried moves come first.
    doubt = math.log(parent_n) / n
    # The paper's results lie from 0 to 1. These lie from -1 to 1, so variances are four times its.
    most_variance = min(1.0, variance + 4 * math.sqrt(2 * doubt))
    return q + c * math.sqrt(doubt * most_variance)
