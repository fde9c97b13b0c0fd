"""Both searches in plain Python. Start here: the compiled ones are tested against this file.

Each simulation has four steps: selection, expansion, simulation and backup. Rollout MCTS and
AlphaZero's search differ only in how they score a move and how they value a leaf. Every value lies
in [-1, 1], for the player to move at that node. What is good for one is as bad for the other.

Where chance moves, as when a die is rolled, simulations visit each outcome as often as it occurs.
So the mean of their values is the expectation.
"""

import math
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

from azero.games.game import COLOURS
from azero.games.position import Position

FPU_REDUCTION = 0.2  # first-play urgency, as in KataGo: see `untried_value`

# From a position to a prior for each legal move, and a value.
Judge = Callable[[Position], tuple[dict[int, float], float]]


@dataclass
class Node:
    position: Position
    priors: dict[int, float] = field(default_factory=dict)  # empty until judged, or if finished
    children: dict[int, "Node"] = field(default_factory=dict)
    visits: int = 0
    total: float = 0.0

    def __post_init__(self) -> None:
        """Chance needs no judge. Its priors are the probabilities, and selection goes on."""
        self.priors = self.position.chances or self.priors

    @property
    def value(self) -> float:
        return self.total / self.visits

    def q(self, move: int) -> float:
        """The value of a move that has been tried, for the player who makes it."""
        child = self.children[move]
        return seen_from(self.position, child.position, child.value)


class Score(NamedTuple):
    """Why a move is attractive: it has done well (Q), or too little is known of it (U)."""

    q: float
    u: float
    visits: int
    prior: float


Scorer = Callable[[Node], dict[int, Score]]


class Simulation(NamedTuple):
    """What one simulation did, for `azero analyze --trace`."""

    path: list[Node]  # from the root to the leaf
    scores: list[dict[int, Score]]  # behind each move along the path
    value: float  # of the leaf


def seen_from(position: Position, later: Position, value: float) -> float:
    """A `later` position's value, for the player to move in `position`."""
    return value if later.to_move == position.to_move else -value


def uct(c: float) -> Scorer:
    """Q + c sqrt(ln N / n). An untried move comes before any other."""

    def score(node: Node) -> dict[int, Score]:
        scores = {move: Score(0, math.inf, 0, prior) for move, prior in node.priors.items()}
        for move, child in node.children.items():
            u = c * math.sqrt(math.log(node.visits) / child.visits)
            scores[move] = Score(node.q(move), u, child.visits, node.priors[move])
        return scores

    return score


def puct(c: float) -> Scorer:
    """Q + c P sqrt(N) / (1 + n)."""

    def score(node: Node) -> dict[int, Score]:
        weight = c * math.sqrt(node.visits - 1 + 0.01)  # above 0, so the prior decides at first
        untried = untried_value(node)
        scores = {move: Score(untried, weight * p, 0, p) for move, p in node.priors.items()}
        for move, child in node.children.items():
            prior = node.priors[move]
            u = weight * prior / (1 + child.visits)
            scores[move] = Score(node.q(move), u, child.visits, prior)
        return scores

    return score


def untried_value(node: Node) -> float:
    """With a net, an untried move is assumed a little worse than its parent."""
    explored = sum(node.priors[move] for move in node.children)
    return node.value - FPU_REDUCTION * math.sqrt(explored)


def luck(node: Node) -> dict[int, Score]:
    """For the outcomes of chance: U is how far each one's visits lag behind its share of them."""
    visits = {move: child.visits for move, child in node.children.items()}
    return {
        move: Score(0, p * (node.visits + 1) - visits.get(move, 0), visits.get(move, 0), p)
        for move, p in node.priors.items()
    }


def random_playout(rng: random.Random) -> Judge:
    """Rollout MCTS has no net: all moves look alike, and one random game gives the value."""

    def judge(position: Position) -> tuple[dict[int, float], float]:
        end = playout(position, rng, lambda now: rng.choice(now.legal_moves()))
        return equal_priors(position, rng), seen_from(position, end, result(end))

    return judge


def playout(position: Position, rng: random.Random, choose: Callable[[Position], int]) -> Position:
    """The end of a game in which both players `choose` their moves."""
    while not position.finished:
        position = position.play(
            position.roll(rng.random()) if position.chances else choose(position)
        )
    return position


def equal_priors(position: Position, rng: random.Random) -> dict[int, float]:
    moves = position.legal_moves()
    rng.shuffle(moves)  # untried moves tie, and are taken in this order
    return dict.fromkeys(moves, 1 / len(moves))


def result(finished: Position) -> float:
    """For the player who would move next."""
    if finished.winner == "draw":
        return 0.0
    return 1.0 if finished.winner == COLOURS[finished.to_move] else -1.0


def selection(root: Node, scorer: Scorer) -> tuple[list[Node], list[dict[int, Score]]]:
    """Follow the highest Q + U until that leaves the tree, or the game ends."""
    path, reasons = [root], []
    while (node := path[-1]).priors:
        reasons.append(scores := luck(node) if node.position.chances else scorer(node))
        move = max(scores, key=lambda move: scores[move].q + scores[move].u)
        path.append(node.children.get(move) or expansion(node, move))
    return path, reasons


def expansion(node: Node, move: int) -> Node:
    """The tree grows by one node."""
    node.children[move] = Node(node.position.play(move))
    return node.children[move]


def simulation(leaf: Node, judge: Judge) -> float:
    """Estimate the leaf's value: by the rules if the game is over, else by playout or net."""
    if leaf.position.finished:
        return result(leaf.position)
    leaf.priors, value = judge(leaf.position)
    return value


def backup(path: list[Node], value: float) -> None:
    """Tell every node on the path the leaf's value."""
    for node in path:
        node.visits += 1
        node.total += seen_from(node.position, path[-1].position, value)


def simulate(root: Node, scorer: Scorer, judge: Judge) -> Simulation:
    path, scores = selection(root, scorer)
    value = simulation(path[-1], judge)
    backup(path, value)
    return Simulation(path, scores, value)


def search(position: Position, sims: int, scorer: Scorer, judge: Judge) -> Node:
    """The root after `sims` simulations below it. Its most visited child is the move to play."""
    root = Node(position)
    for _ in range(sims if position.chances else 1 + sims):  # the first only judges the root
        simulate(root, scorer, judge)
    return root
