"""RenLib's `.lib`: a tree of renju moves on 15x15, as in an opening library.

After the header, each node is a point and a byte of flags, and a line comes whole before the next.
The rest of a node comes in pairs of bytes: more flags, its comment, and text for the board.
"""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from azero.formats.decoding import decode
from azero.formats.gomoku_records import judged
from azero.formats.labels import labelled_game
from azero.formats.record import Record
from azero.formats.variations import MAX_MOVES, Node, add_comments
from azero.games.game import Moves
from azero.games.points import PASS
from azero.support.errors import InputError
from azero.support.text import printable_lines

_SIGNATURE, _HEADER_BYTES, _SIDE = b"\xffRenLib\xff", 20, 15
_HAS_SIBLING, _IS_LEAF, _HAS_COMMENT, _HAS_MORE_FLAGS = 0x80, 0x40, 0x20 | 0x08, 0x01
_HAS_BOARD_TEXT = 0x01  # in the last byte of the further flags
_TEXT = re.compile(rb"([^\0]*+)\0")
_CUT_SHORT = "the library ends in the middle of a move: the file is cut short"


class _Entry(NamedTuple):
    moves: Moves
    comment: bytes
    is_leaf: bool


def looks_like_renlib(data: bytes) -> bool:
    return data.startswith(_SIGNATURE)


def parse_renlib(data: bytes) -> Record:
    """Its first line is taken for the game."""
    moves: Moves = ()
    for entry in _entries(data):
        moves = entry.moves
        if entry.is_leaf:
            break
    game = labelled_game(_SIDE, _SIDE, "renju")
    return judged(game, moves, "renju", read_whole=partial(_whole, data))


def _whole(data: bytes, record: Record) -> Record:
    root, commented, comments = Node(), [], []
    for count, (moves, comment, _) in enumerate(_entries(data)):
        if count > MAX_MOVES:
            raise InputError(f"the library has over the limit of {MAX_MOVES:,} moves: split it")
        node = root.reach(moves)
        if comment:
            commented.append(node)
            comments.append(re.sub(rb"\r?\n|\x08", b"\r", comment))  # 8 ends a comment's title
    texts = decode(b"\n".join(comments)).text.split("\n")  # One alone is too short to go by.
    add_comments(zip(commented, map(printable_lines, texts), strict=False))
    return replace(record, variations=root)


def _entries(data: bytes) -> Iterator[_Entry]:
    at, moves, forks = _HEADER_BYTES, Moves(), list[Moves]()
    while at < len(data):
        has_more_flags = data[at + 1 : at + 2] and data[at + 1] & _HAS_MORE_FLAGS
        size = 4 if has_more_flags else 2
        if len(head := data[at : at + size]) < size:
            raise InputError(_CUT_SHORT)
        is_first = at == _HEADER_BYTES
        point, flags, at, comment = head[0], head[1], at + size, b""
        if flags & _HAS_COMMENT:
            comment, at = _text(data, at)
        if has_more_flags and head[3] & _HAS_BOARD_TEXT:
            _, at = _text(data, at)
        if flags & _HAS_SIBLING:
            forks.append(moves)
        if point or not is_first:  # The root has no point, and nor has a pass.
            moves = (*moves, _cell(point, moves) if point else PASS)
        if len(moves) > 2 * _SIDE**2:
            raise InputError("the library is damaged: a line is longer than any game")
        yield _Entry(moves, comment, bool(flags & _IS_LEAF))
        if flags & _IS_LEAF:
            if not forks:
                return
            moves = forks.pop()


def _cell(point: int, before: Moves) -> int:
    y, x = point // 16, point % 16 - 1
    if x < 0 or y >= _SIDE or y * _SIDE + x in before:
        raise InputError(
            f"the library is damaged: a line's move {len(before) + 1} is no free point"
        )
    return y * _SIDE + x


def _text(data: bytes, at: int) -> tuple[bytes, int]:
    """It ends at a zero, and is padded to whole pairs. Returns it, and where the next part is."""
    if not (found := _TEXT.match(data, at)):
        raise InputError(_CUT_SHORT)
    return found[1], found.end() + len(found[0]) % 2
