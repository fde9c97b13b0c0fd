"""Finds a game's mistakes and missed wins, for `analyze --review` and for the web board.

A search spends little on a blunder, so each move is valued by the search after it. The game is
gone through from its end, and what is learned of a position is carried back to the one before.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from azero.formats.variations import Node
from azero.games.game import COLOURS, Moves
from azero.games.position import Position
from azero.search.analysis import Analysis, Candidate, signed, without_proofs
from azero.search.plain import result

MISTAKE, MISSED_WIN = "mistake", "missed win"
MISTAKE_LOSS = 0.3  # of value, which is 15% of a win
DECIDED = 0.9  # Beyond this value, a game may be won already, by a line too long to prove.
_TRIED_MOVES = 3  # for a better one
_SHOWN_PLIES = 8  # of a better line that is not a proven win
_OPPOSITE = {"win": "loss", "draw": "draw", "loss": "win", None: None}
_ENDINGS = {1.0: "win", 0.0: "draw", -1.0: "loss"}


class Standing(NamedTuple):
    """How a position stands for the player to move, if play goes on with `line`."""

    value: float
    proof: str | None
    line: Moves = ()

    def before(self, move: int) -> "Standing":
        """For the player whose `move` led here."""
        return Standing(-self.value, _OPPOSITE[self.proof], (move, *self.line))


class Judgement(NamedTuple):
    analysis: Analysis  # of the position before the move
    played: Standing  # Its line starts with the move.
    best: Standing
    mark: str | None = None

    @property
    def comment(self) -> str:
        """It names no point, since readers count the rows in two ways."""
        side = COLOURS[self.analysis.position.to_move].title()
        if self.mark == MISSED_WIN:
            return f"Missed win: {side} could have won by force."
        best, played = (worth(standing) for standing in (self.best, self.played))
        return f"Mistake: {side}'s value falls from {best} to {played}."


def worth(standing: Standing) -> str:
    return standing.proof or signed(standing.value)


class Reviewer:
    def __init__(self, search: Callable[[Position], Analysis], rule_known: bool) -> None:
        """`search` must not depend on the searches before it."""
        self._search, self._rule_known = search, rule_known

    def review(self, end: Position) -> list[Judgement]:
        """One for each move, except White's after a foul."""
        judgements, after = [], None
        for ply in reversed(range(len(end.moves))):
            position = Position(end.game, end.moves[:ply])
            if not position.finished:
                judgements.append(self.judge(position, end.moves[ply], after))
            after = None if position.finished else judgements[-1].best
        return judgements[::-1]

    def judge(self, position: Position, move: int, after: Standing | None) -> Judgement:
        """`after` is the `best` of the next move's judgement, if there is one."""
        analysis = self.analyse(position)
        played = (after or self.standing(position.play(move))).before(move)
        own = standing_in(analysis)
        if any(each.move == move and each.proof == "win" for each in analysis.moves):
            played = played._replace(value=1.0, proof="win")
        if played.proof == "win":
            if own.proof != "win":
                analysis = _won_by(analysis, played.line)
            return Judgement(analysis, played, standing_in(analysis))
        if own.proof == "win":
            missed = played.value < DECIDED
            return Judgement(analysis, played, own, MISSED_WIN if missed else None)
        if not _is_much_worse(played, own):
            return Judgement(analysis, played, own)
        # The search may only have been too hopeful. So other moves must pass the same test.
        others = [
            each.move for each in analysis.moves if each.move != move and each.proof != "loss"
        ]
        tried = [played]
        for other in others[:_TRIED_MOVES]:
            tried.append(better := self.standing(position.play(other)).before(other))
            if _is_much_worse(played, better):
                if better.proof == "win":
                    return Judgement(_won_by(analysis, better.line), played, better, MISSED_WIN)
                shown = Standing(better.value, own.proof, better.line[:_SHOWN_PLIES])
                return Judgement(analysis, played, shown, MISTAKE)
        best = max(tried, key=lambda each: (each.value, each.proof != "loss"))
        return Judgement(analysis, played, best._replace(proof=own.proof))

    def analyse(self, position: Position) -> Analysis:
        analysis = self._search(position)
        return analysis if self._rule_known else without_proofs(analysis)

    def standing(self, position: Position) -> Standing:
        if not position.finished:
            return standing_in(self.analyse(position))
        value = result(position)
        return Standing(value, _ENDINGS[value] if self._rule_known else None)


def standing_in(analysis: Analysis) -> Standing:
    return Standing(analysis.move_value, analysis.proof, analysis.line or (analysis.move,))


def annotate(root: Node, judgements: list[Judgement]) -> None:
    """Mark each bad move, and add the better line beside it."""
    for judgement in judgements:
        if judgement.mark:
            before = root.reach(judgement.analysis.position.moves)
            bad = before.reach(judgement.played.line[:1])
            bad.bad = True
            bad.remark(judgement.comment)
            before.reach(judgement.best.line)


def _is_much_worse(played: Standing, other: Standing) -> bool:
    gives_up_hope = played.proof == "loss" and other.value > -DECIDED
    return gives_up_hope or other.value - played.value >= MISTAKE_LOSS


def _won_by(analysis: Analysis, line: Moves) -> Analysis:
    """With a win that was only proven after its first move."""
    move = line[0]
    found = next(
        (each for each in analysis.moves if each.move == move), Candidate(move, None, 0, 1)
    )
    others = (each for each in analysis.moves if each.move != move)
    return replace(
        analysis,
        move=move,
        value=1.0,
        wdl=analysis.wdl and (1.0, 0.0, 0.0),
        proof="win",
        moves=(replace(found, value=1.0, proof="win"), *others),
        line=line,
    )
