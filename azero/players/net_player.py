"""A checkpoint as a player."""

from azero.games.game import Game
from azero.games.position import Position
from azero.games.snapshots import snapshots_of
from azero.nets.checkpoint import Checkpoint
from azero.nets.loading import open_evaluator, plays_tuned
from azero.players.searching import SearchingPlayer
from azero.players.spec import PlayerSpec
from azero.search.analysis import Limits
from azero.search.evaluator import softmax, split_outputs
from azero.search.forest import FOR_A_CHEAP_NET, Settings
from azero.search.neural import NeuralSearch
from azero.support.errors import InputError
from azero.support.system import allowed_cores

NET_SIMS = 400
# See `Settings`. It is known to help only the line net, in games with far fewer moves than gomoku.
_VISITS_A_MOVE = 8
_THREAT_NODES = 30  # with tactics; see `Settings`


class NetPlayer(SearchingPlayer):
    """With a user's `score`, whatever else would steer the search is off by default."""

    _search: NeuralSearch

    def __init__(self, spec: PlayerSpec, game: Game, checkpoint: Checkpoint) -> None:
        if problem := game.suitability(checkpoint.game).problem:
            raise InputError(f"{spec.who} {problem}")
        super().__init__(spec, game)
        self.tactics = spec.option("tactics", not self.hooks.has_score)
        self.limits = spec.limits(NET_SIMS)
        self._is_tuned = spec.option("tuned", plays_tuned(checkpoint) and not self.hooks.has_score)
        self.settings = self._settings()
        self.c = self.settings.selection.c
        self.reuse = spec.option("reuse", not self.settings.gumbel)
        threads, device = spec.option("threads", 1), spec.option("device", "cpu")
        self._evaluator = open_evaluator(
            checkpoint, device, spec.option("int8", True), threads, game
        )
        if self._is_tuned:  # That search needs each answer at once.
            self._evaluator.batch = 0
        self._check_options(shares_a_tree=threads > 1 and not self._evaluator.batch)
        # Threads spin as they wait for each other, so more of them than cores would only hinder.
        if threads > 1:
            threads = min(threads, allowed_cores())
        self._search = NeuralSearch(self._evaluator, self.settings, threads, self.reuse, self.hooks)
        self._search.warm_up()

    def traits(self) -> dict[str, str]:
        option = self.spec.option
        return {"net": self.spec.who} | self._traits(
            option("search") if self.settings.gumbel else "puct",
            policy=option("policy", "net"),
            value=option("value", "net"),
            tuned=self._is_tuned,
            threads=option("threads"),
            int8=option("int8"),
            device=option("device"),
        )

    def judge(self, position: Position) -> tuple[dict[int, float], float]:
        """The net's prior and value, for the plain search."""
        outputs = self._evaluator.judge(snapshots_of(position.game, [position.moves]))
        logits, results = split_outputs(outputs[0])
        moves, (win, _, loss) = position.legal_moves(), softmax(results)
        return dict(zip(moves, softmax(logits[moves]).tolist(), strict=True)), float(win - loss)

    def _choose(self, position: Position, limits: Limits) -> int:
        return self._search.search(position, limits, hurry=True)

    def _settings(self) -> Settings:
        usual, option = FOR_A_CHEAP_NET if self._is_tuned else Settings(), self.spec.option
        is_uniform = option("policy") == "uniform"
        return usual._replace(
            selection=usual.selection._replace(c=self._c_or(usual.selection.c)),
            tactics=bool(self.tactics),
            gumbel=option("search") == "gumbel",
            threat_nodes=_THREAT_NODES if self.tactics else 0,
            visits_a_move=_VISITS_A_MOVE if self._is_tuned and not self.game.line_rule else 0,
            logit_gap=0.0 if is_uniform else usual.logit_gap,  # It would let the policy back in.
            uniform_policy=is_uniform,
            value_by_playout=option("value") == "rollout",
        )

    def _check_options(self, shares_a_tree: bool) -> None:
        """Refuse those that could not be obeyed together."""
        path = self.spec.option("search")
        if self.reuse and self.settings.gumbel:
            raise InputError("search=gumbel starts each move with a fresh tree: leave out reuse=on")
        if self.spec.rules and not (self.hooks.has_score or self.settings.value_by_playout):
            raise InputError(
                f"{path} has only rollout_move, and a net plays no playouts: add value=rollout"
            )
        if self.spec.rules and shares_a_tree:
            raise InputError(f"threads cannot share a tree with search={path}: leave out threads=")
