"""Which game an SGF record is of. Gomoku's tools borrow Go's `GM`, and some sites state none."""

import re
from collections.abc import Sequence

from azero.formats.labels import rule_named
from azero.formats.sgf_syntax import Property, unescape
from azero.games.gomoku.game import Gomoku, either_has_line
from azero.support.errors import InputError
from azero.support.text import excerpt, printable

_GO, OTHELLO, GOMOKU, _GGF_OTHELLO = "1", "2", "4", "othello"  # values of GM
_MAY_BE_GOMOKU = ("", _GO, "5", "gomoku", "renju")  # Gomoku tools do write 1 and 5.
_RULES_OF_GO = r"japanese|chinese|korean|aga|nz|goe|ing|new zealand|tromp.taylor"
_BOARDS_OF_GO = ("9", "13", "19")
_OTHER_EVENT = r"(hex|havannah|twixt|connect6)(?![a-z])|go[0-9]*\."  # as in `hex.ch.23.1.1`
_NAMES_GOMOKU = r"gomoku|renju|five"
_REMEDY = "For gomoku, write GM[4]"


class Header:
    """The properties of a game's main line. Of those that repeat, the first counts."""

    def __init__(self, main_line: list[Property]) -> None:
        self._firsts = {each.key: each.values[0] for each in reversed(main_line)}
        self._kind = self.field("GM").lower()
        self.is_ggf = self._kind == _GGF_OTHELLO
        self.is_othello = self._kind in (OTHELLO, _GGF_OTHELLO)

    def field(self, key: str) -> str:
        return printable(unescape(self._firsts[key])) if key in self._firsts else ""

    @property
    def may_be_go(self) -> bool:
        """Whether only the moves can tell."""
        is_gos = self._kind in ("", _GO) and self.field("SZ") in _BOARDS_OF_GO
        return is_gos and not (self._names_gomoku("RU") or self._names_gomoku("EV"))

    def check_gomoku(self) -> None:
        if self._kind == GOMOKU:
            return
        if self._kind not in _MAY_BE_GOMOKU:
            raise InputError(f"GM is {excerpt(self._kind)}: azero reads 4 (gomoku) and 2 (Othello)")
        if self._names_gomoku("RU"):
            return
        if self._shows_go():
            raise InputError(f"its komi or rule shows that this is Go. {_REMEDY}")
        event = self.field("EV")
        # Little Golem has dozens of games, and tells them apart by the event's name alone.
        is_little_golem = "littlegolem" in self.field("SO").lower()
        is_other = is_little_golem or re.match(_OTHER_EVENT, event.lower())
        if is_other and not self._names_gomoku("EV"):
            raise InputError(f"its event, {excerpt(event)}, shows that this is not gomoku")

    def check_moves(self, game: Gomoku, moves: Sequence[int]) -> None:
        """On Go's boards, a game that ends with its first five is gomoku."""
        if not self.may_be_go:
            return
        if either_has_line(game, moves) and not either_has_line(game, moves[:-1]):
            return
        if self._kind == _GO:
            raise InputError(f"its GM[1] and its board show that this is Go. {_REMEDY}")
        if _begins_in_two_corners(game, moves):
            raise InputError(f"its board and its first moves show that this is Go. {_REMEDY}")

    def _names_gomoku(self, key: str) -> bool:
        text = self.field(key).lower()
        return bool(re.search(_NAMES_GOMOKU, text) or (key == "RU" and rule_named(text)))

    def _shows_go(self) -> bool:
        """Gomoku tools that grew out of Go's write a komi of 0, but not on Go's own board."""
        has_komi = re.search("[1-9]", self.field("KM") + self.field("HA"))
        on_a_go_board = "KM" in self._firsts and self.field("SZ") in _BOARDS_OF_GO
        return bool(
            has_komi or on_a_go_board or re.fullmatch(_RULES_OF_GO, self.field("RU").lower())
        )


def _begins_in_two_corners(game: Gomoku, moves: Sequence[int]) -> bool:
    """As Go does, on the third to the fifth line. On 9x9, those lines are the middle."""
    side, corners = game.width, set()
    for cell in moves[:4] if side > 9 else ():
        point = divmod(cell, side)
        if all(2 <= min(at, side - 1 - at) <= 4 for at in point):
            corners.add(tuple(at < side // 2 for at in point))
    return len(corners) > 1
