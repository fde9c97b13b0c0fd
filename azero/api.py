"""The public Python API. docs/api.md describes it; everything else in the package is internal."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from azero.arena import match
from azero.arena.results import MatchResult
from azero.errors import InputError
from azero.games import snapshots
from azero.games.catalog import make_game, playable
from azero.games.facts import read_outline
from azero.games.from_file.game import FileGame
from azero.games.game import Game
from azero.games.position import Position
from azero.nets.finding import REPLAY, by_cycle, is_run
from azero.nets.run_file import read_run_file
from azero.nets.shape import EXPORTED, OWN
from azero.players.built_in import choose_game, load_net, open_player
from azero.players.guest import Chooser, guest_spec
from azero.players.player import Player
from azero.players.spec import PlayerSpec, parse_player
from azero.search.analysis import Analysis
from azero.user_code import read_code

if TYPE_CHECKING:
    import torch

PathLike = str | os.PathLike[str]


def load_player(who: PathLike, game: Game | str | None = None) -> Player:
    """A player, written as on the command line. A net knows its own game."""
    spec = _spec(who)
    return open_player(spec, _game([spec], game))


def analyse(player: Player, position: Position | str = "-") -> Analysis:
    """What `player` makes of a position, given as a `Position` or as moves such as `h8i9`."""
    if isinstance(position, str):
        position = Position.parse(player.game, position)
    return player.analyse(position)


def play_match(
    player: PathLike | Player | Chooser,
    opponent: PathLike | Player | Chooser,
    game: Game | str | None = None,
    *,
    games: int = 100,
    seed: int = 0,
    workers: int | None = None,
) -> MatchResult:
    """A match as `azero eval PLAYER --vs OPPONENT` plays it.

    Either side may also be a loaded player, or a function from a position to a move.
    """
    first, second = (
        guest_spec(who) if isinstance(who, Player) or callable(who) else _spec(who)
        for who in (player, opponent)
    )
    return match.play_match(
        first, second, _game([first, second], game), games, seed, workers=workers
    )


def train(*overrides: str, run: PathLike | None = None, progress: bool = True) -> Path:
    """As `azero train`, with the same overrides. Returns the run's folder."""
    from azero.launch import single

    return single.train([*overrides, *([] if run is None else [f"run={os.fspath(run)}"])], progress)


def load_module(checkpoint: PathLike, net: PathLike | None = None) -> "torch.nn.Module":
    """A checkpoint as a torch module in eval mode. `net` is the file of a user's own net."""
    from azero.nets.model import torch_net
    from azero.nets.own.conversion import check_same_net

    loaded = load_net(_spec(checkpoint))
    if loaded.shape.kind == EXPORTED:
        raise InputError(f"{checkpoint} is an export, which can only play: use a checkpoint")
    if loaded.shape.kind != OWN:
        if net is not None:
            raise InputError(f"{checkpoint} is one of azero's own nets: leave out net=")
        return torch_net(loaded)
    if net is None:
        raise InputError(f"{checkpoint} was defined in a Python file: name it, with net='FILE.py'")
    code = read_code(os.fspath(net))
    check_same_net(loaded, code)
    return torch_net(loaded, code=code)


def load_samples(run: PathLike, game: Game | str | None = None) -> dict[str, NDArray[np.generic]]:
    """The self-play positions that a run still holds, oldest first.

    docs/api.md has their shapes. `game` is needed only for a game from a user's file.
    """
    from azero.training.folder.record import check_same_game
    from azero.training.folder.saves import read_chunk
    from azero.training.samples import join, no_samples

    folder = Path(run).expanduser()
    if not is_run(folder):
        raise InputError(f"{folder} is not a run folder")
    recorded = read_run_file(folder)["config"]["game"]
    if game is None:
        game = playable(read_outline(recorded), "game='FILE.py'")
    else:
        check_same_game(
            folder, recorded, game := make_game(game) if isinstance(game, str) else game
        )
    chunks = [no_samples(game)]
    for path in by_cycle(folder / REPLAY).values():
        try:
            chunks.append(read_chunk(path, game))
        except InputError:
            if path.exists():  # otherwise the run is still training, and has just dropped it
                raise
    stones, policy, wdl = join(chunks)
    if isinstance(game, FileGame):
        states, to_move = game.backend.states_in(stones)
        return {
            "stones": states,
            "to_move": to_move,
            "policy": policy.astype(np.float32),
            "wdl": wdl,
        }
    board = (-1, game.height, game.width)
    return {
        "stones": stones.reshape(board),
        "policy": policy.reshape(board).astype(np.float32),
        "wdl": wdl,
    }


def encode(position: Position, threat_planes: bool = True) -> NDArray[np.uint8]:
    """The input of an exported net, for one position: [1, height, width, planes]."""
    game = position.game
    return snapshots.encode(game, snapshots.snapshots_of([position]), game.planes(threat_planes))[0]


def _spec(who: PathLike) -> PlayerSpec:
    return parse_player(who) if isinstance(who, str) else PlayerSpec("net", os.path.abspath(who))


def _game(specs: Sequence[PlayerSpec], game: Game | str | None) -> Game:
    return game if isinstance(game, Game) else choose_game(specs, game, None)
