"""Finds a game's mistakes and missed wins, for `analyze --review` and for the web board.

A search spends little on a blunder, so each move is valued by the search after it. The game is
gone through from its end, and what is learned of a position is carried back to the one before.
Where a move looks bad, the position and each better move are searched again, far more deeply. If
the better moves fail too, the game was lost earlier, and the move before comes under suspicion.

Nothing is carried back over a roll. A move that leads to one is worth the expectation, so its
judgement does not depend on what was then rolled.
"""

import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from azero.formats.variations import MISSED_WIN, MISTAKE, Node, Review
from azero.games.game import COLOURS, Moves
from azero.games.position import Position
from azero.players.spec import MAX_SIMS
from azero.search.analysis import Analysis, Candidate, Limits, without_proofs
from azero.search.plain import result
from azero.support.errors import InputError
from azero.support.text import signed

MISTAKE_LOSS = 0.3  # of value, which is 15% of a win
SMALL_LOSS = 0.05  # is enough for the worst moves of a game that slipped away: see `worst_moves`
DECIDED = 0.9  # Beyond this value, a game may be won already, by a line too long to prove.
HOPELESS = 0.98  # Beyond this one, it is as good as proven.
DEEPER = 16  # times the budget, for a closer look
_LOSING = -0.5
_WORST_MOVES = 5
_TRIED_MOVES = 3  # for a better one
_SHOWN_PLIES = 8  # of a better line that is not a proven win
_OPPOSITE = {"win": "loss", "draw": "draw", "loss": "win", None: None}
_ENDINGS = {1.0: "win", 0.0: "draw", -1.0: "loss"}

Search = Callable[[Position, int], Analysis]  # from a position, and a multiple of the usual budget


def multiplied(limits: Limits, effort: int) -> Limits:
    sims, seconds = limits.sims, limits.seconds
    return replace(
        limits, sims=sims and min(sims * effort, MAX_SIMS), seconds=seconds and seconds * effort
    )


class Standing(NamedTuple):
    """How a position stands for the player to move, if play goes on with `line`."""

    value: float
    proof: str | None
    line: Moves = ()
    is_known: bool = True  # Otherwise the player gave only a move, and `value` means nothing.

    def before(self, position: Position, move: int) -> "Standing":
        """For the player whose `move` led here from `position`."""
        if position.play(move).to_move == position.to_move:
            return self._replace(line=(move, *self.line))
        return Standing(-self.value, _OPPOSITE[self.proof], (move, *self.line), self.is_known)


_UNKNOWN = Standing(0.0, None, is_known=False)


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
    return standing.proof or (signed(standing.value) if standing.is_known else "-")


def has_values(analysis: Analysis) -> bool:
    """A user's file, an engine and `random` give a move, and do not say what it is worth."""
    valued_moves = any(each.value is not None for each in analysis.moves)
    return bool(valued_moves or analysis.value or analysis.wdl or analysis.proof)


