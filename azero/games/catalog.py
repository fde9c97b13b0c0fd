"""Finds a game: by its name, or by the Python file that a user names."""

import os
import re
import reprlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from azero.games.from_file.chance import check_same_in_every_process
from azero.games.from_file.game import Extras, FileGame, file_game
from azero.games.from_file.outline import OWN
from azero.games.game import Game, Outline
from azero.games.gomoku.game import Gomoku
from azero.games.gomoku.rules import GOMOKU, NAMED_RULES, NAMED_SIZES
from azero.games.notation import Records
from azero.support.errors import InputError
from azero.support.user_code import is_python_file, read_code, with_constants


class _BuiltIn(NamedTuple):
    """A game in a file like a user's."""

    file: str
    extras: Extras
    constants: Mapping[str, int] = {}  # in place of the file's own


_OTHELLO = Extras(Records((".txt", ".sgf"), sgf_number="2"))
_SCORED_COLUMNS = r"([1-7]{2,})\s+([-+]?(?:1?[0-9]|2[01]))"  # from -21 to 21
FILE_GAMES = {
    "connect4": _BuiltIn("connect4.py", Extras(Records(scored_line=_SCORED_COLUMNS))),
    "kalah": _BuiltIn("kalah.py", Extras(has_pits=True)),
    "othello": _BuiltIn("othello.py", _OTHELLO),
    "othello6": _BuiltIn("othello.py", _OTHELLO, {"SIDE": 6}),
}
NAMED_GAMES = (*NAMED_SIZES, *NAMED_RULES, *FILE_GAMES)


def make_game(name: str | os.PathLike[str] | Game, rule: str | None = None) -> Game:
    """A built-in game such as `gomoku8`, `9x4x4` or `connect4`, or the game in a Python file."""
    if isinstance(name, Game):
        return _under(rule, name)
    if not isinstance(name, str | os.PathLike):
        raise InputError(f"{reprlib.repr(name)} is not a game: give its name, its file or a Game")
    if not is_python_file(name := os.fspath(name)):
        return built_in_game(name, rule)
    game = file_game(read_code(name), OWN, Extras())
    check_same_in_every_process(game.code)
    return _under(rule, game)


def built_in_game(name: str, rule: str | None = None) -> Game:
    """It never runs a user's file, so `name` may come from anyone."""
    if name in FILE_GAMES:
        file, extras, constants = FILE_GAMES[name]
        code = with_constants(read_code(str(Path(__file__).with_name(file))), constants)
        return _under(rule, file_game(code, name, extras))
    if name in NAMED_RULES:
        name, rule = "gomoku15", rule or NAMED_RULES[name]
    rule = rule or "freestyle"
    if name in NAMED_SIZES:
        return Gomoku(*NAMED_SIZES[name], rule)
    if shape := re.fullmatch(r"([0-9]{1,6})x([0-9]{1,6})x([0-9]{1,6})", name.lower()):
        return Gomoku(int(shape[1]), int(shape[2]), int(shape[3]), rule)
    raise InputError(
        f"unknown game {name!r}: use {', '.join(NAMED_GAMES)}, WxHxK such as 9x4x4, or a FILE.py"
    )


def configured_game(kind: str, **board: Any) -> Game:
    """The game that a run's `game.` settings describe. Only gomoku's `board` can be set."""
    for key, value in board.items():
        if kind == GOMOKU and value is None:
            raise InputError(f"gomoku needs game.{key}")
        if kind != GOMOKU and value is not None:
            raise InputError(f"game.{key} is a setting of gomoku, not of {kind}: leave it out")
    return Gomoku(**board) if kind == GOMOKU else make_game(kind)


def playable(outline: Outline, remedy: str = "--game FILE.py") -> Game:
    """A checkpoint or a run folder may be anyone's, so it cannot name a file to run."""
    if not isinstance(outline, Game):
        raise InputError(
            f"this net plays {outline}, a game in a Python file: name it, with {remedy}"
        )
    return outline


def game_flags(game: Outline) -> list[str]:
    """What a command needs in order to play a net of this game."""
    return ["--game", game.code.path] if isinstance(game, FileGame) and game.kind == OWN else []


def _under(rule: str | None, game: Game) -> Game:
    """None keeps the game's rule."""
    if isinstance(game, Gomoku):
        return game.with_rule(rule)
    if rule not in (None, "freestyle"):
        raise InputError(f"only gomoku has a choice of rules, and {game} does not: leave it out")
    return game
