"""Games as plain text, one a line. It is the format that holds any game.

    4455667  # Game: connect4. Black: human. White: connect4. Result: black.
    #> 4455 {"comment": "Now it is too late", "bad": 1}
    #> 443

A `#>` line belongs to the game above it. It has the moves that lead to a comment or a mark, or to
the end of a variation. To a program that reads only moves, it is a comment like any other.
"""

import contextlib
import json
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

from azero.formats.decoding import PADDING, Decoded
from azero.formats.gomoku_records import listed_gomoku
from azero.formats.labels import result_of_discs
from azero.formats.recognising import Expected, game_of
from azero.formats.record import Record, Source, Unread, with_opening_stated
from azero.formats.variations import MAX_MOVES, Node, Review, add_comments
from azero.games.catalog import OPENSPIEL, built_in_game, game_flags, is_users_file
from azero.games.game import Game, Moves
from azero.games.options import split_options
from azero.games.points import MOVE_NUMBER
from azero.games.position import Position
from azero.support.errors import InputError, errors_at
from azero.support.text import excerpt, printable, printable_lines
from azero.support.validation import Checked

SUFFIX = ".txt"
MAX_LINE = 200_000  # characters: 100 for each move of the longest game
_LINE = re.compile(r"(?=[^\r\n]|\r{0,2}\n|\r)([^#\r\n]*+)(?:#([^\r\n]*+))?(?:\r{0,2}\n|\r|\Z)")
_A_POINT = re.compile(rf"({MOVE_NUMBER}\s*)?[a-z][0-9]{{1,2}}", re.IGNORECASE)
_LATER_NUMBER = re.compile(rf"(?!1\D){MOVE_NUMBER}")
_RESULT = re.compile(r"\s(1/2-1/2|[0-9]{1,2}-[0-9]{1,2})$")
_FIELD = re.compile(r'\s*(Game|Black|White|Result): ("(?:[^"\\]|\\.)*+"|.*?)\.(?: |$)')
_NOTES = ">"
_USUAL_RESULTS = ("1-0", "0-1", "1/2-1/2")


class TextLine(NamedTuple):
    number: int
    moves: str
    remark: str  # what follows the #
    start: int
    end: int

    @property
    def is_note(self) -> bool:
        return not self.moves and self.remark.startswith(_NOTES)


class _Notes(Checked):
    comment: str = ""
    bad: int = 0
    review: str = ""
    better: str = ""


def lines_of(text: str) -> Iterator[TextLine]:
    """Those that are not blank."""
    for number, line in enumerate(_LINE.finditer(text), 1):
        moves, remark = line[1].strip(PADDING), line[2] or ""
        if moves or remark:
            yield TextLine(number, moves, remark, line.start(), max(line.end(1), line.end(2)))


def without_score(game: Game, text: str) -> str:
    pattern = game.notation.records.scored_line
    scored = re.fullmatch(pattern, text) if pattern else None
    return scored[1] if scored else text


def parse_line(game: Game, text: str) -> Position:
    _check_length(text)
    return Position.parse(game, without_score(game, text))


def names_an_outside_game(text: str) -> bool:
    """A user's, or one of OpenSpiel's."""
    first = _first_game(text)
    name = _read_remark(first.remark)[0].get("Game", "") if first else ""
    return is_users_file(name) or name.startswith(OPENSPIEL)


def _first_game(text: str) -> TextLine | None:
    return next((line for line in lines_of(text) if line.moves), None)


def looks_like_moves(text: str, expected: Expected) -> bool:
    if (first := _first_game(text)) is None:
        return False
    could_be_anything = expected.game and not expected.game.notation.are_points
    is_known = _A_POINT.match(first.moves) or re.match("[1-7]", first.moves)
    return bool(could_be_anything or is_known or _FIELD.match(first.remark))


def listed_games(file: Decoded, expected: Expected) -> Iterator[Unread]:
    """A game may also take several lines, if they are numbered or have one point each."""
    one_each = all(_A_POINT.fullmatch(line.moves) for line in lines_of(file.text) if line.moves)
    game: list[TextLine] = []
    for line in lines_of(file.text):
        goes_on = (one_each or _LATER_NUMBER.match(line.moves)) and not _FIELD.match(line.remark)
        if game and line.moves and not goes_on:
            yield partial(_read, file, game, expected)
            game = []
        if line.moves or game:
            game.append(line)
    if game:
        yield partial(_read, file, game, expected)


def _read(file: Decoded, lines: list[TextLine], expected: Expected) -> Record:
    """A line that is only a comment stays with the file, unless the game goes on after it."""
    last = max(n for n, line in enumerate(lines) if line.moves or line.is_note)
    notes = [line for line in lines if line.is_note]
    lines, source = lines[: last + 1], Source(file, SUFFIX, lines[0].start, lines[last].end)
    fields, comment = _read_remark(lines[0].remark)
    remarks = [comment, *(line.remark for line in lines[1:] if not line.is_note)]
    text, stated = [*_RESULT.split(" ".join(line.moves for line in lines).strip()), ""][:2]
    with errors_at(f"line {lines[0].number}"):
        _check_length(text)
        game = _named(fields["Game"], expected) if "Game" in fields else game_of(text, expected)
        if game and stated and _is_no_result(game, text, stated):
            text, stated = f"{text} {stated}", ""
        if game and (moves := without_score(game, text)) != text:
            remarks.append(f"Score: {text.split()[1]}")
            text = moves
        facts: dict[str, Any] = {
            "black": printable(fields.get("Black", "")),
            "white": printable(fields.get("White", "")),
            "comment": printable_lines("\n".join(filter(None, remarks))),
            "read_whole": partial(_whole, notes),
        }
        stated = fields.get("Result", stated)
        if record := listed_gomoku(game, text, stated, expected.from_bottom, **facts):
            return record
        assert game is not None
        end = Position.parse(game, text)
        return Record.of(end, result=result_of_discs(stated), source=source, **facts)


