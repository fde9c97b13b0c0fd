"""The functions that a game's file must have, and the number of players that it may name."""

import inspect
import numbers
import re

from azero.support.errors import InputError

_COUNT_OF_PLAYERS = re.compile(r"((N|NUM|NUMBER)_?(OF_)?)?PLAYERS|PLAYER_COUNT", re.IGNORECASE)
_REQUIRED = {
    "start": (),
    "legal_moves": ("state", "player"),
    "play": ("state", "move", "player"),
    "outcome": ("state", "player"),
    "observe": ("state", "player"),
}
_OPTIONAL = {
    "tactics": ("state", "player"),
    "threat_planes": ("state", "player"),
    "draw": ("state",),
    "winning_cells": ("state",),
    "score": ("state", "player"),
    "board": ("state",),
    "stone_labels": ("state",),
}


def check_players(module: object) -> None:
    """What a file says of itself must not be ignored."""
    for name in filter(_COUNT_OF_PLAYERS.fullmatch, vars(module)):
        players = getattr(module, name)
        # Marks to draw with, such as [".", "X", "O"], are no list of players.
        if isinstance(players, list | tuple) and all(map(_names_a_player, players)):
            players = len(players) or 2
        if isinstance(players, numbers.Real) and players != 2:
            raise InputError(f"{name} says {players}, and azero plays only games for two players")


def _names_a_player(name: object) -> bool:
    return isinstance(name, str) and name.isalnum() and name.lower() not in ("none", "empty")


def check_functions(module: object) -> None:
    for name, arguments in (_REQUIRED | _OPTIONAL).items():
        if (name in _REQUIRED or hasattr(module, name)) and not defines(module, name, arguments):
            otherwise = "" if name in _REQUIRED else f", or nothing that is named {name}"
            raise InputError(f"it needs a function {name}({', '.join(arguments)}){otherwise}")
    if callable(getattr(module, "chances", None)) and not defines(module, "chances", ("state",)):
        raise InputError("chances must take only the state, as in chances(state)")


def defines(module: object, name: str, arguments: tuple[str, ...]) -> bool:
    try:
        inspect.signature(getattr(module, name)).bind(*arguments)
    except (AttributeError, TypeError):
        return False
    return True
