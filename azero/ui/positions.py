"""A POSITION on the command line: moves such as `h8i9`, or a record file."""

import functools
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from azero.formats.files import read_records
from azero.formats.record import Record
from azero.formats.text import printable
from azero.games.game import Game
from azero.games.position import Position
from azero.players.built_in import choose_game
from azero.players.spec import PlayerSpec

_MOVES = re.compile(r"[\s,]*([a-z][0-9]+[\s,]*)*|-", re.IGNORECASE)
_PATH_MARKS = re.compile(r"[./\\]")


def names_file(text: str) -> bool:
    """Moves win over a file of the same name, as a shipped net's name does."""
    return not _MOVES.fullmatch(text) and bool(_PATH_MARKS.search(text) or os.path.exists(text))


def replay(record: Record, game: Game) -> Position:
    """The record's moves under `game`'s rule, as far as the first that ends the game."""
    position = Position(game)
    for move in record.position(game).moves:
        if position.finished:
            break
        position = position.play(move)
    return position


class PositionReader:
    """Finds the game too: from --game and --rule, else the record, else the net, else `default`."""

    def __init__(
        self,
        specs: Sequence[PlayerSpec],
        game: str | None,
        rule: str | None,
        default: str | None = None,
    ) -> None:
        self._name, self._rule = game, rule
        self._game = functools.cache(functools.partial(choose_game, specs, default=default))

    def read(self, text: str) -> list[Position]:
        """One position, or one for each game in the file that `text` names."""
        if not names_file(text):
            return [Position.parse(self._game(self._name, self._rule), text)]
        positions = []
        for record in read_records(Path(text)):
            for warning in record.warnings:
                print(f"azero: {printable(text)}: {warning}", file=sys.stderr)
            game = self._game(self._name or record.game.name, self._rule or record.rule)
            positions.append(replay(record, game))
        return positions
