"""A checkpoint: one net in one file, with everything that is needed to play it."""

from dataclasses import asdict, astuple, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from azero.games.facts import read_outline
from azero.games.game import Outline
from azero.nets.shape import Shape
from azero.store.migration import migrate_facts
from azero.store.tensorfile import DamagedFile, Tensors, pack, unpack
from azero.support.errors import InputError
from azero.support.text import printable
from azero.support.user_code import UserCode
from azero.support.validation import Checked

ONNX_SUFFIX = ".onnx"
_KIND, _GRAPH = "checkpoint", "onnx_graph"


@dataclass(frozen=True)
class Progress:
    """How much training has gone into a net."""

    cycle: int = 0
    seconds: float = 0.0
    games: int = 0
    positions: int = 0  # kept for training
    simulations: int = 0
    evaluations: int = 0  # positions that self-play put to the net

    def __post_init__(self) -> None:
        if not all(0 <= number < 2**63 for number in astuple(self)):
            raise InputError("a count is negative or too large")


@dataclass(frozen=True)
class Checkpoint:
    game: Outline
    shape: Shape
    weights: Tensors
    graph: bytes  # ONNX, without the weights, to play without torch; empty for a line net
    progress: Progress = Progress()
    command: str = ""  # the one that trained it
    code: UserCode | None = field(default=None, repr=False)  # of a user's net; never in the file
    is_export: bool = False  # If so, it was read from an ONNX file, and can only play.
    tuned_search: bool = False  # If so, its graph was made from a line net, and keeps that search.

    @property
    def planes(self) -> int:
        return self.game.planes(self.shape.threat_planes)

    @property
    def parameters(self) -> int:
        return sum(weight.size for weight in self.weights.values())

    def to_bytes(self) -> bytes:
        facts = {
            "game": self.game.facts(),
            "net": asdict(self.shape),
            "progress": asdict(self.progress),
            "command": self.command,
            "tuned_search": self.tuned_search,
        }
        return pack(_KIND, {**self.weights, _GRAPH: np.frombuffer(self.graph, np.uint8)}, facts)


class _Facts(Checked):
    game: dict[str, Any]
    net: Shape
    progress: Progress
    command: str
    tuned_search: bool


def read_checkpoint(path: Path) -> Checkpoint:
    """Its weights and graph have yet to be checked, which `load_checkpoint` does."""
    weights, written = unpack(path, _KIND)
    graph = weights.pop(_GRAPH, np.empty(0)).tobytes()
    try:
        facts = _Facts.read(migrate_facts(written))
        game = read_outline(facts.game)
    except InputError as error:
        problem = printable(str(error))[:200]
        raise DamagedFile(f"{path} does not describe its net ({problem}): use another") from None
    return Checkpoint(
        game,
        facts.net,
        weights,
        graph,
        facts.progress,
        facts.command,
        tuned_search=facts.tuned_search,
    )
