"""What all formats of gomoku share: moves are checked against the rule that their file states."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from azero.formats.labels import result_named, rule_label, rule_named
from azero.formats.recognising import USUAL_GAME
from azero.formats.record import Flaw, Record
from azero.games.game import Game
from azero.games.gomoku.game import Gomoku, either_has_line
from azero.games.points import PASS


def judged(game: Gomoku, moves: Iterable[int], label: str, **names: Any) -> Record:
    """The record of moves from a file, held against the rule that the file's `label` states."""
    moves, flaws = tuple(moves), list(names.pop("flaws", ()))
    known = rule_named(label) == game.rule
    if len(set(moves) - {PASS}) < len(moves) - moves.count(PASS):
        ply = next(n for n, move in enumerate(moves) if move != PASS and move in moves[:n])
        text = f"move {ply + 1}, {{point}}, is on an occupied point"
        flaws.append(Flaw(f"{text}: dropped, with any moves after it", (game, moves[ply])))
        moves = moves[:ply]
    if either_has_line(game, moves[:-1]):
        standard = replace(game, rule="standard")
        if game.rule == "freestyle" and not either_has_line(standard, moves[:-1]):
            game, known = standard, False  # an overline did not end the game
        else:
            flaws.append(Flaw(f"play goes on after {game.connect} in a row"))
    elif game.fouls:
        from azero.games.gomoku.referee import first_foul

        if count := first_foul(game, moves[:-1]):
            text = f"move {count}, {{point}}, is {game.foul(moves[:count])}"
            flaws.append(Flaw(f"play goes on after a foul: {text}", (game, moves[count - 1])))
    return Record(game, moves, flaws=tuple(flaws), rule_known=known, **names)


def listed_gomoku(
    game: Game | None, text: str, result: str, from_bottom: bool, **names: Any
) -> Record | None:
    """The record of a list of points, or None if `game` is another. No game means gomoku."""
    if not (game is None or isinstance(game, Gomoku)):
        return None
    label, board = rule_label(game) if game else "", game or USUAL_GAME
    moves = board.with_rows(from_bottom).notation.parse(text)
    return judged(board.with_rows(False), moves, label, result=result_named(result), **names)
