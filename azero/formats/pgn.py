"""Records with tags as in chess's PGN, and then numbered moves: Othello's archives, and PlayOK's.

In PlayOK's gomoku, the tags and the two columns of moves belong to the players' seats. Swap2 may
hand the first seat White: `white`, `black` and `--` stand where a player chose a colour or waited.
"""

import re
from collections.abc import Iterator
from functools import partial

from azero.formats.decoding import PADDING
from azero.formats.gomoku_records import judged
from azero.formats.labels import OTHER_COLOUR, labelled_game, result_named, result_of_discs
from azero.formats.recognising import othello_of
from azero.formats.record import Record, Unread
from azero.games.game import COLOURS, Game
from azero.games.points import MOVE_NUMBER
from azero.games.position import Position
from azero.support.errors import InputError
from azero.support.text import excerpt, printable

_TAG = r'\[(\w++) +"([^\r\n]{0,1000}?)"\]'
_COMMENT = r"\{[^{}]*+\}|;[^\r\n]*+"  # It may hold brackets, as in `{[%clk 0:01:00]}`.
_GAME = re.compile(rf"(?P<tags>(?:\s*+{_TAG})*+)(?P<moves>(?:{_COMMENT}|[^\[])*+)")
_NO_MOVES = re.compile(rf"\b{MOVE_NUMBER}|\$[0-9]+|[!?]")  # numbers, and marks of good and bad
_NO_STONE = ("white", "black", "--")
_RESULT = re.compile(r"[0-9]{1,2}-[0-9]{1,2}|1/2-1/2|\*")


def looks_like_pgn(text: str) -> bool:
    return bool(re.match(rf"\s*+{_TAG}", text))


def pgn_games(text: str) -> Iterator[Unread]:
    at = 0
    while at < len(text):
        game = _GAME.match(text, at)
        if not (game and game["tags"]):
            raise InputError(f'expected a tag such as [Black "name"], not {excerpt(text[at:])}')
        yield partial(_read, game["tags"], game["moves"])
        at = game.end()


def _read(tag_text: str, move_text: str) -> Record:
    tags = {key: printable(value) for key, value in re.findall(_TAG, tag_text)}
    main_line = _without_variations(re.sub(_COMMENT, " ", move_text.lower().strip(PADDING)))
    words = _NO_MOVES.sub(" ", main_line).split()
    if words and _RESULT.fullmatch(words[-1]) and (last := words.pop()) != "*":
        tags["Result"] = last
    if not words:
        raise InputError("the record has tags, but no moves")
    moves, kind = " ".join(words), tags.get("GameType", "")
    othello = None if kind.startswith("61") else othello_of(moves)
    if othello and othello.width == 8:
        return _othello(othello, tags, moves)
    if not kind and re.fullmatch(r"([a-h][1-8]\s*|pass\s*)+", moves):
        raise InputError("the record does not name its game, and its moves are not Othello's")
    return _playok(tags, words)


def _without_variations(text: str) -> str:
    depth, kept = 0, []
    for part in re.split("([()])", text):
        if part == "(" or (depth and part == ")"):
            depth += 1 if part == "(" else -1
            kept.append(" ")
        elif not depth:
            kept.append(part)
    if depth:
        raise InputError("a variation has no closing bracket: the file is cut short")
    return "".join(kept)


def _othello(game: Game, tags: dict[str, str], moves: str) -> Record:
    """The WTHOR archive leaves out passes, and its result counts the discs."""
    return Record.of(
        Position.parse(game, moves),
        black=tags.get("Black", ""),
        white=tags.get("White", ""),
        result=result_of_discs(tags.get("Result", "")),
    )


def _playok(tags: dict[str, str], words: list[str]) -> Record:
    size = re.match(r"61,([0-9]{1,6})", tags.get("GameType", "61,15"))
    if not size:
        raise InputError(f"GameType {excerpt(tags['GameType'])} is not gomoku, which is 61")
    game = labelled_game(int(size[1]), int(size[1]), "standard")
    stones = [word for word in words if word not in _NO_STONE]
    black, white = tags.get("Black", ""), tags.get("White", "")
    result = result_named(tags.get("Result", ""))
    # Whoever would place the next stone shows who has which colour.
    if (len(words) - len(stones)) % 2:
        black, white, result = white, black, OTHER_COLOUR.get(result or "", result)
    is_playok = "GameType" in tags or "playok" in tags.get("Site", "").lower() or words != stones
    if not is_playok and result != "draw":  # c-gomoku-cli's 1-0 is a win for White, as in chess.
        result = result_named(tags.get("Termination", ""))
    return judged(
        game,
        game.with_rows(True).notation.parse(" ".join(stones)),
        "standard" if is_playok else "",
        black=black,
        white=white,
        result=result,
        set_up=_stones_before_choice(words),
    )


def _stones_before_choice(words: list[str]) -> int:
    """Those that were placed before anyone had a colour."""
    choice = next((at for at, word in enumerate(words) if word in COLOURS), 0)
    return sum(word not in _NO_STONE for word in words[:choice])
