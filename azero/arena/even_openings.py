"""Openings for five in a row on a large board, where a few random stones usually favour Black.

Between strong players such an opening decides the game, and pulls every score towards a half. So
a shipped net searches each one, and only those that it finds about even are kept.
"""

import random
from collections.abc import Iterator

from azero.formats import gomocup
from azero.games.catalog import built_in_game
from azero.games.game import Game
from azero.games.position import Position
from azero.players.built_in import load_net
from azero.players.opponents import best_shipped
from azero.players.spec import parse_player

SMALLEST_SIDE = 9  # On a smaller board, good players draw from almost any opening.
STONES = range(3, 8)
REACH = 3  # rows and columns from a random point
SIMULATIONS = 200
EVEN = 0.15  # The value must be this near to zero, both before the search and after it.


def suits(game: Game) -> bool:
    return gomocup.can_play(game) and min(game.width, game.height) >= SMALLEST_SIDE


def draw(game: Game, rng: random.Random) -> Iterator[Position]:
    """An endless supply, distinct up to symmetry."""
    from azero.players.net_player import NetPlayer  # slow to import

    strongest = best_shipped(built_in_game("gomoku15", game.rule))
    spec = parse_player(f"{strongest}:sims={SIMULATIONS}")
    judge, images, seen = NetPlayer(spec, game, load_net(spec)), game.symmetries().cells, set()
    while True:
        position = _random_stones(game, rng)
        if position.finished or abs(judge.judge(position)[1]) > EVEN:
            continue
        black, white = list(position.moves[::2]), list(position.moves[1::2])
        shape = min((*sorted(image[black]), *sorted(image[white])) for image in images)
        judge.new_game(0)
        if shape not in seen and abs(judge.analyse(position).move_value) <= EVEN:
            seen.add(shape)
            yield position


def _random_stones(game: Game, rng: random.Random) -> Position:
    middle_x, middle_y = rng.randrange(game.width), rng.randrange(game.height)
    columns = range(max(0, middle_x - REACH), min(game.width, middle_x + REACH + 1))
    rows = range(max(0, middle_y - REACH), min(game.height, middle_y + REACH + 1))
    near = [y * game.width + x for y in rows for x in columns]
    return Position(game, tuple(rng.sample(near, rng.choice(STONES))))
