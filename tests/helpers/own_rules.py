"""Files of search rules: the manual's, and those that a test writes."""

import textwrap
from pathlib import Path

from paths import ROOT

import azero

EXAMPLES = ROOT / "docs/examples"


def write_rules(folder, source, name="rules.py"):
    """With `math` and `np` imported on the first line."""
    path = Path(folder, name)
    path.write_text("import math, numpy as np\n" + textwrap.dedent(source).lstrip("\n"))
    return path


def searched(who, position="-", game=None, seed=0):
    with azero.load_player(who, game) as player:
        player.new_game(seed)
        return azero.analyse(player, position)
