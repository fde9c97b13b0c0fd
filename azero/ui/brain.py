"""A player behind the Gomocup protocol: one method a command."""

import contextlib
import gc
import time
from collections.abc import Callable
from dataclasses import replace

from azero import __version__
from azero.errors import InputError, RunError
from azero.formats import gomocup
from azero.formats.gomocup import Line, LineReader
from azero.formats.record import FIVE
from azero.formats.stones import alternate, either_has_line
from azero.formats.text import excerpt, printable
from azero.games.gomoku.rules import MAX_SIDE, Gomoku
from azero.games.position import Position
from azero.players.player import Forfeit, Player
from azero.ui.brain_settings import MB, SMALLEST_TREE, ManagerSettings, process_footprint

Opener = Callable[[Gomoku, int], Player]  # from a game and a number of threads
_FAILURES = (InputError, RunError, Forfeit)
_LAST_SEARCH = 0.5  # seconds for a request that had END behind it already; END allows about 1


class Brain:
    """A command that ends in ERROR leaves the stones as they were."""

    def __init__(
        self, opener: Opener, lines: LineReader, write: Callable[[str], None], seed: int = 0
    ) -> None:
        self._opener, self._lines, self._write, self._seed = opener, lines, write, seed
        self._settings = ManagerSettings()
        self._game: Gomoku | None = None
        self._moves: tuple[int, ...] = ()
        self._unordered = 0  # how many of the first moves came from BOARD, perhaps out of order
        self._player: Player | None = None
        self._threads = 0
        self._footprint = 0
        self._replied_at = self._asked_at = time.perf_counter()
        self._handlers: dict[str, Callable[[str], str | None]] = {
            "START": self._start,
            "RECTSTART": self._rectstart,
            "RESTART": self._restart,
            "BEGIN": self._begin,
            "TURN": self._turn,
            "BOARD": self._board,
            "SWAP2BOARD": self._swap2board,
            "TAKEBACK": self._takeback,
            "INFO": self._settings.read,
            "ABOUT": lambda _: f'name="azero", version="{__version__}"',
            "YXSTOP": lambda _: None,  # c-gomoku-cli's; the search that it was meant for is over
        }

    def run(self) -> None:
        """Answer commands until END, or until the input ends."""
        try:
            while (line := self._take()) and line.command != "END":
                try:
                    handler = self._handlers.get(line.command)
                    reply = handler(line.argument) if handler else f"UNKNOWN {excerpt(line.text)}"
                except _FAILURES as error:
                    reply = f"ERROR {error}"
                if reply:
                    self._say(reply)
        finally:
            self._close_player()

    def _take(self) -> Line | None:
        line = self._lines.take()
        if line:  # a request that was sent ahead goes on the clock when the one before is answered
            self._asked_at = max(line.at, self._replied_at)
        return line

    def _say(self, text: str) -> None:
        self._write(printable(text))
        self._replied_at = time.perf_counter()

    def _start(self, argument: str) -> str:
        (side,) = gomocup.parse_numbers(argument, "size")
        return self._new_game(side, side)

    def _rectstart(self, argument: str) -> str:
        return self._new_game(*gomocup.parse_numbers(argument, "width,height"))

    def _restart(self, _: str) -> str:
        game = self._started()
        return self._new_game(game.width, game.height)

    def _new_game(self, width: int, height: int) -> str:
        rule = "freestyle"
        with contextlib.suppress(InputError):  # a bad rule is reported when a move is requested
            rule = self._settings.rule_name()
        game = Gomoku(width, height, FIVE, rule)
        self._ready(game).new_game(self._seed)
        self._seed += 1
        self._game, self._moves, self._unordered = game, (), 0
        self._settings.new_game()
        return "OK"

    def _begin(self, _: str) -> str | None:
        if self._moves:
            raise InputError("BEGIN needs an empty board: send RESTART first")
        return self._play(())

    def _turn(self, argument: str) -> str | None:
        cell = gomocup.parse_point(self._started(), argument)
        if cell in self._moves:
            raise InputError(f"{argument} is already taken")
        return self._play((*self._moves, cell))

    def _board(self, _: str) -> str | None:
        rows, game = self._read_block(), self._started()
        owners: dict[int, int] = {}
        for row in rows:
            x, y, owner = gomocup.parse_numbers(row, "x,y,field")
            if owner not in (gomocup.OWN, gomocup.OPPONENT):
                raise InputError(
                    f"{row}: the field must be 1 or 2; azero plays no continuous games"
                )
            if (cell := gomocup.cell_at(game, x, y)) in owners:
                raise InputError(f"{x},{y} is given twice")
            owners[cell] = owner
        # Known stones keep their order, so that the player sees its game go on and keeps its tree.
        cells = dict.fromkeys(cell for cell in (*self._moves, *owners) if cell in owners)
        own = [cell for cell in cells if owners[cell] == gomocup.OWN]
        other = [cell for cell in cells if owners[cell] == gomocup.OPPONENT]
        moves = alternate(own, other) if len(own) == len(other) else alternate(other, own)
        if moves is None:
            raise InputError(f"it cannot be my turn with {len(own)} stones against {len(other)}")
        reply = self._play(moves)
        self._unordered = len(moves)
        return reply

    def _swap2board(self, _: str) -> str:
        self._read_block()
        raise InputError("azero does not play swap2: set up the opening with BOARD")

    def _read_block(self) -> list[str]:
        """The lines up to DONE. A command in their midst ends the block, and is still answered."""
        rows: list[str] = []
        while line := self._lines.peek(timeout=None):
            if line.command == "END" or line.command in self._handlers.keys() - {"INFO"}:
                break
            self._take()
            if line.command == "DONE":
                return rows
            if line.command == "INFO":
                self._settings.read(line.argument)
            elif len(rows) <= MAX_SIDE**2:  # one more than a full board is wrong enough
                rows.append(line.text)
        raise InputError("the list of stones must end with DONE")

    def _takeback(self, argument: str) -> str:
        cell, moves = gomocup.parse_point(self._started(), argument), list(self._moves)
        possible = moves[::-2] if len(moves) <= self._unordered else moves[-1:]
        if cell not in possible:
            raise InputError(f"{argument} is not the last stone")
        moves[moves.index(cell)] = moves[-1]
        self._moves = tuple(moves[:-1])
        self._unordered = min(self._unordered, len(self._moves))
        return "OK"

    def _play(self, moves: tuple[int, ...]) -> str | None:
        """Search after `moves`, and play. There is no reply if END came meanwhile."""
        game = replace(self._started(), rule=self._settings.rule_name())
        if len(moves) == game.cells or either_has_line(game, moves):
            raise InputError("the game is over")
        began, player, position = time.perf_counter(), self._ready(game), Position(game, moves)
        memory = self._settings.tree_memory(self._footprint)
        if memory == SMALLEST_TREE and len(self._moves) < 2:
            self._write(f"MESSAGE max_memory is tight: azero needs {self._footprint // MB} MB idle")
        budget = self._settings.budget(player, position, time.perf_counter() - self._asked_at)
        stop = _Interruption(self._lines, self._settings, began)
        move = player.choose(position, replace(budget, memory=memory, stop=stop))
        self._moves = (*moves, move)
        self._settings.charge(time.perf_counter() - self._asked_at)
        return None if stop.ended else gomocup.format_point(game, move)

    def _started(self) -> Gomoku:
        if self._game is None:
            raise InputError("there is no board yet: send START first")
        return self._game

    def _ready(self, game: Gomoku) -> Player:
        """The player for `game`, loaded anew only if the board, rule or threads have changed."""
        threads = max(1, self._settings.thread_num)
        if self._player is None or (self._player.game, self._threads) != (game, threads):
            self._close_player()
            self._player, self._threads = self._opener(game, threads), threads
            self._player.new_game(self._seed)
            gc.collect()  # garbage that is frozen is never freed
            self._footprint = process_footprint()
            gc.freeze()  # a full collection of Numba's objects, mid-search, would overrun the clock
        return self._player

    def _close_player(self) -> None:
        if self._player:
            self._player.close()
        self._player = None


class _Interruption:
    """Polled by a search: has the manager asked for the move now, or for the end?"""

    def __init__(self, lines: LineReader, settings: ManagerSettings, began: float) -> None:
        self._lines, self._settings, self._began = lines, settings, began
        self._hurried = False
        self.ended = False

    def __call__(self) -> bool:
        line = self._lines.peek()
        if line is None:
            return self._hurried
        if line.command == "END":
            # A piped script sends END in advance, and still wants its answer.
            self.ended = line.at > self._began
            self._hurried |= self.ended or time.perf_counter() > self._began + _LAST_SEARCH
        elif line.command == "YXSTOP":
            self._hurried = True
        elif line.command == "INFO":
            self._hurried |= line.argument.lower().split() == ["timeout_turn", "0"]
            if not line.argument.lower().startswith("time_left"):  # that one is for the next move
                self._lines.take()
                self._settings.read(line.argument)
        return self._hurried
