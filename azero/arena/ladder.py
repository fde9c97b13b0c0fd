"""The ladder: how many rollout simulations does it take to match a player?"""

import itertools
import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from azero.arena.match import Arena, Pairing
from azero.arena.pace import affordable
from azero.arena.results import MatchResult
from azero.arena.statistics import logit
from azero.games.solver import Solver, is_solvable, unfinished_positions
from azero.players.built_in import open_player
from azero.players.player import Player
from azero.players.spec import PlayerSpec, parse_player
from azero.support.text import counted

BUDGETS = (1, 10, 100, 1_000, 10_000, 100_000)
FIRST_BUDGET = 1_000  # cheap, and below it a trained net has nothing to show
LADDER_GAMES = 40
# In a game that is not compiled: the seconds for a climb, and for rollout MCTS on its first rung.
SLOW_CLIMB, SLOW_FIRST_RUNG = 300.0, 30.0
DRAWN_SHARE = 0.6  # of the top rung's games. With more draws, a budget says nothing of strength.
EXACT_CELLS = 9  # on a board this small, every position is put to the player as well


@dataclass(frozen=True)
class Equivalent:
    """The rollout budget that would score 0.5, and its 95% interval. None is off the ladder."""

    sims: int | None
    low: int | None
    high: int | None


@dataclass
class Climb:
    """One player's matches against rollout MCTS."""

    player: PlayerSpec
    sims: int | None  # its own, if it is a net or has its own rules, and no limit of time
    rungs: dict[int, MatchResult] = field(default_factory=dict)  # by the rollout budget
    equal_time: MatchResult | None = None  # no rung, since it depends on the machine
    optimal_moves: tuple[int, int] | None = None  # in so many positions, of so many

    @property
    def label(self) -> str:
        if self.sims is None:
            return str(self.player)
        if self.player.kind == "rollout":
            return f"{counted(self.sims, 'simulation')} of {self.player.option('search')}"
        return counted(self.sims, "neural simulation") if self.sims else "net alone"

    @property
    def ending(self) -> str | None:
        """Why the ladder cannot place the player, if it cannot: `drawn`, or `exhausted`."""
        top = self.rungs[max(self.rungs)]
        if top.draws >= DRAWN_SHARE * top.games and top.score_low <= 0.5 <= top.score_high:
            return "drawn"
        found = equivalent_budget(self.rungs)
        return "exhausted" if found.low and not found.sims else None

    def sentence(self) -> str:
        subject = "The net alone" if self.sims == 0 else self.label
        ending = "" if (self.sims or 0) > 1 else "s"  # of a verb
        plays, found = f"{subject} play{ending} like", equivalent_budget(self.rungs)
        top, last = max(self.rungs.items())
        if self.optimal_moves and self.optimal_moves[0] == self.optimal_moves[1]:
            perfect = (
                f"{subject} play{ending} perfectly, in all {self.optimal_moves[1]:,} positions."
            )
            if self.ending == "drawn":
                return f"{perfect} The game is a draw, so rollout MCTS can at best draw too."
            return f"{perfect} No budget of rollout MCTS can be stronger."
        if self.ending == "drawn":
            return (
                f"{subject} draw{ending} {last.draws} of {last.games} games against {top:,} "
                "rollout simulations. Good players draw this game, so the ladder cannot rank them."
            )
        if found.sims:
            low, high = (f"{end:,}" if end else "" for end in (found.low, found.high))
            if low and high:
                interval = f"95% interval {low} to {high}"
            elif low or high:
                interval = f"95% interval {low} or more" if low else f"95% interval up to {high}"
            else:
                interval = "too few games for an interval"
            return f"{plays} about {found.sims:,} rollout simulations ({interval})."
        if found.low:
            return (
                f"{plays} at least {found.low:,} rollout simulations (95% bound), and perhaps far "
                f"more: the ladder is exhausted, with a score of {last.score:.2f} against its top "
                f"rung of {top:,}."
            )
        if found.high:
            return f"{plays} at most {found.high:,} rollout simulations (95% bound)."
        return f"{subject}: no rung was clearly won or lost. Play more games."


