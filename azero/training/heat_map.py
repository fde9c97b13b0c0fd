"""The net's policy on a position, as a picture for TensorBoard."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from azero.game.rules import Game

_SIDE, _MARGIN, _CAPTION = 320, 10, 26  # pixels; about the width of TensorBoard's cards
_COLD, _HOT = np.array([236, 214, 165]), np.array([200, 30, 30])


def heat_map(
    game: Game, stones: NDArray[np.int8], policy: NDArray[np.float32]
) -> NDArray[np.uint8]:
    """[height, width, rgb]: the board, red where the net would play."""
    size = _SIDE // max(game.width, game.height)
    height = game.height * size + _CAPTION + _MARGIN
    image = Image.new("RGB", (_SIDE + 2 * _MARGIN, height), "white")
    draw = ImageDraw.Draw(image)
    mover = "White" if np.count_nonzero(stones) % 2 else "Black"
    draw.text((_MARGIN, 3), f"{mover} to move, top {policy.max():.0%}", "black", font_size=16)
    for cell in range(game.cells):
        x, y = _MARGIN + cell % game.width * size, _CAPTION + cell // game.width * size
        colour = _COLD + (_HOT - _COLD) * np.sqrt(policy[cell])
        draw.rectangle((x, y, x + size, y + size), tuple(colour.astype(int)), "tan")
        if stones[cell]:
            box = (x + 2, y + 2, x + size - 2, y + size - 2)
            draw.ellipse(box, "black" if stones[cell] == 1 else "white", "black")
    return np.asarray(image)
