"""Turns the top of either search's tree into an `Analysis`."""

from dataclasses import replace
from functools import partial

from azero.games.position import Position
from azero.search.analysis import Candidate, Children, Variation

_ROOT = 0  # in both trees
_BREADTH = (5, 3, 0)  # by depth: how many of the moves listed there show their replies
_REPLIES = 4
_LONGEST_LINE = 20
_PROOF_RANK = {"win": 1, "draw": 0, None: 0, "loss": -1}


def summarise(
    children: Children, position: Position, chosen: int, proof: str | None
) -> tuple[tuple[Candidate, ...], tuple[int, ...]]:
    """The root's moves with `chosen` first, and the best line: to the game's end, if proven."""
    longest = position.game.max_plies if proof else _LONGEST_LINE
    ranked = partial(_ranked, children, chosen)

    def describe(node: int, depth: int) -> tuple[Candidate, ...]:
        return tuple(
            replace(move, replies=describe(child, depth + 1))
            if child is not None and place < _BREADTH[depth]
            else move
            for place, (move, child) in enumerate(ranked(node)[: _REPLIES if depth else None])
        )

    line = _line_from(children, *ranked(_ROOT)[0], longest, bool(proof))
    return describe(_ROOT, 0), played_out(position, line, proof)


def played_out(position: Position, line: tuple[int, ...], proof: str | None) -> tuple[int, ...]:
    """A tree's line, with the rest of its proof if only tactics saw that."""
    theory = position.game.theory
    return theory.play_out(position.moves, line, proof) if theory and proof else line


def variations(children: Children, chosen: int, count: int) -> list[Variation]:
    """The best few, with `chosen` first. It is quick, since it only follows the tree."""
    return [
        Variation(
            _line_from(children, move, node, _LONGEST_LINE, bool(move.proof)),
            move.visits,
            move.value,
            move.proof,
        )
        for move, node in _ranked(children, chosen, _ROOT)[:count]
    ]


def _ranked(
    children: Children, chosen: int | None, node: int
) -> list[tuple[Candidate, int | None]]:
    def rank(move: Candidate) -> tuple[float, ...]:
        first = node == _ROOT and move.move == chosen
        return first, _PROOF_RANK[move.proof], move.visits, move.value or 0, move.prior or 0

    moves = [pair for pair in children(node) if node == _ROOT or pair[0].visits]
    return sorted(moves, key=lambda pair: rank(pair[0]), reverse=True)


def _line_from(
    children: Children, first: Candidate, node: int | None, longest: int, proven: bool
) -> tuple[int, ...]:
    line = [first.move]
    while node is not None and len(line) < longest and (moves := _ranked(children, None, node)):
        best, node = moves[0]
        if proven and not best.proof:  # tactics proved the rest, and the tree only guessed
            break
        line.append(best.move)
    return tuple(line)
