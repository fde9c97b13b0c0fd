"""Plays a batch of games in compiled code. For a batched net, each queues one leaf at a time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.games.board import chances, copy_board, key_after, outcome, play, random_move, to_move
from azero.games.proof import UNPROVEN
from azero.jit.compiled import Struct, compiled
from azero.jit.rng import Rng, random_unit
from azero.search.evaluator import Context
from azero.search.forest import Forest, tree_of
from azero.search.root import begin, best_move, chosen_value, is_done, search_policy
from azero.search.simulation import QUEUED, simulate
from azero.search.transpositions import replant
from azero.search.tree import ROOT, is_full

PLY = np.dtype(
    [
        ("move", np.int16),
        ("player", np.int8),  # who made it
        ("kept", np.bool_),  # for training, as every player's move after the opening is
        ("proven", np.bool_),
        ("value", np.float32),  # what the search made of the position before the move
        ("draw", np.float32),
    ],
    align=True,
)


class GameBatch(NamedTuple):
    sims: int
    # A PUCT root samples its move. The temperature decays from the first of these to the second,
    # and is halfway there after `half_life` plies.
    temperature: float
    final_temperature: float
    half_life: float
    plies: Struct  # [games, max_plies]
    policies: NDArray[np.float32]  # [games, max_plies, actions]
    over: NDArray[np.bool_]  # [games]
    simulations: NDArray[np.int64]  # [1]


@compiled
def start_game(forest: Forest, games: GameBatch, number: int, opening: NDArray[np.int16]) -> None:
    """Play the opening on an empty board, short of any move that would end the game."""
    board, trial = forest.roots[number], forest.work.boards[0]
    copy_board(board, trial)
    for move in opening:
        play(trial, move)
        if outcome(trial) != UNPROVEN:
            break
        games.plies[number, board.ply].move = move
        play(board, move)
    games.over[number] = _roll_on(forest, games, number)
    if not games.over[number]:
        begin(forest, number, games.sims, False, 0)


@compiled
def advance(forest: Forest, context: Context, games: GameBatch) -> None:
    """Play on until every game has a leaf in the batch, or is over."""
    for number in range(len(forest.roots)):
        tree = tree_of(forest, number)
        while not games.over[number]:
            if is_done(tree, True) or is_full(tree):
                _make_move(forest, games, number)
                games.over[number] = _roll_on(forest, games, number)
                if not games.over[number]:
                    _begin_next(forest, games, number)
            elif simulate(forest, context, number) == QUEUED:
                break


@compiled
def _make_move(forest: Forest, games: GameBatch, number: int) -> None:
    """Record what the finished search found, and play its move."""
    tree, board, settings = tree_of(forest, number), forest.roots[number], forest.settings
    root, ply = tree.nodes[ROOT], games.plies[number, board.ply]
    policy = games.policies[number, board.ply]
    search_policy(tree, settings, policy)
    ply.player, ply.kept, ply.proven = root.player, True, root.proof != UNPROVEN
    ply.value, ply.draw = chosen_value(tree, settings)
    if settings.gumbel or ply.proven:  # Gumbel's choice is a sample already
        ply.move = best_move(tree, settings)
    else:
        warmth = 0.5 ** (board.ply / games.half_life)
        temperature = games.final_temperature
        temperature += (games.temperature - games.final_temperature) * warmth
        ply.move = sample_move(policy, temperature, forest.rng, best_move(tree, settings))
    games.simulations[0] += tree.head.started
    play(board, ply.move)


@compiled
def _roll_on(forest: Forest, games: GameBatch, number: int) -> bool:
    """Let chance move, until a player has to. Returns whether the game is over."""
    board = forest.roots[number]
    while outcome(board) == UNPROVEN:
        if not chances(board, forest.outputs):
            return False
        ply = games.plies[number, board.ply]
        ply.player = to_move(board)
        ply.move = random_move(board, forest.rng, forest.moves, forest.outputs)
        play(board, ply.move)
    return True


@compiled
def _begin_next(forest: Forest, games: GameBatch, number: int) -> None:
    """Start the search after a move. With transpositions, it finds the last search's subtrees."""
    tree, board = tree_of(forest, number), forest.roots[number]
    last = games.plies[number, board.ply - 1]
    used = max(tree.head.nodes_used / len(tree.nodes), tree.head.edges_used / len(tree.edges))
    reuse = forest.settings.transpositions and used < 0.5
    if reuse:
        replant(tree, key_after(board, tree.nodes[ROOT].key, last.move))
    begin(forest, number, games.sims, reuse, 0)


@compiled
def sample_move(policy: NDArray[np.float32], temperature: float, rng: Rng, fallback: int) -> int:
    """A move with a chance proportional to `policy ** (1 / temperature)`."""
    highest, total, chosen = 0.0, 0.0, fallback
    for chance in policy:
        highest = max(highest, chance)
    for move in range(len(policy)):
        if policy[move] > 0:
            weight = (policy[move] / highest) ** (1 / temperature)  # at most 1, so no overflow
            total += weight
            if random_unit(rng) * total < weight:
                chosen = move
    return chosen
