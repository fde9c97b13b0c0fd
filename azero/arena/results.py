"""The result of a game and of a match, seen by the player, never by the opponent."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from azero.arena.statistics import PAIR_SCORES, score_interval
from azero.games.game import BLACK, COLOURS, WHITE, Game
from azero.games.position import Position


@dataclass(frozen=True)
class GameResult:
    opening: Position
    final: Position
    colour: int  # the player's
    winner: str  # "black", "white" or "draw"
    forfeit: str | None = None  # the reason, if the loser forfeited
    seconds: tuple[float, float] = (0.0, 0.0)  # spent on moves by Black and by White
    opened: bool | None = None  # under swap2, whether the player placed the first stones
    moves_made: tuple[int, int] = (0, 0)  # by Black and by White, without the opening and the rolls
    luck: int | None = None  # the seed of the dice, if any were rolled after the opening

    @property
    def score(self) -> float:
        return 0.5 if self.winner == "draw" else float(self.winner == COLOURS[self.colour])

    def swapped(self) -> "GameResult":
        """The same game as the opponent sees it."""
        opened = None if self.opened is None else not self.opened
        return replace(self, colour=1 - self.colour, opened=opened)

    @cached_property
    def identity(self) -> Hashable:
        """The same for a game that is repeated with the same colours, also on a turned board.

        A game with dice of its own is a new trial, even if they happen to fall as they did before.
        """
        moves = np.array(self.final.moves, np.int64)
        turned = _turned_moves(self.final.game)
        images = turned[:, moves[moves < turned.shape[1]]]  # A set-up pass has no image.
        return min(image.tobytes() for image in images), self.colour, self.luck

    @property
    def moves_chosen(self) -> int:
        """How many moves the player made after the opening."""
        return self.moves_made[self.colour]


@lru_cache(maxsize=8)
def _turned_moves(game: Game) -> NDArray[np.int16]:
    return game.symmetries().moves


# One opening, with the player as Black and then as White. Under swap2 each side opens one game.
Pair = tuple[GameResult, GameResult]


class Evidence:
    """What pairs of games show. A game that has been played before adds nothing."""

    def __init__(self, pairs: Iterable[Pair] = ()) -> None:
        self._counts, self._seen = [0] * len(PAIR_SCORES), set[Hashable]()
        for pair in pairs:
            self.add(pair)

    def add(self, pair: Pair) -> bool:
        """Returns whether either game is new."""
        before = len(self._seen)
        self._seen.update(result.identity for result in pair)
        self._counts[PAIR_SCORES.index((pair[0].score + pair[1].score) / 2)] += 1
        return len(self._seen) > before

    @property
    def counts(self) -> list[float]:
        """How many pairs ended with each of `PAIR_SCORES`, scaled down to the games that differ.

        Leaving the repeats out instead would shift the score towards whatever is rare.
        """
        share = len(self._seen) / (2 * sum(self._counts))
        return [share * count for count in self._counts]


def _tally(results: Iterable[GameResult]) -> dict[str, int]:
    scores = [result.score for result in results]
    return {"wins": scores.count(1.0), "draws": scores.count(0.5), "losses": scores.count(0.0)}


class MatchResult:
    """One or more pairs of games. `score` counts a draw as half, and has a 95% interval."""

    def __init__(self, pairs: Iterable[Pair], player: str = "", opponent: str = "") -> None:
        self.pairs, self.player, self.opponent = tuple(pairs), player, opponent
        self.results = [result for pair in self.pairs for result in pair]
        self.games = len(self.results)
        self.wins, self.draws, self.losses = _tally(self.results).values()
        self.score = (self.wins + self.draws / 2) / self.games
        self.distinct_games = len({result.final.moves for result in self.results})
        forfeited = [result.score for result in self.results if result.forfeit is not None]
        self.forfeits = len(forfeited)  # by either side; they also count as wins and losses
        self.player_forfeits, self.opponent_forfeits = forfeited.count(0.0), forfeited.count(1.0)

    def __repr__(self) -> str:
        return (
            f"score {self.score:.2f} (95% interval {self.score_low:.2f} to {self.score_high:.2f}): "
            f"{self.wins} won, {self.draws} drawn, {self.losses} lost; "
            + "pairs: {won} won, {even} even, {lost} lost".format(**self.by_pairs)
        )

    @property
    def as_black(self) -> dict[str, int]:
        return _tally(result for result in self.results if result.colour == BLACK)

    @property
    def as_white(self) -> dict[str, int]:
        return _tally(result for result in self.results if result.colour == WHITE)

    @property
    def by_pairs(self) -> dict[str, int]:
        """An opening that decides the game gives an even pair, whoever plays."""
        points = [first.score + second.score for first, second in self.pairs]
        won, lost = sum(each > 1 for each in points), sum(each < 1 for each in points)
        return {"won": won, "even": len(points) - won - lost, "lost": lost}

    @property
    def score_low(self) -> float:
        return self._interval[0]

    @property
    def score_high(self) -> float:
        return self._interval[1]

    @property
    def margin(self) -> float | None:
        """The player's mean margin, in a game that has a score."""
        scores = (result.final.score(result.colour) for result in self.results)
        margins = [margin for margin in scores if margin is not None]
        return float(np.mean(margins)) if margins else None

    @property
    def ms_per_move(self) -> float:
        """The player's mean time for a move."""
        seconds = sum(result.seconds[result.colour] for result in self.results)
        return 1000 * seconds / max(1, sum(result.moves_chosen for result in self.results))

    def swapped(self) -> "MatchResult":
        """The same match as the opponent sees it."""
        pairs = [(second.swapped(), first.swapped()) for first, second in self.pairs]
        return MatchResult(pairs, self.opponent, self.player)

    def for_the_opener(self) -> "MatchResult":
        """As Black sees each game. Under swap2, as whoever opened it does."""
        pairs = ((first, second.swapped()) for first, second in self.pairs)
        return MatchResult(pairs, self.player, self.opponent)

    @cached_property
    def counts(self) -> list[float]:
        """For statistics: see `Evidence`."""
        return Evidence(self.pairs).counts

    @cached_property
    def _interval(self) -> tuple[float, float]:
        return score_interval(self.counts)
