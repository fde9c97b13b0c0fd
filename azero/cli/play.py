"""Play a game in the terminal, or with --web in the browser.

  azero play                            gomoku8 against the shipped net
  azero play rollout --game 7x7x4 --white
  azero play renju15 --rows bottom      renju, with rows as its books count them
  azero play standard15 --swap2
  azero play runs/first --web           your own net, with analysis on the board

With no PLAYER, the opponent is the shipped net that fits the game, or else rollout.
"""

import argparse
import contextlib
import io
import sys

from azero.cli.options import PLAYER_HELP, add_game, add_pick, add_rows, add_seed
from azero.games.catalog import game_flags
from azero.games.game import BLACK, WHITE
from azero.games.position import Position
from azero.players.player import Forfeit
from azero.players.spec import PlayerSpec, parse_player
from azero.players.swap2 import check_game
from azero.support.errors import InputError, RunError, notify
from azero.support.system import command_line

DEFAULT_GAME = "gomoku8"
DEFAULT_HOST = "127.0.0.1"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "players", nargs="*", metavar="PLAYER", help=f"{PLAYER_HELP}; --web takes several"
    )
    add_game(parser)
    parser.add_argument("--white", action="store_true", help="play White, and so move second")
    parser.add_argument(
        "--position", default="-", help="start after these moves, or at the end of a record file"
    )
    add_pick(parser)
    parser.add_argument(
        "--swap2", action="store_true", help="open by swap2: you place the stones, unless --white"
    )
    add_rows(parser)
    add_seed(parser, default=None)
    web = parser.add_argument_group("in the browser")
    web.add_argument("--web", action="store_true", help="serve the board and open it")
    web.add_argument("--host", help=f"listen here (default: {DEFAULT_HOST}, this machine only)")
    web.add_argument("--port", type=int, metavar="N", help="default: 8765 if free; 0 is any")
    web.add_argument("--no-browser", action="store_true", help="only print the address")


def run(args: argparse.Namespace) -> None:
    from azero.study.positions import PositionReader

    if not args.web:
        if args.host is not None or args.port is not None or args.no_browser:
            raise InputError("--host, --port and --no-browser are for the browser: add --web")
        if len(args.players) > 1:
            raise InputError("the terminal takes one PLAYER: add --web to offer several")
    if not 0 <= (args.port or 0) <= 65535:
        raise InputError(f"there is no port {args.port}: use 0 to 65535")
    specs = [parse_player(text) for text in args.players]
    default = "tictactoe" if specs and specs[0].kind == "perfect" else DEFAULT_GAME
    reader = PositionReader(specs[:1], args.game, args.rule, args.rows == "bottom", default)
    start, rule_known, *_ = next(reader.read(args.position, args.pick))
    if not rule_known:
        notify(f"the record states no rule: playing {start.game.rule}")
    if args.swap2:
        check_game(start.game)
        if start.moves:
            raise InputError("--swap2 starts from the empty board: leave out --position")
    human = WHITE if args.white else BLACK
    if args.web:
        _in_browser(specs, start, human, args)
    else:
        _in_terminal(specs, start, human, args)


def _in_terminal(
    specs: list[PlayerSpec], start: Position, human: int, args: argparse.Namespace
) -> None:
    from azero.players.built_in import open_player
    from azero.players.opponents import built_in_opponents, suited_to
    from azero.terminal.game import TerminalGame, in_good_time

    with contextlib.suppress(ImportError):  # gives `input` line editing, where the system has it
        import readline  # noqa: F401
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    game = start.game
    spec = specs[0] if specs else in_good_time(suited_to(game, built_in_opponents())[0].spec, game)
    with open_player(spec, game) as opponent:
        try:
            TerminalGame(opponent, start, human, args.seed, args.swap2).run()
        except Forfeit as forfeit:
            raise RunError(f"{spec} forfeits the game: {forfeit}") from None


def _in_browser(
    specs: list[PlayerSpec], start: Position, human: int, args: argparse.Namespace
) -> None:
    from azero.web import server
    from azero.web.app import create_app
    from azero.web.roster import Roster

    host = args.host or DEFAULT_HOST
    with server.listen(host, args.port) as listener, contextlib.closing(Roster(specs)) as roster:
        roster.warm_up(start.game)
        command = _command_to_serve_again(args, start, listener.getsockname()[1])
        app = create_app(roster, start, human, args.seed, host, args.swap2, command)
        url = server.address(listener)
        print(f"Play at {url} (Ctrl-C stops the server)", flush=True)
        if not server.is_loopback(host):
            print(f"Anyone who can reach {host} can use it: there is no password.", file=sys.stderr)
        if not args.no_browser:
            server.open_browser(url)
        server.create_server(app, listener).run()


def _command_to_serve_again(args: argparse.Namespace, start: Position, port: int) -> str:
    """With all that an open page needs in order to go on: the same players, game and address."""
    host = ["--host", args.host] if args.host else []
    game = game_flags(start.game) or (["--game", args.game] if args.game else [])
    swap2 = ["--swap2"] if args.swap2 else []
    options = [*game, *swap2, "--web", *host, "--port", port]
    return command_line("azero", "play", *args.players, *options)
