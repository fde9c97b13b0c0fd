"""Games as plain text, one a line. It is the record format of every game but gomoku."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from azero.errors import InputError
from azero.formats.text import decode, excerpt, printable, read_limited, split_lines
from azero.games.game import Game
from azero.games.position import Position

SUFFIX = ".txt"
MAX_LINES = 100_000
_LONGEST_LINE = 20_000  # 900 moves with the longest names take less


@dataclass(frozen=True)
class ListedGame:
    position: Position
    black: str = ""
    white: str = ""
    result: str | None = None  # if the board does not show it
    comment: str = ""

    @property
    def game(self) -> Game:
        return self.position.game


def format_listed(game: ListedGame) -> str:
    """Whatever follows the # is for people."""
    notes = {"Black": game.black, "White": game.white}
    notes["Result"] = game.result or game.position.winner or ""
    remark = "".join(f"{label}: {text}. " for label, text in notes.items() if text) + game.comment
    return f"{game.position}  # {printable(remark)}".removesuffix("  # ") + "\n"


def read_move_lists(path: Path, game: Game) -> list[Position]:
    data = read_limited(path)
    try:
        return parse_move_lists(data, game)
    except InputError as error:
        raise InputError(f"{printable(str(path))}: {error}") from None


def parse_move_lists(data: bytes, game: Game) -> list[Position]:
    positions = parse_lines(data, lambda text: Position.parse(game, text), "game")
    if not positions:
        raise InputError("the file has no games: write one a line, as its moves")
    return positions


def parse_lines(data: bytes, parse: Callable[[str], Position], what: str) -> list[Position]:
    """A position for each line that has more than a comment. Each is one `what`, to the user."""
    texts = (line.partition("#")[0].strip() for line in split_lines(decode(data).text))
    lines = [(number, text) for number, text in enumerate(texts, 1) if text]
    if len(lines) > MAX_LINES:
        raise InputError(f"the file has more than the limit of {MAX_LINES:,} {what}s: split it")
    positions = []
    for number, text in lines:
        try:
            if len(text) > _LONGEST_LINE:
                raise InputError(f"{excerpt(text)} is longer than any {what}: write one a line")
            positions.append(parse(text))
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
    return positions
