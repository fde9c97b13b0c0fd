"""Strength without an opponent: on a tiny board, every move can be checked against the solver."""

from azero.games.solver import Solver, unfinished_positions
from azero.players.player import Player


def optimal_move_rate(player: Player) -> tuple[int, int]:
    """In how many unfinished positions the player keeps the game's value, and of how many."""
    solver, positions = Solver(player.game), unfinished_positions(player.game)
    optimal = 0
    for seed, position in enumerate(positions):
        player.new_game(seed)  # a tree kept from the position before would add to the budget
        optimal += player.choose(position) in solver.optimal_moves(position)
    return optimal, len(positions)