class Reviewer:
    def __init__(self, search: Search, rule_known: bool) -> None:
        """`search` must not depend on the searches before it.

        Unless the rule is known, it is also asked about positions under other rules.
        """
        self._search, self._rule_known = search, rule_known

    def review(self, end: Position, first: int = 0) -> list[Judgement]:
        """One for each move from the ply `first` on, except rolls, and White's after a foul."""
        judgements: dict[int, Judgement] = {}
        for ply in reversed(range(first, len(end.moves))):
            position, later = Position(end.game, end.moves[:ply]), judgements.get(ply + 1)
            if not (position.finished or position.chances):
                judgements[ply] = self.judge(position, end.moves[ply], later and later.best)
        values = {ply: (each.best.value, each.played.value) for ply, each in judgements.items()}
        for ply in worst_moves(end, values):
            position, later = Position(end.game, end.moves[:ply]), judgements.get(ply + 1)
            closer = self.judge(position, end.moves[ply], later and later.best, SMALL_LOSS)
            if closer.mark:
                judgements[ply] = closer
        return [judgements[ply] for ply in sorted(judgements)]

    def judge(
        self, position: Position, move: int, after: Standing | None, bar: float = MISTAKE_LOSS
    ) -> Judgement:
        """`after` is the `best` of the next move's judgement, if there is one.

        A move is a mistake if another is worth `bar` more.
        """
        analysis, following = self.analyse(position), position.play(move)
        if not has_values(analysis):
            after = self.standing(following) if following.finished else _UNKNOWN
            return Judgement(analysis, after.before(position, move), standing_in(analysis))
        played = (after or self.standing(following)).before(position, move)
        if settled := self._without_suspicion(analysis, played, bar):
            return settled
        if following.chances:  # No later move has informed it.
            played = self._deep_standing(position, move)
        analysis = self.analyse(position, DEEPER)
        if settled := self._without_suspicion(analysis, played, bar):
            return settled
        judgement = self._against_others(analysis, played, bar)
        if judgement.mark and not (self._rule_known or self._holds_under_any_rule(judgement, bar)):
            return judgement._replace(mark=None)
        return judgement

    def _without_suspicion(
        self, analysis: Analysis, played: Standing, bar: float
    ) -> Judgement | None:
        """The judgement, unless the move looks bad and that has yet to be checked."""
        own, move = standing_in(analysis), played.line[0]
        if any(each.move == move and each.proof == "win" for each in analysis.moves):
            played = played._replace(value=1.0, proof="win")
        elif own.proof == "win" and played.proof is None and played.value < DECIDED:
            deep = self._deep_standing(analysis.position, move)
            played = deep if deep.value >= DECIDED else played
        if played.proof == "win":
            if own.proof != "win":
                analysis = _won_by(analysis, played.line)
            return Judgement(analysis, played, standing_in(analysis))
        if own.proof == "win":
            return Judgement(analysis, played, own, MISSED_WIN if played.value < DECIDED else None)
        if _is_much_worse(played, own, bar):
            return None
        # The player may have found more than the search did.
        found_more = played.value > own.value and own.proof is None
        return Judgement(analysis, played, played._replace(proof=None) if found_more else own)

    def _against_others(self, analysis: Analysis, played: Standing, bar: float) -> Judgement:
        """The search may only have been too hopeful, so a better move must prove itself."""
        position, proof = analysis.position, analysis.proof
        others = [
            each.move
            for each in analysis.moves
            if each.move != played.line[0] and each.proof != "loss"
        ]
        tried = [played]
        for other in others[:_TRIED_MOVES]:
            tried.append(better := self._deep_standing(position, other))
            if _is_much_worse(played, better, bar):
                if better.proof == "win":
                    return Judgement(_won_by(analysis, better.line), played, better, MISSED_WIN)
                shown = Standing(better.value, proof, better.line[:_SHOWN_PLIES])
                return Judgement(analysis, played, shown, MISTAKE)
        best = max(tried, key=lambda each: (each.value, each.proof != "loss"))
        return Judgement(analysis, played, best._replace(proof=proof))

    def _holds_under_any_rule(self, judgement: Judgement, bar: float) -> bool:
        """Whether the better move's lead is much the same under each possible rule."""
        position, moves = judgement.analysis.position, (judgement.best, judgement.played)

        def lead(start: Position) -> float:
            better, played = (self._deep_standing(start, each.line[0]) for each in moves)
            return better.value - played.value

        needed = min(bar, lead(position) - bar / 2)
        return all(lead(other) >= needed for other in _under_other_rules(position))

    def _deep_standing(self, position: Position, move: int) -> Standing:
        """For the player who makes `move`."""
        return self.standing(position.play(move), DEEPER).before(position, move)

    def analyse(self, position: Position, effort: int = 1) -> Analysis:
        analysis = self._search(position, effort)
        return analysis if self._rule_known else without_proofs(analysis)

    def standing(self, position: Position, effort: int = 1) -> Standing:
        if not position.finished:
            return standing_in(self.analyse(position, effort))
        value = result(position)
        return Standing(value, _ENDINGS[value] if self._rule_known else None)


def worst_moves(end: Position, values: dict[int, tuple[float, float]]) -> Iterator[int]:
    """The plies that cost most, of a player whose game slipped away in small steps.

    That is, it was still open after their last big mistake, and lost in the end. With chance,
    the end may be bad luck, so it is enough that their small losses add up to a mistake.
    `values` has the best move's value and the played move's, by ply.
    """
    losses = {ply: best - played for ply, (best, played) in values.items()}
    for side in range(len(COLOURS)):
        own = sorted((ply for ply in values if end.mover(ply) == side), reverse=True)
        if end.game.has_chance:
            suspects = [ply for ply in own if SMALL_LOSS <= losses[ply] < MISTAKE_LOSS]
            slipped = sum(losses[ply] for ply in suspects) >= MISTAKE_LOSS
        else:
            suspects = list(itertools.takewhile(lambda ply: losses[ply] < MISTAKE_LOSS, own))
            slipped = bool(suspects) and _slipped_away([values[ply] for ply in suspects])
        if slipped:
            worst = sorted(suspects, key=losses.__getitem__, reverse=True)[:_WORST_MOVES]
            yield from (ply for ply in worst if losses[ply] >= SMALL_LOSS)


def _slipped_away(values: list[tuple[float, float]]) -> bool:
    """`values` are those of one player's moves, from the last one back."""
    last, highest = values[0][1], max(best for best, _ in values)
    return last <= _LOSING < highest and highest - last >= MISTAKE_LOSS


def _under_other_rules(position: Position) -> Iterator[Position]:
    """The same position under each other rule that its record may mean, if it can arise there."""
    theory = position.game.theory
    for game in theory.other_likely_rules() if theory else []:
        try:
            other = Position.parse(game, position.moves)
        except InputError:
            continue
        if not other.finished:
            yield other


def standing_in(analysis: Analysis) -> Standing:
    line = analysis.line or (analysis.move,)
    return Standing(analysis.move_value, analysis.proof, line, has_values(analysis))


def annotate(root: Node, judgements: Sequence[Judgement]) -> None:
    """Mark each bad move, with the better line beside it. An earlier review's marks give way."""
    for judgement in (each for each in judgements if each.best.is_known):
        before = root.reach(judgement.analysis.position.moves)
        played = before.reach(judgement.played.line[:1])
        played.review = None
        if judgement.mark:
            played.review = Review(judgement.comment, judgement.best.line)
            before.reach(judgement.best.line)


def _is_much_worse(played: Standing, other: Standing, bar: float) -> bool:
    gives_up_hope = played.value <= -HOPELESS and other.value > -DECIDED
    return gives_up_hope or other.value - played.value >= bar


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
