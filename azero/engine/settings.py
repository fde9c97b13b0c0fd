"""What a Gomocup manager sets with INFO, the budget that follows, and when a search must stop."""

import contextlib
import time
from dataclasses import dataclass, fields

from azero.formats.gomocup import RULE_CODES, UNLIMITED_MS, LineReader, parse_numbers
from azero.games.position import Position
from azero.players.player import Player
from azero.players.spec import MAX_MS, MAX_SIMS
from azero.search.analysis import Limits
from azero.support.errors import InputError
from azero.support.text import excerpt

MB = 1_000_000
SMALLEST_TREE = 8 * MB
_MEMORY_SLACK = 25 * MB  # for what a process allocates beside its tree as it plays
_PLANNED_MOVES = 20  # each move gets this share of the time that is left
_RESERVE_A_MOVE = 0.002  # seconds that even an instant move may cost
_CONTINUOUS = 2  # a bit in INFO rule
_LAST_SEARCH = 0.5  # seconds for a request that had END behind it already; END allows about 1


@dataclass
class ManagerSettings:
    """The fields are named after the protocol's keys. Times are in milliseconds."""

    timeout_turn: int | None = None  # 0: move at once
    timeout_match: int = 0  # 0: unlimited, as for the next two
    max_memory: int = 350 * MB
    max_node: int = 0
    thread_num: int = 1
    time_increment: int = 0
    hash_size: int = 0  # in KB. Yixin-Board sends it in place of max_memory
    pondering: int = 0
    show_detail: int = 0
    yixin: bool = False  # whether the manager has shown itself to be Yixin-Board
    rule: str = "0"
    time_left: int | None = None  # as told for the coming move
    _reckoned_left: float | None = None  # for a manager that does not tell it at every move

    def read(self, info: str) -> None:
        """Take in `key value`. The protocol allows no reply, even to nonsense."""
        key, value = [*info.lower().split(maxsplit=1), "", ""][:2]
        if key == "rule":
            self.rule = value
        elif key in _NUMERIC_KEYS:
            with contextlib.suppress(InputError):
                setattr(self, key, max(0, *parse_numbers(value, "n")))
                if key == "timeout_match" and not self.timeout_match:
                    self._reckoned_left = None

    def rule_name(self) -> str:
        names = {str(code): name for name, code in RULE_CODES.items()}
        if self.yixin:
            names["2"] = "renju"
        if self.rule in names:
            return names[self.rule]
        bits = int(self.rule) if self.rule.isascii() and self.rule.isdigit() else 0
        asked = "continuous games" if bits & _CONTINUOUS else f"rule {excerpt(self.rule)}"
        known = ", ".join(f"{code} ({name})" for name, code in RULE_CODES.items())
        raise InputError(f"azero does not play {asked}: use INFO rule {known}")

    def new_game(self) -> None:
        self._reckoned_left = None

    def charge(self, seconds: float) -> None:
        """Take a finished move off the match clock."""
        left = self._match_left()
        self._reckoned_left = None if left is None else max(0.0, left - 1000 * seconds)
        self.time_left = None

    def move_seconds(self, position: Position) -> float | None:
        """How long to search, with a margin for the reply's way back; None without a clock."""
        allowances = []
        if self.timeout_turn is not None:
            allowances.append(min(self.timeout_turn, MAX_MS) / 1000)
        if (left := self._match_left()) is not None:
            own_moves = (position.game.cells - len(position.moves) + 1) // 2
            spare = left / 1000 - _RESERVE_A_MOVE * own_moves
            share = spare / min(own_moves + 1, _PLANNED_MOVES)
            allowances.append(
                max(share, min(share + min(self.time_increment, MAX_MS) / 1000, spare / 2))
            )
        if not allowances:
            return None
        allowed = min(allowances)
        return max(0.0, allowed - min(0.02 + allowed / 20, allowed / 2, 0.5))

    def tree_memory(self, footprint: int) -> int | None:
        """The bytes left for the search in a process that holds `footprint` without it."""
        if self.hash_size:
            return max(SMALLEST_TREE, 1024 * self.hash_size)
        if not self.max_memory:
            return None
        return max(SMALLEST_TREE, self.max_memory - footprint - _MEMORY_SLACK)

    def budget(self, player: Player, position: Position, elapsed: float) -> Limits:
        """The manager's limits, capped by the player's `sims=` and `ms=`.

        The player's default budget applies only if nobody has set any.
        """
        seconds = self.move_seconds(position)
        if seconds is not None:
            seconds = max(0.0, seconds - elapsed)
        sims = min(self.max_node, MAX_SIMS) or None
        if player.spec.written.keys() & {"sims", "ms"} or (sims is None and seconds is None):
            sims = min((n for n in (sims, player.limits.sims) if n is not None), default=None)
            times = (seconds, player.limits.seconds)
            seconds = min((each for each in times if each is not None), default=None)
        return Limits(sims=sims, seconds=seconds)

    def _match_left(self) -> float | None:
        if self.time_left is not None:
            return self.time_left if self.time_left < UNLIMITED_MS else None
        return (self.timeout_match or None) if self._reckoned_left is None else self._reckoned_left


_NUMERIC_KEYS = {key.name for key in fields(ManagerSettings)} - {"yixin", "rule", "_reckoned_left"}


class Interruption:
    """Polled by a search: has the manager asked for the move now, or for the end?"""

    def __init__(self, lines: LineReader, settings: ManagerSettings, began: float) -> None:
        self._lines, self._settings, self._began = lines, settings, began
        self._hurried = False
        self.ended = False

    def __call__(self) -> bool:
        line = self._lines.peek()
        if line is None:
            return self._hurried
        if line.command == "END":
            # A piped script sends END in advance, and still wants its answer.
            self.ended = line.at > self._began
            self._hurried |= self.ended or time.perf_counter() > self._began + _LAST_SEARCH
        elif any(each.command == "YXSTOP" for each in self._lines.ahead()):
            self._hurried = True
        elif line.command == "INFO":
            self._hurried |= line.argument.lower().split() == ["timeout_turn", "0"]
            if not line.argument.lower().startswith("time_left"):  # that one is for the next move
                self._lines.take()
                self._settings.read(line.argument)
        return self._hurried
