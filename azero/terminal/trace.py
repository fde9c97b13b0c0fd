"""Narrates the plain search, one simulation at a time, for `azero analyze --trace`."""

import itertools
import math
import random
from collections.abc import Iterator
from typing import Any

from azero.games.position import Position
from azero.players.built_in import open_player
from azero.players.net_player import NetPlayer
from azero.players.spec import PlayerSpec
from azero.search import plain
from azero.search.analysis import signed
from azero.search.plain import Node, Score, Simulation
from azero.search.uct import Ucb1
from azero.support.errors import InputError
from azero.terminal.board import STONES, render_board
from azero.terminal.tables import outcome

DEFAULT_TOP = 3
_STEPS = ("Selection", "Expansion", "Simulation", "Backup")
_MOVES_A_LINE = 14

_UCT_RULE = """\
Rollout MCTS follows the highest Q + U, where U = {c:g} sqrt(ln N / n).
N counts the visits to a node, and n those to one of its moves. Q is the move's mean
result for the player who makes it, from -1 to +1. Untried moves come first."""
_PUCT_RULE = """\
PUCT follows the highest Q + U, where U = {c:g} P sqrt(T + 0.01) / (1 + n).
P is the net's prior for a move, n the move's visits, and T the sum of n at the node. Q is
the move's mean value for the player who makes it, from -1 to +1. An untried move takes the
node's value, less 0.2 sqrt(sum of P over the tried moves). Tactics are off."""


def check_traceable(spec: PlayerSpec) -> None:
    if spec.kind not in ("rollout", "net"):
        raise InputError(f"{spec} has no simulations to trace: use rollout or a net")
    if spec.option("tactics") or spec.option("search") == "gumbel":
        raise InputError(
            "--trace shows the textbook search: leave out tactics=on and search=gumbel"
        )


def trace(spec: PlayerSpec, position: Position, count: int, seed: int, top: int) -> Iterator[str]:
    """The lines that tell of `count` simulations, with the `top` moves behind each choice."""
    if spec.kind == "rollout":
        c, dice = spec.option("c", Ucb1().c), _Dice(seed)
        narrator = _Narrator(position, plain.uct(c), plain.random_playout(dice), top, dice)
        yield from narrator.tell(_UCT_RULE.format(c=c), count)
        return
    with open_player(spec, position.game) as player:
        assert isinstance(player, NetPlayer)
        c = player.settings.selection.c
        narrator = _Narrator(position, plain.puct(c), player.judge, top)
        yield from narrator.tell(_PUCT_RULE.format(c=c), count)