def climb_ladder(
    arena: Arena, player: PlayerSpec, games: int, seed: int, seconds: float = math.inf
) -> Iterator[Climb]:
    """A net climbs twice, alone and with its search. Any other player climbs once.

    A climb goes no higher if the next rung would take it beyond `seconds`.
    """
    limits = arena.admit(player).limits
    if not arena.game.backend.is_compiled:
        seconds = min(seconds, SLOW_CLIMB)
    is_another_search = player.kind == "net" or player.rules
    sims = limits.sims if is_another_search and limits.seconds is None else None
    if player.kind == "net" and sims != 0:
        yield _climb(arena, Climb(player.with_options(sims=0), 0), games, seed, seconds)
    yield _climb(arena, Climb(player, sims), games, seed, seconds)


def _climb(arena: Arena, climb: Climb, games: int, seed: int, seconds: float) -> Climb:
    entrant, deadline = arena.admit(climb.player), time.monotonic() + seconds

    def against(**budget: object) -> MatchResult:
        like_for_like = {"tactics": "on"} if entrant.tactics else {}
        rollout = parse_player("rollout").with_options(**budget, **like_for_like)
        return arena.play(Pairing(climb.player, rollout, seed), games)

    # Up to the first clear loss and down to the first clear win: rungs beyond would add nothing.
    cheap = affordable(arena.game, BUDGETS, games, SLOW_FIRST_RUNG)
    first = BUDGETS.index(min(FIRST_BUDGET, max(cheap, default=BUDGETS[0])))
    for budget in BUDGETS[first:]:
        began = time.monotonic()
        climb.rungs[budget] = match = against(sims=budget)
        now = time.monotonic()
        if match.score_high < 0.5 or now + (now - began) * _growth(match) > deadline:
            break
    for budget in reversed(BUDGETS[:first]):
        if climb.rungs[min(climb.rungs)].score_low > 0.5:
            break
        climb.rungs[budget] = against(sims=budget)
    if climb.sims:
        if climb.sims not in climb.rungs and affordable(arena.game, [climb.sims], games, seconds):
            climb.rungs[climb.sims] = against(sims=climb.sims)
        ms = MatchResult(pair for rung in climb.rungs.values() for pair in rung.pairs).ms_per_move
        climb.equal_time = against(ms=round(ms, 2))
    if is_solvable(arena.game, EXACT_CELLS):
        with open_player(entrant.spec, arena.game) as opened:
            climb.optimal_moves = optimal_move_rate(opened)
    climb.rungs = dict(sorted(climb.rungs.items()))
    return climb


def _growth(match: MatchResult) -> float:
    """How many times as long the next rung will take. Only rollout MCTS's share grows, tenfold."""
    own, theirs = match.ms_per_move, match.swapped().ms_per_move
    return (own + 10 * theirs) / (own + theirs)


def equivalent_budget(rungs: dict[int, MatchResult]) -> Equivalent:
    """Where the score crosses 0.5, and where the two ends of its interval do.

    No curve is fitted, because scores level off on boards where good players draw. Between two
    rungs, Elo is taken to fall evenly with the logarithm of the budget.
    """
    up = [(math.log(budget), rung) for budget, rung in sorted(rungs.items())]
    down = up[::-1]
    ahead_until = _end_of_lead([(x, logit(m.score, 0.5 / m.games)) for x, m in up])
    behind_from = _end_of_lead([(x, -logit(m.score, 0.5 / m.games)) for x, m in down])
    middle = None if ahead_until is None or behind_from is None else (ahead_until + behind_from) / 2
    low = _end_of_lead([(x, logit(m.score_low)) for x, m in up])
    high = _end_of_lead([(x, -logit(m.score_high)) for x, m in down])
    return Equivalent(
        *(None if x is None else _two_digits(math.exp(x)) for x in (middle, low, high))
    )


def _end_of_lead(points: Sequence[tuple[float, float]]) -> float | None:
    """The x at which a line through (x, lead) first falls to zero. None if it starts there."""
    if points[0][1] <= 0:
        return None
    for (x, lead), (next_x, next_lead) in itertools.pairwise(points):
        if next_lead <= 0:
            return x + (next_x - x) * lead / (lead - next_lead)
    return points[-1][0]


def _two_digits(number: float) -> int:
    return round(float(f"{number:.2g}"))


def optimal_move_rate(player: Player) -> tuple[int, int]:
    """In how many unfinished positions the player keeps the game's value, and of how many."""
    solver, positions = Solver(player.game), unfinished_positions(player.game)
    optimal = 0
    for seed, position in enumerate(positions):
        player.new_game(seed)  # a tree kept from the position before would add to the budget
        optimal += player.choose(position) in solver.optimal_moves(position)
    return optimal, len(positions)
