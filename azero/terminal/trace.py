"""Narrates the plain search, one simulation at a time, for `azero analyze --trace`."""

import itertools
import math
import random
import textwrap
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
from azero.study.steps import step_from, steps_of
from azero.support.errors import InputError
from azero.terminal.board import STONES, render_board
from azero.terminal.tables import board_notes, outcome

DEFAULT_TOP = 3
_STEPS = ("Selection", "Expansion", "Simulation", "Backup")
_PLAYOUT_WIDTH = 64

_UCT_RULE = """\
Rollout MCTS follows the highest Q + U, where U = {c:g} sqrt(ln N / n).
N counts the visits to a node, and n those to one of its moves. Q is the move's mean
result for the player who makes it, from -1 to +1. Untried moves come first."""
_PUCT_RULE = """\
PUCT follows the highest Q + U, where U = {c:g} P sqrt(T + 0.01) / (1 + n).
P is the net's prior for a move, n the move's visits, and T the sum of n at the node. Q is
the move's mean value for the player who makes it, from -1 to +1. An untried move takes the
node's value, less 0.2 sqrt(sum of P over the tried moves). Tactics are off."""
_CHANCE_RULE = """
Rolls are in brackets. Where chance moves, the search takes the outcome whose n lags furthest
behind its share P of the visits, and goes on until a player is to choose."""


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
    """Remembers what it drew, which in a playout is each player's move and each roll's luck."""

    getrandbits = random.Random.getrandbits  # Otherwise `choice` would call `random` too.

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.drawn: list[Any] = []

    def choice(self, seq: Any) -> Any:
        self.drawn.append(move := super().choice(seq))
        return move

    def random(self) -> float:
        self.drawn.append(luck := super().random())
        return luck

    def playout_from(self, position: Position) -> Position:
        """The end of the playout that it has just drawn."""
        for each in self.drawn:
            position = position.play(position.roll(each) if position.chances else each)
        return position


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
        self.scorer, self.judge, self.top, self.dice = scorer, judge, top, dice

    def tell(self, rule: str, count: int) -> Iterator[str]:
        start = self.root.position
        yield f"{self.game}, position {start}, {outcome(start)}\n\n{render_board(start)}"
        yield from board_notes(start)
        yield f"\n{rule}{_CHANCE_RULE * self.game.has_chance}"
        if not start.chances:
            self._simulate()
            yield "\nFirst the root is judged, which is its first visit."
            yield from (f"  {line}" for line in self._simulation(self.root, self.root.value))
        for number in range(1, count + 1):
            done = self._simulate()
            steps = (
                self._selection(done),
                self._expansion(done.path),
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
            self.dice.drawn.clear()
        return plain.simulate(self.root, self.scorer, self.judge)

    def _selection(self, done: Simulation) -> Iterator[str]:
        for node, child, scores in zip(done.path[:-1], done.path[1:], done.scores, strict=True):
            step = step_from(node.position, move := child.position.moves[-1])
            if step.chance is not None:
                lag = f"P = {step.chance:.3f}, n = {scores[move].visits} of {node.visits - 1}"
                yield f"{self._place(node)}: chance gives {_mover(node)} {step}, {lag}"
                continue
            # The backup has already added this simulation's visit.
            count = f"N = {node.visits - 1}" if self.dice else f"T = {node.visits - 2}"
            choice = f"{self._place(node)}, {count}: {_mover(node)} takes {step}"
            if untried := sum(math.isinf(score.u) for score in scores.values()):
                which = (
                    f"one of {untried} untried moves" if untried > 1 else "the last untried move"
                )
                yield f"{choice}, {which}"
            else:
                yield choice
                yield from self._table(node, scores)

    def _table(self, node: Node, scores: dict[int, Score]) -> Iterator[str]:
        ranked = sorted(scores, key=lambda move: -(scores[move].q + scores[move].u))[: self.top]
        heading, *names = _column("move", node, ranked)
        yield f"  {heading}{'' if self.dice else '     P '}    n       Q       U   Q + U"
        for name, move in zip(names, ranked, strict=True):
            q, u, visits, prior = scores[move]
            columns = f"{visits:5} {signed(q, 3):>7} {u:7.3f} {signed(q + u, 3):>7}"
            yield f"  {name}{'' if self.dice else f'{prior:6.3f} '}{columns}"

    def _expansion(self, path: list[Node]) -> Iterator[str]:
        if gained := [node for node in path[1:] if node.visits == 1]:
            yield from (f"the tree gains {self._place(node)}" for node in gained)
        else:
            yield f"none: {self._place(path[-1])} ends the game, and is in the tree already"

    def _simulation(self, leaf: Node, value: float) -> Iterator[str]:
        worth = f"{signed(value, 3)} for {_mover(leaf)}, who is to move"
        if leaf.position.finished:
            yield f"the game is over, {outcome(leaf.position)}: {worth}"
        elif self.dice:
            end, heading = self.dice.playout_from(leaf.position), "random playout: "
            yield from textwrap.wrap(
                " ".join(_names_between(leaf.position, end)),
                _PLAYOUT_WIDTH,
                initial_indent=heading,
                subsequent_indent=" " * len(heading),
                break_long_words=False,
                break_on_hyphens=False,
            )
            yield f"{outcome(end)}: {worth}"
        else:
            likeliest = sorted(leaf.priors.items(), key=lambda item: -item[1])[: self.top]
            yield f"the net's value: {worth}"
            name = leaf.position.move_name
            yield "its priors: " + ", ".join(f"{name(move)} {p:.3f}" for move, p in likeliest)

    def _backup(self, done: Simulation) -> Iterator[str]:
        """From the leaf up, as seen by the player who made each move."""
        pairs = list(itertools.pairwise(done.path))
        steps = _names_between(self.root.position, done.path[-1].position)
        width = max(3, *map(len, steps))
        for (node, child), step in zip(reversed(pairs), reversed(steps), strict=True):
            move, visits = child.position.moves[-1], child.visits
            gain = plain.seen_from(node.position, done.path[-1].position, done.value)
            q = signed(node.q(move), 3)
            if visits > 1:
                total = plain.seen_from(node.position, child.position, child.total)
                q = f"{signed((total - gain) / (visits - 1), 3)} -> {q}"
            name = f"{_mover(node)} {step:{width}}"
            yield f"{name} gets {signed(gain, 3)}: n {visits - 1} -> {visits}, Q {q}"

    def _conclusion(self) -> Iterator[str]:
        root, children = self.root, self.root.children
        ranked = sorted(children, key=lambda move: (-children[move].visits, -root.q(move)))
        if root.position.chances:
            verdict = f"the roll would be worth {signed(root.value, 3)} for {_mover(root)}"
        else:
            verdict = f"it would play {root.position.move_name(ranked[0])}, the most visited"
        yield f"\nIf the search ended here, {verdict}."
        shown = ranked[: self.top]
        heading, *names = _column("roll" if root.position.chances else "move", root, shown)
        yield f"  {heading}    n       Q"
        for name, move in zip(names, shown, strict=True):
            yield f"  {name}{children[move].visits:5} {signed(root.q(move), 3):>7}"

    def _place(self, node: Node) -> str:
        return " > ".join(["root", *_names_between(self.root.position, node.position)])


def _names_between(start: Position, end: Position) -> list[str]:
    return list(map(str, steps_of(start, end.moves[len(start.moves) :])))


def _column(heading: str, node: Node, moves: list[int]) -> list[str]:
    """The heading and the moves' names, all of one width."""
    texts = [heading, *map(node.position.move_name, moves)]
    return [text.ljust(1 + max(map(len, texts))) for text in texts]


def _mover(node: Node) -> str:
    return STONES[node.position.to_move]
