"""Users' games: the manual's two, and copies with something changed."""

import re
from pathlib import Path

from paths import ROOT

PAGE = (ROOT / "docs/own-game.md").read_text(encoding="utf-8")
BLOCKS = re.findall(r"```(\w+)\n(.*?)```", PAGE, re.DOTALL)
NIM = BLOCKS[0][1]
HEX = (ROOT / "docs/examples/hex.py").read_text(encoding="utf-8")
SMALL_HEX = HEX.replace("SIDE = 7", "SIDE = 4")
CONNECT4 = (ROOT / "azero/games/connect4.py").read_text(encoding="utf-8")
OTHELLO4 = (ROOT / "azero/games/othello.py").read_text().replace("SIDE = 8", "SIDE = 4")


def write_game(folder, source, *changes, name="mine.py"):
    """`changes` are pairs of old and new text."""
    for old, new in zip(changes[::2], changes[1::2], strict=True):
        assert source.count(old) == 1, old
        source = source.replace(old, new)
    (path := Path(folder, name)).write_text(source, encoding="utf-8")
    return str(path)


def line_of(path, text):
    [number] = [n for n, line in enumerate(Path(path).read_text().splitlines(), 1) if text in line]
    return number
