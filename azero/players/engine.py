"""`engine:COMMAND`: an outside Gomocup engine as a player, with azero as its manager."""

import contextlib
import random
import time
from collections.abc import Iterator

from azero.formats import gomocup
from azero.games.game import Game, Moves
from azero.games.gomoku.game import Gomoku
from azero.games.points import PASS
from azero.games.position import Position
from azero.players import swap2
from azero.players.engine_process import EngineProcess
from azero.players.player import Forfeit, Player
from azero.players.spec import MAX_MS, PlayerSpec
from azero.search.analysis import Analysis, Limits
from azero.support.errors import InputError, RunError
from azero.support.text import excerpt, printable

START_SECONDS = 30.0
GRACE_SECONDS = 5.0  # a late engine only forfeits after this: a busy machine is not its fault
_DEFAULT_TURN_MS = 1000
_LONG_TURN_MS = 30_000  # Gomocup's, for an engine that has some other budget
_BUDGETS = {"timeout_match", "max_node", "max_depth"}


class EnginePlayer(Player):
    """The options are sent as INFO. After a `Forfeit`, the next request starts a new process."""

    game: Gomoku

    def __init__(self, spec: PlayerSpec, game: Game) -> None:
        super().__init__(spec, game)
        if not gomocup.can_play(game):
            raise InputError(f"Gomocup engines play five in a row, not {game}: use another --game")
        self._info = _settings(spec, game)
        self._process: EngineProcess | None = EngineProcess(spec.who)
        self._started = False  # whether this process has accepted the board
        self._can_restart = True  # until the engine shows otherwise
        self._board: tuple[int, ...] = ()  # the engine's stones
        self._game_over = False  # whether those are from an earlier game
        self._sent: dict[str, str] = {}
        self._spent = 0.0  # seconds of the match clock

    def new_game(self, seed: int) -> None:
        self._game_over, self._spent = True, 0.0  # the protocol has no seed

    def close(self) -> None:
        self._end(politely=True)

    def swap2(self, position: Position, rng: random.Random, limits: Limits | None = None) -> Moves:
        swap2.check_turn(position)
        points = [gomocup.format_point(self.game, move) for move in position.moves]
        with self._ended_on_failure():
            self._game_over = True  # so that it starts from an empty board, now and afterwards
            process = self._ready_for(position)
            line, _ = self._ask(process, ["SWAP2BOARD", *points, "DONE"], limits or self.limits)
            if line.command in ("ERROR", "UNKNOWN"):
                raise InputError(f"{self.spec} plays no swap2 ({excerpt(line.text)})")
            try:
                words = [] if line.command == "SWAP" else line.text.split()
                decision = tuple(gomocup.parse_point(self.game, word) for word in words)
                self._board, self._game_over = swap2.after(position, decision).moves, True
            except InputError as error:
                raise Forfeit(f"broke the rule of swap2: {error}") from None
        return decision

    def _analyse(self, position: Position, limits: Limits) -> Analysis:
        with self._ended_on_failure():
            process = self._ready_for(position)
            line, seconds = self._ask(process, self._request(position), limits)
            try:
                move = gomocup.parse_point(self.game, line.text)
            except InputError as error:
                raise Forfeit(f"gave no legal move: {error}") from None
            if move in position.moves:
                raise Forfeit(f"gave no legal move: {line.text} is already taken")
        self._board = (*position.moves, move)
        return Analysis(position, move, seconds=seconds, line=(move,))

    @contextlib.contextmanager
    def _ended_on_failure(self) -> Iterator[None]:
        try:
            yield
        except BaseException as error:
            self._end(politely=False)
            self._spent = 0.0
            if isinstance(error, Forfeit):
                raise Forfeit(f"{printable(str(self.spec))} {error}") from None
            raise

    def _end(self, politely: bool) -> None:
        process, self._process = self._process, None
        self._board, self._started = (), False
        if process:
            process.close(politely)

    def _ready_for(self, position: Position) -> EngineProcess:
        """A process whose board is empty, or lacks only the last move of `position`.

        Engines built on Gomocup's template clear their board on RESTART, and on nothing else.
        """
        follows = not self._game_over and position.moves[:-1] == self._board
        follows = follows and PASS not in position.moves[-1:]
        if self._process and self._board and not follows:
            self._can_restart = self._can_restart and self._restart(self._process)
            if not self._can_restart:
                self._end(politely=True)
            self._board, self._sent = (), {}
        self._process = self._process or EngineProcess(self.spec.who)
        if not self._started:
            self._start(self._process)
        self._game_over = False
        return self._process

    def _restart(self, process: EngineProcess) -> bool:
        process.settle()
        process.send("RESTART")
        try:
            return self._refusal(process, GRACE_SECONDS) is None
        except Forfeit:  # the command is optional, and some engines ignore it or exit
            return False

    def _start(self, process: EngineProcess) -> None:
        width, height = self.game.width, self.game.height
        process.send(f"START {width}" if width == height else f"RECTSTART {width},{height}")
        try:
            refusal = self._refusal(process, START_SECONDS)
        except Forfeit as failure:  # No game has begun, so a loss would say nothing of its play.
            raise RunError(
                f"{printable(str(self.spec))} failed to start: it {failure}. Try it by hand, "
                "with START 15, which also lets it finish any first compilation"
            ) from None
        if refusal:
            raise InputError(
                f"{self.spec} refuses a {width}x{height} board ({refusal}): use another --game"
            )
        self._started, self._sent = True, {}

    def _refusal(self, process: EngineProcess, seconds: float) -> str | None:
        """Wait for OK, and skip any banner. Returns the engine's words if it says no."""
        deadline = time.perf_counter() + seconds
        while (line := process.reply(deadline)).text.upper() != "OK":
            if line.command in ("ERROR", "UNKNOWN"):
                return printable(line.text)[:200]
        process.answered()
        return None

    def _ask(
        self, process: EngineProcess, request: list[str], limits: Limits
    ) -> tuple[gomocup.Line, float]:
        """The reply to a request that is on the clock, and the seconds that it took."""
        process.settle()
        if stray := process.next_line(timeout=0):
            raise Forfeit(f"said {excerpt(stray.text)} out of turn")
        allowed = self._send_settings(process, limits)
        began = time.perf_counter()
        process.send(*request)

        def pass_on_stop() -> None:
            if limits.stop and self._sent["timeout_turn"] != "0" and limits.stop():
                self._sent["timeout_turn"] = "0"
                process.send("INFO timeout_turn 0")

        deadline = began + allowed + GRACE_SECONDS
        line = process.reply(deadline, pass_on_stop)
        if line.command == "SUGGEST":
            process.send(f"PLAY {line.argument}")
            line = process.reply(deadline)
        process.answered()
        seconds = max(0.0, line.at - began)
        self._spent += seconds
        return line, seconds

    def _send_settings(self, process: EngineProcess, limits: Limits) -> float:
        """Send the settings that have changed. Returns the seconds that the move may take."""
        info = {"max_node": "0"} if "max_node" in self._sent else {}  # lifts an earlier limit
        info |= self._info
        if limits.seconds is not None:  # never 0, which Rapfi takes for no limit
            info["timeout_turn"] = str(max(1, int(1000 * limits.seconds)))
        if limits.sims is not None:
            info["max_node"] = str(max(1, limits.sims))
        process.send(
            *(f"INFO {k} {value}" for k, value in info.items() if self._sent.get(k) != value)
        )
        self._sent = info
        allowed = int(info["timeout_turn"]) / 1000
        time_left = info.get("time_left", str(gomocup.UNLIMITED_MS))  # Some engines must be told.
        if match_ms := int(info["timeout_match"]):
            left = match_ms / 1000 - self._spent
            time_left, allowed = str(int(1000 * left)), min(allowed, left)
        process.send(f"INFO time_left {time_left}")  # last: Rapfi resets it otherwise
        return allowed

    def _request(self, position: Position) -> list[str]:
        moves, owners = position.moves, (gomocup.OWN, gomocup.OPPONENT)
        if not moves:
            return ["BEGIN"]
        if self._board:
            return [f"TURN {gomocup.format_point(self.game, moves[-1])}"]
        stones = (
            f"{gomocup.format_point(self.game, move)},{owners[(len(moves) - ply) % 2]}"
            for ply, move in enumerate(moves)
            if move != PASS
        )
        return ["BOARD", *stones, "DONE"]


def _settings(spec: PlayerSpec, game: Gomoku) -> dict[str, str]:
    rule = str(gomocup.RULE_CODES[game.rule])
    turn = _LONG_TURN_MS if spec.written.keys() & _BUDGETS else _DEFAULT_TURN_MS
    info = {"rule": rule, "timeout_turn": str(turn), "timeout_match": "0"} | spec.written
    if info["rule"] != rule:
        raise InputError(
            f"rule={info['rule']} for {spec.who} is not the game's: use --rule instead"
        )
    for key in ("timeout_turn", "timeout_match"):
        text = info[key]
        if not (text.isascii() and text.isdigit() and len(text) < 10 and int(text) <= MAX_MS):
            raise InputError(f"{key}={text} for {spec.who}: use milliseconds, up to {MAX_MS:,}")
    return info
