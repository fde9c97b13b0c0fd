"""A position as a picture, for notebooks and reports."""

from collections import defaultdict
from collections.abc import Mapping
from html import escape

from azero.games.game import Game, Moves

_STEP, _MARGIN = 40, 50  # between two points, and around them; the board is scaled to `_PIXELS`
_PIXELS = 520
_HEX_ROW = 3**0.5 / 2
_WOOD, _INK, _HOT = "#e6c488", "#6b4f26", "#c2352a"
_STONES = ("#1b1a18", "#fbfaf6")
_LABELLED = 0.05  # Smaller shares get a colour, and no number.


def position_html(game: Game, moves: Moves, shares: Mapping[int, float] | None = None) -> str:
    """The picture, or else the game's own text."""
    picture = game.view.picture(moves)
    if isinstance(picture, str):
        return f"<pre>{escape(picture)}</pre>"
    return board_svg(game, moves, shares)


def board_svg(
    game: Game, moves: Moves, shares: Mapping[int, float] | None = None, numbered: bool = False
) -> str:
    """For a game whose `picture` is stones. Moves are shaded by their `shares`, from 0 to 1."""
    winning_cells = game.view.winning_cells(moves)
    played = {game.view.cell_of(moves[:ply], move): ply + 1 for ply, move in enumerate(moves)}
    shapes, labels = _background(game), game.view.labels(moves)
    for cell, stone in enumerate(game.view.picture(moves)):
        if stone:
            x, y = _place(game, cell)
            colour, other = _STONES if stone == 1 else _STONES[::-1]
            edge = f'stroke="{_HOT}" stroke-width="3"' if cell in winning_cells else 'stroke="#333"'
            shapes.append(f'<circle cx="{x}" cy="{y}" r="18" fill="{colour}" {edge}/>')
            if labels and labels[cell]:
                shapes.append(_text(x, y, labels[cell], other))
            elif numbered and cell in played:
                shapes.append(
                    _text(x, y, str(played[cell]), other, 22 if played[cell] < 100 else 17)
                )
            elif played.get(cell) == len(moves):
                shapes.append(f'<circle cx="{x}" cy="{y}" r="5" fill="{_HOT}"/>')
    by_cell: dict[int | None, float] = defaultdict(float)  # Several pieces may reach one cell.
    for move, share in (shares or {}).items():
        by_cell[game.view.cell_of(moves, move)] += share
    for target, share in by_cell.items():
        if share >= _LABELLED / 10 and target is not None:
            x, y = _place(game, target)
            square = f'x="{x - 18}" y="{y - 18}" width="36" height="36" rx="8"'
            shapes.append(f'<rect {square} fill="{_HOT}" opacity="{share**0.5:.2f}"/>')
            if share >= _LABELLED:
                label, colour = f"{100 * share:.0f}", "#fff" if share > 0.5 else "#000"
                shapes.append(_text(x, y, label, colour, 21 if len(label) < 3 else 17))
    width, height = (side + _MARGIN for side in _place(game, game.cells - 1))
    scale = min(1.25, _PIXELS / max(width, height))
    title = escape(f"{game}: {game.notation.format(moves)}")
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" '
        f'width="{scale * width:.0f}" height="{scale * height:.0f}" font-family="sans-serif" '
        f'text-anchor="middle"><title>{title}</title>'
        f'<rect width="{width}" height="{height}" rx="8" fill="{_WOOD}"/>{"".join(shapes)}</svg>'
    )


def _background(game: Game) -> list[str]:
    """Gomoku is played where lines cross, and other games in cells."""
    shapes, columns = [], game.view.column_moves()
    for cell in range(game.cells):
        (x, y), (row, column) = _place(game, cell), divmod(cell, game.width)
        if not game.view.on_lines:
            shapes.append(f'<circle cx="{x}" cy="{y}" r="18" fill="{_INK}" opacity="0.15"/>')
        else:
            right, down = _STEP * (column < game.width - 1), _STEP * (row < game.height - 1)
            shapes.append(f'<path d="M{x} {y}h{right}M{x} {y}v{down}" stroke="{_INK}"/>')
        if row == 0:
            heading = columns[column] if columns else chr(ord("a") + column)
            shapes.append(_text(x, y - 33, heading, _INK))
        if column == 0 and not columns:
            shapes.append(_text(x - 34, y, str(game.notation.row_number(row)), _INK))
    return shapes


def _place(game: Game, cell: int) -> tuple[int, int]:
    row, column = divmod(cell, game.width)
    x, y = (column + row / 2, row * _HEX_ROW) if game.view.hexagonal else (column, row)
    return round(_MARGIN + _STEP * x), round(_MARGIN + _STEP * y)


def _text(x: int, y: int, text: str, colour: str, size: int = 21) -> str:
    style = f'dy="0.35em" font-size="{size}" fill="{colour}"'
    return f'<text x="{x}" y="{y}" {style}>{escape(text)}</text>'
