"""The pictures that a run shows in TensorBoard. Each is [height, width, rgb]."""

import io
import textwrap

import numpy as np
from matplotlib import font_manager
from matplotlib.figure import Figure
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from azero.games.game import COLOURS
from azero.games.position import Position
from azero.runs.monitoring.strength import ELO, ELO_KEYS
from azero.runs.verdict import Rows, Verdict

# A card of TensorBoard's has about 310 by 200 pixels. It shrinks a larger picture by dropping
# pixels, which can turn a thin + into a -. So the curve fits, and the verdict has thick strokes.
_INCHES = (3.5, 2.25)
_WIDTH, _FONT_SIZE, _LINE_HEIGHT = 930, 42, 50  # pixels
_LINE_LENGTH = 36  # characters

# For a board with the net's policy.
_SIDE, _MARGIN, _CAPTION = 320, 10, 26  # pixels; about the width of TensorBoard's cards
_COLD, _HOT = np.array([236, 214, 165]), np.array([200, 30, 30])


def curve_picture(rows: Rows, zero: str) -> NDArray[np.uint8]:
    """TensorBoard's own charts cannot shade an interval. `zero` is who is rated 0."""
    minutes = [row["total/seconds"] / 60 for row in rows]
    elo, low, high = ([row.get(key, row[ELO]) for row in rows] for key in ELO_KEYS)
    figure = Figure(figsize=_INCHES, dpi=88, layout="constrained")
    axes = figure.subplots()
    axes.plot(minutes, elo, marker=".")
    axes.fill_between(minutes, low, high, alpha=0.2, linewidth=0)
    axes.set(xlabel="minutes of training", title=f"Elo above {zero}")
    axes.grid(alpha=0.3)
    figure.savefig(picture := io.BytesIO(), format="png")
    return np.asarray(Image.open(picture).convert("RGB"))


def verdict_picture(verdict: Verdict) -> NDArray[np.uint8]:
    """The tab that TensorBoard opens with shows pictures, and no text."""
    paragraphs = [
        (verdict.gain, "black"),
        (f"{verdict.finding} {verdict.remedy}", "black"),
        (verdict.command, "mediumblue"),
    ]
    lines = [
        (line, colour)
        for text, colour in paragraphs
        for line in textwrap.wrap(text, _LINE_LENGTH, break_on_hyphens=False)
    ]
    font = ImageFont.truetype(font_manager.findfont("DejaVu Sans Mono:bold"), _FONT_SIZE)
    image = Image.new("RGB", (_WIDTH, _LINE_HEIGHT * len(lines)), "white")
    for number, (line, colour) in enumerate(lines):
        ImageDraw.Draw(image).text((2, _LINE_HEIGHT * number), line, colour, font)
    return np.asarray(image)


def heat_map(position: Position, policy: NDArray[np.float32]) -> NDArray[np.uint8] | None:
    """The board, red where the net would play. None if it has no board."""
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
    labels = game.view.labels(position.moves)
    for cell, stone in enumerate(stones):
        row, column = divmod(cell, game.width)
        x, y = _MARGIN + (column + shift * row) * size, _CAPTION + row * size
        colour = _COLD + (_HOT - _COLD) * np.sqrt(heat[cell])
        draw.rectangle((x, y, x + size, y + size), tuple(colour.astype(int)), "tan")
        if stone:
            box = (x + 2, y + 2, x + size - 2, y + size - 2)
            draw.ellipse(box, "black" if stone == 1 else "white", "black")
        if labels and labels[cell]:
            middle, ink = (x + size / 2, y + size / 2), "white" if stone == 1 else "black"
            draw.text(middle, labels[cell], ink, anchor="mm", font_size=max(1, size // 2))
    return np.asarray(image)
