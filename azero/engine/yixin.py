"""What Yixin-Board adds to the Gomocup protocol.

Its points are row,column, and are taken as x,y all the same: gomoku is the same on the mirrored
board. Only its board's size and the points that people read have to be turned.
"""

import math
import time
from collections.abc import Callable
from string import ascii_lowercase

from azero.engine.engine import Brain, Handler
from azero.formats import gomocup
from azero.games.game import BLACK, Moves
from azero.players.player import Player
from azero.support.errors import InputError
from azero.support.system import allowed_cores, total_memory

_PROGRESS_SECONDS = 0.25
_SECONDS_BETWEEN_LINES = 2.0  # in the board's log, which keeps them all


class YixinBrain(Brain):
    """It is a plain `Brain` until it gets one of Yixin-Board's own commands."""

    def _commands(self) -> dict[str, Handler]:
        own: dict[str, Handler] = {
            "YXSHOWINFO": self._show_info,
            "YXBOARD": self._set_position,
            "YXSHOWFORBID": self._show_forbidden,
            "YXNBEST": self._best_lines,
            "YXHASHCLEAR": self._forget,
            "YXQUERYDATABASEALL": self._no_database,
            "YXSWAP2STEP1": self._open_swap2,
            "YXSWAP2STEP2": self._choose_side,
            "YXSWAP2STEP3": self._choose_side,
        }
        return super()._commands() | {name: self._as_yixin(each) for name, each in own.items()}

    def _as_yixin(self, handler: Handler) -> Handler:
        def handle(argument: str) -> str | None:
            self._settings.yixin = True
            return handler(argument)

        return handle

    def _start(self, argument: str) -> str:
        if len(argument.split()) != 2:
            return super()._start(argument)
        width, height = gomocup.parse_numbers(",".join(argument.split()), "width,height")
        self._settings.yixin = True
        return self._new_game(height, width)

    def _show_info(self, _: str) -> str:
        self._write(f"MESSAGE INFO MAX_THREAD_NUM {allowed_cores()}")
        return f"MESSAGE INFO MAX_HASH_SIZE {int(math.log2(total_memory() / 2 / 1024))}"

    def _set_position(self, _: str) -> None:
        self._moves, self._unordered = tuple(self._read_stones()), 0

    def _show_forbidden(self, _: str) -> str:
        game = self._ruled_game()
        cells = game.forbidden(self._moves) if len(self._moves) % 2 == BLACK else []
        points = (f"{cell % game.width:02}{cell // game.width:02}" for cell in cells)
        return f"FORBID {''.join(points)}."

    def _best_lines(self, argument: str) -> str | None:
        (count,) = gomocup.parse_numbers(argument, "n")
        if count < 1:
            raise InputError("ask for one line or more")
        return self._play(self._moves, count)

    def _forget(self, _: str) -> None:
        if self._player:
            self._player.new_game(self._seed)

    def _no_database(self, _: str) -> None:
        self._read_block()

    def _open_swap2(self, _: str) -> None:
        self._say_stones(self._decide(()), first=1)

    def _choose_side(self, _: str) -> None:
        """After NO, the board asks for White's move as for any other."""
        moves = self._moves
        if not moves:
            raise InputError("send the opening's stones first, with yxboard")
        decision = self._decide(moves)
        if len(decision) == 2:
            self._say_stones(decision, first=4)
        else:
            self._say(f"MESSAGE SWAP2 SWAP{len(moves) // 2} {'NO' if decision else 'YES'}")

    def _say_stones(self, stones: Moves, first: int) -> None:
        for number, cell in enumerate(stones, first):
            y, x = divmod(cell, self._started().width)
            self._say(f"MESSAGE SWAP2 MOVE{number} {x} {y}")

    def _name(self, cell: int) -> str:
        if not self._settings.yixin:
            return super()._name(cell)
        rows = self._started().width
        column, row = divmod(cell, rows)
        return f"{ascii_lowercase[column]}{rows - row}"

    def _progress(self, player: Player, count: int) -> Callable[[], None]:
        if not self._settings.show_detail:
            return super()._progress(player, count)
        shown = logged = time.perf_counter()

        def show() -> None:
            nonlocal shown, logged
            now = time.perf_counter()
            if now < shown + _PROGRESS_SECONDS:
                return
            shown = now
            for best in player.lines(1):
                points = [gomocup.format_point(self._started(), cell) for cell in best.moves]
                self._write(f"MESSAGE REALTIME BEST {points[0]}")
                self._write(f"MESSAGE REALTIME VAL {round(1000 * (best.value or 0))}")
                self._write(f"MESSAGE REALTIME PV {' '.join(map(self._name, best.moves))}")
            if now > logged + _SECONDS_BETWEEN_LINES:
                logged = now
                self._tell_lines(player.lines(count), count > 1)

        return show
