"""AlphaZero for gomoku and other board games. The names in `__all__` are the public API."""

import importlib
import os
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from azero.api.balancing import balance
    from azero.api.data import encode, load_metrics, load_samples, train
    from azero.api.modules import load_module, save_module
    from azero.api.playing import analyse, analyze, ladder, load_player, play_match, ratings
    from azero.games.catalog import make_game
    from azero.games.gomoku.game import Gomoku as Game
    from azero.games.position import Position
    from azero.support.errors import InputError, RunError

# ONNX Runtime reports to its maker unless this is set before it is imported. Workers inherit it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__version__ = "0.5.0"
__all__ = [
    "Game",
    "InputError",
    "Position",
    "RunError",
    "analyse",
    "analyze",
    "balance",
    "encode",
    "ladder",
    "load_metrics",
    "load_module",
    "load_player",
    "load_samples",
    "make_game",
    "play_match",
    "ratings",
    "save_module",
    "train",
]
_HOMES = {
    "api.balancing": ("balance",),
    "api.data": ("encode", "load_metrics", "load_samples", "train"),
    "api.modules": ("load_module", "save_module"),
    "api.playing": ("analyse", "analyze", "ladder", "load_player", "play_match", "ratings"),
    "games.catalog": ("make_game",),
    "games.gomoku.game": ("Game",),
    "games.position": ("Position",),
    "support.errors": ("InputError", "RunError"),
}


def __getattr__(name: str) -> Any:
    """Imported on first use, so that `azero --help` and the engine start quickly."""
    if name not in __all__:
        raise AttributeError(f"module 'azero' has no attribute {name!r}")
    module = next(module for module, names in _HOMES.items() if name in names)
    home = importlib.import_module(f"azero.{module}")
    return getattr(home, "Gomoku" if name == "Game" else name)  # the only game that has sizes


def __dir__() -> list[str]:
    """For completion in a notebook."""
    return [*__all__, "__version__"]
