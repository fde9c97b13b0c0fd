"""A checkpoint as a player."""

import numpy as np
from numpy.typing import NDArray

from azero.arena.player import Player
from azero.arena.spec import PlayerSpec
from azero.errors import InputError
from azero.game.planes import encode_stones, stones_of
from azero.game.position import Position
from azero.game.rules import Game
from azero.net.checkpoint import Checkpoint
from azero.net.evaluators import OnnxEvaluator, open_evaluator
from azero.search.analysis import Analysis, Limits
from azero.search.forest import Settings
from azero.search.neural import NeuralSearch

NET_SIMS = 400
_THREAT_NODES = 30  # for each leaf, with tactics
_CPU_BATCH, _GPU_BATCH = 8, 128  # leaves at most; the CPU's is for each thread


class NetPlayer(Player):
    def __init__(self, spec: PlayerSpec, game: Game, checkpoint: Checkpoint) -> None:
        super().__init__(spec, game)
        if game.connect != checkpoint.game.connect:
            raise InputError(
                f"{spec.who} was trained on {checkpoint.game}, {checkpoint.game.connect} in a row, "
                f"and cannot play {game}, {game.connect} in a row: choose a game with the same K"
            )
        self.tactics, self.limits = spec.option("tactics", True), spec.limits(NET_SIMS)
        self.settings = Settings(
            c=float(spec.option("c", Settings().c)),
            tactics=bool(self.tactics),
            gumbel=spec.option("search") == "gumbel",
            threat_nodes=_THREAT_NODES * self.tactics,
        )
        threads, device = spec.option("threads", 1), spec.option("device", "cpu")
        self._planes = checkpoint.shape.planes
        self._evaluator = open_evaluator(checkpoint, device, spec.option("int8", True), threads)
        batch = _CPU_BATCH * threads if isinstance(self._evaluator, OnnxEvaluator) else _GPU_BATCH
        self._search = NeuralSearch(game, self._evaluator, self._planes, self.settings, batch)
        self._search.warm_up()

    def new_game(self, seed: int) -> None:
        self._search.seed(seed)

    def judge(self, position: Position) -> tuple[dict[int, float], float]:
        """The net's prior and value, for the plain search."""
        logits = self._evaluator(encode_stones(self.game, stones_of(position)[None], self._planes))
        moves, (win, _, loss) = position.legal_moves(), softmax(logits[0, -3:])
        return dict(zip(moves, softmax(logits[0, moves]).tolist(), strict=True)), float(win - loss)

    def _choose(self, position: Position, limits: Limits) -> int:
        return self._search.search(position, limits, hurry=True)

    def _analyse(self, position: Position, limits: Limits) -> Analysis:
        return self._search.report(position, self._search.search(position, limits))


def softmax(logits: NDArray[np.float32]) -> NDArray[np.float32]:
    """Over the last axis."""
    powers = np.exp(logits - logits.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)
