"""One game from a file, or on its way to one."""

import re
from dataclasses import dataclass, replace
from typing import Any

from azero.errors import InputError
from azero.formats.stones import either_has_line
from azero.games.game import WHITE, Game
from azero.games.gomoku.rules import Gomoku
from azero.games.position import Position

FIVE = 5


@dataclass(frozen=True)
class Record:
    """A game's main line: distinct cells, Black first. Play may go on after a winning line."""

    width: int
    height: int
    moves: tuple[int, ...]
    connect: int = FIVE
    rule: str = "freestyle"
    black: str = ""
    white: str = ""
    result: str | None = None  # black, white or draw, as the file states it; covers forfeits
    comment: str = ""
    warnings: tuple[str, ...] = ()  # what the reader dropped or doubted

    @classmethod
    def of(cls, position: Position, **names: Any) -> "Record":
        game = position.game
        assert isinstance(game, Gomoku)
        names.setdefault("result", position.winner)
        return cls(game.width, game.height, position.moves, game.connect, game.rule, **names)

    @property
    def game(self) -> Gomoku:
        return Gomoku(self.width, self.height, self.connect, self.rule)

    @property
    def winner(self) -> str | None:
        """What the board shows: the last move won, or it filled the board, or neither (None)."""
        return self.position().winner

    def position(self, game: Game | None = None) -> Position:
        """The last position, in the record's own game or in another of the same size."""
        game = game or self.game
        if (game.width, game.height) != (self.width, self.height):
            raise InputError(
                f"the record's board is {self.width}x{self.height}, not {game.width}x{game.height}"
                f": use --game {self.game.name}"
            )
        return Position(game, self.moves)


def rule_label(record: Record) -> str:
    """The rule as text. Neither file format has a field for K, so it goes here."""
    length = "" if record.connect == FIVE else f" {record.connect} in a row"
    return record.rule.capitalize() + length


def labelled_game(width: int, height: int, label: str) -> Gomoku:
    """The game that a file's board size and free-text rule `label` describe."""
    length = re.search(r"\b([0-9]{1,3}) in a row", label)
    connect = int(length[1]) if length else min(FIVE, max(width, height))
    # 1 and 9 are the protocol's codes; KataGomo writes `basicruleSTANDARD`.
    exact = label in ("1", "9") or "standard" in label.lower() or _is_renju(label)
    return Gomoku(width, height, connect, "standard" if exact else "freestyle")


def settle_rule(record: Record, label: str) -> Record:
    """Let the moves correct the rule where `label` is absent or names one that azero lacks."""
    freestyle, standard = (replace(record.game, rule=rule) for rule in ("freestyle", "standard"))
    earlier = record.moves[:-1]
    if either_has_line(record.game, earlier):
        if record.rule == "freestyle" and not either_has_line(standard, earlier):
            record = replace(record, rule="standard")  # an overline did not end the game
        else:
            record = _warn(record, f"play goes on after {record.connect} in a row")
    elif _is_renju(label):
        last = record.position(freestyle)
        if last.winning_line and last.to_move != WHITE:  # only White's overlines win
            record = record if record.position().winning_line else replace(record, rule="freestyle")
    if "pente" in label.lower():
        record = _warn(record, "this is a game of Pente, whose captures are ignored")
    return record


def _is_renju(label: str) -> bool:
    return label in ("2", "4") or bool(
        re.search(r"renju|soosyrv|taraguchi|yamaguchi|\brif\b", label, re.IGNORECASE)
    )


def _warn(record: Record, warning: str) -> Record:
    return replace(record, warnings=(*record.warnings, warning))
