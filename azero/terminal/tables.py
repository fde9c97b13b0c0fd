"""A search's result and a review's, as tables for people."""

import itertools

from azero.formats.variations import MISSED_WIN, MISTAKE
from azero.games.game import BLACK, COLOURS, Game, Moves
from azero.games.position import Position
from azero.search.analysis import Analysis, Candidate, signed
from azero.study.review import Judgement, has_values, worth
from azero.support.text import counted
from azero.terminal.board import FORBIDDEN, STONES, render_board, side_name

DEFAULT_TOP = 8
_RANKS_ON_BOARD = 9  # a cell has room for one digit


def verdict(analysis: Analysis) -> str:
    """How the player to move stands: `proven win`, or `value +0.31`."""
    if not has_values(analysis):
        return "no value given"
    return f"proven {analysis.proof}" if analysis.proof else f"value {signed(analysis.value)}"


def forbidden_note(position: Position) -> list[str]:
    """A line that explains the board's marks, if it has any."""
    points = " ".join(map(position.game.move_name, position.forbidden))
    return [f"Forbidden for Black ({FORBIDDEN}): {points}"] if points else []


def foul_text(position: Position) -> str:
    """As in `h8 is a foul, a double three`."""
    return f"{position.game.move_name(position.moves[-1])} is a foul, {position.foul}"


def render_analysis(analysis: Analysis, top: int = DEFAULT_TOP, colour: bool = False) -> str:
    """The board with the `top` candidates numbered, a row for each, and the conclusion."""
    position, shown = analysis.position, analysis.moves[:top]
    game = position.game
    ranks = {c.move: str(rank) for rank, c in enumerate(shown[:_RANKS_ON_BOARD], 1)}
    if game.view.column_moves():  # a rank would pass for a column's name
        ranks = {}
    lines = [
        f"{game}, position {position}, {outcome(position)}",
        "",
        render_board(position, colour, ranks),
        *forbidden_note(position),
        "",
    ]
    if shown:
        lines.append("  #  move   prior      visits   value")
        lines += [_row(game, rank, candidate) for rank, candidate in enumerate(shown, 1)]
        if hidden := len(analysis.moves) - len(shown):
            lines.append(f"     and {hidden} more")
        lines.append("")
    conclusion = f"Move: {game.move_name(analysis.move)}, {verdict(analysis)}"
    if analysis.wdl and not analysis.proof:
        conclusion += " (win {:.0%}, draw {:.0%}, loss {:.0%})".format(*analysis.wdl)
    lines.append(conclusion)
    if len(analysis.line) > 1:
        lines.append(f"Line: {line_text(position, analysis.line)}")
    lines.append(f"Simulations: {analysis.simulations:,} in {1000 * analysis.seconds:,.1f} ms")
    return "\n".join(lines)


def line_text(position: Position, line: Moves) -> str:
    """In a game with extra turns, each turn has its player, as in `X 3 6, O 2`."""
    game = position.game
    if not game.extra_turns:
        return " ".join(map(game.move_name, line))
    movers = [game.to_move(position.moves + line[:ply]) for ply in range(len(line))]
    turns = itertools.groupby(zip(movers, line, strict=True), key=lambda step: step[0])
    return ", ".join(
        " ".join([STONES[mover], *(game.move_name(move) for _, move in steps)])
        for mover, steps in turns
    )


def _row(game: Game, rank: int, candidate: Candidate) -> str:
    prior = "-" if candidate.prior is None else f"{candidate.prior:.1%}"
    value = "-" if candidate.value is None else signed(candidate.value)
    proof = f"  proven {candidate.proof}" if candidate.proof else ""
    point = game.move_name(candidate.move)
    return f"{rank:3}  {point:4} {prior:>7} {candidate.visits:11,} {value:>7}{proof}"


def margin_note(end: Position) -> str:
    """As in ` with a margin of 12`, to follow the winner's name. It is empty without a score."""
    margin = end.score(BLACK)
    return f" with a margin of {abs(margin):g}" if margin else ""


def outcome(position: Position) -> str:
    if position.winner is None:
        return f"{side_name(position.to_move)} to move"
    if position.winner == "draw":
        return "a draw"
    won = f"won by {side_name(COLOURS.index(position.winner))}{margin_note(position)}"
    return f"{won}, since {foul_text(position)}" if position.foul else won


def review_heading(end: Position, colour: bool = False) -> str:
    """A game's last position, and the heading for its `review_row`s."""
    return (
        f"{end.game}, {len(end.moves)} moves, {outcome(end)}\n\n{render_board(end, colour)}\n\n"
        "Values are for the player who moves.\n"
        "  #     played  value   choice  value"
    )


def review_row(judgement: Judgement) -> str:
    """The move that was played, beside the review's own choice."""
    position, played, best = judgement.analysis.position, judgement.played, judgement.best
    name, move = position.game.move_name, played.line[0]
    row = f"{len(position.moves) + 1:3}  {STONES[position.to_move]}  "
    row += f"{name(move):6} {'foul' if position.play(move).foul else worth(played):>6}"
    if best.line[0] != move:
        row += f"   {name(best.line[0]):6} {worth(best):>6}"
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
