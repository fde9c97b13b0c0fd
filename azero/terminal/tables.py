"""A search's result and a review's, as tables for people."""

import itertools
import math
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import replace

from azero.formats.variations import MISSED_WIN, MISTAKE
from azero.games.game import BLACK, COLOURS, Moves
from azero.games.position import Position
from azero.search.analysis import Analysis, Candidate
from azero.study.review import Judgement, has_values, worth
from azero.study.steps import before_rolls, steps_of
from azero.support.text import counted, signed
from azero.terminal.board import FORBIDDEN, STONES, render_board, side_name

DEFAULT_TOP = 8
_RANKS_ON_BOARD = 9  # a cell has room for one digit
_COLUMN_GAP = 3


def verdict(analysis: Analysis) -> str:
    """How the player to move stands: `proven win`, or `value +0.31`."""
    if not has_values(analysis):
        return "no value given"
    return f"proven {analysis.proof}" if analysis.proof else f"value {signed(analysis.value)}"


def board_notes(position: Position) -> list[str]:
    """The lines under a board: what its marks mean, and what has just been rolled."""
    notes = []
    if points := " ".join(map(position.move_name, position.forbidden)):
        notes.append(f"Forbidden for Black ({FORBIDDEN}): {points}")
    before = before_rolls(position)
    if rolls := before.notation.line(position.moves[len(before.moves) :]):
        notes.append(f"Just rolled: {', '.join(rolls)}")
    return notes


def foul_text(position: Position) -> str:
    """As in `h8 is a foul, a double three`."""
    return f"{position.game.move_name(position.moves[-1])} is a foul, {position.foul}"


def render_analysis(analysis: Analysis, top: int = DEFAULT_TOP, colour: bool = False) -> str:
    """The board with the `top` candidates numbered, a row for each, and the conclusion."""
    position, chances = analysis.position, analysis.position.chances
    game, candidates = position.game, _outcomes(analysis) if chances else analysis.moves
    shown = candidates[:top]
    ranks = {c.move: str(rank) for rank, c in enumerate(shown[:_RANKS_ON_BOARD], 1)}
    if chances or game.view.column_moves():  # a rank would pass for a choice, or a column's name
        ranks = {}
    lines = [
        f"{game}, position {position}, {outcome(position)}",
        "",
        render_board(position, colour, ranks),
        *board_notes(position),
        "",
    ]
    if shown:
        lines += _candidate_rows(position, shown)
        if hidden := len(candidates) - len(shown):
            lines.append(f"     and {hidden:,} more")
        lines.append("")
    if chances:
        conclusion = f"Before the roll, for {side_name(position.to_move)}: {verdict(analysis)}"
    else:
        conclusion = f"Move: {position.move_name(analysis.move)}, {verdict(analysis)}"
    if analysis.wdl and not analysis.proof:
        conclusion += " (win {:.0%}, draw {:.0%}, loss {:.0%})".format(*analysis.wdl)
    lines.append(conclusion)
    if len(analysis.line) > 1:
        lines.append(f"Line: {line_text(position, analysis.line)}")
    lines.append(f"Simulations: {analysis.simulations:,} in {1000 * analysis.seconds:,.1f} ms")
    return "\n".join(lines)


def _outcomes(analysis: Analysis) -> tuple[Candidate, ...]:
    """All of them, likeliest first, each with its probability as its prior."""
    tried = {each.move: each for each in analysis.moves}
    chances = analysis.position.chances or {}
    return tuple(
        replace(tried.get(move, Candidate(move, None, 0, None)), prior=chances[move])
        for move in sorted(chances, key=lambda move: -chances[move])
    )


