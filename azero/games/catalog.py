"""Finds a game: by its name, or by the Python file that a user names."""

import os
import re
import reprlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from azero.games.from_file.adapters.open_spiel import OPENSPIEL
from azero.games.from_file.game import Extras, FileGame, file_game
from azero.games.from_file.outline import OWN
from azero.games.from_file.steadiness import check_same_in_every_process
from azero.games.game import Game, Outline
from azero.games.gomoku.game import Gomoku
from azero.games.gomoku.rules import GOMOKU, NAMED_RULES, NAMED_SIZES
from azero.games.notation import Records
from azero.games.options import Options, check_options, join_options, split_options
from azero.support.errors import InputError
from azero.support.user_code import UserCode, is_python_file, read_code, run_code, with_neighbours


class _BuiltIn(NamedTuple):
    """A game in a file like a user's."""

    file: str
    extras: Extras
    options: Mapping[str, range] = {}  # the constants that may be set, and to what


_OTHELLO = Records((".txt", ".sgf"), sgf_number="2")
_SCORED_COLUMNS = r"([1-7]{2,})\s+([-+]?(?:1?[0-9]|2[01]))"  # from -21 to 21
FILE_GAMES = {
    "connect4": _BuiltIn("connect4.py", Extras(Records(scored_line=_SCORED_COLUMNS))),
    "kalah": _BuiltIn("kalah.py", Extras(has_pits=True), {"SEEDS": range(1, 7)}),
    "othello": _BuiltIn("othello.py", Extras(_OTHELLO), {"SIDE": range(4, 9, 2)}),
    "othello6": _BuiltIn("othello.py", Extras(_OTHELLO, implied=(("SIDE", 6),))),
    "pig": _BuiltIn("pig.py", Extras(), {"GOAL": range(2, 201)}),
}
NAMED_GAMES = (*NAMED_SIZES, *NAMED_RULES, *FILE_GAMES)


def is_users_file(name: str) -> bool:
    return is_python_file(split_options(name)[0])


def make_game(name: str | os.PathLike[str] | Game, rule: str | None = None) -> Game:
    """A built-in game such as `gomoku8` or `9x4x4`, `openspiel:NAME`, or the game in a Python file.

    Options follow a colon, as in `pig:GOAL=50`.
    """
    if isinstance(name, Game):
        return _under(rule, name)
    if not isinstance(name, str | os.PathLike):
        raise InputError(f"{reprlib.repr(name)} is not a game: give its name, its file or a Game")
    return _game_with(*split_options(os.fspath(name)), rule)


def _game_with(name: str, options: Options, rule: str | None = None) -> Game:
    if not is_python_file(name):
        return built_in_game(name, rule, options)
    code = _with_options(with_neighbours(read_code(name)), options)
    game = file_game(code, OWN, Extras())
    check_same_in_every_process(code)
    return _under(rule, game)


def _with_options(code: UserCode, options: Options) -> UserCode:
    check_options(options)
    return code._replace(options=tuple(sorted(options.items())))


def built_in_game(name: str, rule: str | None = None, options: Options | None = None) -> Game:
    """It never runs a user's file, so `name` and `options` may come from anyone."""
    if options is None:
        name, options = split_options(name)
    check_options(options)
    if name.startswith(OPENSPIEL):
        return _under(rule, file_game(_with_options(UserCode(name, b""), options), name, Extras()))
    if name in FILE_GAMES:
        file, extras, allowed = FILE_GAMES[name]
        _check_allowed(name, options, allowed)
        code = read_code(str(Path(__file__).with_name(file)))
        # An option that says what the file says makes no other game.
        usual = vars(run_code(code)) if options else {}
        changed = {key: value for key, value in options.items() if value != usual[key]}
        code = _with_options(code, changed | dict(extras.implied))
        return _under(rule, file_game(code, name, extras))
    game = _gomoku(name, rule)
    _check_allowed(name, options, {})
    return game


def _check_allowed(name: str, options: Options, allowed: Mapping[str, range]) -> None:
    for key, value in options.items():
        if key not in allowed:
            others = f"it has {', '.join(allowed)}" if allowed else "it has none"
            raise InputError(f"{name} has no option {key}: {others}")
        if type(value) is not int or value not in allowed[key]:
            values = allowed[key]
            even = "an even" if values.step == 2 else "a whole"
            raise InputError(
                f"{name}:{key}={value}: use {even} number from {values[0]} to {values[-1]}"
            )


def _gomoku(name: str, rule: str | None) -> Game:
    if name in NAMED_RULES:
        name, rule = "gomoku15", rule or NAMED_RULES[name]
    rule = rule or "freestyle"
    if name in NAMED_SIZES:
        return Gomoku(*NAMED_SIZES[name], rule)
    if shape := re.fullmatch(r"([0-9]{1,6})x([0-9]{1,6})x([0-9]{1,6})", name.lower()):
        return Gomoku(int(shape[1]), int(shape[2]), int(shape[3]), rule)
    raise InputError(
        f"unknown game {name!r}: use {', '.join(NAMED_GAMES)}, WxHxK such as 9x4x4, "
        "openspiel:NAME, or a FILE.py"
    )


def configured_game(kind: str, options: Options, **board: Any) -> Game:
    """The game that a run's `game.` settings describe. Only gomoku's `board` can be set."""
    for key, value in board.items():
        if kind == GOMOKU and value is None:
            raise InputError(f"gomoku needs game.{key}")
        if kind != GOMOKU and value is not None:
            raise InputError(f"game.{key} is a setting of gomoku, not of {kind}: leave it out")
    if kind != GOMOKU:
        return _game_with(kind, options)
    _check_allowed(kind, options, {})
    return Gomoku(**board)


def playable(outline: Outline, remedy: str = "--game FILE.py") -> Game:
    """A checkpoint or a run folder may be anyone's, so it cannot name a file to run."""
    if not isinstance(outline, Game):
        raise InputError(
            f"this net plays {outline}, a game in a Python file: name it, with {remedy}"
        )
    return outline


def game_flags(game: Outline) -> list[str]:
    """What a command needs in order to play a net of this game."""
    if isinstance(game, FileGame) and game.kind == OWN:
        return ["--game", join_options(game.code.path, game.options)]
    return []


def _under(rule: str | None, game: Game) -> Game:
    """None keeps the game's rule."""
    if isinstance(game, Gomoku):
        return game.with_rule(rule)
    if rule not in (None, "freestyle"):
        raise InputError(f"only gomoku has a choice of rules, and {game} does not: leave it out")
    return game
