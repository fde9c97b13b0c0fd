"""The pictures of TensorBoard's first group. Each is [height, width, rgb]."""

import io
import textwrap
from collections.abc import Sequence

import numpy as np
from matplotlib import font_manager
from matplotlib.figure import Figure
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from azero.runs.monitoring.strength import ELO, ELO_KEYS, Row
from azero.runs.verdict import Verdict

# A card of TensorBoard's has about 310 by 200 pixels. It shrinks a larger picture by dropping
# pixels, which can turn a thin + into a -. So the curve fits, and the verdict has thick strokes.
_INCHES = (3.5, 2.25)
_WIDTH, _FONT_SIZE, _LINE_HEIGHT = 930, 42, 50  # pixels
_LINE_LENGTH = 36  # characters


def curve_picture(rows: Sequence[Row], zero: str) -> NDArray[np.uint8]:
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
