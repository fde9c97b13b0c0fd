"""Measures a net while it trains: matches against fixed opponents and a rival, and puzzles."""

import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.arena.games import play_pair
from azero.arena.openings import random_openings
from azero.arena.results import MatchResult, Pair
from azero.games.board import Snapshots
from azero.games.catalog import playable
from azero.games.game import Game
from azero.games.position import Position
from azero.games.snapshots import encode, snapshots_of
from azero.games.solver import Solver, is_solvable, unfinished_positions
from azero.nets.checkpoint import Checkpoint
from azero.nets.loading import open_evaluator
from azero.players.built_in import ROLLOUT_SIMS, open_player
from azero.players.net_player import NET_SIMS, NetPlayer
from azero.players.player import Player
from azero.players.spec import PlayerSpec
from azero.runs.monitoring.heat_map import heat_map
from azero.runs.monitoring.rival import Rival
from azero.search.evaluator import Evaluator, softmax, split_outputs
from azero.support.system import allowed_cores

ELO = "strength/elo"
PAIRS = 8  # of games against each opponent
EXACT_CELLS = 9  # up to this size, every position is checked against the solver
VERDICT_PAIRS = 50


class Questions(NamedTuple):
    first: Position
    snapshots: Snapshots
    right: NDArray[np.bool_]  # [positions, actions]


class Evaluation:
    def __init__(
        self, net: Checkpoint, elo: float, opponents: list[int], check: Callable[[], None]
    ) -> None:
        """`net` is the first rival, and `elo` its rating."""
        self._game, self._check = (game := playable(net.game)), check
        self._rival = Rival(NetPlayer(_net(sims=0), game, net), elo, check)
        self._openings = random_openings(game, PAIRS, 0)
        self._opponents = {sims: _open_rollout(sims, game, check) for sims in opponents}
        self._questions = _questions(game)
        firsts = (questions.first for questions in self._questions.values())
        self._shown = [Position(game), *self._openings[:2], *firsts]

    def run(self, net: Checkpoint) -> tuple[dict[str, float], list[NDArray[np.uint8]]]:
        """The net alone, without search or tactics: its scores, and pictures of its policy."""
        evaluator, player = open_evaluator(net), NetPlayer(_net(sims=0), self._game, net)
        scores = {ELO: self._rival.rate(player) if net.progress.cycle else 0.0}
        for sims, opponent in self._opponents.items():
            pairs = []
            for seed, opening in enumerate(self._openings):
                self._check()
                pairs.append(play_pair(player, opponent, opening, seed))
            scores[f"strength/vs_rollout_{sims}"] = MatchResult(pairs).score
        for name, (_, snapshots, right) in self._questions.items():
            moves = _policy(evaluator, snapshots).argmax(1)
            scores[f"accuracy/{name}"] = float(right[np.arange(len(moves)), moves].mean())
        shown = snapshots_of(self._game, [position.moves for position in self._shown])
        pictures = map(heat_map, self._shown, _policy(evaluator, shown))
        return scores, [picture for picture in pictures if picture is not None]


def _policy(evaluator: Evaluator, snapshots: Snapshots) -> NDArray[np.float32]:
    parts = [evaluator.judge(snapshots[at : at + 64]) for at in range(0, len(snapshots), 64)]
    _, legal = encode(evaluator.game, snapshots, evaluator.game.planes(False))
    return softmax(np.where(legal, split_outputs(np.concatenate(parts))[0], -np.inf))


def verdict(net: Checkpoint, seconds: float, check: Callable[[], None]) -> MatchResult:
    """The net with search against rollout MCTS, for as many games as `seconds` allow."""
    game, deadline = playable(net.game), time.perf_counter() + seconds
    openings = iter(list(enumerate(random_openings(game, VERDICT_PAIRS, 0))))
    mine, theirs = _net(NET_SIMS), _rollout(ROLLOUT_SIMS)

    def play(_: int) -> list[Pair]:  # in threads, since the net and the searches release the GIL
        player, pairs = NetPlayer(mine, game, net), []
        opponent = _open_rollout(ROLLOUT_SIMS, game, check)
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


def objective(net: Checkpoint, game: Game, opponents: list[int]) -> float:
    """What a search for settings maximises: the net alone's mean score against rollout MCTS."""
    player, pairs = NetPlayer(_net(sims=0), game, net), []
    for sims in opponents:
        opponent = open_player(_rollout(sims), game)
        for seed, opening in enumerate(random_openings(game, VERDICT_PAIRS, 0)):
            pairs.append(play_pair(player, opponent, opening, seed))
    return MatchResult(pairs).score


def _questions(game: Game) -> dict[str, Questions]:
    """Each set of positions, with the moves that count as right."""
    asked = {
        name: [(Position(game, moves), [move]) for moves, move in puzzles]
        for name, puzzles in game.puzzles().items()
    }
    if is_solvable(game, EXACT_CELLS):
        solver = Solver(game)
        asked["optimal_moves"] = [(p, solver.optimal_moves(p)) for p in unfinished_positions(game)]
    questions = {}
    for name, pairs in asked.items():
        right = np.zeros((len(pairs), game.actions), np.bool_)
        for row, (_, moves) in zip(right, pairs, strict=True):
            row[moves] = True
        snapshots = snapshots_of(game, [position.moves for position, _ in pairs])
        questions[name] = Questions(pairs[0][0], snapshots, right)
    return questions