def _is_no_result(game: Game, before: str, word: str) -> bool:
    """In a user's game, a last word such as `11-15` may be a move, or a mistake for one."""
    with contextlib.suppress(InputError):
        return bool(game.notation.parse(f"{before} {word}"))
    return bool(game_flags(game)) and not (game.has_score or word in _USUAL_RESULTS)


def _named(name: str, expected: Expected) -> Game:
    """A record may be anyone's, so the Python file that it names is never run."""
    if not is_users_file(name):
        return built_in_game(name)
    if not (game := expected.own_game):
        raise InputError(f"this is a game of {excerpt(name)}: name that file, with --game")
    if split_options(name)[1] != split_options(game.name)[1]:
        raise InputError(
            f"this is a game of {excerpt(name)}, not of {game}: give --game the same options"
        )
    return game


def _read_remark(remark: str) -> tuple[dict[str, str], str]:
    """The fields at its start, and the comment after them."""
    fields, at = {}, 0
    while field := _FIELD.match(remark, at):
        fields[field[1]], at = _unquoted(field[2]), field.end()
    return fields, _unquoted(remark[at:].strip())


def _whole(lines: list[TextLine], record: Record) -> Record:
    root, comments = Node(comment=record.comment), []
    root.reach(record.moves)
    if len(lines) > MAX_MOVES:
        raise InputError(f"the game has over the limit of {MAX_MOVES:,} notes: split it")
    for line in lines:
        moves, said = _read_note(line, record.game)
        node = root.reach(moves)
        node.bad, node.review = said.bad or node.bad, said.review or node.review
        comments.append((node, said.comment))
    add_comments(comments)
    return replace(record, variations=root)


def _read_note(line: TextLine, game: Game) -> tuple[Moves, Node]:
    """The moves to a position, and what is said of it."""
    text, brace, rest = line.remark.removeprefix(_NOTES).partition(" {")
    try:
        _check_length(text)
        moves = Position.parse(game, text).moves
        notes = _Notes.read(json.loads(brace + rest or "{}"))
        better = tuple(game.notation.after(moves[:-1]).parse(notes.better))
    except (ValueError, RecursionError) as error:
        raise InputError(f"line {line.number}: cannot read this note: {error}") from None
    review = Review(printable(notes.review), better) if notes.review else None
    return moves, Node(None, printable_lines(notes.comment), min(max(notes.bad, 0), 2), review)


def format_listed(record: Record) -> str:
    """Of a game that was read from such a list, only the lines that have changed are written."""
    source = record.source
    if not (source and source.suffix == SUFFIX):
        record = with_opening_stated(record)
        return "\n".join([_game_line(record), *_note_lines(record).values()])
    text, game = source.text, record.game
    old = next(listed_games(Decoded(text), Expected(game, insisted=True)))().whole()
    old_tree, new_tree = dict(old.tree().walk()), dict(record.tree().walk())
    is_same_game = _game_line(old) == _game_line(record)
    parts, unwritten, at = [] if is_same_game else [_game_line(record)], _note_lines(record), 0
    for line in lines_of(text):
        gap, own, at = text[at : line.start], text[line.start : line.end], line.end
        moves = _read_note(line, game)[0] if line.is_note else ()
        if not moves:  # The game's line holds all that is said of the start.
            parts += [gap, own] if is_same_game else []
        elif moves in new_tree and new_tree[moves].notes == old_tree[moves].notes:
            parts += [gap, own]
        elif moves in unwritten:
            parts += [gap, unwritten[moves]]
        unwritten.pop(moves, None)
    return "\n".join(["".join(parts), *unwritten.values()])


def _game_line(record: Record) -> str:
    game = record.game
    fields = {"Game": game.name, "Black": printable(record.black), "White": printable(record.white)}
    fields["Result"] = record.result or ""
    remark = "".join(f"{key}: {_quoted(text, '. ')}. " for key, text in fields.items() if text)
    remark += _quoted(printable_lines(record.tree().comment), ": ")
    return f"{game.notation.format(record.moves)}  # {remark}".rstrip()


def _note_lines(record: Record) -> dict[Moves, str]:
    game, lines = record.game, {}
    for moves, node in record.tree().walk():
        notes: dict[str, Any] = {"comment": printable_lines(node.comment), "bad": node.bad}
        if node.review and moves:
            better = game.notation.after(moves[:-1]).format(node.review.better)
            notes |= {"review": node.review.verdict, "better": better}
        notes = {key: value for key, value in notes.items() if value}
        ends_a_variation = not node.children and moves != record.moves
        if moves and (notes or ends_a_variation):
            # A space and a brace begin the JSON, so a name with a brace gets a comma instead.
            path = f" {game.notation.format(moves)}".replace(" {", ",{")
            said = f" {json.dumps(notes, ensure_ascii=False)}" if notes else ""
            lines[moves] = f"#{_NOTES}{path}{said}"
    return lines


def _quoted(text: str, delimiter: str) -> str:
    """Text that could be taken for more than one field goes in quotes."""
    is_plain = not (text.startswith('"') or "\n" in text or delimiter in text)
    return text if is_plain else json.dumps(text, ensure_ascii=False)


def _unquoted(text: str) -> str:
    if text.startswith('"'):
        with contextlib.suppress(ValueError):
            return str(json.loads(text))
    return text


def _check_length(text: str) -> None:
    if len(text) > MAX_LINE:
        raise InputError(f"{excerpt(text)} is longer than any game: write one a line")
