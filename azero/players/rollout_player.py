"""Rollout MCTS as a player."""

from azero.games.game import Game
from azero.games.position import Position
from azero.players.searching import SearchingPlayer
from azero.players.spec import PlayerSpec
from azero.search.analysis import Limits
from azero.search.rollout import RolloutSearch
from azero.search.uct import Ucb1

ROLLOUT_SIMS = 10_000


class RolloutPlayer(SearchingPlayer):
    _search: RolloutSearch

    def __init__(self, spec: PlayerSpec, game: Game) -> None:
        super().__init__(spec, game)
        self.tactics, self.limits = spec.option("tactics", False), spec.limits(ROLLOUT_SIMS)
        self.c, self.reuse = self._c_or(Ucb1().c), spec.option("reuse", False)
        self._search = RolloutSearch(game, Ucb1(self.c), bool(self.tactics), self.reuse, self.hooks)
        self._search.warm_up()

    def traits(self) -> dict[str, str]:
        return self._traits("ucb1", policy="uniform", value="rollout")

    def _choose(self, position: Position, limits: Limits) -> int:
        return self._search.search(position, limits)
