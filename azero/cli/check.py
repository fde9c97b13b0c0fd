"""Look for mistakes in a game's definition, and count its sequences of moves (perft).

  azero check hex.py
  azero check connect4 --depth 8

Each kind of mistake is shown with a shortest example. The status is 1 if there is any.
"""

import argparse
import itertools
import json
import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING

from azero.cli.options import add_json, add_rows, add_rule
from azero.games.catalog import make_game
from azero.games.game import Game, Moves
from azero.games.position import Position
from azero.support.errors import InputError
from azero.support.text import counted
from azero.terminal.board import render_board, wants_colour

if TYPE_CHECKING:
    from azero.games.checking.mistakes import Findings

USUAL_DEPTH, USUAL_SEQUENCES = 9, 1_000_000  # by default, perft stops at either
SEQUENCES_IN_PYTHON = 20_000
MAX_DEPTH, MAX_SEQUENCES = 1000, 2_000_000_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("game", metavar="GAME", help="a FILE.py, openspiel:NAME or a built-in game")
    parser.add_argument(
        "--depth", type=int, metavar="N", help="count to N moves (default: while that is quick)"
    )
    add_rule(parser)
    add_rows(parser)
    add_json(parser)


def run(args: argparse.Namespace) -> int:
    from azero.games.checking.mistakes import UNSTEADY, check_game
    from azero.games.checking.sight import perft
    from azero.games.from_file.board import GameFault

    if args.depth is not None and not 1 <= args.depth <= MAX_DEPTH:
        raise InputError(f"--depth {args.depth}: use 1 to {MAX_DEPTH:,}")
    game = make_game(args.game, args.rule).with_rows(args.rows == "bottom" and not args.json)
    findings = check_game(game)
    is_steady = all(mistake.kind != UNSTEADY for mistake in findings.mistakes)
    try:
        counts = perft(game, _depth(args.depth, findings.estimates, game)) if is_steady else None
    except GameFault:
        if not findings.mistakes:
            raise
        counts = None
    if args.json:
        print(json.dumps(_as_json(game, findings, counts)))
    else:
        print("\n\n".join(_paragraphs(game, findings, counts)))
    return 1 if findings.mistakes else 0


def _depth(wanted: int | None, estimates: list[float], game: Game) -> int:
    def deepest(limit: int) -> int:
        return max(1, sum(total <= limit for total in itertools.accumulate(estimates)))

    if wanted is None:
        sequences = USUAL_SEQUENCES if game.backend.is_compiled else SEQUENCES_IN_PYTHON
        return min(deepest(sequences), USUAL_DEPTH)
    if sum(estimates[:wanted]) > MAX_SEQUENCES:
        raise InputError(
            f"--depth {wanted} would count more than the limit of {MAX_SEQUENCES:,} sequences: "
            f"use {deepest(MAX_SEQUENCES)} or less"
        )
    return wanted


def _as_json(game: Game, findings: "Findings", counts: list[int] | None) -> dict[str, object]:
    return {
        "game": game.name,
        "ok": not findings.mistakes,
        "perft": counts,
        "positions": findings.positions,
        "games": findings.games,
        "mistakes": [
            {
                "kind": kind,
                "message": text,
                "example": None if moves is None else _text(game, moves),
            }
            for kind, text, moves in findings.mistakes
        ],
    }


def _paragraphs(game: Game, findings: "Findings", counts: list[int] | None) -> Iterator[str]:
    yield (
        f"{game}: moves 0 to {game.actions - 1}, and an observation {game.height} high and "
        f"{game.width} wide, with {counted(game.planes(True), 'plane')}."
    )
    if counts:
        rows = (f"{depth:7}  {count:,}" for depth, count in enumerate(counts, 1))
        yield "\n".join(["  depth  sequences of moves (perft)", *rows])
    for mistake in findings.mistakes:
        kind, message, example = mistake
        heading, *others = f"{kind.upper()}: {message}".splitlines()
        yield "\n".join([heading if others else textwrap.fill(heading, 100), *others])
        if example is not None:
            yield _example(game, "Example", example, drawn=not mistake.is_certain)
    scope = f"in {findings.positions:,} positions and {findings.games:,} random games"
    if findings.mistakes:
        yield f"Found {counted(len(findings.mistakes), 'kind')} of mistake, {scope}."
        return
    if findings.sample:
        yield _example(game, "See for yourself that this is right", findings.sample, drawn=True)
    yield f"Found no mistake, {scope}."


def _example(game: Game, title: str, moves: Moves, drawn: bool) -> str:
    from azero.terminal.tables import line_text, outcome

    if not drawn:  # The rules may fail in this game, so it is not played through.
        return f"{title}: {_text(game, moves)}"
    position = Position(game, moves)
    line = line_text(Position(game), moves) or game.notation.format(())
    return f"{title}: {line}, {outcome(position)}\n{render_board(position, wants_colour())}"


def _text(game: Game, moves: Moves) -> str:
    return " ".join(game.notation.line(moves)) or game.notation.format(())
