"""What rollout MCTS and a net have in common as players."""

from dataclasses import replace

from azero.games.game import Game
from azero.games.position import Position
from azero.players.player import Player
from azero.players.spec import PlayerSpec
from azero.search.analysis import Analysis, Limits, Variation
from azero.search.neural import NeuralSearch
from azero.search.own.hooks import Hooks
from azero.search.rollout import RolloutSearch
from azero.support.errors import InputError

_SWITCH = {True: "on", False: "off"}


class SearchingPlayer(Player):
    searches = True
    c: float
    reuse: bool
    _search: RolloutSearch | NeuralSearch

    def __init__(self, spec: PlayerSpec, game: Game) -> None:
        super().__init__(spec, game)
        self.hooks = Hooks(game, spec.rules)

    def new_game(self, seed: int) -> None:
        self._search.seed(seed)

    def lines(self, count: int) -> list[Variation]:
        return self._search.lines(count)

    def _analyse(self, position: Position, limits: Limits) -> Analysis:
        analysis = self._search.report(position, self._search.search(position, limits))
        if self.keeps_trees:
            return replace(analysis, searched=self._search.children(copy=True))
        return analysis

    def _c_or(self, usual: float) -> float:
        """The option, or else the default that the user's `score` gives it."""
        own = self.hooks.definition
        if own and "c" in self.spec.written and not self._uses_c():
            raise InputError(f"c= would change nothing: score in {own.code.path} does not take c")
        return float(self.spec.option("c", own.c if own and own.c is not None else usual))

    def _uses_c(self) -> bool:
        own = self.hooks.definition
        return not (own and own.score) or "c" in own.wanted

    def _traits(self, selection: str, **others: object) -> dict[str, str]:
        """`selection` names the rule that applies unless the user's `score` does."""
        own, limits, rules = self.spec.option("search"), self.limits, self.spec.rules
        playouts = own if self.hooks.has_rollout_move else "random"
        traits = {
            "sims": limits.sims,
            "ms": None if limits.seconds is None else f"{1000 * limits.seconds:g}",
            "search": own if self.hooks.has_score else selection,
            "c": f"{self.c:g}" if self._uses_c() else None,
            **others,
            "playouts": playouts if others["value"] == "rollout" else None,
            "reuse": self.reuse,
            "tactics": self.tactics,
            **dict(rules.options if rules else ()),
        }
        return {
            key: _SWITCH[value] if isinstance(value, bool) else str(value)
            for key, value in traits.items()
            if value is not None
        }
