"""All that azero's files record of a user's game. It cannot be played without its Python file."""

from dataclasses import asdict, dataclass, field
from typing import Any

from azero.games.game import Outline
from azero.games.options import check_options, join_options
from azero.games.points import MAX_COLUMNS
from azero.support.errors import InputError

OWN = "own"  # the kind of game that comes from a user's file
MAX_SIDE, MAX_ACTIONS, MAX_PLANES = MAX_COLUMNS, 16_384, 4096
MAX_OBSERVED = 65_536  # numbers in one observation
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
    options: dict[str, Any] = field(default_factory=dict, hash=False)

    def __post_init__(self) -> None:
        if not (self.file.isprintable() and len(self.file) <= _LONGEST_NAME):
            raise InputError("the name of the game's file is not a short line of text")
        check_sizes(self.height, self.width, self.plain_planes, self.all_planes, self.moves)
        check_options(self.options)

    @property
    def name(self) -> str:
        return join_options(self.file, self.options)

    @property
    def actions(self) -> int:
        return self.moves

    def planes(self, threat_planes: bool) -> int:
        return self.all_planes if threat_planes else self.plain_planes

    def facts(self) -> dict[str, Any]:
        facts = {"kind": OWN, **asdict(self)}
        return {key: fact for key, fact in facts.items() if key != "options" or fact}


def same_rules(recorded: dict[str, Any], now: dict[str, Any]) -> bool:
    """Whether two games' `facts` agree. A user's file may have moved, or have been renamed."""
    ignored: dict[str, Any] = {"file": None}
    if recorded.get("kind") == OWN:  # Its fingerprint and its code say what the options do.
        ignored["options"] = None
    if not recorded.get("code"):
        ignored["code"] = None
    return recorded | ignored == now | ignored


def check_sizes(height: int, width: int, plain_planes: int, all_planes: int, moves: int) -> None:
    board_fits = 1 <= height <= MAX_SIDE and 1 <= width <= MAX_SIDE
    board_fits &= height * width * all_planes <= MAX_OBSERVED
    if not (board_fits and 1 <= plain_planes <= all_planes <= MAX_PLANES):
        raise InputError(
            f"an observation of [height, width, planes] = [{height}, {width}, {all_planes}] is "
            f"not supported: the limits are [{MAX_SIDE}, {MAX_SIDE}, {MAX_PLANES}], "
            f"and {MAX_OBSERVED:,} numbers in all"
        )
    if not 1 <= moves <= MAX_ACTIONS:
        raise InputError(f"a game has 1 to {MAX_ACTIONS:,} different moves, and not {moves:,}")
