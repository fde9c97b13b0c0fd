"""A proven result as one integer, for the player to move. Higher is better.

A win in d plies is `WIN - d` and a loss in d plies is `d - WIN`, so the best move by this order
is the quickest win or the slowest loss. One of over 999 plies counts as 999.
"""

from azero.jit.compiled import compiled

WIN = 1000
DRAW = 0
UNPROVEN = -2000


@compiled
def win_in(plies: int) -> int:
    return WIN - plies


@compiled
def loss_in(plies: int) -> int:
    return plies - WIN


@compiled
def proof_value(proof: int) -> int:
    """1, 0 or -1."""
    return (proof > 0) - (proof < 0)


@compiled
def step_back(proof: int, to_move: int, mover: int) -> int:
    """What a position's proof means for the `mover` whose move led to it."""
    longer = proof - proof_value(proof) if abs(proof) > 1 else proof
    return UNPROVEN if proof == UNPROVEN else longer if to_move == mover else -longer


@compiled
def conclude(best: int, unproven_moves: int) -> int:
    """A position's proof, from its best proven move. One win is enough; the rest needs them all."""
    return best if best > DRAW or unproven_moves == 0 else UNPROVEN


@compiled
def conclude_chance(best: int, worst: int, unproven_outcomes: int) -> int:
    """Where chance moves, every outcome must be proven alike. The slowest gives the length."""
    if unproven_outcomes or proof_value(best) != proof_value(worst):
        return UNPROVEN
    return worst if worst > DRAW else best


def proof_name(proof: int) -> str | None:
    if proof == UNPROVEN:
        return None
    return "win" if proof > DRAW else "loss" if proof < DRAW else "draw"