def _candidate_rows(position: Position, candidates: Sequence[Candidate]) -> Iterator[str]:
    what, share = ("outcome", "chance") if position.chances else ("move", "prior")
    names = [position.move_name(each.move) for each in candidates]
    width = max(map(len, [what, *names]))
    yield f"  #  {what:{width}} {share:>7}      visits   value"
    for rank, (name, candidate) in enumerate(zip(names, candidates, strict=True), 1):
        prior = "-" if candidate.prior is None else f"{candidate.prior:.1%}"
        value = "-" if candidate.value is None else signed(candidate.value)
        proof = f"  proven {candidate.proof}" if candidate.proof else ""
        yield f"{rank:3}  {name:{width}} {prior:>7} {candidate.visits:11,} {value:>7}{proof}"


def line_text(position: Position, line: Moves) -> str:
    """In a game with extra turns, each turn has its player, as in `X 3 6, O 2`."""
    steps = steps_of(position, line)
    if not position.game.extra_turns:
        return " ".join(map(str, steps))
    return ", ".join(
        " ".join([STONES[side], *map(str, turn)])
        for side, turn in itertools.groupby(steps, key=lambda step: step.side)
    )


def in_columns(names: Sequence[str]) -> str:
    """As many columns as the terminal has room for, each read downwards."""
    width = max(map(len, names)) + _COLUMN_GAP
    rows = math.ceil(len(names) / max(1, (shutil.get_terminal_size().columns - 1) // width))
    return "\n".join(
        "".join(f"{name:{width}}" for name in names[row::rows]).rstrip() for row in range(rows)
    )


def margin_note(end: Position) -> str:
    """As in ` with a margin of 12`, to follow the winner's name. It is empty without a score."""
    margin = end.score(BLACK)
    return f" with a margin of {abs(margin):g}" if margin else ""


def outcome(position: Position) -> str:
    if position.winner is None:
        return f"{side_name(position.to_move)} to {'roll' if position.chances else 'move'}"
    if position.winner == "draw":
        return "a draw"
    won = f"won by {side_name(COLOURS.index(position.winner))}{margin_note(position)}"
    return f"{won}, since {foul_text(position)}" if position.foul else won


def render_review(end: Position, judgements: Sequence[Judgement], colour: bool = False) -> str:
    """A game's last position, and each move that was played beside the review's own choice."""
    steps = steps_of(Position(end.game), end.moves)
    judged = {len(each.analysis.position.moves): each for each in judgements}
    chosen = [each.analysis.position.move_name(each.best.line[0]) for each in judgements]
    width = max(map(len, ["played", *(steps[ply].name for ply in judged), *chosen]))
    lines = [
        f"{end.game}, {len(end.moves)} moves, {outcome(end)}",
        "",
        render_board(end, colour),
        "",
        "Values are for the player who moves."
        + " Rolls are in brackets, and are not judged." * end.game.has_chance,
        f"  #     {'played':{width}}  value   {'choice':{width}}  value",
    ]
    for ply, step in enumerate(steps):
        if ply in judged or step.chance is not None:
            row = _review_row(judged[ply], width) if ply in judged else step
            lines.append(f"{ply + 1:3}  {STONES[step.side]}  {row}")
    return "\n".join(lines)


def _review_row(judgement: Judgement, width: int) -> str:
    position, played, best = judgement.analysis.position, judgement.played, judgement.best
    name, move = position.move_name, played.line[0]
    row = f"{name(move):{width}} {'foul' if position.play(move).foul else worth(played):>6}"
    if best.line[0] != move:
        row += f"   {name(best.line[0]):{width}} {worth(best):>6}"
    if judgement.mark:
        row += f"   {judgement.mark}; better: {line_text(position, best.line)}"
    return row


def review_summary(judgements: list[Judgement]) -> str:
    lines = []
    for side in range(len(COLOURS)):
        marks = [each.mark for each in judgements if each.analysis.position.to_move == side]
        counts = (counted(marks.count(mark), mark) for mark in (MISTAKE, MISSED_WIN))
        lines.append(f"{side_name(side)}: {', '.join(counts)}")
    return "\n".join(lines)
