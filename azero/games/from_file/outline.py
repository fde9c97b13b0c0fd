"""All that azero's files record of a user's game. It cannot be played without its Python file."""

from dataclasses import asdict, dataclass
from typing import Any

from azero.games.game import Outline
from azero.games.points import MAX_COLUMNS
from azero.support.errors import InputError

OWN = "own"  # the kind of game that comes from a user's file
MAX_SIDE, MAX_ACTIONS, MAX_PLANES = MAX_COLUMNS, 8192, 64
_LONGEST_NAME = 255


@dataclass(frozen=True)
class OwnOutline(Outline):
    file: str  # its name when the net was trained, without the folder
    width: int
    height: int
    moves: int
    plain_planes: int
    all_planes: int  # with those of `threat_planes`
    fingerprint: str  # of what its rules and observation did in some random games
    code: str  # a digest of its rules' code, for what those games miss. Empty if it is not known

    def __post_init__(self) -> None:
        if not (self.file.isprintable() and len(self.file) <= _LONGEST_NAME):
            raise InputError("the name of the game's file is not a short line of text")
        check_sizes(self.height, self.width, self.plain_planes, self.all_planes, self.moves)

    @property
    def name(self) -> str:
        return self.file

    @property
    def actions(self) -> int:
        return self.moves

    def planes(self, threat_planes: bool) -> int:
        return self.all_planes if threat_planes else self.plain_planes

    def facts(self) -> dict[str, Any]:
        return {"kind": OWN, **asdict(self)}


def same_rules(recorded: dict[str, Any], now: dict[str, Any]) -> bool:
    """Whether two games' `facts` agree. A user's file may have moved, or have been renamed."""
    ignored = {"file": None} | ({} if recorded.get("code") else {"code": None})
    return recorded | ignored == now | ignored


def check_sizes(height: int, width: int, plain_planes: int, all_planes: int, moves: int) -> None:
    board_fits = 1 <= height <= MAX_SIDE and 1 <= width <= MAX_SIDE
    if not (board_fits and 1 <= plain_planes <= all_planes <= MAX_PLANES):
        raise InputError(
            f"an observation of [height, width, planes] = [{height}, {width}, {all_planes}] is "
            f"not supported: the limits are [{MAX_SIDE}, {MAX_SIDE}, {MAX_PLANES}]"
        )
    if not 1 <= moves <= MAX_ACTIONS:
        raise InputError(f"a game has 1 to {MAX_ACTIONS:,} different moves, and not {moves:,}")
