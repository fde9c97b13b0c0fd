"""The rules once more, as simply as possible. It shares no logic with azero, so it can judge it.

A board is a list of cells: 0 for empty, 1 for Black, 2 for White.
"""

from dataclasses import replace
from functools import cache

from azero.games.catalog import make_game
from azero.games.position import Position

AXES = ((1, 0), (0, 1), (1, 1), (-1, 1))


@cache
def rays(game):
    """[cell][axis][either way]: the cells from there to the edge."""

    def ray(cell, dx, dy):
        y, x = divmod(cell, game.width)
        points = [(x + step * dx, y + step * dy) for step in range(1, 23)]
        return [
            y * game.width + x for x, y in points if 0 <= x < game.width and 0 <= y < game.height
        ]

    return [
        [(ray(cell, dx, dy), ray(cell, -dx, -dy)) for dx, dy in AXES] for cell in range(game.cells)
    ]


def board_of(position):
    board = [0] * position.game.cells
    for ply, move in enumerate(position.moves):
        if move < len(board):  # and so no pass
            board[move] = 1 + ply % 2
    return board


def empty(board):
    return [cell for cell, stone in enumerate(board) if not stone]


def wins(game, board, cell, stone):
    """Whether that stone, put on `cell`, wins."""
    for both_ways in rays(game)[cell]:
        length, enemies = 1, 0
        for ray in both_ways:
            for other in ray:
                if board[other] != stone:
                    enemies += board[other] != 0
                    break
                length += 1
        if length == game.connect and not (enemies == 2 and "caro" in game.rule):
            return True
        if length > game.connect and overline_wins(game, stone):
            return True
    return False


def overline_wins(game, stone):
    return game.rule in ("freestyle", "caro") or (game.rule, stone) == ("renju", 2)


def foul(game, board, cell, stone=1):
    """What that stone on `cell` would be, by the words of renju's rules."""
    if (game.rule, stone) != ("renju", 1) or wins(game, board, cell, 1):
        return None
    board = [*board[:cell], 1, *board[cell + 1 :]]
    lines = [[*behind[:5][::-1], cell, *ahead[:5]] for ahead, behind in rays(game)[cell]]
    if any("111111" in "".join(str(board[at]) for at in line) for line in lines):
        return "an overline"

    def fours(line, black):
        """The four stones, once for each point that makes them exactly five through `cell`."""
        for start in range(len(line) - 4):
            five, ends = line[start : start + 5], line[max(0, start - 1) : start + 6]
            stones = frozenset(at for at in five if at in black)
            free = [at for at in five if at not in black and not board[at]]
            if cell in five and len(stones) == 4 and free and black.isdisjoint({*ends} - {*five}):
                yield stones

    def is_three(line):
        for point in (at for at in line if not board[at]):
            made = [four for four in fours(line, black | {point}) if point in four]
            straight = len(set(made)) < len(made)
            if straight and not wins(game, board, point, 1) and not foul(game, board, point):
                return True
        return False

    black = {at for line in lines for at in line if board[at] == 1}
    if len({four for line in lines for four in fours(line, black)}) > 1:
        return "a double four"
    return "a double three" if sum(map(is_three, lines)) > 1 else None


def winning_cells(game, board, stone):
    return [cell for cell in empty(board) if wins(game, board, cell, stone)]


def open_lines(game, board, stone):
    """Each (axis, cells) that would win if `stone` filled it."""
    for first in range(game.cells):
        for axis, (ahead, behind) in enumerate(rays(game)[first]):
            line = [first, *ahead[: game.connect - 1]]
            ends = behind[:1] + ahead[game.connect - 1 : game.connect]
            too_long = not overline_wins(game, stone) and any(board[end] == stone for end in ends)
            blocked = any(board[cell] == 3 - stone for cell in line)
            blocked |= "caro" in game.rule and [board[end] for end in ends] == [3 - stone] * 2
            if len(line) == game.connect and not too_long and not blocked:
                yield axis, line


def minimax(position):
    """1, 0 or -1 for the player to move, and the plies left if the winner hurries."""
    if position.finished:
        mover = ("black", "white")[position.to_move]
        return {"draw": 0, mover: 1}.get(position.winner, -1), 0
    score = _score(position.game, tuple(board_of(position)), 1 + position.to_move)
    return (score > 0) - (score < 0), 100 - abs(score) if score else 0


@cache
def _score(game, board, stone):
    if winning_cells(game, board, stone):
        return 99
    fair = [cell for cell in empty(board) if not foul(game, board, cell, stone)]
    if empty(board) and not fair:
        return -99
    after = ((*board[:cell], stone, *board[cell + 1 :]) for cell in fair)
    best = max((-_score(game, following, 3 - stone) for following in after), default=0)
    return best - (best > 0) + (best < 0)


def random_game(game, rng):
    """The moves of a whole game, and its winner. Stones cluster, so that long lines do occur."""
    board, moves = [0] * game.cells, []
    while free := empty(board):
        stone = 1 + len(moves) % 2
        near = rng.choice(rng.choice(rays(game)[rng.choice(moves[-2::-2] or free)]))[:3]
        move = rng.choice([cell for cell in near if not board[cell]] or free)
        moves.append(move)
        if wins(game, board, move, stone):
            return moves, ("black", "white")[stone - 1]
        if foul(game, board, move, stone):
            return moves, "white"
        board[move] = stone
    return moves, "draw"


def games_of(names, rules):
    """Each board under each rule, except that renju is only for five in a row."""
    games = [make_game(name) for name in names]
    return [replace(g, rule=r) for g in games for r in rules if r != "renju" or g.connect == 5]


def mirrors(game):
    """Each symmetry of the board, as the list of where each cell goes."""
    width, height = game.width, game.height
    points = [(x, y) for y in range(height) for x in range(width)]
    images = [
        [(width - 1 - x if across else x, height - 1 - y if down else y) for x, y in points]
        for across in (False, True)
        for down in (False, True)
    ]
    if width == height:
        images += [[(y, x) for x, y in image] for image in images]
    return [[y * width + x for x, y in image] for image in images]


def mirrored(position, image):
    return Position(position.game, tuple(image[move] for move in position.moves))
