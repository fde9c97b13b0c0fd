"""The result of a game and of a match, seen by the player, never by the opponent."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from azero.arena.statistics import PAIR_SCORES, mean_score, score_interval
from azero.games.game import BLACK, COLOURS, WHITE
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

    @property
    def score(self) -> float:
        return 0.5 if self.winner == "draw" else float(self.winner == COLOURS[self.colour])

    def swapped(self) -> "GameResult":
        """The same game as the opponent sees it."""
        opened = None if self.opened is None else not self.opened
        return replace(self, colour=1 - self.colour, opened=opened)

    @property
    def moves_chosen(self) -> int:
        """How many moves the player made after the opening."""
        plies = range(len(self.opening.moves), len(self.final.moves))
        return sum(ply % 2 == self.colour for ply in plies)


# One opening, with the player as Black and then as White. Under swap2 each side opens one game.
Pair = tuple[GameResult, GameResult]


def count_pairs(pairs: Iterable[Pair]) -> list[int]:
    """How many pairs ended with each of `PAIR_SCORES`."""
    scores = [(first.score + second.score) / 2 for first, second in pairs]
    return [scores.count(score) for score in PAIR_SCORES]


def _tally(results: Iterable[GameResult]) -> dict[str, int]:
    scores = [result.score for result in results]
    return {"wins": scores.count(1.0), "draws": scores.count(0.5), "losses": scores.count(0.0)}


class MatchResult:
    """One or more pairs of games. `score` counts a draw as half, and has a 95% interval."""

    def __init__(self, pairs: Iterable[Pair], player: str = "", opponent: str = "") -> None:
        self.pairs, self.player, self.opponent = tuple(pairs), player, opponent
        self.results = [result for pair in self.pairs for result in pair]
        self.counts = count_pairs(self.pairs)
        self.games = len(self.results)
        self.wins, self.draws, self.losses = _tally(self.results).values()
        self.score = mean_score(self.counts)
        self.distinct_games = len({result.final.moves for result in self.results})
        forfeited = [result.score for result in self.results if result.forfeit is not None]
        self.forfeits = len(forfeited)  # by either side; they also count as wins and losses
        self.player_forfeits, self.opponent_forfeits = forfeited.count(0.0), forfeited.count(1.0)

    def __repr__(self) -> str:
        return (
            f"score {self.score:.2f} (95% interval {self.score_low:.2f} to {self.score_high:.2f}): "
            f"{self.wins} wins, {self.draws} draws, {self.losses} losses"
        )

    @property
    def as_black(self) -> dict[str, int]:
        return _tally(result for result in self.results if result.colour == BLACK)

    @property
    def as_white(self) -> dict[str, int]:
        return _tally(result for result in self.results if result.colour == WHITE)

    @property
    def score_low(self) -> float:
        return self._interval[0]

    @property
    def score_high(self) -> float:
        return self._interval[1]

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
        """A swap2 match, as whoever opened each game sees it."""
        return MatchResult((first, second.swapped()) for first, second in self.pairs)

    @cached_property
    def _interval(self) -> tuple[float, float]:
        return score_interval(self.counts)
