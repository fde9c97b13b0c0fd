"""A checkpoint: one net in one file, with everything that is needed to play it."""

from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from azero.errors import InputError
from azero.game.planes import plane_count
from azero.game.rules import Game
from azero.net.tensorfile import DamagedFile, pack, unpack

SUFFIX = ".safetensors"
MAX_BLOCKS, MAX_CHANNELS = 40, 512
RESNET, LINES = "resnet", "lines"
_KIND, _GRAPH = "checkpoint", "onnx_graph"


@dataclass(frozen=True)
class Shape:
    blocks: int
    channels: int
    threat_planes: bool
    kind: str = RESNET  # format 1 knew no other

    def __post_init__(self) -> None:
        if self.kind not in (RESNET, LINES):
            raise InputError(f"unknown net {self.kind!r}: use {LINES} or {RESNET}")
        if not (1 <= self.blocks <= MAX_BLOCKS and 1 <= self.channels <= MAX_CHANNELS):
            raise InputError(
                f"net.blocks={self.blocks} net.channels={self.channels}: "
                f"use 1 to {MAX_BLOCKS} blocks of 1 to {MAX_CHANNELS} channels"
            )

    @property
    def planes(self) -> int:
        return plane_count(self.threat_planes)


@dataclass(frozen=True)
class Progress:
    """How much training has gone into a net."""

    cycle: int = 0
    seconds: float = 0.0
    games: int = 0
    positions: int = 0  # kept for training
    simulations: int = 0
    evaluations: int = 0  # positions that self-play put to the net


@dataclass(frozen=True)
class Checkpoint:
    game: Game
    shape: Shape
    weights: dict[str, NDArray[np.float32]]
    graph: bytes  # a ResNet's ONNX, without the weights, to play without torch; else empty
    progress: Progress = Progress()
    command: str = ""  # the one that trained it

    @property
    def parameters(self) -> int:
        return sum(weight.size for weight in self.weights.values())

    def to_bytes(self) -> bytes:
        facts = {"game": self.game, "net": self.shape, "progress": self.progress}
        return pack(
            _KIND,
            {**self.weights, _GRAPH: np.frombuffer(self.graph, np.uint8)},
            {name: asdict(part) for name, part in facts.items()} | {"command": self.command},  # type: ignore[call-overload]
        )


def load_checkpoint(path: Path) -> Checkpoint:
    weights, facts = unpack(path, _KIND)
    try:
        graph, progress = weights.pop(_GRAPH).tobytes(), Progress(**facts["progress"])
        game, shape, command = Game(**facts["game"]), Shape(**facts["net"]), str(facts["command"])
    except (KeyError, TypeError, InputError) as error:
        raise DamagedFile(f"{path} does not describe its net ({error}): use another copy") from None
    if not all(np.isfinite(weight).all() for weight in weights.values()):
        raise DamagedFile(f"{path} holds weights that are not numbers: use an earlier checkpoint")
    return Checkpoint(game, shape, weights, graph, progress, command)
