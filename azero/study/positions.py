"""A POSITION on the command line: moves such as `h8i9`, or a record file."""

import functools
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from azero.formats.move_lists import without_score
from azero.formats.reading import RecordFile
from azero.formats.recognising import Expected
from azero.formats.record import Record
from azero.games.catalog import make_game
from azero.games.game import Game
from azero.games.gomoku.rules import NAMED_RULES
from azero.games.points import MOVE_NUMBER
from azero.games.position import Position
from azero.players.built_in import choose_game, games_of
from azero.players.spec import PlayerSpec
from azero.support.errors import notify
from azero.support.text import printable

_MOVES = re.compile(rf"[\s,]*(({MOVE_NUMBER}|pass|[a-z]?-?[0-9]+)[\s,]*)*+|-", re.IGNORECASE)
_PATH_MARKS = re.compile(r"[./\\]")


class Reading(NamedTuple):
    position: Position
    rule_known: bool = True
    record: Record | None = None
    path: Path | None = None  # of the record's file


def replay(record: Record, game: Game) -> Position:
    """The record's moves under `game`'s rule, as far as the first winning line."""
    position = Position(game)
    for move in record.position(game).moves:
        if position.finished and not position.foul:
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
        from_bottom: bool = False,
        default: str | None = None,
    ) -> None:
        self._name, self._rule = game, rule or NAMED_RULES.get(game or "")
        self._from_bottom, self._default = from_bottom, default
        self._choose = functools.cache(functools.partial(choose_game, specs))
        known = [make_game(game)] if game else games_of(specs).values()
        self._has_game = bool(known or default)
        self._moves_are_points = all(each.rule for each in known)  # Only gomoku has rules.

    def names_file(self, text: str) -> bool:
        """Moves win over a file of the same name, as a shipped net's name does."""
        if _MOVES.fullmatch(text):
            return False
        if not self._moves_are_points:  # Other names of moves may have a dot or a slash.
            return os.path.exists(text) or bool(re.search(r"\.[a-z]{3}$", text))
        return os.path.exists(text) or bool(_PATH_MARKS.search(text))

    def read(self, text: str, pick: int | None = None, is_line: bool = False) -> Iterator[Reading]:
        """One position, or else the games of the file that `text` names: all, or the picked one.

        With `is_line`, the text is a line of a file, which may have a score after its moves.
        """
        if self.names_file(text):
            yield from self._records(Path(text), pick)
        else:
            game = self._game(self._name, self._rule)
            yield Reading(Position.parse(game, without_score(game, text) if is_line else text))

    def _records(self, path: Path, pick: int | None) -> Iterator[Reading]:
        at_hand = self._game(self._name, self._rule) if self._has_game else None
        file = RecordFile.at(path, Expected(at_hand, bool(self._name), self._from_bottom))
        for number in file.numbers(pick):
            record = file.read(number)
            for warning in record.warnings:
                notify(f"{printable(str(path))}: {warning}")
            game = self._game(self._name or record.game.name, self._rule or record.game.rule)
            rule_known = record.rule_known or bool(self._rule)
            yield Reading(replay(record, game), rule_known, record, path)

    def _game(self, name: str | None, rule: str | None) -> Game:
        return self._choose(name, rule, self._default).with_rows(self._from_bottom)
