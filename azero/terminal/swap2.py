"""The swap2 opening, between a person at the terminal and a player."""

import random
import sys
from collections.abc import Callable

from azero.games.game import Game, Moves
from azero.games.position import Position
from azero.players import swap2
from azero.players.player import Player
from azero.support.errors import InputError
from azero.terminal.board import render_board, side_name, wants_colour

_CHOICE = "Type black to take Black, or a point to take White and play it"
_QUESTIONS = {
    0: "Type three points: for black, white and black stones. Your opponent then picks a side.",
    3: f"{_CHOICE},\nor two points, white then black, to leave the choice to your opponent.",
    5: f"{_CHOICE}.",
}


def agree_opening(
    game: Game, opponent: Player, human_opens: bool, ask: Callable[[str], str], rng: random.Random
) -> tuple[Position, int]:
    """The position from which the game goes on, and the human's colour."""

    def human(position: Position) -> Moves:
        print(f"\n{render_board(position, wants_colour(sys.stdout))}\n")
        print(_QUESTIONS[len(position.moves)])
        while True:
            try:
                return _read_decision(position, ask("Swap2> "))
            except InputError as mistake:
                print(mistake)

    def computer(position: Position) -> Moves:
        decision = opponent.swap2(position, rng)
        points = " ".join(map(game.move_name, decision))
        deeds = {0: "takes Black", 1: f"takes White, and plays {points}"}
        print(f"{opponent.spec} {deeds.get(len(decision), f'places {points}')}.")
        return decision

    deciders = (human, computer) if human_opens else (computer, human)
    position, opener = swap2.open_game(game, *deciders)
    colour = opener if human_opens else 1 - opener
    print(f"You are {side_name(colour)}.")
    return position, colour


def _read_decision(position: Position, line: str) -> Moves:
    if line.lower() in ("", "white", "help", "?"):
        raise InputError(_QUESTIONS[len(position.moves)])
    decision = (
        () if line.lower() in ("black", "swap") else tuple(position.game.notation.parse(line))
    )
    swap2.after(position, decision)
    return decision
