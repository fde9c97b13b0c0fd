"""Act as an engine for five in a row, under a Gomocup manager or Yixin-Board.

  azero brain                        the shipped net that best fits the board and rule
  azero brain runs/first:sims=400    sims= and ms= cap what the manager's clock allows
  azero brain rollout

Managers such as Piskvork need the name pbrain-azero, which takes the same arguments.
Where a manager passes none, the environment variable AZERO_PLAYER names the player.
"""

import argparse
import contextlib
import os
import re
import sys
from collections.abc import Callable, Iterator
from functools import partial

from azero.cli.options import PLAYER_HELP, add_rows, add_seed
from azero.support.process_wide import redirected


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("player", nargs="?", metavar="PLAYER", help=PLAYER_HELP)
    add_rows(parser)
    add_seed(parser, default=None)


def run(args: argparse.Namespace) -> None:
    with _protocol_output() as write:
        from azero.formats.gomocup import ABOUT, LineReader

        # Managers ask ABOUT first, and some give up before the slow imports below would end.
        head = b"" if os.isatty(0) else os.read(0, 4096)
        if asked := re.match(rb"\s*ABOUT[ \t]*[\r\n]", head, re.IGNORECASE):
            write(ABOUT)
            head = head[asked.end() :]
        from azero.engine.players import check_player, import_libraries, open_brain_player
        from azero.engine.yixin import YixinBrain
        from azero.players.spec import parse_player

        who = args.player if args.player is not None else os.environ.get("AZERO_PLAYER") or None
        spec = None if who is None else parse_player(who)
        check_player(spec)
        import_libraries()
        lines = LineReader(os.fdopen(os.dup(0), "rb", buffering=0), head)
        opener = partial(open_brain_player, spec)
        YixinBrain(opener, lines, write, args.seed, args.rows == "bottom").run()


@contextlib.contextmanager
def _protocol_output() -> Iterator[Callable[[str], None]]:
    """Mute stdout and stderr, and yield the only way to write a line.

    Piskvork forfeits a game for one stray line on either, and native libraries write to the
    descriptors directly.
    """
    with redirected(1) as manager, redirected(2):

        def write(line: str) -> None:
            os.write(manager, line.encode("ascii", "backslashreplace") + b"\n")

        try:
            yield write
        finally:
            sys.stdout.flush()
            sys.stderr.flush()
