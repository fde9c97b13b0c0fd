"""The free text in which records state their rule and their result."""

import re

from azero.games.gomoku.game import Gomoku
from azero.games.gomoku.rules import FIVE
from azero.support.errors import InputError

UNKNOWN_RULE = "Unknown"
# The first that matches counts. The numbers are the protocols' codes, and KataGomo writes
# `basicruleSTANDARD`. A plain `Gomoku` says nothing: it stands for either of the last two.
_RULES = {
    "renju": r"^[24]$|renju|soosyrv|taraguchi|yamaguchi|sakata|tarannikov|\brif\b|[连連]珠",
    "caro-exact": r"^9$|caro.{0,2}exact|(exact|standard).caro",
    "caro": r"^8$|caro(?![a-z])",
    "standard": r"^1$|standard",
    "freestyle": r"^0$|free.?style|fastgame",
}
# RIF also runs gomoku tournaments, and renju's opening rules are also played without fouls.
_NOT_RENJU = r"gomoku|free.?style|\b(no|not|non|without)\b|无禁|無禁"
# The first that matches counts. In renju, White also chooses Black's fifth move, from a few.
_STONES_BY_RULE = {
    r"soosyrv|taraguchi|yamaguchi|sakata|tarannikov": 5,
    r"swap.?1": 1,
    r"swap": 3,
    r"\brif\b": 5,
}

_SCORES = {
    "black": r"1 ?[-:] ?0",
    "white": r"0 ?[-:] ?1",
    "draw": r"0|0\.5|=|(0\.5|1/2|½)( ?[-:] ?(0\.5|1/2|½))?",
}
_SIDES = {"black": r"(b|black|[黑黒先][方棋手番]?)", "white": r"(w|white|[白后後][方棋手番]?)"}
_HOW = r"( (by|on|with|after|in) [\w' -]+)?"
_HOW_IN_CHINESE = r"(中盘|中盤|超时|超時|禁手|五连|五連)?"
_WINS = rf"( (wins?|won|victory){_HOW}|{_HOW_IN_CHINESE}(获?[胜勝]|勝ち))?"
_LOSES = (
    rf"( (resigns|resigned|loses|lost|forfeits|forfeited|timed out){_HOW}"
    rf"|{_HOW_IN_CHINESE}([负負]|負け|[认認][输輸]|投了)|超[时時])"
)
_DRAW = rf"(a |game )?(draw|drawn|jigo|tie){_HOW}|[和平][棋局]?|引き?分け?"
OTHER_COLOUR = {"black": "white", "white": "black"}


def rule_label(game: Gomoku, known: bool = True) -> str:
    """No format has a field for K, so it goes here. To Gomocup, a plain `Caro` is the exact one."""
    label = "Caro with overlines" if game.rule == "caro" else game.rule.capitalize()
    label = label if known else UNKNOWN_RULE
    return label if game.connect == FIVE else f"{label} {game.connect} in a row"


def rule_named(label: str) -> str | None:
    label = label.lower()
    rule = next((rule for rule, words in _RULES.items() if re.search(words, label)), None)
    return None if rule == "renju" and re.search(_NOT_RENJU, label) else rule


def imposed_by_rule(label: str) -> int:
    """How many stones the opening rule of that name imposes, at the least."""
    rules = _STONES_BY_RULE.items()
    return next((stones for words, stones in rules if re.search(words, label.lower())), 0)


def labelled_game(width: int, height: int, label: str) -> Gomoku:
    """The game that a board's size and a rule's `label` describe. Freestyle, if it names none."""
    if "pente" in label.lower():
        raise InputError("this is a game of Pente, which azero does not play")
    length = re.search(r"\b([0-9]{1,3}) in a row", label)
    connect = int(length[1]) if length else min(FIVE, max(width, height))
    rule = rule_named(label) or "freestyle"
    return Gomoku(
        width, height, connect, "freestyle" if rule == "renju" and connect != FIVE else rule
    )


def result_named(text: str) -> str | None:
    """`black`, `white` or `draw`, for a result such as `B+R`, `White wins`, `0-1` or `黑胜`.

    It is None unless every clause is understood, and all of them agree.
    """
    text = " ".join(text.lower().split())
    for colour, side in _SIDES.items():
        if found := re.fullmatch(rf"{side} ?\+ ?(?P<how>.*)", text):  # SGF's own form
            return "draw" if found["how"] == "draw" else colour  # RenLib writes B+Draw
    clauses = re.split(r"[,;()!\uff0c\uff1b\uff08\uff09、。]|\.(?![0-9])", text)
    results = {_result_of_clause(clause.strip()) for clause in clauses if clause.strip()}
    return results.pop() if len(results) == 1 else None


def _result_of_clause(clause: str) -> str | None:
    for result, score in _SCORES.items():
        if re.fullmatch(score, clause):
            return result
    for colour, side in _SIDES.items():
        if re.fullmatch(side + _WINS, clause):
            return colour
        if re.fullmatch(side + _LOSES, clause):
            return OTHER_COLOUR[colour]
    return "draw" if re.fullmatch(_DRAW, clause) else None


def result_of_discs(text: str) -> str | None:
    """For Othello: Black's and White's discs, as `35-29`, or Black's margin, as GGF's `+6.000`."""
    if discs := re.fullmatch(r"([0-9]{1,2}) ?- ?([0-9]{1,2})", text.strip()):
        margin = float(int(discs[1]) - int(discs[2]))
    elif signed := re.fullmatch(r"([-+]?[0-9]{1,2}\.[0-9]+|[-+][0-9]{1,2})(:[rts])?", text.strip()):
        margin = float(signed[1])
    else:
        return result_named(text)
    return "black" if margin > 0 else "white" if margin < 0 else "draw"
