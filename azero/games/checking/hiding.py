"""Looks for hidden information: a choice that matters, and that the other player cannot see.

An observation may leave out what follows from the moves that a player has seen, such as a ko or a
count of moves. So only turns that begin in the same position are compared.
"""

import random
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from azero.games.checking.sight import Looker, Sight
from azero.games.game import Moves

_LOOKS = 30_000  # at positions, after which no further turn is examined
_EARLIEST = 50  # positions that are examined first; the others follow in a random order
_PLAYOUTS = 8  # for each two positions that look alike
_what_the_rules_say = attrgetter("proof", "again", "legal", "odds")


class Lookalikes(NamedTuple):
    """Two games that differ in their last turn."""

    one: Moves
    other: Moves


class HidingTest:
    def __init__(self, looker: Looker) -> None:
        self._game, self._see = looker.game, looker.see
        self._rng, self._looks_left = random.Random(0), _LOOKS * looker.thoroughness

    def find(self, positions: Sequence[Moves]) -> Lookalikes | None:
        later = list(positions[_EARLIEST:])
        self._rng.shuffle(later)
        for moves in (*positions[:_EARLIEST], *later):
            for pair in self._lookalikes(moves):
                if self._looks_left <= 0:
                    return None
                if any(self._go_on_differently(*pair) for _ in range(_PLAYOUTS)):
                    return pair
            if self._looks_left <= 0:
                break
        return None

    def _lookalikes(self, moves: Moves) -> Iterator[Lookalikes]:
        """Turns from here that lead to different states, with the same observation."""
        first_by_planes: dict[bytes, tuple[Moves, bytes]] = {}
        for turn, sight in self._turns(moves):
            first, state = first_by_planes.setdefault(
                sight.planes.tobytes(), (turn, sight.snapshot)
            )
            if state != sight.snapshot:
                yield Lookalikes(first, turn)

    def _turns(self, moves: Moves) -> Iterator[tuple[Moves, Sight]]:
        """Each legal move, with any extra turns, up to the other player's move.

        A pass is left out, since it is meant to change nothing that can be seen.
        """
        before = self._look(moves)
        for move in before.legal if before else ():
            sight = self._look(turn := (*moves, move))
            while sight and sight.legal and sight.again:
                sight = self._look(turn := (*turn, sight.legal[0]))
            if sight and sight.legal and move != self._game.notation.pass_move:
                yield turn, sight

    def _go_on_differently(self, one: Moves, other: Moves) -> bool:
        """With the same random moves in both. The player who chose may see a difference."""
        is_the_choosers_turn = False
        while (first := self._look(one)) and (second := self._look(other)):
            if _what_the_rules_say(first) != _what_the_rules_say(second):
                return True
            if not first.legal or first.snapshot == second.snapshot:
                break
            if not (is_the_choosers_turn or np.array_equal(first.planes, second.planes)):
                return True
            move = self._rng.choice(first.legal)
            one, other = (*one, move), (*other, move)
            if (after := self._see(one)) and not after.again:
                is_the_choosers_turn = not is_the_choosers_turn
        return False

    def _look(self, moves: Moves) -> Sight | None:
        self._looks_left -= 1
        return self._see(moves)
