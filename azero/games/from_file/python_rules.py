"""Answers a board's questions with a game's ordinary Python.

Each simulation replays its moves from the root. So the states of recent positions are remembered,
and only a new leaf costs a call of `play`. A board names a position by its *data*: the bytes of its
array, or for any other state the moves that lead to it.
"""

import sys
from array import array

import numpy as np

from azero.games.board import NO_MOVE
from azero.games.from_file import board as questions
from azero.games.from_file.board import GOES_ON, GameFault
from azero.games.from_file.definition import Definition, State, text_of
from azero.games.game import BLACK, COLOURS, WHITE
from azero.jit import loops
from azero.jit.rng import random_below, random_index
from azero.support.text import printable_block
from azero.support.user_code import QuickCalls, UserCode, blame

_REMEMBERED = 8192  # positions at least, and twice as many at most
_LONGEST_STATE = 2000  # characters in a message

Answer = tuple[int, bytes]  # a number, and the contents of the board's array for the answer


class _Known:
    """A position, with the answers that every search needs."""

    __slots__ = ("after", "legal", "odds", "player", "result", "state")

    def __init__(self, definition: Definition, state: State, player: int) -> None:
        self.state, self.player = state, player
        self.after: dict[int, Answer] = {}  # by move: whether it earns an extra turn, and the data
        self.result = definition.outcome(state, player)
        if self.result is None:
            self.legal = definition.moves("legal_moves", state, player)
            self.odds = definition.chances(state, len(self.legal))


class PythonRules:
    def __init__(self, code: UserCode, definition: Definition) -> None:
        self._code, self._definition = code, definition
        self._run = QuickCalls(code, self._fault).run
        self._recent: dict[tuple[bytes, int], _Known] = {}
        self._older: dict[tuple[bytes, int], _Known] = {}
        self._in_hand = definition.start, BLACK  # the position that a fault would be about
        self._rng = np.zeros(1, np.uint64)
        self._endless_loops: dict[int, str] = {}  # by question. Python takes seconds to find one.

    def answer(self, data: bytes, player: int, question: int, number: int, ply: int) -> Answer:
        known = self._recent.get((data, player)) or self._run(self._recall, data, player)
        if question == questions.PLAY:
            return known.after.get(number) or self._run(self._play, known, data, number)
        if question == questions.OUTCOME:
            return GOES_ON if known.result is None else known.result, b""
        if question == questions.CHANCES:
            return (0, b"") if known.odds is None else (1, known.odds.tobytes())
        has_tactics = question == questions.TACTICS and self._definition.has("tactics")
        if question in (questions.LEGAL_MOVES, questions.TACTICS) and not has_tactics:
            return len(known.legal), known.legal.tobytes()
        return self._run(self._work_out, known, question, number, ply)

    def explain(self, data: bytes, player: int, question: int, number: int, ply: int) -> Answer:
        """After a fault in compiled rules, ask again here, where the error names its line."""
        self._in_hand = self._array_in(data), player
        if question in self._endless_loops:
            raise self._fault(self._endless_loops[question])
        try:
            self.answer(data, player, question, number, ply)
        except GameFault as fault:
            if (problem := str(fault).partition("\n")[0]).endswith(loops.MESSAGE):
                self._endless_loops[question] = problem
            raise
        raise self._fault(f"{self._code.path} fails when it is compiled, but not as plain Python")

    def state(self, data: bytes, player: int) -> State:
        """An array is read-only, and any other state is a copy."""
        if self._definition.is_array:
            return self._array_in(data)
        return self._run(lambda: self._definition.copy(self._recall(data, player).state))

    def forget(self) -> None:
        self._recent, self._older = {}, {}

    def _fault(self, problem: str) -> GameFault:
        state, player = self._in_hand
        try:
            shown = printable_block(text_of(state)[:_LONGEST_STATE])
        except Exception as error:  # It is the user's code, and the state may be broken.
            shown = blame(self._code, error)
        return GameFault(f"{problem}\nThe state, with {COLOURS[player].title()} to move:\n{shown}")

    def _array_in(self, data: bytes) -> State:
        start = self._definition.start
        return np.frombuffer(data, start.dtype).reshape(start.shape)

    def _recall(self, data: bytes, player: int) -> _Known:
        if known := self._find(data, player):
            return self._remember(data, known)
        if self._definition.is_array:
            return self._remember(data, self._examine(self._array_in(data), player))
        # Play on from the last position of this game that is still known.
        length = len(data)
        while length and not known:
            length -= 2
            known = self._find(data[:length], BLACK) or self._find(data[:length], WHITE)
        known = known or self._remember(b"", self._examine(self._definition.start, BLACK))
        for move in array("h", data[length:]):
            length += 2
            known = self._remember(data[:length], self._after(known, move))
        return known

    def _find(self, data: bytes, player: int) -> _Known | None:
        return self._recent.get((data, player)) or self._older.get((data, player))

    def _remember(self, data: bytes, known: _Known) -> _Known:
        if len(self._recent) >= _REMEMBERED:
            self._recent, self._older = {}, self._recent
        self._recent[data, known.player] = known
        return known

    def _examine(self, state: State, player: int) -> _Known:
        self._in_hand = state, player
        return _Known(self._definition, state, player)

    def _after(self, known: _Known, move: int) -> _Known:
        state, player = self._in_hand = known.state, known.player
        again = False
        if move != NO_MOVE:
            state, again = self._definition.play(self._definition.copy(state), move, player)
        return self._examine(state, player if again else 1 - player)

    def _play(self, known: _Known, data: bytes, move: int) -> Answer:
        after = self._after(known, move)
        if self._definition.is_array:
            data = after.state.tobytes()
        else:
            data += move.to_bytes(2, sys.byteorder, signed=True)
        self._remember(data, after)
        known.after[move] = answer = int(after.player == known.player), data
        return answer

    def _work_out(self, known: _Known, question: int, number: int, ply: int) -> Answer:
        """The answers that are not remembered."""
        definition = self._definition
        state, player = self._in_hand = known.state, known.player
        match question:
            case questions.OBSERVE:
                return 0, definition.observe(state, player, number).tobytes()
            case questions.TACTICS:
                is_a_choice = known.odds is None
                moves = definition.moves("tactics", state, player) if is_a_choice else known.legal
                return len(moves), moves.tobytes()
            case questions.SNAPSHOT:
                legal = np.zeros(definition.actions, np.bool_)
                legal[known.legal if known.result is None else []] = True
                planes = definition.observe(state, player, definition.all_planes)
                return 0, planes.tobytes() + np.packbits(legal).tobytes() + bytes([player])
            case questions.PLAYOUT:
                self._rng[0] = number % 2**64
                return self._playout(known, ply), self._rng.tobytes()
        raise self._too_long()

    def _playout(self, first: _Known, ply: int) -> int:
        """It draws its moves as `random_move` does, so the result is that of compiled rules."""
        definition, known = self._definition, first
        state = definition.copy(first.state)
        for _ in range(ply, definition.max_plies):
            if known.odds is None:
                move = known.legal[random_below(self._rng, len(known.legal))]
            else:
                move = known.legal[random_index(self._rng, known.odds)]
            state, again = definition.play(state, move, known.player)
            known = self._examine(state, known.player if again else 1 - known.player)
            if known.result is not None:
                return known.result if known.player == first.player else -known.result
        if not definition.draws_at_limit:
            raise self._too_long()
        return 0

    def _too_long(self) -> GameFault:
        return GameFault(
            f"the game has not ended after MAX_PLIES = {self._definition.max_plies} moves: "
            "make outcome end it, or raise MAX_PLIES"
        )
