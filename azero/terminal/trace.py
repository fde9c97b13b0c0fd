"""Narrates the plain search, one simulation at a time, for `azero analyze --trace`."""

import itertools
import math
import random
import textwrap
from collections.abc import Iterator

from tabulate import tabulate

from azero.games.position import Position
from azero.players.built_in import open_player
from azero.players.levels import searcher_for
from azero.players.net_player import NetPlayer
from azero.players.searching import SearchingPlayer
from azero.players.spec import PlayerSpec
from azero.search import plain
from azero.search.own.hooks import seeded
from azero.search.own.with_plain import PlainScore, plain_move
from azero.search.plain import Node, Score, Simulation
from azero.study.steps import step_from, steps_of
from azero.support.errors import InputError
from azero.support.text import printable, signed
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
_OWN_RULE = """\
The search follows the highest score({names}), as {file} defines it.
Values are for the player who makes the move, from -1 to +1. An untried move has n = 0."""
_CHANCE_RULE = """
Rolls are in brackets. Where chance moves, the search takes the outcome whose n lags furthest
behind its share P of the visits, and goes on until a player is to choose."""


def check_traceable(spec: PlayerSpec) -> None:
    if not spec.searches:
        raise InputError(f"{spec} has no simulations to trace: use rollout or a net")
    if spec.option("tactics") or spec.option("tuned") or spec.option("search") == "gumbel":
        raise InputError(
            "--trace shows the textbook search: leave out tactics=on, tuned=on and search=gumbel"
        )


def trace(spec: PlayerSpec, position: Position, count: int, seed: int, top: int) -> Iterator[str]:
    """The lines that tell of `count` simulations, with the `top` moves behind each choice."""
    with open_player(searcher_for(spec), position.game) as player, seeded(seed):
        assert isinstance(player, SearchingPlayer)
        yield from _Narrator(position, player, seed, top).tell(count)


class _Judge:
    """Values a leaf as the player would, and remembers where its last playout ended."""

    def __init__(self, player: SearchingPlayer, seed: int) -> None:
        self.net, self._rng = player if isinstance(player, NetPlayer) else None, random.Random(seed)
        self.plays_out = not self.net or self.net.settings.value_by_playout
        self.own = player.hooks.definition if player.hooks.has_rollout_move else None
        self.end: Position | None = None

    def __call__(self, position: Position) -> tuple[dict[int, float], float]:
        priors, value = self.net.judge(position) if self.net else ({}, 0.0)
        if self.plays_out:
            self.end = plain.playout(position, self._rng, self._choose)
            value = plain.seen_from(position, self.end, plain.result(self.end))
        if not self.net or self.net.settings.uniform_policy:
            priors = plain.equal_priors(position, self._rng)
        return priors, value

    def _choose(self, position: Position) -> int:
        if self.own:
            return plain_move(self.own, position)
        return self._rng.choice(position.legal_moves())


class _Narrator:
    """Grows a tree and describes each step."""

    def __init__(self, position: Position, player: SearchingPlayer, seed: int, top: int) -> None:
        self.root, self.game, self.top = Node(position), position.game, top
        self.judge, c, own = _Judge(player, seed), player.c, player.hooks.definition
        self.has_a_net = bool(self.judge.net)
        self.scorer = plain.puct(c) if self.has_a_net else plain.uct(c)
        self.rule = (_PUCT_RULE if self.has_a_net else _UCT_RULE).format(c=c)
        if own and own.score:
            self.scorer = PlainScore(own, c, self.has_a_net)
            self.rule = _OWN_RULE.format(file=printable(own.code.path), names=", ".join(own.wanted))

    def tell(self, count: int) -> Iterator[str]:
        start = self.root.position
        yield f"{self.game}, position {start}, {outcome(start)}\n\n{render_board(start)}"
        yield from board_notes(start)
        yield f"\n{self.rule}{_CHANCE_RULE * self.game.has_chance}"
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
        self.judge.end = None
        done = plain.simulate(self.root, self.scorer, self.judge)
        if isinstance(self.scorer, PlainScore):
            self.scorer.learn(done, self.judge.end or done.path[-1].position)
        return done

    def _selection(self, done: Simulation) -> Iterator[str]:
        for node, child, scores in zip(done.path[:-1], done.path[1:], done.scores, strict=True):
            step = step_from(node.position, move := child.position.moves[-1])
            if step.chance is not None:
                lag = f"P = {step.chance:.3f}, n = {scores[move].visits} of {node.visits - 1}"
                yield f"{self._place(node)}: chance gives {_mover(node)} {step}, {lag}"
                continue
            # The backup has already added this simulation's visit.
            if isinstance(self.scorer, PlainScore):
                yield f"{self._place(node)}: {_mover(node)} takes {step}"
                yield from self._own_table(node, scores, self.scorer)
                continue
            count = f"T = {node.visits - 2}" if self.has_a_net else f"N = {node.visits - 1}"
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
        yield f"  {heading}{'     P ' * self.has_a_net}    n       Q       U   Q + U"
        for name, move in zip(names, ranked, strict=True):
            q, u, visits, prior = scores[move]
            columns = f"{visits:5} {signed(q, 3):>7} {u:7.3f} {signed(q + u, 3):>7}"
            yield f"  {name}{f'{prior:6.3f} ' * self.has_a_net}{columns}"

    def _own_table(self, node: Node, scores: dict[int, Score], own: PlainScore) -> Iterator[str]:
        """What the user's `score` was given for each move, and what it returned."""
        rows = [
            [node.position.move_name(move), *map(_figure, own.given(node, move)), _figure(score.q)]
            for move, score in sorted(scores.items(), key=lambda item: -item[1].q)[: self.top]
        ]
        columns = ["move", *own.wanted, "score"]
        sides = ["left"] + ["right"] * (len(columns) - 1)
        table = tabulate([columns, *rows], tablefmt="plain", colalign=sides, disable_numparse=True)
        return (f"  {line}" for line in table.splitlines())

    def _expansion(self, path: list[Node]) -> Iterator[str]:
        if gained := [node for node in path[1:] if node.visits == 1]:
            yield from (f"the tree gains {self._place(node)}" for node in gained)
        else:
            yield f"none: {self._place(path[-1])} ends the game, and is in the tree already"

    def _simulation(self, leaf: Node, value: float) -> Iterator[str]:
        worth = f"{signed(value, 3)} for {_mover(leaf)}, who is to move"
        if leaf.position.finished:
            yield f"the game is over, {outcome(leaf.position)}: {worth}"
            return
        if end := self.judge.end:
            heading = "rollout_move's playout: " if self.judge.own else "random playout: "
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
            yield f"the net's value: {worth}"
        if self.has_a_net:
            likeliest = sorted(leaf.priors.items(), key=lambda item: -item[1])[: self.top]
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


def _figure(number: float) -> str:
    return str(number) if isinstance(number, int) else f"{number + 0.0:.3f}"


def _names_between(start: Position, end: Position) -> list[str]:
    return list(map(str, steps_of(start, end.moves[len(start.moves) :])))


def _column(heading: str, node: Node, moves: list[int]) -> list[str]:
    """The heading and the moves' names, all of one width."""
    texts = [heading, *map(node.position.move_name, moves)]
    return [text.ljust(1 + max(map(len, texts))) for text in texts]


def _mover(node: Node) -> str:
    return STONES[node.position.to_move]
