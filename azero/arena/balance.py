"""A game's balance: how the first player fares from the real start, between two equal players."""

import math
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from azero.arena.match import Arena, Pairing
from azero.arena.pace import affordable
from azero.arena.results import MatchResult
from azero.games.game import Game
from azero.games.position import Position
from azero.games.snapshots import own_symmetries
from azero.players.built_in import open_player
from azero.players.levels import VARYING_KEYS
from azero.players.spec import PlayerSpec, parse_player

BALANCE_GAMES = 100
VARY = 0.1  # A search plays any well-searched move whose value is this close to the best.
WEAKER = (10, 100)  # the budget is also divided by these
MOST_FIRST_MOVES = 40
_FIRST_MOVE_MATCHES, _FEWEST_GAMES = 4, 10  # see `_first_moves`
_FEWEST_DISTINCT, _DISTINCT_SHARE = 10, 0.1  # Play is too uniform below either.
_YARDSTICKS, _YARDSTICK_GAMES, _YARDSTICK_SECONDS = (1, 10, 100, 1_000), 40, 30.0


class Strength(NamedTuple):
    label: str
    match: MatchResult  # as the first player sees it


class FirstMove(NamedTuple):
    names: list[str]  # of the move and its mirror images
    chosen: float  # the share of the free games that began with it
    match: MatchResult


@dataclass(frozen=True)
class Balance:
    label: str  # what tells it from others that are shown beside it
    game: Game
    strengths: list[Strength]  # the player's own comes first, and `random` last
    first_moves: list[FirstMove]  # the best for the first player comes first
    left_out: str  # why any first moves are missing
    yardstick: MatchResult  # against rollout MCTS

    @property
    def match(self) -> MatchResult:
        return self.strengths[0].match

    @property
    def is_too_weak(self) -> bool:
        return self.yardstick.score_high < 0.5

    @property
    def is_too_uniform(self) -> bool:
        enough = max(_FEWEST_DISTINCT, _DISTINCT_SHARE * self.match.games)
        return distinct_games(self.match) < enough

    def sentences(self) -> list[str]:
        match, yardstick = self.match, self.yardstick
        said = [
            f"The first player scores {match.score:.2f} (95% interval {match.score_low:.2f} to "
            f"{match.score_high:.2f}), and {match.draws / match.games:.0%} of the games are drawn."
        ]
        if self.is_too_weak:
            said.append(
                f"Play is too weak to tell whether the game is fair: it scores only "
                f"{yardstick.score:.2f} against {yardstick.opponent}. Use a stronger player."
            )
        if self.is_too_uniform:
            said.append(
                f"Play is too uniform to tell whether the game is fair: {distinct_games(match)} of "
                f"the {match.games} games differ, apart from mirror images. Play more games, or "
                "vary them more. For a search, that is vary=0.3."
            )
        if not (self.is_too_weak or self.is_too_uniform):
            said += [self._finding(), self._trend()]
        return [*said, self.left_out] if self.left_out else said

    def _finding(self) -> str:
        if self.match.score_low <= 0.5 <= self.match.score_high:
            return "At this strength, neither side is clearly ahead. Better play may change that."
        side = "first" if self.match.score > 0.5 else "second"
        return f"At this strength, the game favours the {side} player."

    def _trend(self) -> str:
        strong, weak = self.match, self.strengths[-1].match
        change = abs(strong.score - 0.5) - abs(weak.score - 0.5)
        error = math.hypot(*((each.score_high - each.score_low) / 2 for each in (strong, weak)))
        effect = "widens" if change > 0 else "narrows"
        if abs(change) <= error:
            effect = "does not clearly change"
        return f"Skill {effect} the gap: in random play the first player scores {weak.score:.2f}."


def distinct_games(match: MatchResult) -> int:
    """Up to symmetry."""
    return len({result.identity for result in match.results})


