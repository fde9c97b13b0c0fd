"""One game between two players, and a pair of them that is fair to both."""

import random
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from azero.arena.results import GameResult, Pair
from azero.games.game import BLACK, COLOURS, WHITE, Moves
from azero.games.position import Position
from azero.players import swap2
from azero.players.player import Forfeit, Player


class Dice:
    """Each colour has its own stream of luck, so one side's rolls never shift the other's."""

    def __init__(self, seed: int) -> None:
        self._seed, self._streams = seed, dict[int, random.Random]()

    @property
    def luck(self) -> int | None:
        """The seed, once anything has been rolled."""
        return self._seed if self._streams else None

    def rolled(self, position: Position) -> Position:
        """The next position in which a player chooses, or the end of the game."""
        while position.chances:
            if (side := position.to_move) not in self._streams:
                self._streams[side] = random.Random(f"{self._seed}/dice/{side}")
            position = position.play(position.roll(self._streams[side].random()))
        return position


def play_game(
    player: Player,
    opponent: Player,
    colour: int,
    opening: Position,
    seed: int,
    dice: Dice | None = None,
    check: Callable[[], None] = lambda: None,
) -> GameResult:
    """One game from `opening`, in which `player` has `colour`. `check` may raise, between moves."""
    sides, dice = (player, opponent) if colour == BLACK else (opponent, player), dice or Dice(seed)
    position, seconds, made, forfeit = dice.rolled(opening), [0.0, 0.0], [0, 0], None
    try:
        for side in (BLACK, WHITE):
            sides[side].new_game(derive_seed(seed, side))
        while not (winner := position.winner):
            check()
            side, start = position.to_move, time.perf_counter()
            move = sides[side].choose(position)
            seconds[side] += time.perf_counter() - start
            made[side] += 1
            position = dice.rolled(position.play(move))
    except Forfeit as reason:
        winner, forfeit = COLOURS[1 - side], str(reason)
    spent, moves = (seconds[BLACK], seconds[WHITE]), (made[BLACK], made[WHITE])
    return GameResult(opening, position, colour, winner, forfeit, spent, None, moves, dice.luck)


def play_pair(
    player: Player,
    opponent: Player,
    opening: Position,
    seed: int,
    check: Callable[[], None] = lambda: None,
) -> Pair:
    """`opening` with `player` as Black, then as White, in this process.

    The colours keep their luck, so each player gets the rolls that the other had.
    """
    as_black, as_white = (
        play_game(player, opponent, colour, opening, derive_seed(seed, colour), Dice(seed), check)
        for colour in (BLACK, WHITE)
    )
    return as_black, as_white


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
