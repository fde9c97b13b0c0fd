"""The tactics interface: what is certain about a position, and which moves are worth a look.

A *workspace* is a NamedTuple whose `boards[0]` holds the position in question. A *prover* is one
whose `spent` [1] counts the positions that it has examined. Their types decide which game's
tactics a search gets.
"""

from typing import Any, TypeAlias

from azero.games.board import MoveList
from azero.jit.compiled import Struct, interface

Workspace: TypeAlias = Any
Prover: TypeAlias = Any

# How hard `survey` looks. From THREATS on, the moves that it lists are the same.
RULES_ONLY, THREATS, AT_LEAF = -1, 0, 1
ROOT_NODES = 200_000  # the most for `survey_root`. In gomoku they take a fifth of a second


@interface
def survey(work: Workspace, effort: int, moves: MoveList) -> Any:
    """The position's proof, and how many moves it has listed in `moves`.

    In a proven position they are moves that achieve the proof. In any other, no legal move that is
    left out is better than the best of them, so a proof that covers them covers all.
    """


@interface
def survey_root(work: Workspace, node_limit: int, moves: MoveList) -> Any:
    """`survey` at its hardest, for the one position at the root of a search."""


@interface
def prove(prover: Prover, board: Struct, node_limit: int) -> Any:
    """Search for a win that `survey` missed. Returns its first move or NO_MOVE, and its plies.

    That move must pass the turn to the other player.
    """
