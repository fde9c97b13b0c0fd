"""The API's players, analysis and matches."""

import contextlib
import os
from collections.abc import Iterable
from pathlib import Path

from azero.api.arguments import (
    GameLike,
    PathLike,
    PlayerLike,
    PositionLike,
    check_counts,
    game_of,
    name_of,
    position_of,
    spec_of,
    wrong,
)
from azero.arena import match, report
from azero.arena.ladder import LADDER_GAMES, climb_ladder
from azero.arena.results import MatchResult
from azero.arena.shelf import Shelf
from azero.formats.openings import read_openings
from azero.games.game import Game
from azero.games.position import Position
from azero.nets.finding import folder_kind
from azero.players.built_in import open_player
from azero.players.guest import Chooser, guest_spec
from azero.players.player import Player
from azero.players.spec import PlayerSpec
from azero.search.analysis import Analysis
from azero.support.errors import InputError


def load_player(who: PlayerLike, game: GameLike | None = None) -> Player:
    """A player, written as on the command line. A net knows its own game."""
    spec = spec_of(who)
    return open_player(spec, game_of([who], [spec], game), keeps_trees=True)


def analyse(
    player: PlayerLike, position: PositionLike = "-", game: GameLike | None = None
) -> Analysis:
    """What `player` makes of a position: a `Position`, moves such as `h8i9`, or a list of moves."""
    if isinstance(player, Player) and game is None:
        return player.analyse(position_of(player.game, position))
    if game is None and isinstance(position, Position):
        game = position.game
    with load_player(player, game) as loaded:
        return analyse(loaded, position)


analyze = analyse


def play_match(
    player: PlayerLike | Chooser,
    opponent: PlayerLike | Chooser,
    game: GameLike | None = None,
    *,
    games: int | None = None,
    seed: int = 0,
    workers: int | None = None,
    openings: PathLike | Iterable[PositionLike] | None = None,
) -> MatchResult:
    """A match as `azero eval PLAYER --vs OPPONENT` plays it.

    Either side may also be a loaded player, or a function from a position to a move.
    `openings` are positions, or a file of them. By default each is played once with each colour.
    """
    check_counts(games=0 if games is None else games, seed=seed, workers=workers)
    first, second = (
        guest_spec(who) if isinstance(who, Player) or callable(who) else spec_of(who)
        for who in (player, opponent)
    )
    board = game_of([], [first, second], game)
    starts = [] if openings is None else _openings_of(board, openings)
    if games is None:
        games = 2 * len(starts) or match.USUAL_GAMES
    return match.play_match(
        first, second, board, games, int(seed), openings=starts, workers=workers
    )


def _openings_of(game: Game, openings: PathLike | Iterable[PositionLike]) -> list[Position]:
    if isinstance(openings, str | os.PathLike):
        return read_openings(Path(openings).expanduser(), game)
    if not isinstance(openings, Iterable) or not (listed := list(openings)):
        raise wrong(openings, "a list of openings: give one or more positions, or a file of them")
    return [position_of(game, each) for each in listed]


def ladder(
    player: PlayerLike,
    game: GameLike | None = None,
    *,
    games: int = LADDER_GAMES,
    seed: int = 0,
    workers: int | None = None,
) -> list[report.Row]:
    """The rows of `azero eval PLAYER --json`."""
    check_counts(games=games, seed=seed, workers=workers)
    spec = _as_it_plays(player)
    with match.Arena(game_of([player], [spec], game), workers=workers) as arena:
        climbs = climb_ladder(arena, spec, games, int(seed))
        return [row for climb in climbs for row in report.climb_rows(arena, climb)]


def ratings(
    *players: PlayerLike,
    anchor: PlayerLike | None = None,
    game: GameLike | None = None,
    games: int = report.RATING_GAMES,
    seed: int = 0,
    workers: int | None = None,
) -> list[report.Row]:
    """The rows of `azero eval --ratings --json`. A run or a sweep, alone, stands for its nets."""
    from azero.arena import curves
    from azero.arena.ratings import rate

    check_counts(games=games, seed=seed, workers=workers)
    if len(players) == 1 and isinstance(players[0], list | tuple):
        players = tuple(players[0])
    if not players:
        raise InputError("there is nobody to rate: give a run, a sweep, or some players")
    specs = [_as_it_plays(who) for who in players]
    anchors = [] if anchor is None else [_as_it_plays(anchor)]
    with contextlib.closing(Shelf()) as shelf:
        kind = folder_kind(specs[0].who) if len(specs) == 1 and specs[0].kind == "net" else None
        stages = curves.stages_of(specs[0], shelf, name_of(game)) if kind else []
        specs = curves.by_training(stages) or specs
        board = game_of([*players, anchor], [*specs, *anchors], game)
        zero = anchors[0] if anchors else report.usual_anchor(board)
        with match.Arena(board, workers=workers) as arena:
            fit = rate(arena, specs, zero, games, int(seed))
    if stages:
        return report.stage_rows(arena, stages, fit, pooled=kind == "sweep")
    return report.rating_rows(arena, fit)


def _as_it_plays(who: PlayerLike) -> PlayerSpec:
    """A loaded net keeps its tactics, as it does in a match."""
    spec = spec_of(who)
    return spec.with_options(tactics="on") if isinstance(who, Player) and who.tactics else spec
