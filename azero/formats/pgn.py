"""Records with tags as in chess's PGN, and then numbered moves: Othello's archives, and PlayOK's.

In PlayOK's gomoku, the tags and the two columns of moves belong to the players' seats. Swap2 may
hand the first seat White: `white`, `black` and `--` stand where a player chose a colour or waited.
"""

import re
from collections.abc import Iterator
from functools import partial

from azero.formats.decoding import PADDING
from azero.formats.gomoku_records import judged
from azero.formats.labels import labelled_game, result_named, result_of_discs
from azero.formats.recognising import othello_of
from azero.formats.record import Record, Unread
from azero.games.game import Game
from azero.games.points import MOVE_NUMBER
from azero.games.position import Position
from azero.support.errors import InputError
from azero.support.text import excerpt, printable

_TAG = r'\[(\w++) +"([^\r\n]{0,1000}?)"\]'
_GAME = re.compile(rf"(?P<tags>(?:\s*+{_TAG})*+)(?P<moves>[^\[]*+)")
_NO_MOVES = re.compile(rf"\{{[^{{}}]*\}}|\b{MOVE_NUMBER}")  # comments and numbers
_NO_STONE = ("white", "black", "--")
_RESULT = re.compile(r"[0-9]{1,2}-[0-9]{1,2}|1/2-1/2|\*")
_OTHER = {"black": "white", "white": "black"}


def looks_like_pgn(text: str) -> bool:
    return bool(re.match(rf"\s*+{_TAG}", text))


def pgn_games(text: str, from_bottom: bool) -> Iterator[Unread]:
    at = 0
    while at < len(text):
        game = _GAME.match(text, at)
        if not (game and game["tags"]):
            raise InputError(f'expected a tag such as [Black "name"], not {excerpt(text[at:])}')
        yield partial(_read, game["tags"], game["moves"], from_bottom)
        at = game.end()


def _read(tag_text: str, move_text: str, from_bottom: bool) -> Record:
    tags = {key: printable(value) for key, value in re.findall(_TAG, tag_text)}
    words = _NO_MOVES.sub(" ", move_text.lower().strip(PADDING)).split()
    if words and _RESULT.fullmatch(words[-1]) and (last := words.pop()) != "*":
        tags["Result"] = last
    if not words:
        raise InputError("the record has tags, but no moves")
    moves, kind = " ".join(words), tags.get("GameType", "")
    othello = None if kind.startswith("61") else othello_of(moves)
    if othello and othello.name == "othello":
        return _othello(othello, tags, moves)
    if not kind and re.fullmatch(r"([a-h][1-8]\s*|pass\s*)+", moves):
        raise InputError("the record does not name its game, and its moves are not Othello's")
    return _playok(tags, words, from_bottom)


def _othello(game: Game, tags: dict[str, str], moves: str) -> Record:
    """The WTHOR archive leaves out passes, and its result counts the discs."""
    return Record.of(
        Position.parse(game, moves),
        black=tags.get("Black", ""),
        white=tags.get("White", ""),
        result=result_of_discs(tags.get("Result", "")),
    )


def _playok(tags: dict[str, str], words: list[str], from_bottom: bool) -> Record:
    size = re.match(r"61,([0-9]{1,6})", tags.get("GameType", "61,15"))
    if not size:
        raise InputError(f"GameType {excerpt(tags['GameType'])} is not gomoku, which is 61")
    game = labelled_game(int(size[1]), int(size[1]), "standard")
    stones = [word for word in words if word not in _NO_STONE]
    black, white = tags.get("Black", ""), tags.get("White", "")
    result = result_named(tags.get("Result", ""))
    # Whoever would place the next stone shows who has which colour.
    if (len(words) - len(stones)) % 2:
        black, white, result = white, black, _OTHER.get(result or "", result)
    is_playok = "GameType" in tags or "playok" in tags.get("Site", "").lower() or words != stones
    if not is_playok and result != "draw":  # c-gomoku-cli's 1-0 is a win for White, as in chess.
        result = result_named(tags.get("Termination", ""))
    return judged(
        game.with_rows(from_bottom),
        game.with_rows(True).parse_moves(" ".join(stones)),
        "standard" if is_playok else "",
        black=black,
        white=white,
        result=result,
    )
