"""The reflections and rotations that map a board onto itself."""

import numpy as np
from numpy.typing import NDArray

from azero.game.rules import Game


def symmetries(game: Game) -> NDArray[np.int16]:
    """[symmetry, cell]: where each cell goes. Eight on a square, else four; identity first."""
    grid = np.arange(game.cells, dtype=np.int16).reshape(game.height, game.width)
    images = [grid, grid[::-1], grid[:, ::-1], grid[::-1, ::-1]]
    if game.width == game.height:
        images += [image.T for image in images]
    return np.stack([image.ravel() for image in images])
