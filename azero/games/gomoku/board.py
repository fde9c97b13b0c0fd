"""The compiled board. It knows, for every line of K cells, who can still win there.

A *line* is K cells in a row, named by its first cell and its direction. It is *open* for a player
who could still win with it. An enemy stone inside blocks it. Where an overline does not win, so
does the player's own stone just beyond either end, and in caro, enemy stones beyond both.
"""

import functools

import numpy as np

from azero.games import board as any_board
from azero.games.board import NO_MOVE
from azero.games.game import BLACK, WHITE
from azero.games.gomoku.fouls import FAIR, foul_at
from azero.games.gomoku.rules import DIRECTIONS, MAX_SIDE, GomokuRules
from azero.games.points import PASS
from azero.games.proof import DRAW, UNPROVEN, loss_in, win_in
from azero.jit.compiled import Struct, compiled, implements

MAX_CELLS = MAX_SIDE * MAX_SIDE
NO_CELL = NO_MOVE
EMPTY = 0  # a cell otherwise holds 1 + player: 1 for Black, 2 for White
BLOCKED = MAX_SIDE + 1

# A cell's threats are sixteen 4-bit counters in one integer: for each direction, the open lines
# through the cell that lack one, two, three and four stones. These masks pick one kind. They
# are named for five in a row, after what a stone on the cell would make.
MAKES_FIVE = 0x000F_000F_000F_000F
MAKES_FOUR = MAKES_FIVE << 4
MAKES_THREE = MAKES_FIVE << 8
MAKES_OPEN_THREE = 0x0E00_0E00_0E00_0E00  # in two or more lines of one direction
MAKES_TWO_FOURS = MAKES_OPEN_THREE >> 4  # likewise
_ONE_BIT_OF_OPEN_THREE = 0x0200_0200_0200_0200
DIRECTION_BITS = 16
ODD_PASSES = 4  # added to a snapshot's first byte, if its stones do not tell who is to move

BOARD = np.dtype(
    [
        # Fixed by the game:
        ("width", np.int32),
        ("cells", np.int32),
        ("connect", np.int32),
        ("exact", np.uint8, 2),  # [player]: an overline does not win
        ("closing", np.bool_),  # caro: a line between two enemy stones does not win
        ("fouls", np.bool_),  # renju
        ("line_count", np.int32),
        ("step", np.int32, 4),  # [direction]: from a cell to the next
        ("behind", np.int8, (MAX_CELLS, 4)),  # [cell, direction]: cells before the edge
        ("ahead", np.int8, (MAX_CELLS, 4)),
        ("counter", np.int64, BLOCKED + 1),  # [stones in a line]: the threat counter it adds to
        # Changed by each move:
        ("ply", np.int32),
        ("passes", np.int32),  # only a position that was set up has any
        ("fouled", np.bool_),  # by the last move
        ("overlong", np.uint8, MAX_CELLS),  # in renju: a black stone here would make an overline
        ("stones", np.int8, MAX_CELLS),
        ("lines", np.int8, MAX_CELLS * 8),  # [line_index]: the player's stones in it, or BLOCKED
        ("census", np.int16, (2, BLOCKED + 1)),  # [player, stones or BLOCKED]: lines like that
        ("threats", np.int64, (2, MAX_CELLS)),  # [player, cell]
    ],
    align=True,
)


def new_boards(game: GomokuRules, count: int) -> Struct:
    """An array of `count` empty boards."""
    return _empty_board(game).repeat(count)


@functools.lru_cache(maxsize=8)
def _empty_board(game: GomokuRules) -> Struct:
    boards = np.zeros(1, BOARD)
    board, connect = boards[0], game.connect
    board["width"], board["cells"], board["connect"] = game.width, game.cells, connect
    board["exact"] = [not game.wins(connect + 1, player) for player in (BLACK, WHITE)]
    board["closing"], board["fouls"] = game.closing, game.fouls
    for lacking in range(1, min(4, connect) + 1):
        board["counter"][connect - lacking] = 1 << 4 * (lacking - 1)
    y, x = np.divmod(np.arange(game.cells), game.width)
    for direction, (dx, dy) in enumerate(DIRECTIONS):
        board["step"][direction] = dy * game.width + dx
        behind, ahead = (
            np.minimum(_room(x, sign * dx, game.width), _room(y, sign * dy, game.height))
            for sign in (-1, 1)
        )
        board["behind"][: game.cells, direction] = behind
        board["ahead"][: game.cells, direction] = ahead
        board["line_count"] += np.count_nonzero(ahead >= connect - 1)
        through = np.minimum(behind, connect - 1) + np.minimum(ahead, connect - 1) - connect + 2
        empty_line = board["counter"][0] << DIRECTION_BITS * direction
        board["threats"][:, : game.cells] += through.clip(0) * empty_line
    board["census"][:, 0] = board["line_count"]
    return boards


