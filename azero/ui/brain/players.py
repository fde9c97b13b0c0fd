"""Which player the Gomocup engine fields on the board that a manager asks for."""

import functools
import importlib

from azero.errors import InputError
from azero.games.catalog import built_in_game
from azero.games.gomoku.rules import FIVE, NAMED_RULES, NAMED_SIZES, Gomoku
from azero.games.position import Position
from azero.nets.finding import shipped_names
from azero.players.built_in import games_of, open_player
from azero.players.player import Player
from azero.players.spec import PlayerSpec
from azero.system import allowed_cores
from azero.ui.opponents import misfit


def check_player(spec: PlayerSpec | None) -> None:
    """Refuse, before the protocol begins, a player that no START could use."""
    if spec is None:
        best_shipped(Gomoku(*NAMED_SIZES["gomoku15"]))
        return
    for game in games_of([spec]).values():
        if not (isinstance(game, Gomoku) and game.connect == FIVE):
            plays = f"{game.connect} in a row" if isinstance(game, Gomoku) else game
            raise InputError(
                f"{spec.who} plays {plays}, but the Gomocup protocol is always five in a row: "
                "use a net trained on gomoku8, gomoku9 or gomoku15"
            )


def import_libraries(spec: PlayerSpec | None) -> None:
    """Import now whatever a START might need.

    On Windows, loading a native library can hang while another thread is waiting on stdin.
    """
    modules = ["azero.players.net_player", "azero.nets.lines.evaluator", "joblib"]
    modules += ["cmath", "scipy.linalg"]  # Numba imports these as it loads its first function
    if spec is None:  # small boards get a ResNet. `check_player` has loaded any named net.
        modules.append("azero.nets.resnet.runtime")
    for module in modules:
        importlib.import_module(module)


def open_brain_player(spec: PlayerSpec | None, game: Gomoku, threads: int) -> Player:
    spec = spec or PlayerSpec("net", best_shipped(game))
    if spec.kind == "net":  # looking for a GPU would import torch, which alone breaks the limits
        defaults = {"device": "cpu", "threads": min(threads, allowed_cores())}
        spec = spec.with_options(**(defaults | spec.written))
    _warm_up()
    return open_player(spec, game)


@functools.cache
def _warm_up() -> None:
    """Load what a player does not, so that nothing is compiled on a move's clock.

    A manager may name the rule only after START.
    """
    three = Position.parse(built_in_game("renju15"), "h8a1i8a3j8a5")
    three.game.forbidden(three.moves)
    three.game.backend.play_out(three, three.game.parse_moves("g8"), "win")


def best_shipped(game: Gomoku) -> str:
    """The shipped five-in-a-row net that suits the board and the rule best."""
    boards = {n: built_in_game(n) for n in shipped_names() if n in NAMED_SIZES | NAMED_RULES}
    names = [name for name, board in boards.items() if game.suits(board)]
    if not names:
        raise InputError("no five-in-a-row net is installed: name a player, such as rollout")
    return min(names, key=lambda name: misfit(boards[name], game))
