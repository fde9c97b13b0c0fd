"""Measures a net while it trains: matches against rollout MCTS, and puzzles."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from azero.arena.games import Dice
from azero.arena.ladder import EXACT_CELLS
from azero.arena.openings import random_openings
from azero.arena.results import MatchResult, Pair
from azero.games.board import Snapshots
from azero.games.game import Game
from azero.games.position import Position
from azero.games.snapshots import snapshots_of
from azero.games.solver import Solver, is_solvable, unfinished_positions
from azero.nets.checkpoint import Checkpoint
from azero.nets.loading import open_evaluator
from azero.runs.monitoring.matches import Check, move_logits, open_net, open_rollout, play_match
from azero.runs.monitoring.pictures import heat_map
from azero.search.evaluator import softmax

PAIRS = 8  # of games against each opponent
ROLLOUT_PAIRS = 50  # in a match at the end of a run


class Questions(NamedTuple):
    first: Position
    snapshots: Snapshots
    right: NDArray[np.bool_]  # [positions, actions]


class Evaluation:
    def __init__(self, game: Game, opponents: list[int], check: Check) -> None:
        self._game, self._check = game, check
        self._openings = random_openings(game, PAIRS, 0)
        self._opponents = {sims: open_rollout(sims, game, check) for sims in opponents}
        self._questions = _questions(game)
        firsts = (questions.first for questions in self._questions.values())
        starts = map(Dice(0).rolled, [Position(game), *self._openings[:2]])
        self._shown = [*(start for start in starts if not start.finished), *firsts]

    def run(self, net: Checkpoint) -> tuple[dict[str, float], list[NDArray[np.uint8]]]:
        """The net alone, without search or tactics: its scores, and pictures of its policy."""
        evaluator, player = open_evaluator(net), open_net(net, self._game, sims=0)
        scores = {}
        for sims, opponent in self._opponents.items():
            match = play_match([(player, opponent)], self._openings, self._check)
            scores[f"strength/vs_rollout_{sims}"] = match.score
        for name, (_, snapshots, right) in self._questions.items():
            moves = move_logits(evaluator, snapshots).argmax(1)
            scores[f"accuracy/{name}"] = float(right[np.arange(len(moves)), moves].mean())
        shown = snapshots_of(self._game, [position.moves for position in self._shown])
        pictures = map(heat_map, self._shown, softmax(move_logits(evaluator, shown)))
        return scores, [picture for picture in pictures if picture is not None]


def objective(net: Checkpoint, game: Game, opponents: list[int]) -> float:
    """What a search for settings maximises: the net alone's mean score against rollout MCTS."""
    player, pairs = open_net(net, game, sims=0), list[Pair]()
    openings = random_openings(game, ROLLOUT_PAIRS, 0)
    for sims in opponents:
        opponent = open_rollout(sims, game, lambda: None)
        pairs += play_match([(player, opponent)], openings, lambda: None).pairs
    return MatchResult(pairs).score


def _questions(game: Game) -> dict[str, Questions]:
    """Each set of positions, with the moves that count as right."""
    asked = {
        name: [(Position(game, moves), [move]) for moves, move in puzzles]
        for name, puzzles in (game.theory.puzzles() if game.theory else {}).items()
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
