"""A player behind the Gomocup protocol: one method a command."""

import contextlib
import gc
import math
import random
import time
from collections.abc import Callable
from dataclasses import replace

import psutil

from azero.engine.settings import MB, SMALLEST_TREE, Interruption, ManagerSettings
from azero.formats import gomocup
from azero.formats.gomocup import Line, LineReader
from azero.games.game import Moves
from azero.games.gomoku.game import Gomoku, alternate, either_has_line, in_playable_order
from azero.games.gomoku.rules import FIVE, MAX_SIDE
from azero.games.position import Position
from azero.players.player import Forfeit, Player
from azero.search.analysis import Limits, Variation
from azero.search.report import played_out
from azero.support.errors import InputError, RunError
from azero.support.text import counted, excerpt, printable, signed

Opener = Callable[[Gomoku, int], Player]  # from a game and a number of threads
Handler = Callable[[str], str | None]  # from a command's argument to its reply
_FAILURES = (InputError, RunError, Forfeit)
_PONDERED_MOVES = 4
_PLAYING_OUT = 1.0  # seconds that must be left, for a proof's line to be followed to the end


def _score(line: Variation) -> str:
    """As other engines give it: 400 times the log-odds of a win, or `+M5` for a win in 5 plies."""
    if line.proof in ("win", "loss"):
        return f"{'+' if line.proof == 'win' else '-'}M{len(line.moves)}"
    value = min(max(line.value or 0, -0.999), 0.999)
    return str(round(400 * math.log((1 + value) / (1 - value))))


