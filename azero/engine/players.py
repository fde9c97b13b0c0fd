"""Which player the Gomocup engine fields on the board that a manager asks for."""

import functools
import importlib

from azero.formats import gomocup
from azero.games.catalog import built_in_game
from azero.games.game import Game
from azero.games.position import Position
from azero.players.built_in import games_of, open_player
from azero.players.opponents import best_shipped
from azero.players.player import Player
from azero.players.spec import PlayerSpec
from azero.search.report import played_out
from azero.support.errors import InputError
from azero.support.system import allowed_cores


def check_player(spec: PlayerSpec | None) -> None:
    """Refuse, before the protocol begins, a player that no START could use."""
    if spec is None:
        best_shipped(built_in_game("gomoku15"))
        return
    for game in games_of([spec]).values():
        if not gomocup.can_play(game):
            raise InputError(
                f"{spec.who} plays {game.summary}, but the Gomocup protocol is always "
                "five in a row: use a net trained on gomoku8, gomoku9 or gomoku15"
            )


def import_libraries() -> None:
    """Import now whatever a START might need. `check_player` has loaded any named net.

    On Windows, loading a native library can hang while another thread is waiting on stdin.
    """
    modules = ["azero.players.net_player", "azero.nets.lines.evaluator", "joblib"]
    modules += ["cmath", "scipy.linalg"]  # Numba imports these as it loads its first function
    for module in modules:
        importlib.import_module(module)


def open_brain_player(spec: PlayerSpec | None, game: Game, threads: int) -> Player:
    spec = spec or PlayerSpec("net", best_shipped(game))
    if spec.kind == "net":  # looking for a GPU would import torch, which alone breaks the limits
        defaults = {"device": "cpu", "threads": min(threads, allowed_cores())}
        if spec.rules:  # They run on one thread.
            del defaults["threads"]
        spec = spec.with_options(**(defaults | spec.written))
    _warm_up()
    return open_player(spec, game)


@functools.cache
def _warm_up() -> None:
    """Load what a player does not, so that nothing is compiled on a move's clock.

    A manager may name the rule only after START.
    """
    three = Position.parse(built_in_game("renju15"), "h8a1i8a3j8a5")
    _ = three.forbidden
    played_out(three, (three.game.notation.read("g8"),), "win")
