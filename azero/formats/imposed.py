"""Opening stones that were imposed, or placed before the players had their colours.

A record counts them in `set_up`. They are nobody's mistakes, so a review leaves them out.
"""

import re
from dataclasses import replace

from azero.formats.record import Record

# The first that matches counts. In renju, White also chooses Black's fifth move, from a few.
_STONES_BY_RULE = {
    r"soosyrv|taraguchi|yamaguchi|sakata|tarannikov": 5,
    r"swap.?1": 1,
    r"swap": 3,
    r"\brif\b": 5,
}
_STATED = "Opening "  # in a game's comment, as in `Opening h8i9.`


def imposed_by_rule(label: str) -> int:
    """How many stones the opening rule of that name imposes, at the least."""
    rules = _STONES_BY_RULE.items()
    return next((stones for words, stones in rules if re.search(words, label.lower())), 0)


def with_opening_found(record: Record) -> Record:
    stones = min(max(record.set_up, _stated_stones(record)), len(record.moves))
    return record if stones == record.set_up else replace(record, set_up=stones)


def with_opening_stated(record: Record) -> Record:
    """For a file that would not show it otherwise."""
    root = record.tree()
    if _stated_stones(replace(record, comment=root.comment)) >= record.set_up:
        return record
    sentence = f"{_STATED}{record.game.notation.format(record.moves[: record.set_up])}."
    return replace(
        record.whole(), variations=replace(root, comment=f"{sentence}\n\n{root.comment}".strip())
    )


def _stated_stones(record: Record) -> int:
    rest, stones = record.comment.partition(_STATED)[2], 0
    for count in range(1, len(record.moves) + 1 if rest else 0):
        if not rest.startswith(opening := record.game.notation.format(record.moves[:count])):
            break
        if rest.startswith(f"{opening}."):
            stones = count
    return stones
