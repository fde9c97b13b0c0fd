"""AlphaZero for tic-tac-toe and gomoku. The names in `__all__` are the public API."""

import importlib
import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from azero.api import analyse, encode, load_module, load_player, load_samples, play_match, train
    from azero.errors import InputError, RunError
    from azero.game.position import Position
    from azero.game.rules import Game, make_game

# ONNX Runtime reports to its maker unless this is set before it is imported. Workers inherit it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__version__ = "0.2.0"
__all__ = [
    "Game",
    "InputError",
    "Position",
    "RunError",
    "analyse",
    "encode",
    "load_module",
    "load_player",
    "load_samples",
    "make_game",
    "play_match",
    "train",
]
_HOMES = {
    "Game": "game.rules",
    "InputError": "errors",
    "Position": "game.position",
    "RunError": "errors",
    "make_game": "game.rules",
}


def __getattr__(name: str) -> Any:
    """Imported on first use, so that `azero --help` and the engine start quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'azero' has no attribute {name!r}")
    return getattr(importlib.import_module(f"azero.{_HOMES.get(name, 'api')}"), name)