class Brain:
    """A command that ends in ERROR leaves the stones as they were."""

    def __init__(
        self,
        opener: Opener,
        lines: LineReader,
        write: Callable[[str], None],
        seed: int | None = None,
        from_bottom: bool = False,
    ) -> None:
        """Without a `seed`, its swap2 openings differ from one process to the next."""
        self._opener, self._lines, self._write = opener, lines, write
        self._seed, self._rng, self._from_bottom = seed or 0, random.Random(seed), from_bottom
        self._last_limits: Limits | None = None  # of the move just played, until it has pondered
        self._settings = ManagerSettings()
        self._game: Gomoku | None = None
        self._moves: Moves = ()
        self._unordered = 0  # how many of the first moves came from BOARD, perhaps out of order
        self._player: Player | None = None
        self._threads = 0
        self._footprint = 0  # the bytes that this process holds before a search
        self._replied_at = self._asked_at = time.perf_counter()
        self._handlers = self._commands()

    def _commands(self) -> dict[str, Handler]:
        return {
            "START": self._start,
            "RECTSTART": self._rectstart,
            "RESTART": self._restart,
            "BEGIN": self._begin,
            "TURN": self._turn,
            "BOARD": self._board,
            "SWAP2BOARD": self._swap2board,
            "TAKEBACK": self._takeback,
            "INFO": self._settings.read,
            "ABOUT": lambda _: gomocup.ABOUT,
            "YXSTOP": lambda _: None,  # the search that it was meant for is over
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
                self._ponder()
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
        owners = self._read_stones()
        # Known stones keep their order, so that the player sees its game go on and keeps its tree.
        cells = dict.fromkeys(cell for cell in (*self._moves, *owners) if cell in owners)
        own = [cell for cell in cells if owners[cell] == gomocup.OWN]
        other = [cell for cell in cells if owners[cell] == gomocup.OPPONENT]
        if len(own) == len(other) + 1:  # Some managers write 1 for Black and 2 for White.
            own, other = other, own
        if len(other) - len(own) not in (0, 1):
            raise InputError(f"it cannot be my turn with {len(own)} stones against {len(other)}")
        black, white = (own, other) if len(own) == len(other) else (other, own)
        moves, game = alternate(black, white, black is own), self._ruled_game()
        reply = self._play(in_playable_order(game, moves) if game.foul(moves) else moves)
        self._unordered = len(moves)
        return reply

    def _swap2board(self, _: str) -> str:
        rows, game = self._read_block(), self._started()
        decision = self._decide(tuple(gomocup.parse_point(game, row) for row in rows))
        return " ".join(gomocup.format_point(game, cell) for cell in decision) or "SWAP"

    def _read_stones(self) -> dict[int, int]:
        """Each cell of a block of `x,y,field`, in order, with its owner."""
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
        return owners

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

    def _play(self, moves: Moves, lines: int = 1) -> str | None:
        """Search after `moves`, and play. There is no reply if END came meanwhile."""
        game = self._ruled_game()
        if len(moves) == game.cells or either_has_line(game, moves) or game.foul(moves):
            raise InputError("the game is over")
        position = Position(game, moves)
        player, limits, interruption = self._prepare(position, lines)
        move = player.choose(position, limits)
        self._moves, self._last_limits = (*moves, move), limits
        self._settings.charge(time.perf_counter() - self._asked_at)
        if interruption.ended:
            return None
        found = player.lines(lines)
        spent = time.perf_counter() - self._asked_at
        if found and (limits.seconds is None or limits.seconds - spent > _PLAYING_OUT):
            best = found[0]
            found[0] = replace(best, moves=played_out(position, best.moves, best.proof))
        self._tell_lines(found, lines > 1)
        return gomocup.format_point(game, move)

    def _decide(self, moves: Moves) -> Moves:
        """The swap2 decision after those stones."""
        position = Position.parse(self._ruled_game(), moves)
        player, limits, interruption = self._prepare(position, 1)
        decision = player.swap2(position, self._rng, replace(limits, stop=interruption))
        self._moves, self._unordered = (*moves, *decision), 0
        self._settings.charge(time.perf_counter() - self._asked_at)
        return decision

    def _prepare(self, position: Position, lines: int) -> tuple[Player, Limits, Interruption]:
        began, player = time.perf_counter(), self._ready(self._ruled_game())
        memory = self._settings.tree_memory(self._footprint)
        if memory == SMALLEST_TREE and len(self._moves) < 2 and not self._settings.hash_size:
            self._write(f"MESSAGE max_memory is tight: azero needs {self._footprint // MB} MB idle")
        budget = self._settings.budget(player, position, time.perf_counter() - self._asked_at)
        interruption = Interruption(self._lines, self._settings, began)
        show_progress = self._progress(player, lines)

        def stop() -> bool:
            show_progress()
            return interruption()

        return player, replace(budget, memory=memory, stop=stop), interruption

    def _progress(self, player: Player, count: int) -> Callable[[], None]:
        """What to do every few milliseconds of a search."""
        return lambda: None

    def _tell_lines(self, lines: list[Variation], numbered: bool) -> None:
        for rank, line in enumerate(lines, 1):
            value = "no value" if line.value is None else f"value {signed(line.value)}"
            verdict = f"proven {line.proof}" if line.proof else value
            number, points = f"{rank}. " if numbered else "", " ".join(map(self._name, line.moves))
            visits, score = counted(line.visits, "visit"), _score(line)
            self._write(f"MESSAGE {number}{verdict}, {visits}, eval {score} pv {points}")

    def _name(self, cell: int) -> str:
        return self._started().with_rows(self._from_bottom).move_name(cell)

    def _ponder(self) -> None:
        """After a move, grow the net's tree in the opponent's time, until the next line comes.

        A search has steps that cannot be interrupted, and that grow with its budget. So that is
        kept to a few times a move's.
        """
        last, self._last_limits = self._last_limits, None
        player = self._player
        if not (last and self._settings.pondering and player and player.spec.kind == "net"):
            return
        position = Position(player.game, self._moves)
        limits = Limits(
            last.sims and last.sims * _PONDERED_MOVES,
            last.seconds and last.seconds * _PONDERED_MOVES,
            last.memory,
            lambda: self._lines.peek() is not None or self._lines.ended,
        )
        if not (position.finished or self._lines.peek()):
            player.choose(position, limits)

    def _ruled_game(self) -> Gomoku:
        return replace(self._started(), rule=self._settings.rule_name())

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
            self._footprint = psutil.Process().memory_info().rss
            gc.freeze()  # a full collection of Numba's objects, mid-search, would overrun the clock
        return self._player

    def _close_player(self) -> None:
        if self._player:
            self._player.close()
        self._player = None
