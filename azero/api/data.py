"""The API's training, and what a run leaves behind: its nets, positions and metrics."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from azero.api.arguments import (
    GameLike,
    PathLike,
    PlayerLike,
    PositionLike,
    game_like,
    path_of,
    position_of,
    run_of,
    wrong,
)
from azero.games import snapshots
from azero.games.catalog import make_game, playable
from azero.games.facts import read_outline
from azero.games.gomoku.rules import NAMED_SIZES
from azero.games.position import Position
from azero.store.layout import REPLAY, by_cycle, read_metrics
from azero.store.run_file import read_run_file
from azero.support.errors import InputError


def train(*overrides: str, run: PathLike | None = None, progress: bool = True) -> Path:
    """As `azero train`, with the same overrides. Returns the run's folder."""
    from azero.runs import launch

    for word in overrides:
        if not isinstance(word, str):
            raise wrong(word, "a setting: write each as text, such as 'game=gomoku8'")
    folder = [] if run is None else [f"run={path_of(run, 'the path of a folder')}"]
    return launch.train([*overrides, *folder], progress)


def load_metrics(run: PlayerLike) -> list[dict[str, float]]:
    """A row for each cycle, with the numbers behind TensorBoard's charts."""
    return read_metrics(run_of(run))


def load_samples(run: PlayerLike, game: GameLike | None = None) -> dict[str, NDArray[np.generic]]:
    """The self-play positions that a run still holds, oldest first.

    docs/api.md has their shapes. `game` is needed only for a game from a user's file.
    """
    from azero.runs.config import flatten
    from azero.runs.folder.record import check_same_game
    from azero.runs.folder.saves import read_chunk
    from azero.training.samples import blank_samples, join

    folder = run_of(run)
    config = read_run_file(folder)["config"]
    recorded, further = config["game"], bool(flatten(config).get("selfplay.further_targets"))
    if game is None:
        game = playable(read_outline(recorded), "game='FILE.py'")
    else:
        check_same_game(folder, recorded, game := game_like(game, read_outline(recorded)))
    chunks, origins = [blank_samples(game, 0, further)], [np.zeros((0, 4), np.int32)]
    for cycle, path in by_cycle(folder / REPLAY).items():
        try:
            samples, found = read_chunk(path, game, further)
        except InputError:
            if path.exists():
                raise
            continue  # The run is still training, and has just dropped it.
        chunks.append(samples)
        origins.append(np.insert(found, 0, cycle, axis=1))
    stones, arrays = join(chunks)
    policy = arrays.pop("policy").astype(np.float32)
    arrays |= zip(("cycle", "game", "ply", "move"), np.concatenate(origins).T, strict=True)
    return game.backend.public_arrays(stones, policy) | arrays


def encode(
    position: PositionLike | NDArray[Any],
    threat_planes: bool = True,
    game: GameLike | None = None,
    to_move: ArrayLike | None = None,
) -> NDArray[np.uint8]:
    """The input of an exported net: [positions, height, width, planes].

    It takes one position, or the `stones` of `load_samples`, with their `to_move` beyond gomoku.
    """
    if isinstance(position, np.ndarray) and (position.ndim > 1 or to_move is not None):
        game = make_game(_usual_game(position) if game is None else game)
        seen = game.backend.snapshots_from(position, to_move)
    elif game is None and not isinstance(position, Position):
        raise wrong(position, "a Position, or an array of stones: for moves, add game=")
    else:
        game = position.game if isinstance(position, Position) else make_game(game)  # type: ignore[arg-type]
        seen = snapshots.snapshots_of(game, [position_of(game, position).moves])  # type: ignore[arg-type]
    return snapshots.encode(game, seen, game.planes(threat_planes))[0]


def _usual_game(stones: NDArray[Any]) -> str:
    for name, (width, height, _) in NAMED_SIZES.items():
        if stones.shape[-2:] == (height, width):
            return name
    raise InputError(f"stones of the shape {stones.shape} fit no gomoku preset: add game=")
