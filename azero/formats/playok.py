"""PlayOK's records: tags as in chess's PGN, then numbered moves, under the standard rule.

The tags and the two columns of moves belong to the players' seats. Swap2 may hand the first seat
White: `white`, `black` and `--` stand where a player chose a colour or waited.
"""

import re
from collections.abc import Iterator
from functools import partial

from azero.errors import InputError
from azero.formats.labels import labelled_game, result_named
from azero.formats.record import Record, Unread, judged
from azero.formats.text import excerpt, printable
from azero.games.points import MOVE_NUMBER

_TAG = r'\[(\w++) +"([^\r\n]{0,1000}?)"\]'
_GAME = re.compile(rf"(?P<tags>(?:\s*+{_TAG})*+)(?P<moves>[^\[]*+)")
_NO_STONE = ("white", "black", "--")
_RESULTS = ("1-0", "0-1", "1/2-1/2", "*")
_SWAPPED = {"1-0": "0-1", "0-1": "1-0"}


def looks_like_playok(text: str) -> bool:
    return bool(re.match(rf"\s*+{_TAG}", text))


def playok_games(text: str, from_bottom: bool) -> Iterator[Unread]:
    at = 0
    while at < len(text):
        game = _GAME.match(text, at)
        if not (game and game["tags"]):
            raise InputError(f'expected a tag such as [Black "name"], not {excerpt(text[at:])}')
        yield partial(_read, game["tags"], game["moves"], from_bottom)
        at = game.end()


def _read(tag_text: str, move_text: str, from_bottom: bool) -> Record:
    tags = {key: printable(value) for key, value in re.findall(_TAG, tag_text)}
    size = re.match(r"61,([0-9]{1,6})", tags.get("GameType", "61,15"))
    if not size:
        raise InputError(f"GameType {excerpt(tags['GameType'])} is not gomoku, which is 61")
    game = labelled_game(int(size[1]), int(size[1]), "standard")
    words, result = re.sub(rf"\b{MOVE_NUMBER}", " ", move_text.lower()).split(), tags.get("Result")
    if words and words[-1] in _RESULTS:
        result = words.pop()
    turns = [turn for turn, word in enumerate(words) if word not in _NO_STONE]
    black, white = tags.get("Black", ""), tags.get("White", "")
    # Whoever would place the next stone shows who has which colour.
    if (len(words) - len(turns)) % 2:
        black, white, result = white, black, _SWAPPED.get(result or "", result)
    return judged(
        game.with_rows(from_bottom),
        game.with_rows(True).parse_moves(" ".join(words[turn] for turn in turns)),
        "standard",
        black=black,
        white=white,
        result=result_named(result or ""),
    )