def _room(coordinate: np.ndarray, step: int, size: int) -> np.ndarray:
    return {-1: coordinate, 0: np.full_like(coordinate, MAX_SIDE), 1: size - 1 - coordinate}[step]


@implements(any_board.copy_board, BOARD)
@compiled
def copy_board(source: Struct, target: Struct) -> None:
    target.ply, target.passes, target.fouled = source.ply, source.passes, source.fouled
    if source.fouls:
        for cell in range(source.cells):
            target.overlong[cell] = source.overlong[cell]
    for cell in range(source.cells):
        target.stones[cell] = source.stones[cell]
    for index in range(source.cells * 8):
        target.lines[index] = source.lines[index]
    for player in range(2):
        for stones in range(BLOCKED + 1):
            target.census[player, stones] = source.census[player, stones]
        for cell in range(source.cells):
            target.threats[player, cell] = source.threats[player, cell]


@implements(any_board.to_move, BOARD)
@compiled
def to_move(board: Struct) -> int:
    return board.ply & 1


@implements(any_board.outcome, BOARD)
@compiled
def outcome(board: Struct) -> int:
    if board.census[1 - to_move(board), board.connect] > 0:
        return loss_in(0)
    if board.fouled:
        return win_in(0)
    return DRAW if empty_count(board) == 0 else UNPROVEN


@compiled
def empty_count(board: Struct) -> int:
    return board.cells - board.ply + board.passes


@compiled
def is_dead(board: Struct) -> bool:
    """No line is open for either player, and there are no fouls: the game can only be drawn."""
    blocked = board.census[BLACK, BLOCKED] + board.census[WHITE, BLOCKED]
    return blocked == 2 * board.line_count and not board.fouls


@implements(any_board.legal_moves, BOARD)
@compiled
def legal_cells(board: Struct, out: np.ndarray) -> int:
    """List the legal moves in `out`. A foul is one only if there is nothing else."""
    count = empty_cells(board, out)
    return without_fouls(board, to_move(board), out, count) or count


@compiled
def without_fouls(board: Struct, player: int, cells: np.ndarray, count: int) -> int:
    """Move to the front those of `cells` that are open to `player`, and return their number."""
    if not (board.fouls and player == BLACK):
        return count
    kept = 0
    for cell in cells[:count]:
        if not is_forbidden(board, player, cell):
            cells[kept] = cell
            kept += 1
    return kept


@compiled
def is_forbidden(board: Struct, player: int, cell: int) -> bool:
    """The threat counters clear nearly every cell, which spares it the full judgement."""
    if not (board.fouls and player == BLACK):
        return False
    fours = board.threats[BLACK, cell] & MAKES_FOUR
    two_fours = _has_several(fours) or fours & MAKES_TWO_FOURS != 0
    suspect = two_fours or board.overlong[cell] != 0 or seems_double_three(board, cell)
    return suspect and foul_at(board, cell) != FAIR


@compiled
def seems_double_three(board: Struct, cell: int) -> bool:
    """For Black. Whether it is one also depends on stones elsewhere."""
    threes = board.threats[BLACK, cell] & MAKES_OPEN_THREE
    return _has_several((threes | threes >> 1 | threes >> 2) & _ONE_BIT_OF_OPEN_THREE)


@compiled
def _has_several(bits: int) -> bool:
    return bits & (bits - 1) != 0


@compiled
def empty_cells(board: Struct, out: np.ndarray) -> int:
    count = 0
    for cell in range(board.cells):
        out[count] = cell
        count += board.stones[cell] == EMPTY  # an `if` would be mispredicted
    return count


@compiled
def line_index(first: int, direction: int, player: int) -> int:
    return first * 8 + direction * 2 + player


