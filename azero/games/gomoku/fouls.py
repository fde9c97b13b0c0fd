"""Renju's fouls: Black may not make an overline, two fours or two threes, unless it makes a five.

A *four* needs one more stone to become exactly five. A *straight four* has both ends to do it
with. A *three* needs one more to become a straight four, on a point that is itself no foul. So the
rule is recursive, with no limit to its depth.

Each line through the point in question is read into two bit masks, of black stones and of empty
points, with that point at `_CENTRE`.
"""

from azero.jit.compiled import Struct, compiled, recursive

FAIR, OVERLINE, DOUBLE_FOUR, DOUBLE_THREE = range(4)
FOUL_NAMES = (None, "an overline", "a double four", "a double three")

_EMPTY, _BLACK_STONE = 0, 1
_REACH = 5  # as far as the point beyond a five that starts at the centre
_CENTRE = _REACH + 1


@compiled
def foul_at(board: Struct, cell: int) -> int:
    """What a black stone on that empty cell would be. Only `board.stones` has to be up to date."""
    return _judge(board, cell)


@recursive
def _judge(board: Struct, cell: int) -> int:
    if _has_run(board, cell, 5, 5):
        return FAIR
    if _has_run(board, cell, 6, 2 * _REACH + 1):
        return OVERLINE
    fours = 0
    for direction in range(4):
        black, empty = _read_line(board, cell, direction)
        fours += 1 if _is_straight_four(black, empty) else _five_points(black, empty)
    if fours >= 2:
        return DOUBLE_FOUR

    threes = 0
    board.stones[cell] = _BLACK_STONE
    for direction in range(4):
        black, empty = _read_line(board, cell, direction)
        for end in _ends(black):
            if empty >> end & 1 and _is_straight_four(black | 1 << end, empty):
                point = cell + (end - _CENTRE) * board.step[direction]
                if not _has_run(board, point, 5, 5) and _judge(board, point) == FAIR:
                    threes += 1
                    break
    board.stones[cell] = _EMPTY
    return DOUBLE_THREE if threes >= 2 else FAIR


@compiled
def _read_line(board: Struct, cell: int, direction: int) -> tuple[int, int]:
    """With a black stone at the centre."""
    black, empty = 1 << _CENTRE, 0
    back, forth = board.behind[cell, direction], board.ahead[cell, direction]
    for offset in range(-min(_REACH, back), min(_REACH, forth) + 1):
        stone = board.stones[cell + offset * board.step[direction]]
        if stone == _BLACK_STONE:
            black |= 1 << _CENTRE + offset
        elif stone == _EMPTY:
            empty |= 1 << _CENTRE + offset
    return black, empty


@compiled
def _ends(black: int) -> tuple[int, int]:
    """The two points just beyond the unbroken run through the centre."""
    low = high = _CENTRE
    while black >> low & 1:
        low -= 1
    while black >> high & 1:
        high += 1
    return low, high


@compiled
def _length(black: int) -> int:
    low, high = _ends(black)
    return high - low - 1


@compiled
def _has_run(board: Struct, cell: int, shortest: int, longest: int) -> bool:
    for direction in range(4):
        if shortest <= _length(_read_line(board, cell, direction)[0]) <= longest:
            return True
    return False


@compiled
def _five_points(black: int, empty: int) -> int:
    """How many points would make exactly five through the centre."""
    count = 0
    for end in _ends(black):
        if empty >> end & 1 and _length(black | 1 << end) == 5:
            count += 1
    return count


@compiled
def _is_straight_four(black: int, empty: int) -> bool:
    return _length(black) == 4 and _five_points(black, empty) == 2
