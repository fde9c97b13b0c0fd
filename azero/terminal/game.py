"""A game against one player, in the terminal."""

import contextlib
import os
import random
import re
import sys
from pathlib import Path

from azero.formats.record import Record
from azero.formats.writing import Destination
from azero.games.game import BLACK, COLOURS, Game, Moves
from azero.games.position import Position
from azero.players import swap2
from azero.players.built_in import open_player
from azero.players.player import Player
from azero.players.spec import PlayerSpec, parse_player
from azero.study.steps import positions_along
from azero.support.errors import InputError, RunError
from azero.support.text import printable
from azero.terminal.board import render_board, side_name, wants_colour
from azero.terminal.tables import board_notes, foul_text, in_columns, margin_note, verdict

_COMMANDS = "undo, hint, moves, save FILE, new, help, quit"
_MOVES_LISTED = 20  # on one line, under a board. Any more would only clutter the screen
_MOVES_IN_COLUMNS = 60  # under a picture in text, which does not show how moves are named
_SLOW_GAME_MS = "2000"
_HELP = """\
  {example:10} {how}
  undo       take back your last move, and all that followed it
  hint       show what your opponent would play in your place
  moves      list the legal moves
  save FILE  write the game as {suffixes}
  new        start again
  quit       leave; Ctrl-C and Ctrl-D do too"""
_CHOICE = "Type black to take Black, or a point to take White and play it"
_SWAP2_QUESTIONS = {
    0: "Type three points: for black, white and black stones. Your opponent then picks a side.",
    3: f"{_CHOICE},\nor two points, white then black, to leave the choice to your opponent.",
    5: f"{_CHOICE}.",
}


class _Quit(Exception):
    """The human has said so, or the input has ended."""


def in_good_time(spec: PlayerSpec, game: Game) -> PlayerSpec:
    """For a player that azero has picked. Uncompiled, the usual playouts could take minutes."""
    is_slow = spec.kind == "rollout" and not game.backend.is_compiled
    return spec.with_options(ms=_SLOW_GAME_MS) if is_slow else spec


def _ask(prompt: str) -> str:
    try:
        line = input(prompt).strip()
    except EOFError:
        print()
        raise _Quit from None
    if not sys.stdin.isatty():  # no terminal has echoed the line's end
        print()
    if line.partition(" ")[0].lower() in ("quit", "exit", "q"):
        raise _Quit
    return line


def _ask_swap2(position: Position) -> Moves:
    """The stones that the human places. To place none is to take Black."""
    question = _SWAP2_QUESTIONS[len(position.moves)]
    print(f"\n{render_board(position, wants_colour())}\n\n{question}")
    while True:
        line = _ask("Swap2> ")
        if line.lower() in ("", "white", "help", "?"):
            print(question)
            continue
        try:
            takes_black = line.lower() in ("black", "swap")
            decision = () if takes_black else tuple(position.game.notation.parse(line))
            swap2.after(position, decision)
            return decision
        except InputError as mistake:
            print(mistake)


def _natural_order(name: str) -> list[str | int]:
    """It sorts a2 before a10."""
    return [int(part) if at % 2 else part for at, part in enumerate(re.split("([0-9]+)", name))]


