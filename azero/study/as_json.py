"""A search's result and a review's, as JSON for programs and for the web board."""

from typing import Any

from azero.games.game import COLOURS, Game, Moves
from azero.search.analysis import Analysis, Candidate
from azero.study.review import Judgement, has_values


def analysis_json(analysis: Analysis) -> dict[str, Any]:
    """Its rows count from the top, however the game's do."""
    game, moves = analysis.position.game.with_rows(False), analysis.position.moves
    return {
        "position": game.notation.format(moves),
        "rule": game.rule,
        "to_move": COLOURS[analysis.position.to_move],
        "forbidden": [game.move_name(move) for move in analysis.position.forbidden],
        "move": game.move_name(analysis.move),
        "value": _rounded(analysis.value) if has_values(analysis) else None,
        "wdl": analysis.wdl and [_rounded(chance) for chance in analysis.wdl],
        "proof": analysis.proof,
        "simulations": analysis.simulations,
        "evaluations": analysis.evaluations,
        "seconds": _rounded(analysis.seconds),
        "line": [game.move_name(move) for move in analysis.line],
        "moves": [_candidate_json(game, moves, candidate) for candidate in analysis.moves],
    }


def _candidate_json(game: Game, moves: Moves, candidate: Candidate) -> dict[str, Any]:
    """`moves` lead to the position in which it is a candidate."""
    after = (*moves, candidate.move)
    return {
        "move": game.move_name(candidate.move),
        "player": COLOURS[game.to_move(moves)],
        "prior": _rounded(candidate.prior),
        "visits": candidate.visits,
        "value": _rounded(candidate.value),
        "proof": candidate.proof,
        "replies": [_candidate_json(game, after, reply) for reply in candidate.replies],
    }


def _rounded(number: float | None) -> float | None:
    return None if number is None else round(number, 6) + 0.0  # adding 0.0 turns -0.0 into 0.0


def judgement_json(judgement: Judgement) -> dict[str, Any]:
    position, move = judgement.analysis.position, judgement.played.line[0]
    name = position.game.with_rows(False).move_name
    return {
        "played": name(move),
        "played_value": _rounded(judgement.played.value) if judgement.played.is_known else None,
        "foul": position.play(move).foul,
        "mark": judgement.mark,
        "better": [name(each) for each in judgement.best.line] if judgement.mark else [],
    }
