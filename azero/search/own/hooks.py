"""All that a search's driver knows of a user's rules. Without any, the built-in ones apply."""

import contextlib
import random
from collections.abc import Callable, Iterator

import numpy as np

from azero.games.board import Trail
from azero.games.game import Game, Moves
from azero.games.position import Position
from azero.jit.compiled import compiled
from azero.jit.rng import Rng
from azero.search.forest import Settings
from azero.search.own.calls import OwnPlayouts, Scorer
from azero.search.own.definition import OF_A_MOVE, faults_in
from azero.search.own.rules import Rules, rules_in
from azero.search.own.with_a_net import net_score
from azero.search.own.with_rollouts import rollout_score
from azero.search.playouts import Playouts
from azero.search.selection import Rule
from azero.search.uct import Ucb1
from azero.support.user_code import UserCode


class Hooks:
    """For one search on one thread, since it holds that search's working memory."""

    def __init__(self, game: Game, code: UserCode | None = None) -> None:
        self._game, self._rules = game, rules_in(code, game) if code else None
        self.definition = self._rules.definition if self._rules else None
        self.has_score = bool(self.definition and self.definition.score)
        self.has_rollout_move = bool(self.definition and self.definition.rollout_move)
        self.is_slow = not (
            game.backend.is_compiled and (not self._rules or self._rules.is_compiled)
        )
        plies = game.max_plies
        self._trail = Trail(
            np.zeros(plies, np.int16), np.zeros(plies, np.int8), np.zeros(1, np.int64)
        )

    def for_rollouts(self, usual: Ucb1) -> tuple[Rule, Playouts]:
        if not (self._rules and self.has_score):
            return usual, self._playouts(keeps_trail=False)
        definition = self._rules.definition
        rule = rollout_score(definition, self._scorer(self._rules, usual.c), self._trail)
        return rule, self._playouts(keeps_trail=definition.wants_amaf)

    def for_a_net(self, usual: Settings) -> Settings:
        """Nothing may then hide a move from `score`, or choose one in its place."""
        settings = usual._replace(playouts=self._playouts(keeps_trail=False))
        if not (self._rules and self.has_score):
            return settings
        rule = net_score(
            self._scorer(self._rules, usual.selection.c), usual.selection.fpu_reduction
        )
        return settings._replace(selection=rule, logit_gap=0.0, visits_a_move=0)

    def played_out(self) -> Moves:
        """The moves of the playout that is under way."""
        return tuple(self._trail.moves[: self._trail.length[0]].tolist())

    @contextlib.contextmanager
    def in_use(self, rng: Rng, step: int, leaf: Callable[[], Position]) -> Iterator[None]:
        """Around a search. The rules' random numbers follow from its `rng` and the `step`.

        A fault is given its position: the `leaf` that the search had reached, and the playout.
        """
        if not self._rules:
            yield
            return

        def position() -> Position:
            start = leaf()
            return Position(start.game, (*start.moves, *self.played_out()))

        self._trail.length[0] = 0
        with faults_in(position), seeded(hash((int(rng[0]), step)), self._rules.is_compiled):
            yield

    def _scorer(self, rules: Rules, c: float) -> Scorer:
        wants = np.isin(np.arange(len(OF_A_MOVE)), rules.rows)
        return Scorer(
            *rules.score_addresses, wants, np.array([0.0, 0.0, c]), np.zeros(self._game.actions)
        )

    def _playouts(self, keeps_trail: bool) -> Playouts:
        if self._rules and self.has_rollout_move:
            return OwnPlayouts(*self._rules.move_addresses, self._trail, keeps_trail)
        return self._trail if keeps_trail else None


@contextlib.contextmanager
def seeded(seed: int, only_compiled: bool = False) -> Iterator[None]:
    """Seeds `random` and `np.random`. Numba has its own of each, and Python's are put back."""
    _seed_numba(seed := seed % 2**32)
    if only_compiled:
        yield
        return
    states = random.getstate(), np.random.get_state()
    random.seed(seed)
    np.random.seed(seed)
    try:
        yield
    finally:
        random.setstate(states[0])
        np.random.set_state(states[1])


@compiled
def _seed_numba(seed: int) -> None:
    random.seed(seed)
    np.random.seed(seed)
