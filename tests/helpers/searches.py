"""Every search behind one call, stand-ins for the net, and a way into the compiled tactics."""

from functools import cache

import numpy as np
from boards import encode_stones, stones_of

from azero.games.board import load
from azero.games.gomoku.board import new_boards
from azero.games.gomoku.rules import THREAT_PLANES
from azero.games.gomoku.tactics import survey as tactics
from azero.games.gomoku.tactics.fours import new_workspace
from azero.nets.loading import open_evaluator
from azero.nets.shape import Shape
from azero.search.analysis import Limits
from azero.search.batched import BatchedEvaluator
from azero.search.forest import Settings
from azero.search.neural import NeuralSearch
from azero.search.puct import Puct
from azero.search.rollout import RolloutSearch
from azero.search.uct import Ucb1

C = 1.25
TEXTBOOK = ("rollout", "puct", "gumbel")
WITH_TACTICS = ("rollout+tactics", "puct+tactics", "gumbel+tactics", "puct+threats")
SEARCHES = TEXTBOOK + WITH_TACTICS
NEURAL = tuple(name for name in SEARCHES if not name.startswith("rollout"))


def flat_net(planes):
    """Every move and every result is as likely as any other."""
    return np.zeros((len(planes), planes[0, ..., 0].size + 3), np.float32)


def hashed_net(planes):
    """Arbitrary logits from -2 to 2, in integer arithmetic: the same on every machine."""
    own, other = (planes[..., at].reshape(len(planes), -1) for at in (0, planes.shape[-1] // 2))
    cells = np.arange(1, own.shape[1] + 4)
    key = (own + 2 * other).astype(np.int64) @ (cells[:-3] ** 3 % 1009) % 65521
    mixed = (key[:, None] + 7919 * cells) ** 2 % 1_000_003 * 48271 % 65537
    return (mixed / 16384 - 2).astype(np.float32)


def judge_with(net):
    """A net as the plain search takes it."""

    def softmax(logits):
        powers = np.exp(logits.astype(float))
        return (powers / powers.sum()).tolist()

    def judge(position):
        logits = net(encode_stones(position.game, stones_of(position)[None], THREAT_PLANES))[0]
        moves, (win, _, loss) = position.legal_moves(), softmax(logits[-3:])
        return dict(zip(moves, softmax(logits[moves]), strict=True)), win - loss

    return judge


def new_search(name, game, net=hashed_net, batch=1, noise=0.0):
    """Every constant is spelled out, so that tuning a default changes no test."""
    use_tactics, gumbel = "+" in name, name.startswith("gumbel")
    if name.startswith("rollout"):
        return RolloutSearch(game, Ucb1(1.4), use_tactics)
    settings = Settings(Puct(C), use_tactics, gumbel, 0.1, noise, 30 * ("threats" in name))
    return NeuralSearch(BatchedEvaluator(game, net, THREAT_PLANES, batch), settings)


def cheap_search(game, threads=1, **changes):
    """With an untrained line net, whose policy is made sharp enough for the tree to grow deep."""
    from small_nets import random_checkpoint

    net = random_checkpoint(game, Shape(1, 8, True, "lines"))
    net.weights["policy.weight"] *= 60
    settings = Settings(Puct(C, 0.5, 0.1), True, False, 0.1, 0.0, 30, 0.25, 1.0, 0.4, 1.0)
    settings = settings._replace(transpositions=True, logit_gap=5.0)
    return NeuralSearch(open_evaluator(net), settings._replace(**changes), threads)


def analyse(search, position, sims, seed=0, memory=16 << 20):
    """With `seed=None`, the search goes on from its state: tree, cache and random numbers."""
    if seed is not None:
        search.seed(seed)
    return search.report(position, search.search(position, Limits(sims=sims, memory=memory)))


def visits(analysis):
    return {move.move: move.visits for move in analysis.moves if move.visits}


def survey(position, effort=tactics.AT_ROOT):
    """The proof, and the moves listed with it."""
    empty, work, moves = _room(position.game)
    load(position.moves, empty, work.boards[0])
    proof, count = tactics.survey(work, effort, moves)
    return proof, moves[:count].tolist()


@cache
def _room(game):
    return new_boards(game, 1)[0], new_workspace(game), np.zeros(game.cells + 1, np.int16)
