"""Random games of gomoku, and the puzzles that their last moves make."""

import numpy as np
from numpy.typing import NDArray

from azero.games.game import Game, Moves, Outline
from azero.games.gomoku.planes import FIVES_PLANE
from azero.games.gomoku.rules import THREAT_PLANES
from azero.games.snapshots import encode, snapshots_of

_GAMES, _SPREAD = 100, 2.0


def clustered_orders(
    game: Outline, count: int, spread: float, rng: np.random.Generator
) -> NDArray[np.int16]:
    """[count, cells]: cells drawn without replacement, from a Gaussian about a random point."""
    y, x = np.divmod(np.arange(game.cells), game.width)
    centre_y, centre_x = np.divmod(rng.integers(game.cells, size=(count, 1)), game.width)
    logits = -((x - centre_x) ** 2 + (y - centre_y) ** 2) / (2 * spread**2)
    return np.argsort(-logits - rng.gumbel(size=logits.shape), axis=1).astype(np.int16)


def puzzles(game: Game) -> dict[str, list[tuple[Moves, int]]]:
    """Positions with just one move that wins, or just one that saves the game for now."""
    positions = []
    for order in clustered_orders(game, _GAMES, _SPREAD, np.random.default_rng(0)).tolist():
        length = next(n for n in range(1, game.cells + 1) if game.winner(tuple(order[:n])))
        positions += [tuple(order[: length - back]) for back in (1, 2)]
    planes, legal = encode(game, snapshots_of(game, positions), THREAT_PLANES)
    found: dict[str, list[tuple[Moves, int]]] = {}
    for position, seen, allowed in zip(positions, planes, legal, strict=True):
        mine = np.flatnonzero(seen[..., FIVES_PLANE]).tolist()
        theirs = np.flatnonzero(seen[..., THREAT_PLANES // 2 + FIVES_PLANE]).tolist()
        name, cells = ("winning_move", mine) if mine else ("saving_move", theirs)
        if len(cells) == 1 and allowed[cells[0]]:
            found.setdefault(name, []).append((position, cells[0]))
    return found
