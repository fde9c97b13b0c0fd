"""The free text in which records state their rule and their result."""

import re

from azero.games.gomoku.rules import FIVE, Gomoku

# The first that matches counts. The numbers are the protocols' codes, and KataGomo writes
# `basicruleSTANDARD`. A plain `Gomoku` says nothing: it stands for either of the last two.
_RULES = {
    "renju": r"^[24]$|renju|soosyrv|taraguchi|yamaguchi|sakata|tarannikov|\brif\b|[连連]珠",
    "caro-exact": r"^9$|caro.{0,2}exact",
    "caro": r"^8$|caro",
    "standard": r"^1$|standard",
    "freestyle": r"^0$|free.?style|fastgame",
}
_DRAW = r"^0$|^0\.5|^1/2|½|draw|jigo|[和平]|引き?分"  # RenLib's `B+Draw` too
_SIDES = {"black": r"1-0|(b|black)\b|[黑黒先]", "white": r"0-1|(w|white)\b|[白后後]"}
_LOSING = r"[^+]*(resign|lose|lost|[负負]|[认認][输輸])"
_OTHER = {"black": "white", "white": "black"}


def rule_label(game: Gomoku) -> str:
    """No format has a field for K, so it goes here. To Gomocup, a plain `Caro` is the exact one."""
    label = "Caro with overlines" if game.rule == "caro" else game.rule.capitalize()
    return label if game.connect == FIVE else f"{label} {game.connect} in a row"


def rule_named(label: str) -> str | None:
    return next((rule for rule, words in _RULES.items() if re.search(words, label.lower())), None)


def labelled_game(width: int, height: int, label: str) -> Gomoku:
    """The game that a board's size and a rule's `label` describe. Freestyle, if it names none."""
    length = re.search(r"\b([0-9]{1,3}) in a row", label)
    connect = int(length[1]) if length else min(FIVE, max(width, height))
    rule = rule_named(label) or "freestyle"
    return Gomoku(
        width, height, connect, "freestyle" if rule == "renju" and connect != FIVE else rule
    )


def result_named(text: str) -> str | None:
    """`black`, `white` or `draw`, for a result such as `B+R`, `White wins`, `0-1` or `黑胜`."""
    text = text.strip().lower()
    if re.search(_DRAW, text):
        return "draw"
    for colour, words in _SIDES.items():
        if re.match(words, text):
            return _OTHER[colour] if re.match(_LOSING, text) else colour
    return None
