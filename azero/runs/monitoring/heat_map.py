"""The net's policy on a position, as a picture for TensorBoard."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from azero.games.game import COLOURS
from azero.games.position import Position

_SIDE, _MARGIN, _CAPTION = 320, 10, 26  # pixels; about the width of TensorBoard's cards
_COLD, _HOT = np.array([236, 214, 165]), np.array([200, 30, 30])


def heat_map(position: Position, policy: NDArray[np.float32]) -> NDArray[np.uint8] | None:
    """[height, width, rgb]: the board, red where the net would play. None if it has no board."""
    game, stones = position.game, position.game.view.picture(position.moves)
    if isinstance(stones, str):
        return None
    heat = np.zeros(game.cells)
    for move in position.legal_moves():
        if (cell := game.view.cell_of(position.moves, move)) is not None:
            heat[cell] += policy[move]
    shift = 0.5 if game.view.hexagonal else 0  # of each row, in cells
    size = int(_SIDE / max(game.width + shift * (game.height - 1), game.height))
    height = game.height * size + _CAPTION + _MARGIN
    image = Image.new("RGB", (_SIDE + 2 * _MARGIN, height), "white")
    draw = ImageDraw.Draw(image)
    mover = COLOURS[position.to_move].title()
    draw.text((_MARGIN, 3), f"{mover} to move, top {policy.max():.0%}", "black", font_size=16)
    for cell, stone in enumerate(stones):
        row, column = divmod(cell, game.width)
        x, y = _MARGIN + (column + shift * row) * size, _CAPTION + row * size
        colour = _COLD + (_HOT - _COLD) * np.sqrt(heat[cell])
        draw.rectangle((x, y, x + size, y + size), tuple(colour.astype(int)), "tan")
        if stone:
            box = (x + 2, y + 2, x + size - 2, y + size - 2)
            draw.ellipse(box, "black" if stone == 1 else "white", "black")
    return np.asarray(image)