def measure_balance(
    arena: Arena, player: PlayerSpec, games: int, seed: int, label: str, seconds: float = math.inf
) -> Balance:
    """The first moves are left out if they would take more than `seconds`."""
    start, began = Position(arena.game), time.monotonic()
    if player.searches and not player.written.keys() & VARYING_KEYS:
        player = player.with_options(vary=VARY)
    (own,) = _self_play(arena, [(player, start)], games, seed)
    is_affordable = _FIRST_MOVE_MATCHES * (time.monotonic() - began) <= seconds

    players = _strengths(arena, player)
    name, *weaker = players
    matches = _self_play(arena, [(players[each], start) for each in weaker], games, seed)
    strengths = [Strength(name, own), *map(Strength, weaker, matches)]
    first_moves: list[FirstMove] = []
    left_out = "The first moves would have taken too long, and are left out."
    if start.chances:
        left_out = "There is no table of first moves, since the game begins with chance."
    elif is_affordable:
        first_moves, left_out = _first_moves(arena, player, own, seed)
    budgets = affordable(arena.game, _YARDSTICKS, _YARDSTICK_GAMES, _YARDSTICK_SECONDS)
    rollout = parse_player(f"rollout:sims={max(budgets, default=1)}")
    yardstick = arena.play(Pairing(player, rollout, seed), _YARDSTICK_GAMES)
    return Balance(label, arena.game, strengths, first_moves, left_out, yardstick)


def _strengths(arena: Arena, player: PlayerSpec) -> dict[str, PlayerSpec]:
    """By their labels, the strongest first."""
    limits = arena.admit(player).limits
    if not player.searches:
        return {str(player): player} | {"random": parse_player("random")}
    found = {}
    for divisor in (1, *WEAKER):
        budget: dict[str, float] = {}
        if limits.sims is not None:
            budget["sims"] = limits.sims // divisor
        if limits.seconds is not None:
            budget["ms"] = round(1000 * limits.seconds / divisor, 3)
        if divisor == 1 or all(budget.values()):
            label = ",".join(f"{key}={amount:.10g}" for key, amount in budget.items())
            found[label] = player.with_options(**budget) if divisor > 1 else player
    return found | {"random": parse_player("random")}


def _self_play(
    arena: Arena, starts: Sequence[tuple[PlayerSpec, Position]], games: int, seed: int
) -> list[MatchResult]:
    """Each player against itself from its position, as the first player sees it."""
    pairings = [Pairing(player, player, seed, (position,)) for player, position in starts]
    matches = arena.play_all(pairings, games) if pairings else []
    return [match.for_the_opener() for match in matches]


def _first_moves(
    arena: Arena, player: PlayerSpec, free: MatchResult, seed: int
) -> tuple[list[FirstMove], str]:
    """Each first move is forced in turn. Also returns why any are left out."""
    start, note = Position(arena.game), ""
    mirrors, _ = own_symmetries(arena.game, ())
    moves = [move for move in start.legal_moves() if move == mirrors[:, move].min()]
    if ending := [move for move in moves if start.play(move).finished]:
        moves = [move for move in moves if move not in ending]
        note = f"The first move {start.move_name(ending[0])} ends the game at once."
    if len(moves) > MOST_FIRST_MOVES:
        note = f"Of {len(moves):,} first moves, the table has the player's best {MOST_FIRST_MOVES}."
        with open_player(arena.admit(player).spec, arena.game) as opened:
            liked = [int(mirrors[:, each.move].min()) for each in opened.analyse(start).moves]
        moves = [move for move in dict.fromkeys([*liked, *moves]) if move in moves]
        moves = moves[:MOST_FIRST_MOVES]
    # Together they get as many games as a few whole matches.
    shared = _FIRST_MOVE_MATCHES * free.games // max(1, len(moves))
    games = min(free.games, max(shared, _FEWEST_GAMES))
    matches = _self_play(arena, [(player, start.play(move)) for move in moves], games, seed)
    chosen = Counter(move for result in free.results for move in result.final.moves[:1])
    table = []
    for move, match in zip(moves, matches, strict=True):
        images = sorted(set(mirrors[:, move].tolist()))
        share = sum(chosen[image] for image in images) / free.games
        table.append(FirstMove(list(map(start.move_name, images)), share, match))
    return _ranked(table), note


def _ranked(table: list[FirstMove]) -> list[FirstMove]:
    """By score. Among those that may be as good as the best, the player's own choice decides."""
    best = max((row.match.score for row in table), default=0)

    def rank(row: FirstMove) -> tuple[float, float]:
        return row.chosen if row.match.score_high >= best else -1, row.match.score

    return sorted(table, key=rank, reverse=True)
