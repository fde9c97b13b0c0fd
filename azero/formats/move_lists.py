"""Games as plain text, one a line. It is the only record format of games other than gomoku."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from azero.errors import InputError
from azero.formats.labels import result_named, rule_label
from azero.formats.record import Record, Unread, judged
from azero.formats.text import decode, excerpt, printable, read_limited, split_lines
from azero.games.game import Game
from azero.games.gomoku.rules import Gomoku
from azero.games.points import MOVE_NUMBER
from azero.games.position import Position

SUFFIX = ".txt"
MAX_LINES = 100_000
_LONGEST_LINE = 20_000  # 900 moves with the longest names take less
_A_POINT = re.compile(rf"({MOVE_NUMBER}\s*)?[a-z][0-9]{{1,2}}", re.IGNORECASE)
_LATER_NUMBER = re.compile(rf"(?!1\D){MOVE_NUMBER}")
_RESULT = re.compile(r"\s(1-0|0-1|1/2-1/2)$")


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
    lines = _lines_of(decode(data).text)
    if len(lines) > MAX_LINES:
        raise InputError(f"the file has more than the limit of {MAX_LINES:,} {what}s: split it")
    positions = []
    for number, text in lines:
        try:
            _check_length(text, what)
            positions.append(parse(text))
        except InputError as error:
            raise InputError(f"line {number}: {error}") from None
    return positions


def looks_like_moves(text: str) -> bool:
    """Whether it begins with a point of gomoku, after any comments."""
    start = re.match(r"(?:\s++|#[^\r\n]*+)*+", text)
    return bool(start and _A_POINT.match(text, start.end()))


def listed_games(text: str, game: Gomoku) -> Iterator[Unread]:
    """A game of gomoku may also take several lines, if they are numbered or have one move each."""
    lines = [line for _, line in _lines_of(text)]
    one_each = all(map(_A_POINT.fullmatch, lines))
    games: list[list[str]] = []
    for line in lines:
        if not (games and (one_each or _LATER_NUMBER.match(line))):
            games.append([])
        games[-1].append(line)
    return (partial(_listed_record, " ".join(parts), game) for parts in games)


def _listed_record(text: str, game: Gomoku) -> Record:
    _check_length(text, "game")
    moves, result = [*_RESULT.split(text), ""][:2]
    return judged(game, game.parse_moves(moves), rule_label(game), result=result_named(result))


def _lines_of(text: str) -> list[tuple[int, str]]:
    """Each with its number, and without any comment."""
    lines = (line.partition("#")[0].strip() for line in split_lines(text))
    return [(number, line) for number, line in enumerate(lines, 1) if line]


def _check_length(text: str, what: str) -> None:
    if len(text) > _LONGEST_LINE:
        raise InputError(f"{excerpt(text)} is longer than any {what}: write one a line")
