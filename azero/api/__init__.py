"""The public Python API. docs/api.md describes it; everything else in the package is internal."""

from azero.api.data import encode, load_metrics, load_samples, train
from azero.api.modules import load_module, save_module
from azero.api.playing import analyse, analyze, ladder, load_player, play_match, ratings

__all__ = [
    "analyse",
    "analyze",
    "encode",
    "ladder",
    "load_metrics",
    "load_module",
    "load_player",
    "load_samples",
    "play_match",
    "ratings",
    "save_module",
    "train",
]
