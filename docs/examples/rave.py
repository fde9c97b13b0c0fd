"""RAVE (Gelly and Silver, 2007) first judges a move by the playouts that made it at any time.

That suits a game such as Hex, in which a stone is worth much the same whenever it is placed.
Try `azero eval rollout:search=rave.py,ms=10 --game hex.py --vs rollout:ms=10`.
"""

import math

K = 1000  # At this many visits to the parent, a move's own results count as much as its AMAF's.


def score(q, n, amaf_q, amaf_n, parent_n, c=0.1):
    if amaf_n == 0:
        return math.inf
    share = math.sqrt(K / (3 * parent_n + K)) if n else 1.0
    return share * amaf_q + (1 - share) * q + c * math.sqrt(math.log(parent_n) / (1 + n))
