"""A search's result and a review's, as JSON for programs and for the web board."""

from typing import Any

from azero.games.game import COLOURS, Moves
from azero.games.position import Position
from azero.search.analysis import Analysis, Candidate
from azero.study.review import Judgement, has_values
from azero.study.steps import step_from, steps_of


def analysis_json(analysis: Analysis) -> dict[str, Any]:
    """Its rows count from the top, however the game's do."""
    position = from_top(analysis.position)
    name, chances = position.notation.name, position.chances
    return {
        "position": str(position),
        "rule": position.game.rule,
        "to_move": COLOURS[position.to_move],
        "forbidden": [name(move) for move in position.forbidden],
        "move": None if chances else name(analysis.move),
        "chances": chances and {name(move): _rounded(share) for move, share in chances.items()},
        "value": _rounded(analysis.value) if has_values(analysis) else None,
        "wdl": analysis.wdl and [_rounded(chance) for chance in analysis.wdl],
        "proof": analysis.proof,
        "simulations": analysis.simulations,
        "evaluations": analysis.evaluations,
        "seconds": _rounded(analysis.seconds),
        "line": position.notation.line(analysis.line),
        "line_chances": _chances_json(position, analysis.line),
        "moves": [_candidate_json(position, candidate) for candidate in analysis.moves],
    }


def from_top(position: Position) -> Position:
    return Position(position.game.with_rows(False), position.moves)


def _chances_json(position: Position, line: Moves) -> list[float | None]:
    return [_rounded(step.chance) for step in steps_of(position, line)]


def _candidate_json(position: Position, candidate: Candidate) -> dict[str, Any]:
    step = step_from(position, candidate.move)
    after = Position(position.game, (*position.moves, candidate.move))
    return {
        "move": step.name,
        "player": COLOURS[step.side],
        "chance": _rounded(step.chance),
        "prior": _rounded(candidate.prior),
        "visits": candidate.visits,
        "value": _rounded(candidate.value),
        "proof": candidate.proof,
        "replies": [_candidate_json(after, reply) for reply in candidate.replies],
    }


def _rounded(number: float | None) -> float | None:
    return None if number is None else round(number, 6) + 0.0  # adding 0.0 turns -0.0 into 0.0


def judgement_json(judgement: Judgement) -> dict[str, Any]:
    position, move = from_top(judgement.analysis.position), judgement.played.line[0]
    better = judgement.best.line if judgement.mark else ()
    return {
        "played": position.move_name(move),
        "played_value": _rounded(judgement.played.value) if judgement.played.is_known else None,
        "foul": position.play(move).foul,
        "mark": judgement.mark,
        "better": position.notation.line(better),
        "better_chances": _chances_json(position, better),
    }