class _Dice(random.Random):
    """Remembers what it chose, which in a playout is the moves."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.chosen: list[int] = []

    def choice(self, seq: Any) -> Any:
        self.chosen.append(super().choice(seq))
        return self.chosen[-1]


class _Narrator:
    """Grows a tree and describes each step. It has `dice` if the judge is a random playout."""

    def __init__(
        self,
        position: Position,
        scorer: plain.Scorer,
        judge: plain.Judge,
        top: int,
        dice: _Dice | None = None,
    ) -> None:
        self.root, self.game = Node(position), position.game
        self._name = self.game.move_name
        self.scorer, self.judge, self.top, self.dice = scorer, judge, top, dice

    def tell(self, rule: str, count: int) -> Iterator[str]:
        start = self.root.position
        yield f"{self.game}, position {start}, {outcome(start)}\n\n{render_board(start)}\n\n{rule}"
        self._simulate()
        yield "\nFirst the root is judged, which is its first visit."
        yield from (f"  {line}" for line in self._simulation(self.root, self.root.value))
        for number in range(1, count + 1):
            done = self._simulate()
            steps = (
                self._selection(done),
                self._expansion(done.path[-1]),
                self._simulation(done.path[-1], done.value),
                self._backup(done),
            )
            yield f"\nSimulation {number}"
            for step, lines in zip(_STEPS, steps, strict=True):
                for index, line in enumerate(lines):
                    yield f"  {'' if index else step:12}{line}"
        yield from self._conclusion()

    def _simulate(self) -> Simulation:
        if self.dice:
            self.dice.chosen.clear()
        return plain.simulate(self.root, self.scorer, self.judge)

    def _selection(self, done: Simulation) -> Iterator[str]:
        for node, child, scores in zip(done.path[:-1], done.path[1:], done.scores, strict=True):
            move = child.position.moves[-1]
            # The backup has already added this simulation's visit.
            count = f"N = {node.visits - 1}" if self.dice else f"T = {node.visits - 2}"
            choice = f"{self._place(node)}, {count}: {_mover(node)} takes {self._name(move)}"
            if untried := sum(math.isinf(score.u) for score in scores.values()):
                which = (
                    f"one of {untried} untried moves" if untried > 1 else "the last untried move"
                )
                yield f"{choice}, {which}"
            else:
                yield choice
                yield from self._table(scores)

    def _table(self, scores: dict[int, Score]) -> Iterator[str]:
        yield f"  move {'' if self.dice else '     P '}    n       Q       U   Q + U"
        ranked = sorted(scores.items(), key=lambda item: -(item[1].q + item[1].u))
        for move, (q, u, visits, prior) in ranked[: self.top]:
            columns = f"{visits:5} {signed(q, 3):>7} {u:7.3f} {signed(q + u, 3):>7}"
            yield f"  {self._name(move):5}{'' if self.dice else f'{prior:6.3f} '}{columns}"

    def _expansion(self, leaf: Node) -> Iterator[str]:
        if leaf.visits == 1:
            yield f"the tree gains {self._place(leaf)}"
        else:
            yield f"none: {self._place(leaf)} ends the game, and is in the tree already"

    def _simulation(self, leaf: Node, value: float) -> Iterator[str]:
        worth = f"{signed(value, 3)} for {_mover(leaf)}, who is to move"
        if leaf.position.finished:
            yield f"the game is over, {outcome(leaf.position)}: {worth}"
        elif self.dice:
            playout = [self._name(move) for move in self.dice.chosen]
            for at in range(0, len(playout), _MOVES_A_LINE):
                heading = "" if at else "random playout:"
                yield f"{heading:16}{' '.join(playout[at : at + _MOVES_A_LINE])}"
            end = Position(self.game, (*leaf.position.moves, *self.dice.chosen))
            yield f"{outcome(end)}: {worth}"
        else:
            likeliest = sorted(leaf.priors.items(), key=lambda item: -item[1])[: self.top]
            yield f"the net's value: {worth}"
            yield "its priors: " + ", ".join(f"{self._name(m)} {p:.3f}" for m, p in likeliest)

    def _backup(self, done: Simulation) -> Iterator[str]:
        """From the leaf up, as seen by the player who made each move."""
        for node, child in reversed(list(itertools.pairwise(done.path))):
            move, visits = child.position.moves[-1], child.visits
            gain = plain.seen_from(node.position, done.path[-1].position, done.value)
            q = signed(node.q(move), 3)
            if visits > 1:
                total = plain.seen_from(node.position, child.position, child.total)
                q = f"{signed((total - gain) / (visits - 1), 3)} -> {q}"
            name = f"{_mover(node)} {self._name(move)}"
            yield f"{name:5} gets {signed(gain, 3)}: n {visits - 1} -> {visits}, Q {q}"

    def _conclusion(self) -> Iterator[str]:
        children = self.root.children.items()
        ranked = sorted(children, key=lambda item: (-item[1].visits, -self.root.q(item[0])))
        best = self._name(ranked[0][0])
        yield f"\nIf the search ended here, it would play {best}, the most visited."
        yield "  move     n       Q"
        for move, child in ranked[: self.top]:
            yield f"  {self._name(move):5}{child.visits:5} {signed(self.root.q(move), 3):>7}"

    def _place(self, node: Node) -> str:
        moves = node.position.moves[len(self.root.position.moves) :]
        return " > ".join(["root", *map(self._name, moves)])


def _mover(node: Node) -> str:
    return STONES[node.position.to_move]
