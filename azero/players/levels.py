"""Named strengths for playing people. Each varies its moves, so no one line beats it for ever."""

import random
from dataclasses import replace
from typing import NamedTuple

from azero.games.points import PASS
from azero.games.position import Position
from azero.players.player import Player
from azero.players.spec import PlayerSpec
from azero.search.analysis import Analysis, Candidate, Limits, Variation


class Level(NamedTuple):
    net_sims: int
    rollout_sims: int
    tactics: bool
    careless: float  # the share of its moves that it makes without looking
    margin: float  # It may play any well-searched move whose value is this close to the best.


LEVELS = {
    "beginner": Level(0, 100, False, 0.4, 0.3),
    "casual": Level(0, 300, False, 0.12, 0.2),
    "club": Level(16, 1_000, False, 0.02, 0.15),
    "expert": Level(150, 3_000, True, 0.0, 0.08),
    "master": Level(1_500, 30_000, True, 0.0, 0.05),
    "full": Level(20_000, 300_000, True, 0.0, 0.03),
}
VARYING_KEYS = {"level", "vary"}  # the options that make a player vary its moves
_WELL_SEARCHED = 0.1  # of the best move's visits
_SLOW_GAME_SECONDS = 5.0  # for a move, at most, if the game is not compiled
_CARELESS_REACH = 2  # In gomoku, a careless move is at most so far from the last stone.


def searcher_for(spec: PlayerSpec) -> PlayerSpec:
    """The search behind a player with `level=` or `vary=`. Options beside a level win over it."""
    options = {}
    if level := LEVELS.get(spec.option("level")):
        options["tactics"] = "on" if level.tactics else "off"
    if level and "ms" not in spec.written:
        options["sims"] = str(level.net_sims if spec.kind == "net" else level.rollout_sims)
    written = {key: text for key, text in spec.written.items() if key not in VARYING_KEYS}
    return replace(spec, written=options | written)


class LevelPlayer(Player):
    searches = True

    def __init__(self, spec: PlayerSpec, searcher: Player) -> None:
        super().__init__(spec, searcher.game)
        self._searcher, level = searcher, LEVELS.get(spec.option("level"))
        self._careless = level.careless if level else 0.0
        self._margin = spec.option("vary", level and level.margin)
        self.tactics, self.limits = searcher.tactics, searcher.limits
        if level and not (self.game.backend.is_compiled or spec.written.keys() & {"sims", "ms"}):
            self.limits = replace(self.limits, seconds=_SLOW_GAME_SECONDS)
        self._rng = random.Random()

    def new_game(self, seed: int) -> None:
        self._searcher.new_game(seed)
        self._rng.seed(seed)

    def traits(self) -> dict[str, str]:
        own = {key: text for key, text in self.spec.written.items() if key in VARYING_KEYS}
        return self._searcher.traits() | own

    def lines(self, count: int) -> list[Variation]:
        return self._searcher.lines(count)

    def _analyse(self, position: Position, limits: Limits) -> Analysis:
        """What it thinks, which is not always what it plays."""
        self._searcher.keeps_trees = self.keeps_trees
        return self._searcher.analyse(position, limits)

    def _choose(self, position: Position, limits: Limits) -> int:
        if self._rng.random() < self._careless:
            return self._rng.choice(_near_the_last(position))
        analysis = self._analyse(position, limits)
        if analysis.proof == "loss" and "vary" in self.spec.written:  # All moves are as good.
            return self._rng.choice(position.legal_moves())
        # Once the game is decided, only the search's own move is sure to make progress.
        if analysis.proof in ("win", "loss"):
            return analysis.move
        weights = [self._weight(each, analysis) for each in analysis.moves]
        return self._rng.choices(analysis.moves, weights)[0].move if any(weights) else analysis.move

    def _weight(self, candidate: Candidate, analysis: Analysis) -> float:
        best = analysis.moves[0]
        if candidate.proof == "loss":
            return 0
        if not best.visits:
            return candidate.prior or 0
        close = (candidate.value or 0) >= analysis.move_value - self._margin
        return candidate.visits if close and candidate.visits >= _WELL_SEARCHED * best.visits else 0


def _near_the_last(position: Position) -> list[int]:
    game, legal = position.game, position.legal_moves()
    if not game.notation.are_points:
        return legal
    last = next((move for move in reversed(position.moves) if move != PASS), game.cells // 2)
    last_row, last_column = divmod(last, game.width)

    def distance(cell: int) -> int:
        row, column = divmod(cell, game.width)
        return max(abs(row - last_row), abs(column - last_column))

    return [move for move in legal if distance(move) <= _CARELESS_REACH] or legal
