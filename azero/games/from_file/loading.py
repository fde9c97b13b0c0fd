"""From a game's code to its `Definition`, through an adapter if it is for another program."""

import ast
from types import ModuleType

from azero.games.from_file.adapters import alpha_zero_general
from azero.games.from_file.adapters.open_spiel import OPENSPIEL, OpenSpielGame
from azero.games.from_file.definition import Definition
from azero.support.constants import constants_of, plain_constants_of
from azero.support.errors import InputError
from azero.support.user_code import UserCode, running


def define(code: UserCode, module: ModuleType) -> Definition:
    """An option that is no constant of the file is an argument of the adapted game."""
    with running(code):
        tree = ast.parse(code.source)
        arguments = {key: value for key, value in code.options if key not in constants_of(tree)}
        if code.path.startswith(OPENSPIEL) and not code.source:
            return Definition(OpenSpielGame(code.path.removeprefix(OPENSPIEL), arguments))
        if found := alpha_zero_general.game_class(module):
            return Definition(alpha_zero_general.GeneralGame(module, found, arguments))
        if arguments:
            known = ", ".join(plain_constants_of(tree)) or "none"
            raise InputError(f"it has no constant {min(arguments)} to set: it has {known}")
        return Definition(module)
