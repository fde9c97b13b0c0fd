"""Which player the Gomocup engine fields on the board that a manager asks for."""

from azero.arena.player import Player
from azero.arena.players import choose_game, open_player
from azero.arena.spec import PlayerSpec
from azero.errors import InputError
from azero.formats.record import FIVE
from azero.game.rules import NAMED_GAMES, Game
from azero.net.finding import shipped_names
from azero.system import allowed_cores


def check_player(spec: PlayerSpec | None) -> None:
    """Refuse, before the protocol begins, a player that no START could use."""
    if spec is None:
        best_shipped(Game(*NAMED_GAMES["gomoku15"]))
    elif (game := choose_game([spec], None, None, default="gomoku15")).connect != FIVE:
        raise InputError(
            f"{spec.who} plays {game.connect} in a row, but the Gomocup protocol is always five: "
            "use a net trained on gomoku8, gomoku9 or gomoku15"
        )


def open_brain_player(spec: PlayerSpec | None, game: Game, threads: int) -> Player:
    spec = spec or PlayerSpec("net", best_shipped(game))
    if spec.kind == "net":  # looking for a GPU would import torch, which alone breaks the limits
        defaults = {"device": "cpu", "threads": min(threads, allowed_cores())}
        spec = spec.with_options(**(defaults | spec.written))
    return open_player(spec, game)


def best_shipped(game: Game) -> str:
    """The shipped five-in-a-row net whose own board is nearest in size; of two, the larger."""
    boards = {name: Game(*NAMED_GAMES[name]) for name in shipped_names() if name in NAMED_GAMES}
    sides = {name: board.width for name, board in boards.items() if board.connect == FIVE}
    if not sides:
        raise InputError("no five-in-a-row net is installed: name a player, such as rollout")
    return min(sides, key=lambda name: (abs(sides[name] - game.cells**0.5), -sides[name]))
