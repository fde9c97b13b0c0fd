"""Plain minimax for tiny boards. It shares nothing with the searches, so it can judge them."""

from azero.games.game import Moves
from azero.games.gomoku.rules import DIRECTIONS, GomokuRules
from azero.games.points import PASS


class Minimax:
    """Exact values, by alpha-beta over bit sets of stones, remembering every bound found.

    No board that it takes has room for one of renju's fouls.
    """

    def __init__(self, game: GomokuRules) -> None:
        self._cells, self._closing = game.cells, game.rule.startswith("caro")
        self._lines = [_lines_through(game, cell) for cell in range(game.cells)]
        self._order = sorted(range(game.cells), key=lambda cell: -len(self._lines[cell]))
        self._known: dict[tuple[int, int, int], bool] = {}

    def value(self, moves: Moves) -> int:
        """1, 0 or -1 for the player to move, in an unfinished game."""
        mine, theirs = (
            sum(1 << cell for cell in cells if cell != PASS)
            for cells in (moves[-2::-2], moves[::-2])
        )
        return self._reaches(mine, theirs, 1) + self._reaches(mine, theirs, 0) - 1

    def _reaches(self, mine: int, theirs: int, goal: int) -> bool:
        """Whether the player to move can force a value of at least `goal`, which is 0 or 1."""
        if (key := (mine, theirs, goal)) not in self._known:
            moves = [cell for cell in self._order if not (mine | theirs) >> cell & 1]
            if not moves:
                return goal == 0
            if any(self._wins(mine, theirs, cell) for cell in moves):
                return True
            if not self._closing:  # where a block is the only answer
                moves = [cell for cell in moves if self._wins(theirs, mine, cell)][:1] or moves
            self._known[key] = any(
                not self._reaches(theirs, mine | 1 << cell, 1 - goal) for cell in moves
            )
        return self._known[key]

    def _wins(self, stones: int, others: int, cell: int) -> bool:
        stones |= 1 << cell
        return any(
            stones & (line | too_long) == line and not (closed and others & closed == closed)
            for line, too_long, closed in self._lines[cell]
        )


def _lines_through(game: GomokuRules, cell: int) -> list[tuple[int, int, int]]:
    """Each as its cells, those that the winner must not hold, and those that would close it."""
    y, x = divmod(cell, game.width)
    lines = []
    for dx, dy in DIRECTIONS:
        for start in range(1 - game.connect, 1):
            points = [(x + i * dx, y + i * dy) for i in range(start - 1, start + game.connect + 1)]
            before, *inside, after = (
                1 << py * game.width + px if 0 <= px < game.width and 0 <= py < game.height else 0
                for px, py in points
            )
            if all(inside):
                too_long = before | after if game.rule in ("standard", "caro-exact") else 0
                closed = before | after if game.rule.startswith("caro") and before and after else 0
                lines.append((sum(inside), too_long, closed))
    return lines