@compiled
def line_offsets(board: Struct, cell: int, direction: int) -> range:
    """The lines through `cell`, each as the number of steps from `cell` to its first cell."""
    reach = board.connect - 1
    before, after = board.behind[cell, direction], board.ahead[cell, direction]
    return range(-min(reach, before), min(0, after - reach) + 1)


@implements(any_board.play, BOARD)
@compiled
def play(board: Struct, cell: int) -> None:
    if cell == PASS:
        board.ply, board.passes, board.fouled = board.ply + 1, board.passes + 1, False
    else:
        board.fouled = is_forbidden(board, to_move(board), cell)
        put(board, cell, to_move(board))


@implements(any_board.state_data, BOARD)
def _state_data(board: Struct) -> tuple[int, int]:
    return board.stones.ctypes.data, board.cells


@implements(any_board.snapshot, BOARD)
def _snapshot(board: Struct, out: np.ndarray) -> None:
    for cell in range(board.cells):
        out[cell] = board.stones[cell]
    out[0] += ODD_PASSES * (board.passes & 1)


@implements(any_board.restore, BOARD)
def _restore(board: Struct, stones: np.ndarray) -> None:
    for cell in range(board.cells):
        stone = stones[cell] & ~ODD_PASSES
        if stone != EMPTY:
            put(board, cell, stone - 1)
    if stones[0] & ODD_PASSES:
        play(board, PASS)


@compiled
def put(board: Struct, cell: int, player: int) -> None:
    """Add a stone. The order in which stones are added makes no difference."""
    board.stones[cell] = 1 + player
    board.ply += 1
    for direction in range(4):
        step = board.step[direction]
        for offset in line_offsets(board, cell, direction):
            _change_line(board, cell + offset * step, direction, player, 1)
            _change_line(board, cell + offset * step, direction, 1 - player, BLOCKED)
        if board.exact[player] or board.closing:
            _flank_lines(board, cell, direction, player)
        if board.fouls and player == BLACK:
            _mark_overlines(board, cell, direction)


@compiled
def _flank_lines(board: Struct, cell: int, direction: int, player: int) -> None:
    """Block what a new stone spoils from outside: the lines that end just before and after it."""
    connect, step = board.connect, board.step[direction]
    for sign in (1, -1):
        room = board.ahead[cell, direction] if sign > 0 else board.behind[cell, direction]
        first = cell + step if sign > 0 else cell - connect * step
        if board.exact[player] and room >= connect:
            _change_line(board, first, direction, player, BLOCKED)
        far_end = cell + sign * (connect + 1) * step
        if board.closing and room > connect and board.stones[far_end] == 1 + player:
            _change_line(board, first, direction, 1 - player, BLOCKED)


@compiled
def _mark_overlines(board: Struct, cell: int, direction: int) -> None:
    """A new black stone can only add one at either end of its own run."""
    back, forth = _run_from(board, cell, direction, -1), _run_from(board, cell, direction, 1)
    for sign, run in ((-1, back), (1, forth)):
        room = board.ahead[cell, direction] if sign > 0 else board.behind[cell, direction]
        if run < room:
            end = cell + sign * (run + 1) * board.step[direction]
            if back + forth + 2 + _run_from(board, end, direction, sign) > board.connect:
                board.overlong[end] = 1


@compiled
def _run_from(board: Struct, cell: int, direction: int, sign: int) -> int:
    """How many black stones follow `cell` without a gap."""
    room = board.ahead[cell, direction] if sign > 0 else board.behind[cell, direction]
    count, step = 0, sign * board.step[direction]
    while count < room and board.stones[cell + (count + 1) * step] == 1 + BLACK:
        count += 1
    return count


@compiled
def _change_line(board: Struct, first: int, direction: int, player: int, added: int) -> None:
    index = line_index(first, direction, player)
    old = board.lines[index]
    if old == BLOCKED:
        return
    new = min(old + added, BLOCKED)
    board.lines[index] = new
    board.census[player, old] -= 1
    board.census[player, new] += 1
    change = (board.counter[new] - board.counter[old]) << DIRECTION_BITS * direction
    if change:
        step = board.step[direction]
        for along in range(board.connect):
            board.threats[player, first + along * step] += change
