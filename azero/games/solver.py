"""Perfect play on a tiny board, for a game that offers a `Theory`."""

from azero.games.game import Game
from azero.games.position import Position
from azero.support.errors import InputError

MAX_SOLVED_CELLS = 16


def is_solvable(game: Game, most_cells: int = MAX_SOLVED_CELLS) -> bool:
    return game.cells <= most_cells and game.theory is not None


class Solver:
    def __init__(self, game: Game) -> None:
        if not (theory := game.theory):
            raise InputError(f"perfect plays only tiny gomoku, not {game}: use rollout:sims=100000")
        if game.cells > MAX_SOLVED_CELLS:
            raise InputError(
                f"{game} has {game.cells} cells, and perfect play is limited to "
                f"{MAX_SOLVED_CELLS}: use a smaller board, or rollout:sims=100000"
            )
        self._minimax = theory.minimax

    def value(self, position: Position) -> int:
        """1, 0 or -1 for the player to move."""
        if position.finished:
            return 0 if position.winner == "draw" else -1
        return self._minimax(position.moves)

    def optimal_moves(self, position: Position) -> list[int]:
        value = self.value(position)
        return [m for m in position.legal_moves() if -self.value(position.play(m)) == value]


def unfinished_positions(game: Game) -> list[Position]:
    """Every arrangement of stones that play can reach and go on from."""
    found, level = [], [Position(game)]
    while level:
        found += level
        following = (position.play(move) for position in level for move in position.legal_moves())
        distinct = {(frozenset(p.moves[::2]), frozenset(p.moves[1::2])): p for p in following}
        level = [position for position in distinct.values() if not position.finished]
    return found
