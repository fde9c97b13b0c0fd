"""A POSITION on the command line: moves such as `h8i9`, or a record file."""

import functools
import os
import re
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from azero.formats.move_lists import read_move_lists
from azero.formats.reading import USUAL_GAME, RecordFile, picked
from azero.formats.record import Record
from azero.formats.text import printable
from azero.games.catalog import make_game
from azero.games.game import Game
from azero.games.gomoku.rules import NAMED_RULES, Gomoku
from azero.games.points import MOVE_NUMBER
from azero.games.position import Position
from azero.players.built_in import choose_game, games_of
from azero.players.spec import PlayerSpec

_MOVES = re.compile(rf"[\s,]*(({MOVE_NUMBER}|pass|[a-z]?[0-9]+)[\s,]*)*+|-", re.IGNORECASE)
_PATH_MARKS = re.compile(r"[./\\]")


class Reading(NamedTuple):
    position: Position
    rule_known: bool = True
    record: Record | None = None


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
        self._is_gomoku = all(isinstance(each, Gomoku) for each in known)

    def names_file(self, text: str) -> bool:
        """Moves win over a file of the same name, as a shipped net's name does."""
        if _MOVES.fullmatch(text):
            return False
        if not self._is_gomoku:  # whose moves may have a dot or a slash in their names
            return os.path.exists(text) or bool(re.search(r"\.[a-z]{3}$", text))
        return os.path.exists(text) or bool(_PATH_MARKS.search(text))

    def read(self, text: str, pick: int | None = None) -> Iterator[Reading]:
        """One position, or else the games of the file that `text` names: all, or the picked one."""
        if not self.names_file(text):
            yield Reading(Position.parse(self._game(self._name, self._rule), text))
        elif self._is_gomoku:
            yield from self._records(text, pick)
        else:
            positions = read_move_lists(Path(text), self._game(self._name, self._rule))
            yield from (Reading(positions[number - 1]) for number in picked(len(positions), pick))

    def _records(self, path: str, pick: int | None) -> Iterator[Reading]:
        listed = self._game(self._name, self._rule, USUAL_GAME.name)
        assert isinstance(listed, Gomoku)
        file = RecordFile.at(Path(path), listed)
        for number in file.numbers(pick):
            record = file.read(number)
            for warning in record.warnings:
                print(f"azero: {printable(path)}: {warning}", file=sys.stderr)
            game = self._game(self._name or record.game.name, self._rule or record.rule)
            yield Reading(replay(record, game), record.rule_known or bool(self._rule), record)

    def _game(self, name: str | None, rule: str | None, fallback: str | None = None) -> Game:
        return self._choose(name, rule, self._default or fallback).with_rows(self._from_bottom)
