"""Fixed tests of a net, the same at every sitting, that answer "is it learning?"."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from azero.arena.match import play_pair
from azero.arena.openings import random_openings
from azero.arena.results import MatchResult, Pair
from azero.game.planes import THREAT_PLANES, encode_stones, stones_of
from azero.game.position import Position
from azero.game.rules import Game
from azero.game.solver import Solver, unfinished_positions
from azero.nets.checkpoint import Checkpoint
from azero.nets.evaluators import open_evaluator
from azero.players.built_in import ROLLOUT_SIMS, open_player
from azero.players.net_player import NET_SIMS, NetPlayer, softmax
from azero.players.player import Player
from azero.players.spec import PlayerSpec
from azero.search.evaluator import Evaluator
from azero.system import allowed_cores
from azero.training.heat_map import heat_map
from azero.training.openings import clustered_orders

PAIRS = 8  # of games against each opponent
PUZZLE_GAMES = 100
EXACT_CELLS = 9  # up to this size, every position is checked against the solver
VERDICT_PAIRS = 50

# Positions [count, cells], and for each the moves that count as right [count, cells].
Questions = tuple[NDArray[np.int8], NDArray[np.bool_]]


class Exam:
    def __init__(self, net: Checkpoint, opponents: list[int], check: Callable[[], None]) -> None:
        self._game, self._check = (game := net.game), check
        NetPlayer(_net(sims=0), game, net)  # compiles its search now, off the run's clock
        self._openings = random_openings(game, PAIRS, 0)
        self._opponents = {sims: _open_rollout(sims, game, check) for sims in opponents}
        self._questions = _puzzles(game)
        if game.cells <= EXACT_CELLS:
            self._questions["optimal_moves"] = _all_positions(game)
        shown = [Position(game), *self._openings[:2]]
        self._shown = np.stack(
            [*map(stones_of, shown), *(q[0][0] for q in self._questions.values())]
        )

    def sit(self, net: Checkpoint) -> tuple[dict[str, float], list[NDArray[np.uint8]]]:
        """The net alone, without search or tactics: its scores, and pictures of its policy."""
        scores, evaluator = {}, open_evaluator(net)
        player = NetPlayer(_net(sims=0), self._game, net)
        for sims, opponent in self._opponents.items():
            pairs = []
            for seed, opening in enumerate(self._openings):
                self._check()
                pairs.append(play_pair(player, opponent, opening, seed))
            scores[f"strength/vs_rollout_{sims}"] = MatchResult(pairs).score
        for name, (stones, right) in self._questions.items():
            moves = _policy(evaluator, stones).argmax(1)
            scores[f"accuracy/{name}"] = float(right[np.arange(len(moves)), moves].mean())
        shown = zip(self._shown, _policy(evaluator, self._shown), strict=True)
        return scores, [heat_map(self._game, stones, policy) for stones, policy in shown]


def _policy(evaluator: Evaluator, stones: NDArray[np.int8]) -> NDArray[np.float32]:
    parts = [evaluator.judge(stones[at : at + 64]) for at in range(0, len(stones), 64)]
    return softmax(np.where(stones == 0, np.concatenate(parts)[:, :-3], -np.inf))


def verdict(net: Checkpoint, seconds: float, check: Callable[[], None]) -> MatchResult:
    """The net with search against rollout MCTS, for as many games as `seconds` allow."""
    deadline = time.perf_counter() + seconds
    openings = iter(list(enumerate(random_openings(net.game, VERDICT_PAIRS, 0))))
    mine, theirs = _net(NET_SIMS), _rollout(ROLLOUT_SIMS)

    def play(_: int) -> list[Pair]:  # in threads, since the net and the searches release the GIL
        player, pairs = NetPlayer(mine, net.game, net), []
        opponent = _open_rollout(ROLLOUT_SIMS, net.game, check)
        for seed, opening in openings:
            check()
            pairs.append(play_pair(player, opponent, opening, seed))
            if time.perf_counter() > deadline:
                break
        return pairs

    cores = min(allowed_cores(), 8)
    with ThreadPoolExecutor(cores) as threads:
        pairs = [pair for played in threads.map(play, range(cores)) for pair in played]
    return MatchResult(pairs, str(mine), str(theirs))


def _net(sims: int) -> PlayerSpec:
    return PlayerSpec("net", "net", {"sims": str(sims), "tactics": "off"})


def _rollout(sims: int) -> PlayerSpec:
    return PlayerSpec("rollout", "rollout", {"sims": str(sims)})


def _open_rollout(sims: int, game: Game, check: Callable[[], None]) -> Player:
    """It calls `check` as it searches, since one move can take minutes."""

    def stop() -> bool:
        check()
        return False

    player = open_player(_rollout(sims), game)
    player.limits = replace(player.limits, stop=stop)
    return player


def objective(net: Checkpoint, opponents: list[int]) -> float:
    """What a search for settings maximises: the net alone's mean score against rollout MCTS."""
    player, pairs = NetPlayer(_net(sims=0), net.game, net), []
    for sims in opponents:
        opponent = open_player(_rollout(sims), net.game)
        for seed, opening in enumerate(random_openings(net.game, VERDICT_PAIRS, 0)):
            pairs.append(play_pair(player, opponent, opening, seed))
    return MatchResult(pairs).score


def _puzzles(game: Game) -> dict[str, Questions]:
    """From the ends of random games: positions with just one move that wins, or that saves."""
    positions = []
    for order in clustered_orders(game, PUZZLE_GAMES, 2.0, np.random.default_rng(0)).tolist():
        length = next(
            n for n in range(1, game.cells + 1) if Position(game, tuple(order[:n])).finished
        )
        positions += [Position(game, tuple(order[: length - back])) for back in (1, 2)]
    stones = np.stack([stones_of(position) for position in positions])
    planes = encode_stones(game, stones, THREAT_PLANES).reshape(len(stones), game.cells, -1)
    mine, theirs = planes[..., 1] > 0, planes[..., 1 + THREAT_PLANES // 2] > 0  # makes a five
    wins, saves = mine.sum(1) == 1, (theirs.sum(1) == 1) & ~mine.any(1)
    kinds = {
        "winning_move": (stones[wins], mine[wins]),
        "saving_move": (stones[saves], theirs[saves]),
    }
    return {name: questions for name, questions in kinds.items() if len(questions[0])}


def _all_positions(game: Game) -> Questions:
    solver, positions = Solver(game), unfinished_positions(game)
    right = np.zeros((len(positions), game.cells), np.bool_)
    for row, position in zip(right, positions, strict=True):
        row[solver.optimal_moves(position)] = True
    return np.stack([stones_of(position) for position in positions]), right
