"""One game from a file, or on its way to one."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from azero.formats.decoding import Decoded
from azero.formats.variations import Node
from azero.games.game import Game, Moves
from azero.games.position import Position
from azero.support.errors import InputError

_OPENING = "Opening "  # states the imposed moves in a game's comment, as in `Opening h8i9.`


class Source(NamedTuple):
    """Where a game stands in a file of a format that azero can also write."""

    file: Decoded
    suffix: str  # of that format, whatever the file is called
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.file.text[self.start : self.end]


class Flaw(InputError):
    """Something wrong with a game. A reader raises it, or keeps it in the record for a warning.

    Its text has `{point}` where it names a point, since a reader does not know how the user counts
    rows. `RecordFile` does.
    """

    def __init__(self, text: str, point: tuple[Game, int] | None = None) -> None:
        super().__init__(text)
        self.point = point

    def message(self, from_bottom: bool) -> str:
        if self.point is None:
            return str(self)
        game, cell = self.point
        return str(self).replace("{point}", game.with_rows(from_bottom).move_name(cell))


@dataclass(frozen=True)
class Record:
    """`moves` are the game as it was played. In gomoku, play may go on after a five or a foul."""

    game: Game
    moves: Moves
    black: str = ""
    white: str = ""
    result: str | None = None  # black, white or draw, as the file states it; covers forfeits
    comment: str = ""
    flaws: tuple[Flaw, ...] = field(default=(), compare=False)  # what was dropped or doubted
    from_bottom: bool = field(default=False, compare=False)  # how the rows count in `warnings`
    rule_known: bool = True  # otherwise the rule is a guess, under which nothing can be proven
    stated_rule: str = field(default="", compare=False)  # in the file's own words
    # How many of the first moves were imposed, or made before the players had their colours.
    # They are nobody's mistakes, so a review leaves them out.
    set_up: int = field(default=0, compare=False)
    # Writing a record that has a source edits that text, and keeps whatever azero does not know.
    source: Source | None = field(default=None, compare=False, repr=False)
    variations: Node | None = field(default=None, compare=False, repr=False)  # see `whole`
    read_whole: Callable[["Record"], "Record"] | None = field(
        default=None, compare=False, repr=False
    )

    @classmethod
    def of(cls, position: Position, **names: Any) -> "Record":
        if "result" not in names:
            names["result"] = position.winner
        return cls(position.game.with_rows(False), position.moves, **names)

    @property
    def warnings(self) -> tuple[str, ...]:
        return tuple(flaw.message(self.from_bottom) for flaw in self.flaws)

    def whole(self) -> "Record":
        """With its variations and its moves' comments. A database is read quicker without them."""
        return replace(self.read_whole(self), read_whole=None) if self.read_whole else self

    def tree(self) -> Node:
        """The variations, or else the game alone. A line may go on beyond the game's end."""
        root = self.whole().variations or Node(comment=self.comment)
        root.reach(self.moves)
        return root

    @property
    def winner(self) -> str | None:
        """What the board shows after the last move, which may be nothing (None)."""
        return self.position().winner

    def position(self, game: Game | None = None) -> Position:
        """The last position, in the record's own game or under another rule of gomoku."""
        own, game = self.game, game or self.game
        if not (own.rule and game.rule):
            if game != own:
                raise InputError(f"the record is a game of {own.name}, not of {game.name}")
        elif (game.width, game.height) != (own.width, own.height):
            raise InputError(
                f"the record's board is {own.width}x{own.height}, not {game.width}x{game.height}"
                f": use --game {own.name}"
            )
        return Position(game, self.moves)


Unread = Callable[[], Record]  # a game that has been found in a file, and is read if it is called


def with_opening_found(record: Record) -> Record:
    stones = min(max(record.set_up, _stated_stones(record)), len(record.moves))
    return record if stones == record.set_up else replace(record, set_up=stones)


def with_opening_stated(record: Record) -> Record:
    """For a file that would not show it otherwise."""
    root = record.tree()
    if _stated_stones(replace(record, comment=root.comment)) >= record.set_up:
        return record
    sentence = f"{_OPENING}{record.game.notation.format(record.moves[: record.set_up])}."
    return replace(
        record.whole(), variations=replace(root, comment=f"{sentence}\n\n{root.comment}".strip())
    )


def _stated_stones(record: Record) -> int:
    rest, stones = record.comment.partition(_OPENING)[2], 0
    for count in range(1, len(record.moves) + 1 if rest else 0):
        if not rest.startswith(opening := record.game.notation.format(record.moves[:count])):
            break
        if rest.startswith(f"{opening}."):
            stones = count
    return stones
