"""Piskvork's records. A `.psq` is a header, a one-based `x,y,ms` for each move, and a trailer.

The older `.rec` is two names and zero-based moves, always on 20x20.

GomocupJudge's result, 1 or 2, counts from the end of an opening whose length the file omits. So it
names a colour only with the file's name from the tournament, or if azero wrote the file. azero
writes the league `Unknown` for a rule that is only assumed.
"""

import itertools
import operator
import re
from dataclasses import replace

from azero.formats.decoding import PADDING, Decoded
from azero.formats.gomoku_records import judged
from azero.formats.labels import labelled_game, rule_label
from azero.formats.record import Flaw, Record, Source
from azero.games.gomoku.game import Gomoku
from azero.games.points import PASS
from azero.support.errors import InputError
from azero.support.text import excerpt, printable, split_lines

SUFFIX = ".psq"
_HEADER = re.compile(r"Piskvorky\s+([0-9]{1,6})\s*x\s*([0-9]{1,6})\b.*", re.IGNORECASE)
_MOVE = re.compile(r"(-?[0-9]{1,6})\s*,\s*(-?[0-9]{1,6})(?:\s*,\s*-?[0-9]*)?")
_TIME = re.compile(r",[^,]*,\s*-?([0-9]{1,12})$")
_STATUS = re.compile(r"-?[0-9]+")
_RESULT_AND_LEAGUE = re.compile(r"(-?[0-9])\s*,\s*([A-Za-z].*)")
_JUDGE_FILE = re.compile(r"(?:.*[/\\])?[0-9]+_[0-9]+_[0-9]+_([012])\.psq", re.IGNORECASE)
_RESULTS = ("draw", "black", "white")
_REC_SIDE = 20
_CLOCK_TICK = 16  # ms, on Windows
_NO_NAME = "?"
_HUMAN = "homo-"  # Piskvork tries to start any player whose name does not begin so
# What cannot be a name or a note: a damaged move, or a second game.
_NO_TEXT = re.compile(r"[0-9]+\s*(,|[;\s]\s*[0-9])|Piskvorky\s+[0-9]", re.IGNORECASE)


def looks_like_psq(text: str) -> bool:
    return text.lstrip()[:9].lower() == "piskvorky"


def looks_like_rec(text: str) -> bool:
    lines = [line for _, line in _numbered_lines(text[:2000])]
    return len(lines) > 2 and bool(_MOVE.fullmatch(lines[2])) and not _MOVE.match(lines[0])


def parse_rec(text: str) -> Record:
    (_, black), (_, white), *lines = _numbered_lines(text)
    if _STATUS.fullmatch(lines[-1][1]):
        lines.pop()
    for number, line in lines:
        if not _MOVE.fullmatch(line):
            raise InputError(f"line {number}: expected a move as x,y,ms, not {excerpt(line)}")
    game = labelled_game(_REC_SIDE, _REC_SIDE, "")
    moves = _read_moves(game, lines, first=0)
    names = {"black": printable(black), "white": printable(white)}
    return judged(game, moves, "", set_up=_opening_stones(lines), **names)


def parse_psq(file: Decoded, file_name: str) -> Record:
    lines = _numbered_lines(file.text)
    header = _HEADER.fullmatch(lines[0][1])
    if not header:
        raise InputError(f"the header is {excerpt(lines[0][1])}: expected 'Piskvorky 15x15, ...'")
    end = _end_of_moves(lines)
    names, code, league, _ = _read_trailer(lines[end:])
    if _second_slot_began(lines[0][1]):
        names.reverse()
    label = "caro-exact" if re.fullmatch("caro[0-9]*", league.lower()) else league
    game = labelled_game(int(header[1]), int(header[2]), label)
    moves = _read_moves(game, lines[1:end], first=1)
    # The trailer's 1 and 2 count from the end of an opening whose length the file does not give.
    # GomocupJudge's file name has the winner's colour, and azero's own files have no opening.
    if league and (named := _JUDGE_FILE.fullmatch(file_name)):
        code = named[1]
    elif code != "0" and not all(line.startswith(_HUMAN) for _, line in lines[end : end + 2]):
        code = ""
    result = _RESULTS[int(code)] if code in ("0", "1", "2") else None
    source = Source(file, SUFFIX, 0, len(file.text))
    facts = {"black": names[0], "white": names[1], "set_up": _opening_stones(lines[1:end])}
    return judged(game, moves, label, result=result, source=source, **facts)


