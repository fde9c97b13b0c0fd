"""The net's policy on a few positions, as a picture for TensorBoard."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from azero.game.rules import Game

_SIDE, _MARGIN, _CAPTION = 240, 10, 18  # pixels
_COLD, _HOT = np.array([236, 214, 165]), np.array([200, 30, 30])


def heat_map(
    game: Game, stones: NDArray[np.int8], policy: NDArray[np.float32]
) -> NDArray[np.uint8]:
    """[height, width, rgb]: one board for each row of `stones`, red where the net would play."""
    size = _SIDE // max(game.width, game.height)
    step = game.width * size + _MARGIN
    height = game.height * size + _CAPTION + _MARGIN
    image = Image.new("RGB", (len(stones) * step + _MARGIN, height), "white")
    draw = ImageDraw.Draw(image)
    for number, (board, chances) in enumerate(zip(stones, policy, strict=True)):
        left = _MARGIN + number * step
        mover = "White" if np.count_nonzero(board) % 2 else "Black"
        draw.text((left, 3), f"{mover} to move, top {chances.max():.0%}", "black")
        for cell in range(game.cells):
            x, y = left + cell % game.width * size, _CAPTION + cell // game.width * size
            colour = _COLD + (_HOT - _COLD) * np.sqrt(chances[cell])
            draw.rectangle((x, y, x + size, y + size), tuple(colour.astype(int)), "tan")
            if board[cell]:
                box = (x + 2, y + 2, x + size - 2, y + size - 2)
                draw.ellipse(box, "black" if board[cell] == 1 else "white", "black")
    return np.asarray(image)
