"""A game against one player, in the terminal."""

import os
import random
import sys
from pathlib import Path

from azero.errors import InputError
from azero.formats.files import record_of, record_suffixes, write_records
from azero.formats.text import printable
from azero.games.game import BLACK, COLOURS, Game
from azero.games.gomoku.rules import Gomoku
from azero.games.position import Position
from azero.players.built_in import open_player
from azero.players.player import Player
from azero.players.spec import parse_player
from azero.ui.board import render_board, side_name, wants_colour
from azero.ui.report import verdict

_COMMANDS = "undo, hint, save FILE, new, help, quit"
_MOVES_LISTED = 20  # any more would only clutter the screen
_HELP = """\
  {example:10} {how}
  undo       take back your last move, and the reply to it
  hint       show what your opponent would play in your place
  save FILE  write the game as {suffixes}
  new        start again
  quit       leave; Ctrl-C and Ctrl-D do too"""


class TerminalGame:
    """The human plays the side `human`, and `opponent` the other."""

    def __init__(self, opponent: Player, start: Position, human: int, seed: int | None) -> None:
        self.opponent, self.human = opponent, human
        self.start = self.position = start
        self.seeds = random.Random(seed)
        self.saved: set[Path] = set()  # from this game: only these may be written over

    @property
    def game(self) -> Game:
        return self.start.game

    @property
    def _on_points(self) -> bool:
        """Whether every empty point is a move, so that none needs listing."""
        return isinstance(self.game, Gomoku)

    def run(self) -> None:
        """Play until the human quits or the input ends."""
        print(f"{self.game.name}: {self.game.description}", end=" " if self._on_points else "\n")
        print(f"You are {side_name(self.human)} against {self.opponent.spec}.")
        print(f"Type {self._a_move()}, or: {_COMMANDS}.")
        self._new()
        while (line := self._ask()) is not None:
            word, _, rest = line.partition(" ")
            if word.lower() in ("quit", "exit", "q"):
                return
            try:
                self._obey(word.lower(), rest.strip(), line)
            except InputError as mistake:
                print(mistake)

    def _ask(self) -> str | None:
        prompt = "undo, save FILE, new or quit> " if self.position.finished else "Your move> "
        try:
            line = input(prompt).strip()
        except EOFError:
            print()
            return None
        if not sys.stdin.isatty():  # no terminal has echoed the line's end
            print()
        return line

    def _obey(self, word: str, rest: str, line: str) -> None:
        match word:
            case "":
                pass
            case "undo" | "u":
                self._undo()
            case "hint":
                self._hint()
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
        suffixes = " or ".join(record_suffixes(self.game))
        print(_HELP.format(example=self._example(), how=how, suffixes=suffixes))

    def _move(self, line: str) -> None:
        try:
            moves = self.game.parse_moves(line)
        except InputError:
            if any(character.isdigit() for character in line):
                raise
            raise InputError(
                f"{line[:20]!r} is neither {self._a_move()} nor one of: {_COMMANDS}"
            ) from None
        self._check_unfinished()
        if len(moves) != 1:
            raise InputError(f"one move at a time, such as {self._example()}")
        self.position = self.position.play(moves[0])
        self._reply()

    def _check_unfinished(self) -> None:
        if self.position.finished:
            raise InputError("the game is over: type undo or new to play on")

    def _new(self) -> None:
        self.position = self.start
        self.saved.clear()
        self.opponent.new_game(self.seeds.getrandbits(32))
        self._reply()

    def _reply(self) -> None:
        """Let the opponent move if it is its turn, then show the board."""
        if not self.position.finished and self.position.to_move != self.human:
            move = self.opponent.choose(self.position)
            print(f"{side_name(self.position.to_move)} plays {self.game.move_name(move)}.")
            self.position = self.position.play(move)
        self._show()

    def _show(self) -> None:
        print(f"\n{render_board(self.position, wants_colour(sys.stdout))}\n")
        winner = self.position.winner
        if winner == "draw":
            print("The game is a draw.")
        elif winner:
            who = "You win" if winner == COLOURS[self.human] else "You lose"
            print(f"{side_name(COLOURS.index(winner))} wins. {who}.")
        elif not self._on_points and len(legal := self.position.legal_moves()) <= _MOVES_LISTED:
            print("You can play:", *map(self.game.move_name, legal))

    def _undo(self) -> None:
        moves = self.position.moves
        own_plies = range(self.human, len(moves), 2)
        if not own_plies:
            raise InputError("there is no move of yours to take back")
        self.position = Position(self.game, moves[: own_plies[-1]])
        self._show()

    def _hint(self) -> None:
        self._check_unfinished()
        if self.opponent.spec.kind == "random":  # whose advice is worth nothing
            with open_player(parse_player("rollout:tactics=on"), self.game) as adviser:
                analysis = adviser.analyse(self.position)
        else:
            analysis = self.opponent.analyse(self.position)
        judged = f" ({verdict(analysis)} for you)" if analysis.moves else ""
        print(f"Hint: {self.game.move_name(analysis.move)}{judged}.")

    def _save(self, name: str) -> None:
        if not name:
            raise InputError(f"name the file too, as in: save game{record_suffixes(self.game)[0]}")
        if printable(name) != name:  # as after an arrow key where there is no line editing
            raise InputError(f"cannot write {name!r}: leave out the control characters")
        path = Path(os.path.expanduser(name.strip("\"'")))
        if os.path.exists(path) and path not in self.saved:
            raise InputError(f"{name!r} already exists: choose another name")
        names = ["human", str(self.opponent.spec)]
        black, white = names if self.human == BLACK else reversed(names)
        write_records(path, [record_of(self.position, black=black, white=white)])
        self.saved.add(path)
        print(f"Saved {path}.")

    def _a_move(self) -> str:
        return f"a {'point' if self._on_points else 'move'} such as {self._example()}"

    def _example(self) -> str:
        game = self.game
        if not self._on_points:
            first = game.legal_moves(())
            return game.move_name(first[len(first) // 2])
        return game.move_name(game.height // 2 * game.width + game.width // 2)