def format_psq(record: Record) -> str:
    """A game that was read from such a file keeps its header, its moves' times and its notes."""
    game, source = record.game, record.source
    assert isinstance(game, Gomoku)
    lines, notes = [f"Piskvorky {game.width}x{game.height}, 0:0, 0"], list[str]()
    for ply, cell in enumerate(record.moves):
        time = int(0 < record.set_up <= ply)  # the least that tells a move from the opening's
        lines.append(f"{cell % game.width + 1},{cell // game.width + 1},{time}")
    if source and source.suffix == SUFFIX:
        old, own = parse_psq(source.file, ""), _numbered_lines(source.text)
        if replace(old, result=old.result or record.result) == record:
            return source.text
        agree = map(operator.eq, old.moves, record.moves)
        kept = 1 + sum(itertools.takewhile(bool, agree))
        lines[:kept] = [line for _, line in own[:kept]]
        *_, notes = _read_trailer(own[_end_of_moves(own) :])
    if PASS in record.moves:
        raise InputError("a .psq file cannot hold a position that was set up: use .sgf")
    names = [_name(record.black), _name(record.white)][:: -1 if _second_slot_began(lines[0]) else 1]
    code = _RESULTS.index(record.result) if record.result in _RESULTS else -1
    lines += [*names, "-1", f"{code},{rule_label(game, record.rule_known)}", *notes]
    return "".join(f"{line}\r\n" for line in lines)


def _second_slot_began(header: str) -> bool:
    """The names are in the order of the players' slots."""
    return bool(re.search(r":.*,\s*1$", header[:60]))


def _end_of_moves(lines: list[tuple[int, str]]) -> int:
    return next((i for i in range(1, len(lines)) if not _MOVE.fullmatch(lines[i][1])), len(lines))


def _opening_stones(lines: list[tuple[int, str]]) -> int:
    """All that shows them is that they took no time, where later moves did."""
    times = [int(time[1]) for _, line in lines if (time := _TIME.search(line))]
    if len(times) < len(lines) or not any(times):
        return 0
    instant = min(_CLOCK_TICK, max(times) // 100)
    return next(ply for ply, time in enumerate(times) if time > instant)


def _name(name: str) -> str:
    """Marked as a human's, which also keeps any reader from taking it for a move or a status."""
    return _HUMAN + (printable(name) or _NO_NAME)


def _numbered_lines(text: str) -> list[tuple[int, str]]:
    lines = (line.strip(PADDING) for line in split_lines(text))
    return [(number, line) for number, line in enumerate(lines, 1) if line]


def _read_moves(game: Gomoku, lines: list[tuple[int, str]], first: int) -> list[int]:
    """Rows and columns count from `first`. Referees record a last move on an occupied point."""
    moves: list[int] = []
    for number, line in lines:
        x, y = (int(part) - first for part in line.split(",")[:2])
        if not (0 <= x < game.width and 0 <= y < game.height):
            raise InputError(
                f"line {number}: {x + first},{y + first} is off the {game.width}x{game.height} "
                f"board, whose points count from {first},{first}"
            )
        cell = y * game.width + x
        if cell in moves and number != lines[-1][0]:
            problem = f"move {len(moves) + 1}, {{point}}, is on an occupied point, yet play goes on"
            raise Flaw(f"line {number}: {problem}: correct that line", (game, cell))
        moves.append(cell)
    return moves


def _read_trailer(lines: list[tuple[int, str]]) -> tuple[list[str], str, str, list[str]]:
    """The two names, the result's code, the league and notes; each is empty if the file lacks it.

    In full it is two names, a status, and `result,league`. Any text after that is somebody's note.
    """
    texts = [line for _, line in lines]
    statuses = [index for index, text in enumerate(texts[:3]) if _STATUS.fullmatch(text)]
    if statuses:  # the last, since a name may be a number too
        names, notes = texts[: statuses[-1]], texts[statuses[-1] + 1 :]
    else:
        names, notes = texts[:2], texts[2:]
    code = league = ""
    if notes and (ending := _RESULT_AND_LEAGUE.fullmatch(notes[0])):
        code, league, notes = ending[1], ending[2], notes[1:]
    # A damaged move would otherwise pass for a name or a note, and silently end the game.
    if (notes and not statuses) or any(_NO_TEXT.match(text) for text in names + notes):
        raise InputError(f"line {lines[0][0]}: expected a move as x,y,ms, not {excerpt(texts[0])}")
    return [_read_name(text) for text in [*names, "", ""][:2]], code, league, notes


def _read_name(line: str) -> str:
    if line in (f"{_HUMAN}1", f"{_HUMAN}2"):  # all that Piskvork calls its own humans
        return line
    name = printable(line.removeprefix(_HUMAN))
    return "" if name == _NO_NAME else name