class TerminalGame:
    """The human plays the side `human`, and `opponent` the other. Under `swap2`, Black opens.

    azero makes every roll, so the human is only ever asked in a position where they choose.
    """

    def __init__(
        self, opponent: Player, start: Position, human: int, seed: int | None, swap2: bool = False
    ) -> None:
        self.opponent, self.human = opponent, human
        self.swap2, self.human_opens = swap2, human == BLACK
        self.start = self.position = start
        self.seeds = random.Random(seed)
        self.saved: dict[Path, Destination] = {}  # from this game: only these may be written over
        self.game = start.game
        self._on_points = self.game.view.on_lines  # Any empty point is a move, so none is listed.

    def run(self) -> None:
        """Play until the human quits or the input ends."""
        print(
            f"{self.game.name}: {self.game.view.description}", end=" " if self._on_points else "\n"
        )
        role = "play swap2" if self.swap2 else f"are {side_name(self.human)}"
        print(f"You {role} against {self.opponent.spec}.")
        print(f"Type {self._a_move()}, or: {_COMMANDS}.")
        with contextlib.suppress(_Quit):
            self._new()
            while True:
                over = self.position.finished
                line = _ask("undo, save FILE, new or quit> " if over else "Your move> ")
                word, _, rest = line.partition(" ")
                try:
                    self._obey(word.lower(), rest.strip(), line)
                except InputError as mistake:
                    print(mistake)

    def _obey(self, word: str, rest: str, line: str) -> None:
        match word:
            case "":
                pass
            case "undo" | "u":
                self._undo()
            case "hint":
                self._hint()
            case "moves":
                self._check_unfinished()
                print(in_columns(sorted(self._legal_names(), key=_natural_order)))
            case "save":
                self._save(rest)
            case "new":
                self._new()
            case "help" | "?":
                self._help()
            case _:
                self._move(line)

    def _help(self) -> None:
        how = "make that move"
        if self._on_points:
            how = "place a stone: the column's letter, then the row's number"
        suffixes = " or ".join(self.game.notation.records.suffixes)
        print(_HELP.format(example=self._example(), how=how, suffixes=suffixes))

    def _move(self, line: str) -> None:
        self._check_unfinished()
        self.position = self.position.play_fairly(self._read_move(line))
        is_own_turn = not self.position.finished and self.position.to_move == self.human
        if is_own_turn and not self.position.chances:
            print("You move again.")
        self._reply()

    def _read_move(self, line: str) -> int:
        try:
            moves = self.position.notation.parse(line)
        except InputError:
            if self._on_points and any(character.isdigit() for character in line):
                raise
            return self._move_with_words(line)
        if len(moves) != 1:
            raise InputError(f"one move at a time, such as {self._example()}")
        return moves[0]

    def _move_with_words(self, line: str) -> int:
        """Of a name such as `610_-_24/20_13/7`, any words will do that no other move has."""
        words, name = f"_{'_'.join(line.casefold().split())}_", self.position.move_name
        fits = [m for m in self.position.legal_moves() if words in f"_{name(m).casefold()}_"]
        if not fits:
            raise InputError(f"{line[:20]!r} is neither {self._a_move()} nor one of: {_COMMANDS}")
        if len(fits) > 1:
            raise InputError(f"{line!r} fits several moves:\n{in_columns([*map(name, fits)])}")
        print(f"You play {name(fits[0])}.")
        return fits[0]

    def _check_unfinished(self) -> None:
        if self.position.finished:
            raise InputError("the game is over: type undo or new to play on")

    def _new(self) -> None:
        self.saved.clear()
        self.opponent.new_game(self.seeds.getrandbits(32))
        if self.swap2:
            self._agree_opening()
        self.position = self.start
        self._reply()

    def _agree_opening(self) -> None:
        """Swap2 decides the position from which the game goes on, and the human's colour."""
        human, opponent = _ask_swap2, self._opponents_swap2
        deciders = (human, opponent) if self.human_opens else (opponent, human)
        self.start, opener = swap2.open_game(self.game, *deciders)
        self.human = opener if self.human_opens else 1 - opener
        print(f"You are {side_name(self.human)}.")

    def _opponents_swap2(self, position: Position) -> Moves:
        decision = self.opponent.swap2(position, self.seeds)
        points = " ".join(map(self.game.move_name, decision))
        deeds = {0: "takes Black", 1: f"takes White, and plays {points}"}
        print(f"{self.opponent.spec} {deeds.get(len(decision), f'places {points}')}.")
        return decision

    def _reply(self) -> None:
        """Roll, and let the opponent move, until the human has a choice. Then show the board."""
        while not (position := self.position).finished:
            is_human, side = position.to_move == self.human, side_name(position.to_move)
            if position.chances:
                move = position.roll(self.seeds.random())
                print(f"{'You roll' if is_human else f'{side} rolls'}: {position.move_name(move)}")
            elif is_human:
                break
            else:
                move = self.opponent.choose(position)
                print(f"{side} plays {position.move_name(move)}.")
            self.position = position.play(move)
        self._show()

    def _show(self) -> None:
        board = render_board(self.position, wants_colour())
        print("", board, *board_notes(self.position), "", sep="\n")
        if self.position.foul:
            print(f"{foul_text(self.position)}.")
        winner = self.position.winner
        if winner == "draw":
            print("The game is a draw.")
        elif winner:
            who = "You win" if winner == COLOURS[self.human] else "You lose"
            print(f"{side_name(COLOURS.index(winner))} wins{margin_note(self.position)}. {who}.")
        elif not self._on_points:
            self._offer_moves()

    def _offer_moves(self) -> None:
        names = self._legal_names()
        if len(names) <= _MOVES_LISTED:
            print("You can play:", *names)
        elif isinstance(self.game.view.picture(self.position.moves), str):
            if len(names) <= _MOVES_IN_COLUMNS:
                print("You can play:", in_columns(sorted(names, key=_natural_order)), sep="\n")
            else:
                print(f"You have {len(names):,} moves, such as {self._example()}: type moves.")

    def _legal_names(self) -> list[str]:
        return list(map(self.position.notation.name, self.position.legal_moves()))

    def _undo(self) -> None:
        first = len(self.start.moves) if self.swap2 else 0
        for earlier in reversed(positions_along(Position(self.game), self.position.moves)[first:]):
            if earlier.to_move == self.human and not earlier.chances:
                self.position = earlier
                self._show()
                return
        raise InputError("there is no move of yours to take back")

    def _hint(self) -> None:
        self._check_unfinished()
        if self.opponent.spec.kind in ("random", "file"):  # They give no value for their move.
            spec = in_good_time(parse_player("rollout:tactics=on"), self.game)
            with open_player(spec, self.game) as adviser:
                analysis = adviser.analyse(self.position)
        else:
            analysis = self.opponent.analyse(self.position)
        judged = f" ({verdict(analysis)} for you)" if analysis.moves else ""
        print(f"Hint: {self.position.move_name(analysis.move)}{judged}.")

    def _save(self, name: str) -> None:
        if not name:
            raise InputError(
                f"name the file too, as in: save game{self.game.notation.records.suffixes[0]}"
            )
        if printable(name) != name:  # as after an arrow key where there is no line editing
            raise InputError(f"cannot write {name!r}: leave out the control characters")
        path = Path(os.path.expanduser(name.strip("\"'")))
        destination = self.saved.get(path) or Destination(path, self.game)
        names = ["human", str(self.opponent.spec)]
        black, white = names if self.human == BLACK else reversed(names)
        opening = len(self.start.moves) if self.swap2 else 0
        record = Record.of(self.position, black=black, white=white, set_up=opening)
        try:
            destination.write_records([record])
        except RunError as failure:  # A full disk must not end the game.
            print(failure)
            return
        self.saved[path] = destination
        print(f"Saved {destination.path}.")

    def _a_move(self) -> str:
        return f"a {'point' if self._on_points else 'move'} such as {self._example()}"

    def _example(self) -> str:
        game = self.game
        if self._on_points:
            return game.move_name(game.height // 2 * game.width + game.width // 2)
        position = Position(game) if self.position.finished else self.position
        while position.chances and not (rolled := position.play(position.roll(0.5))).finished:
            position = rolled
        legal = position.legal_moves()
        return position.move_name(legal[len(legal) // 2])
