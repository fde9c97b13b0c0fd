"""Which positions are checked, and how an example of a mistake is made as short as it can be."""

import itertools
import random
from collections.abc import Callable, Iterator, Sequence

from azero.games.checking.sight import Looker
from azero.games.game import Game, Moves

EARLY_POSITIONS, RANDOM_GAMES = 1500, 300
_RANDOM_PLIES = 40_000  # in all of those games
_STARTS, _TRIES = 12, 1500  # examples that are shortened, and attempts at each


def early_positions(looker: Looker) -> list[Moves]:
    """The first that play can reach, each by a shortest way, and in that order."""
    reached: list[Moves] = [()]
    found, seen, most = [], set(), round(EARLY_POSITIONS * looker.thoroughness)
    for moves in reached:
        sight = looker.see(moves)
        if sight is None or sight.snapshot not in seen:
            found.append(moves)
        if sight and sight.snapshot not in seen:
            seen.add(sight.snapshot)
            if len(reached) < 10 * most:
                reached += [(*moves, move) for move in sight.legal]
        if len(found) == most:
            break
    return found


def random_games(looker: Looker) -> Iterator[tuple[Moves, list[Moves]]]:
    """Each game's moves, and what was legal at each of them. A fault or a repetition ends one.

    With chance, a position may come back. Long games are fewer.
    """
    rng, plies_left = random.Random(0), _RANDOM_PLIES * looker.thoroughness
    for _ in range(RANDOM_GAMES):
        moves: Moves = ()
        choices, seen = [], set()
        while (sight := looker.see(moves)) and sight.legal and sight.snapshot not in seen:
            if not looker.game.has_chance:
                seen.add(sight.snapshot)
            choices.append(sight.legal)
            moves = (*moves, rng.choice(sight.legal))
        yield moves, choices
        if (plies_left := plies_left - len(moves)) < 0:
            return


def shortest(game: Game, examples: Sequence[Moves], is_example: Callable[[Moves], object]) -> Moves:
    """Take moves out of the shortest few, for as long as they remain examples."""
    starts = sorted(examples, key=len)[:_STARTS]
    return min((_shortened(game, moves, is_example) for moves in starts), key=len)


def _shortened(game: Game, moves: Moves, is_example: Callable[[Moves], object]) -> Moves:
    tries = _TRIES if game.backend.is_compiled else _TRIES // 10
    while True:
        for shorter in itertools.islice(_shorter(moves, game.extra_turns), tries):
            tries -= 1
            if is_example(shorter):
                moves = shorter
                break
        else:
            return moves


def _shorter(moves: Moves, extra_turns: bool) -> Iterator[Moves]:
    """Without the last move, or without an odd and an even one.

    If the players alternate, no move then changes hands. Otherwise, any one move may go too.
    """
    if moves:
        yield moves[:-1]
    if extra_turns:
        yield from (moves[:ply] + moves[ply + 1 :] for ply in range(len(moves) - 1))
    black, white = moves[::2], moves[1::2]
    for b, w in itertools.product(range(len(black)), range(len(white))):
        shorter = [0] * (len(moves) - 2)
        shorter[::2], shorter[1::2] = black[:b] + black[b + 1 :], white[:w] + white[w + 1 :]
        yield tuple(shorter)
