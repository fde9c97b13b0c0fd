"""A POSITION on the command line: moves such as `h8i9`, or a record file."""

import functools
import os
import re
import sys
from collections.abc import Sequence
from pathlib import Path

from azero.formats.files import read_records
from azero.formats.move_lists import read_move_lists
from azero.formats.record import Record
from azero.formats.text import printable
from azero.games.catalog import make_game
from azero.games.game import Game
from azero.games.gomoku.rules import Gomoku
from azero.games.position import Position
from azero.players.built_in import choose_game, games_of
from azero.players.spec import PlayerSpec

_MOVES = re.compile(r"[\s,]*([a-z]?[0-9]+[\s,]*)*+|-", re.IGNORECASE)
_PATH_MARKS = re.compile(r"[./\\]")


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
        known = [make_game(game)] if game else games_of(specs).values()
        self._is_gomoku = all(isinstance(each, Gomoku) for each in known)

    def names_file(self, text: str) -> bool:
        """Moves win over a file of the same name, as a shipped net's name does."""
        if _MOVES.fullmatch(text):
            return False
        if not self._is_gomoku:  # whose moves may have a dot or a slash in their names
            return os.path.exists(text) or bool(re.search(r"\.[a-z]{3}$", text))
        return os.path.exists(text) or bool(_PATH_MARKS.search(text))

    def read(self, text: str) -> list[Position]:
        """One position, or one for each game in the file that `text` names."""
        if not self.names_file(text):
            return [Position.parse(self._game(self._name, self._rule), text)]
        if not self._is_gomoku:
            return read_move_lists(Path(text), self._game(self._name, self._rule))
        positions = []
        for record in read_records(Path(text)):
            for warning in record.warnings:
                print(f"azero: {printable(text)}: {warning}", file=sys.stderr)
            game = self._game(self._name or record.game.name, self._rule or record.rule)
            positions.append(replay(record, game))
        return positions
