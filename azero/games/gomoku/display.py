"""How gomoku is written and drawn."""

from azero.games.game import BLACK, Moves, View
from azero.games.gomoku.rules import GomokuRules
from azero.games.notation import Notation, Records
from azero.games.points import PASS, parse_points, point_name
from azero.support.errors import InputError


class Points(Notation):
    records, are_points = Records((".sgf", ".psq"), sgf_number="4"), True

    def __init__(self, width: int, height: int, from_bottom: bool) -> None:
        self._width, self._height, self.from_bottom = width, height, from_bottom

    def name(self, move: int) -> str:
        if move == PASS:
            return "pass"
        if not 0 <= move < self._width * self._height:
            raise InputError(f"cell {move} is off the {self._width}x{self._height} board")
        return point_name(self._width, self._as_named(move))

    def parse(self, text: str) -> list[int]:
        return [self._as_named(cell) for cell in parse_points(self._width, self._height, text)]

    def row_number(self, y: int) -> int:
        return self._height - y if self.from_bottom else y + 1

    def _as_named(self, cell: int) -> int:
        """Where rows count from the bottom, a cell has the name of its mirror image."""
        if cell == PASS:
            return cell
        y, x = divmod(cell, self._width)
        return (self.row_number(y) - 1) * self._width + x


class Stones(View):
    on_lines = True

    def __init__(self, rules: GomokuRules) -> None:
        self._rules, self.description = rules, _description(rules)

    def picture(self, moves: Moves) -> list[int]:
        stones = [0] * self._rules.cells
        for ply, cell in enumerate(moves):
            if cell != PASS:
                stones[cell] = 1 + ply % 2
        return stones

    def cell_of(self, moves: Moves, move: int) -> int | None:
        return None if move == PASS else move

    def winning_cells(self, moves: Moves) -> tuple[int, ...]:
        return self._rules.winning_line(moves)


def _description(rules: GomokuRules) -> str:
    text = f"{rules.connect} in a row wins"
    if rules.fouls:
        return f"{text}. Black may not make two threes, two fours or more than five."
    text = text if rules.wins(rules.connect + 1, BLACK) else f"exactly {text}"
    return f"{text}, unless both ends are blocked." if rules.closing else f"{text}."
