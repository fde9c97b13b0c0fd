"""Reads the API's arguments, which may be names, paths or objects alike."""

import numbers
import os
import reprlib
from collections.abc import Sequence
from pathlib import Path

from azero.games.catalog import make_game
from azero.games.game import Game, Outline
from azero.games.position import Position
from azero.players.built_in import choose_game, with_options_of
from azero.players.player import Player
from azero.players.spec import PlayerSpec, parse_player, player_at
from azero.store.layout import is_run
from azero.support.errors import InputError

PathLike = str | os.PathLike[str]
PlayerLike = PathLike | Player
GameLike = PathLike | Game
PositionLike = Position | str | Sequence[int | str]
_A_GAME = "a game: give its name, its file or a Game"


def wrong(given: object, wanted: str) -> InputError:
    return InputError(f"{reprlib.repr(given)} is not {wanted}")


def path_of(given: object, wanted: str) -> str:
    if not isinstance(given, str | os.PathLike):
        raise wrong(given, wanted)
    return os.fsdecode(given)


def spec_of(who: PlayerLike) -> PlayerSpec:
    if isinstance(who, Player):
        return who.spec
    path = path_of(who, "a player: give its name, its path, or what load_player returned")
    return parse_player(who) if isinstance(who, str) else player_at(os.path.abspath(path), {})


def game_of(players: Sequence[object], specs: Sequence[PlayerSpec], game: GameLike | None) -> Game:
    """The one that is given, or else that of the loaded `players`, or else that of the nets."""
    if isinstance(game, Game):
        return game
    loaded = {player.game for player in players if isinstance(player, Player)}
    if game is None and len(loaded) == 1 and not any(spec.kind == "guest" for spec in specs):
        return loaded.pop()
    return choose_game(specs, name_of(game), None)


def name_of(game: GameLike | None) -> str | None:
    if game is None:
        return None
    return game.name if isinstance(game, Game) else path_of(game, _A_GAME)


def game_like(game: GameLike, trained_on: Outline) -> Game:
    """A name without options takes those of `trained_on`."""
    if isinstance(game, Game):
        return game
    return make_game(with_options_of([trained_on], path_of(game, _A_GAME)))


def position_of(game: Game, position: PositionLike) -> Position:
    return position if isinstance(position, Position) else Position.parse(game, position)


def run_of(run: PlayerLike) -> Path:
    """A loaded player stands for the run that it came from."""
    name = run.spec.who if isinstance(run, Player) else path_of(run, "a run folder")
    if not is_run(folder := Path(name).expanduser()):
        raise InputError(f"{folder} is not a run folder")
    return folder


def check_counts(**counts: object) -> None:
    """Only `workers` may be None."""
    for name, count in counts.items():
        is_whole = isinstance(count, numbers.Integral) and not isinstance(count, bool)
        if not (is_whole or (name, count) == ("workers", None)):
            raise wrong(count, f"a whole number, which {name}= must be")
