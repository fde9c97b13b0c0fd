"""One game between two players, and a pair of them that is fair to both."""

import random
import time
from dataclasses import replace
from functools import partial

from azero.arena.results import GameResult, Pair
from azero.games.game import BLACK, COLOURS, WHITE, Moves
from azero.games.position import Position
from azero.players import swap2
from azero.players.player import Forfeit, Player


def play_game(
    player: Player, opponent: Player, colour: int, opening: Position, seed: int
) -> GameResult:
    """One game from `opening`, in which `player` has `colour`."""
    sides = (player, opponent) if colour == BLACK else (opponent, player)
    position, seconds, forfeit = opening, [0.0, 0.0], None
    try:
        for side in (BLACK, WHITE):
            sides[side].new_game(derive_seed(seed, side))
        while not (winner := position.winner):
            side, start = position.to_move, time.perf_counter()
            move = sides[side].choose(position)
            seconds[side] += time.perf_counter() - start
            position = position.play(move)
    except Forfeit as reason:
        winner, forfeit = COLOURS[1 - side], str(reason)
    return GameResult(opening, position, colour, winner, forfeit, (seconds[BLACK], seconds[WHITE]))


def play_pair(player: Player, opponent: Player, opening: Position, seed: int) -> Pair:
    """`opening` with `player` as Black, then as White, in this process."""
    return (
        play_game(player, opponent, BLACK, opening, derive_seed(seed, BLACK)),
        play_game(player, opponent, WHITE, opening, derive_seed(seed, WHITE)),
    )


def play_swap2_pair(player: Player, opponent: Player, seed: int) -> Pair:
    """`player` opens the first game, and `opponent` the second."""
    return (
        _play_swap2(player, opponent, derive_seed(seed, 0)),
        _play_swap2(opponent, player, derive_seed(seed, 1)).swapped(),
    )


def _play_swap2(opener: Player, other: Player, seed: int) -> GameResult:
    """As the opener sees it. Until the colours are settled, it counts as Black."""
    sides, rng, deciding = (opener, other), random.Random(seed), BLACK

    def decide(side: int, position: Position) -> Moves:
        nonlocal deciding
        deciding = side
        return sides[side].swap2(position, rng)

    try:
        for side in sides:
            side.new_game(seed)
        opening, colour = swap2.open_game(
            opener.game, partial(decide, BLACK), partial(decide, WHITE)
        )
    except Forfeit as reason:
        empty = Position(opener.game)
        return GameResult(empty, empty, BLACK, COLOURS[1 - deciding], str(reason), opened=True)
    return replace(play_game(opener, other, colour, opening, seed), opened=True)


def derive_seed(seed: int, part: int) -> int:
    """A seed for one part of a job. `seed + part` would make neighbouring seeds share parts."""
    return random.Random(f"{seed}/{part}").getrandbits(31)
