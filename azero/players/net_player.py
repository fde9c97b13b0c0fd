"""A checkpoint as a player."""

from azero.games.game import Game
from azero.games.position import Position
from azero.games.snapshots import snapshots_of
from azero.nets.checkpoint import Checkpoint
from azero.nets.loading import open_evaluator
from azero.players.player import Player
from azero.players.spec import PlayerSpec
from azero.search.analysis import Analysis, Limits, Variation
from azero.search.evaluator import softmax, split_outputs
from azero.search.forest import FOR_A_CHEAP_NET, Settings
from azero.search.neural import NeuralSearch
from azero.support.errors import InputError
from azero.support.system import allowed_cores

NET_SIMS = 400
# See `Settings`. It is known to help only the line net, in games with far fewer moves than gomoku.
_VISITS_A_MOVE = 8
_THREAT_NODES = 30  # with tactics; see `Settings`


class NetPlayer(Player):
    searches = True

    def __init__(self, spec: PlayerSpec, game: Game, checkpoint: Checkpoint) -> None:
        super().__init__(spec, game)
        if problem := game.suitability(checkpoint.game).problem:
            raise InputError(f"{spec.who} {problem}")
        self.tactics, self.limits = spec.option("tactics", True), spec.limits(NET_SIMS)
        threads, device = spec.option("threads", 1), spec.option("device", "cpu")
        self._evaluator = open_evaluator(
            checkpoint, device, spec.option("int8", True), threads, game
        )
        is_cheap = not self._evaluator.batch  # It answers at once, as the line net does.
        tuned = FOR_A_CHEAP_NET if is_cheap else Settings()
        self.settings = tuned._replace(
            selection=tuned.selection._replace(c=float(spec.option("c", tuned.selection.c))),
            tactics=bool(self.tactics),
            gumbel=spec.option("search") == "gumbel",
            threat_nodes=_THREAT_NODES if self.tactics else 0,
            visits_a_move=_VISITS_A_MOVE if is_cheap and not game.line_rule else 0,
        )
        # Threads spin as they wait for each other, so more of them than cores would only hinder.
        if threads > 1:
            threads = min(threads, allowed_cores())
        self._search = NeuralSearch(self._evaluator, self.settings, threads)
        self._search.warm_up()

    def new_game(self, seed: int) -> None:
        self._search.seed(seed)

    def judge(self, position: Position) -> tuple[dict[int, float], float]:
        """The net's prior and value, for the plain search."""
        outputs = self._evaluator.judge(snapshots_of(position.game, [position.moves]))
        logits, results = split_outputs(outputs[0])
        moves, (win, _, loss) = position.legal_moves(), softmax(results)
        return dict(zip(moves, softmax(logits[moves]).tolist(), strict=True)), float(win - loss)

    def lines(self, count: int) -> list[Variation]:
        return self._search.lines(count)

    def _choose(self, position: Position, limits: Limits) -> int:
        return self._search.search(position, limits, hurry=True)

    def _analyse(self, position: Position, limits: Limits) -> Analysis:
        return self._search.report(position, self._search.search(position, limits))
