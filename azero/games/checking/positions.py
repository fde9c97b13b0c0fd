"""The mistakes that one position can show. Each test returns what is wrong with it, or None."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from azero.games.checking.sight import NEVER, Looker, Sight
from azero.games.from_file.board import GameFault
from azero.games.from_file.definition import USE_CHANCES
from azero.games.from_file.game import FileGame
from azero.games.game import Game, Moves
from azero.games.proof import UNPROVEN, proof_value
from azero.support.errors import InputError
from azero.support.text import counted
from azero.support.user_code import running

_SOLVED_POSITIONS = 60  # the most that are looked at, to learn one move's exact value


def is_adapted(game: Game) -> bool:
    """Whether it was written for another program."""
    return isinstance(game, FileGame) and game.definition.is_adapted


class PositionTests:
    def __init__(self, looker: Looker) -> None:
        self._looker, self._game, self._see = looker, looker.game, looker.see
        self._cells, self._moves = (part[1:] for part in looker.game.symmetries())
        # Some mirror images of Othello's start are the start with White to move.
        self._swaps = [
            0 if self._mirror_differs((), number, NEVER) else NEVER
            for number in range(len(self._cells))
        ]
        self._left_to_solve = 0
        self.by_kind: dict[str, Callable[[Moves], str | None]] = {
            "broken rule": self._broken_rule,
        }
        if is_adapted(self._game):  # The rest are about the conventions of a game's file.
            return
        if not self._game.has_chance:  # A roll may change nothing, and a position may come back.
            self.by_kind |= {"illegal move": self._idle_move, "endless game": self._repetition}
        self.by_kind["wrong symmetry"] = self._wrong_symmetry
        if isinstance(self._game, FileGame):  # no other board lets the turn change hands
            self.by_kind["hidden turn"] = self._hidden_turn
            if self._game.definition.has("tactics"):
                self.by_kind["wrong tactics"] = self._wrong_tactics
            self.by_kind["wrong score"] = partial(self._wrong_score, self._game)
            self.by_kind["wrong board"] = partial(self._wrong_board, self._game)

    def _broken_rule(self, moves: Moves) -> str | None:
        try:
            self._looker.look(moves)
        except GameFault as fault:
            return str(fault)
        return None

    def unsteady_answer(self, moves: Moves) -> str | None:
        if not (sight := self._see(moves)):
            return None
        if sight.disturbed:
            return "A function other than play has changed the state: work on a copy."
        try:
            again = self._looker.look_afresh(moves)
        except GameFault:
            again = None
        answers: Any = zip(sight, again or (), strict=False)
        if not (again and all(np.array_equal(first, second) for first, second in answers)):
            return f"The same moves gave another answer the second time. {USE_CHANCES}."
        return None

    def _idle_move(self, moves: Moves) -> str | None:
        before, after = self._see(moves[:-1]), self._see(moves)
        if not (moves and before and after) or moves[-1] == self._game.notation.pass_move:
            return None
        if self._state(before) != self._state(after):
            return None
        return (
            f"legal_moves lists {self._game.move_name(moves[-1])}, and playing it changes "
            'nothing. If it is meant to, call it "pass".'
        )

    def _state(self, sight: Sight) -> bytes:
        return sight.snapshot[:-1] if isinstance(self._game, FileGame) else sight.snapshot

    def _repetition(self, moves: Moves) -> str | None:
        last, step = self._see(moves), 1 if self._game.extra_turns else 2
        for back in range(step, len(moves) + 1, step):
            if last and (earlier := self._see(moves[:-back])) and earlier.snapshot == last.snapshot:
                return (
                    f"The position is as it was before the last {counted(back, 'move')}, so the "
                    "game need never end. Count the moves or passes in the state, and let outcome "
                    "end it."
                )
        return None

    def _wrong_symmetry(self, moves: Moves) -> str | None:
        for number, swap_at in enumerate(self._swaps):
            if what := self._mirror_differs(moves, number, swap_at):
                return f"SYMMETRIES[{number}] changes the game: the turned position has {what}."
        return None

    def _mirror_differs(self, moves: Moves, number: int, swap_at: int) -> str | None:
        if not (sight := self._see(moves)):
            return None
        cells, images = self._cells[number], self._moves[number].tolist()
        mirror = self._see(tuple(images[move] for move in moves), swap_at)
        if not mirror:  # a mistake that an earlier position shows, or that is of another kind
            return None
        if mirror.proof != sight.proof:
            return "another outcome"
        if mirror.again != sight.again:
            return "the other player to move"
        if set(mirror.legal) != {images[move] for move in sight.legal}:
            return "other legal moves"
        if sorted(mirror.odds) != sorted(sight.odds):
            return "other chances"
        if not np.array_equal(mirror.planes[cells], sight.planes):
            return "an observation that is not the turned observation"
        return None

    def _hidden_turn(self, moves: Moves) -> str | None:
        """If a position looks the same with the colours' roles swapped, it must go on the same."""
        before, after = self._see(moves[:-1]), self._see(moves)
        if not (moves and before and after) or before.odds:  # The net never sees a roll's position.
            return None
        for swap_at in (0, len(moves) - 1):
            swapped = self._see(moves[:-1], swap_at)
            if not (swapped and swapped.legal and self._look_alike(before, swapped)):
                continue
            then = self._see(moves, swap_at)
            same_result = then and (then.proof, then.again) == (after.proof, after.again)
            if then and self._game.backend.keeps_planes:  # An object may know whose turn it is.
                same_result = abs(then.proof) == abs(after.proof)
            differs = then and not (same_result and self._look_alike(after, then))
            if differs or swapped.legal != before.legal:
                return (
                    "Before the last move, observe would show the same to the other player, for "
                    "whom that move does something else. Show the mover's pieces and the "
                    "opponent's, and if the two have different goals, add a plane of `player`."
                )
        return None

    def _look_alike(self, one: Sight, other: Sight) -> bool:
        plain = self._game.planes(False)
        return np.array_equal(one.planes[:, :plain], other.planes[:, :plain])

    def _wrong_score(self, game: FileGame, moves: Moves) -> str | None:
        if not (game.has_score and (sight := self._see(moves)) and not sight.legal):
            return None
        return _error_of(game, game.definition.score, game.state(moves), game.to_move(moves))

    def _wrong_board(self, game: FileGame, moves: Moves) -> str | None:
        for name in filter(game.definition.has, ("board", "stone_labels")):
            function = getattr(game.definition, name)
            if self._see(moves) and (error := _error_of(game, function, game.state(moves))):
                return error
        return None

    def _wrong_tactics(self, moves: Moves) -> str | None:
        if not (sight := self._see(moves)) or sight.worthwhile == sight.legal:
            return None
        name = self._game.move_name
        if illegal := sorted(set(sight.worthwhile) - set(sight.legal)):
            return f"tactics lists {name(illegal[0])}, which is not legal."
        self._left_to_solve = _SOLVED_POSITIONS
        best = self._best_of(moves, sight.worthwhile)
        if best is None or best == 1:
            return None
        for move in sorted(set(sight.legal) - set(sight.worthwhile)):
            self._left_to_solve = _SOLVED_POSITIONS
            if (value := self._best_of(moves, (move,))) is not None and value > best:
                return f"tactics leaves out {name(move)}, which is better than all that it lists."
        return None

    def _best_of(self, moves: Moves, choices: Moves) -> int | None:
        """The exact value of the best of `choices`, or None if that is too much work."""
        self._left_to_solve -= len(choices)
        if self._left_to_solve < 0:
            return None
        sights = {(*moves, move): self._see((*moves, move)) for move in choices}
        best = -1
        for after, sight in sorted(
            sights.items(), key=lambda item: bool(item[1] and item[1].legal)
        ):
            if not sight or sight.odds:
                return None
            ended = sight.proof != UNPROVEN
            reply = proof_value(sight.proof) if ended else self._best_of(after, sight.legal)
            if reply is None:
                return None
            if (best := max(best, reply if sight.again else -reply)) == 1:
                break
        return best


def _error_of(game: FileGame, function: Callable[..., object], *arguments: object) -> str | None:
    try:
        with running(game.code):
            function(*arguments)
    except InputError as error:
        return str(error)
    return None
