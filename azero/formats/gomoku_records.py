"""What all formats of gomoku share: moves are checked against the rule that their file states."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from azero.formats.labels import result_named, rule_label, rule_named
from azero.formats.recognising import USUAL_GAME
from azero.formats.record import Record
from azero.games.game import Game
from azero.games.gomoku.game import Gomoku
from azero.games.gomoku.stones import either_has_line
from azero.games.points import PASS
from azero.games.position import Position


def judged(game: Gomoku, moves: Iterable[int], label: str, **names: Any) -> Record:
    """The record of moves from a file, held against the rule that the file's `label` states."""
    moves, warnings = tuple(moves), list(names.pop("warnings", ()))
    known = rule_named(label) == game.rule
    if len(set(moves) - {PASS}) < len(moves) - moves.count(PASS):
        ply = next(n for n, move in enumerate(moves) if move != PASS and move in moves[:n])
        name, moves = game.move_name(moves[ply]), moves[:ply]
        warnings.append(
            f"move {ply + 1}, {name}, is on an occupied point: dropped, with any moves after it"
        )
    if either_has_line(game, moves[:-1]):
        standard = replace(game, rule="standard")
        if game.rule == "freestyle" and not either_has_line(standard, moves[:-1]):
            game, known = standard, False  # an overline did not end the game
        else:
            warnings.append(f"play goes on after {game.connect} in a row")
    elif game.fouls:
        from azero.games.gomoku.referee import first_foul

        if count := first_foul(game, moves[:-1]):
            name, foul = game.move_name(moves[count - 1]), game.foul(moves[:count])
            warnings.append(f"play goes on after a foul: move {count}, {name}, is {foul}")
    return Record.of(Position(game, moves), warnings=tuple(warnings), rule_known=known, **names)


def listed_gomoku(
    game: Game | None, text: str, result: str, from_bottom: bool, **names: Any
) -> Record | None:
    """The record of a list of points, or None if `game` is another. No game means gomoku."""
    if not (game is None or isinstance(game, Gomoku)):
        return None
    label, board = rule_label(game) if game else "", (game or USUAL_GAME).with_rows(from_bottom)
    return judged(board, board.notation.parse(text), label, result=result_named(result), **names)
