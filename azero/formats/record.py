"""One game from a file, or on its way to one."""

from collections.abc import Callable, Iterable
from dataclasses import InitVar, dataclass, field, replace
from typing import Any

from azero.errors import InputError
from azero.formats.labels import rule_named
from azero.formats.stones import either_has_line
from azero.formats.variations import Node
from azero.games.game import Game
from azero.games.gomoku.rules import FIVE, PASS, Gomoku
from azero.games.position import Position


@dataclass(frozen=True)
class Record:
    """A game's main line: distinct cells, Black first. Play may go on after a five or a foul."""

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
    rule_known: bool = True  # otherwise `rule` is a guess, under which nothing can be proven
    stated_rule: str = field(default="", compare=False)  # in the file's own words
    # These two are no fields, so that `asdict` gives plain data. `replace` keeps them.
    variations: InitVar[Node | None] = None  # see `whole`
    read_whole: InitVar[Callable[["Record"], "Record"] | None] = None

    def __post_init__(
        self, variations: Node | None, read_whole: Callable[["Record"], "Record"] | None
    ) -> None:
        vars(self).update(variations=variations, read_whole=read_whole)

    @classmethod
    def of(cls, position: Position, **names: Any) -> "Record":
        game = position.game
        assert isinstance(game, Gomoku)
        if "result" not in names:
            names["result"] = position.winner
        return cls(game.width, game.height, position.moves, game.connect, game.rule, **names)

    def whole(self) -> "Record":
        """With its variations and its moves' comments. A database is read quicker without them."""
        read_whole = vars(self)["read_whole"]
        return read_whole(self) if read_whole else self

    def tree(self) -> Node:
        """The variations, or else the main line alone."""
        root = vars(self)["variations"] or Node()
        root.reach(self.moves)
        return root

    @property
    def game(self) -> Gomoku:
        return Gomoku(self.width, self.height, self.connect, self.rule)

    @property
    def winner(self) -> str | None:
        """What the board shows after the last move: a five, a foul, no room, or nothing (None)."""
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


Unread = Callable[[], Record]  # a game that has been found in a file, and is read if it is called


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
    if "pente" in label.lower():
        warnings.append("this is a game of Pente, whose captures are ignored")
    return Record.of(Position(game, moves), warnings=tuple(warnings), rule_known=known, **names)
