"""A checkpoint: one net in one file, with everything that is needed to play it.

The file may be anyone's, so loading checks all of it. Whatever takes a `Checkpoint` can trust it.
"""

from dataclasses import asdict, astuple, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from azero.errors import InputError
from azero.formats.text import printable
from azero.games.facts import read_outline
from azero.games.game import Outline
from azero.nets.shape import LINES, MAX_WEIGHT, RESNET, Shape, as_gomoku, weight_shapes
from azero.nets.tensorfile import DamagedFile, Tensors, pack, unpack
from azero.user_code import UserCode
from azero.validation import Checked

SUFFIX, ONNX_SUFFIX = ".safetensors", ".onnx"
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
        }
        return pack(_KIND, {**self.weights, _GRAPH: np.frombuffer(self.graph, np.uint8)}, facts)


class _Facts(Checked):
    game: dict[str, Any]
    net: Shape
    progress: Progress
    command: str


def load_checkpoint(path: Path) -> Checkpoint:
    if path.suffix.lower() == ONNX_SUFFIX:
        from azero.nets.onnx_file import read_onnx_file

        checkpoint = read_onnx_file(path)
    else:
        checkpoint = _read(path)
    try:
        _check(checkpoint)
    except InputError as error:
        raise DamagedFile(f"{path} cannot be played: {error}; use another checkpoint") from None
    return checkpoint


def _read(path: Path) -> Checkpoint:
    weights, written = unpack(path, _KIND)
    graph = weights.pop(_GRAPH, np.empty(0)).tobytes()
    try:
        facts = _Facts.read(written)
        game = read_outline(facts.game)
    except InputError as error:
        problem = printable(str(error))[:200]
        raise DamagedFile(f"{path} does not describe its net ({problem}): use another") from None
    return Checkpoint(game, facts.net, weights, graph, facts.progress, facts.command)


def _check(net: Checkpoint) -> None:
    """ONNX's libraries are imported late, since a line net needs none of them."""
    if net.shape.kind == LINES:
        as_gomoku(net.game)
        _check_weights(net)
    elif net.shape.kind == RESNET:
        from azero.nets.resnet.runtime import check_resnet

        _check_weights(net)
        check_resnet(net.graph, net.weights, net.shape, net.game)
    else:
        from azero.nets.own.runtime import GraphNet

        empty_board = np.zeros((1, net.game.height, net.game.width, net.planes), np.uint8)
        GraphNet(net.graph, net.weights, net.game, net.planes)(empty_board)


def _check_weights(net: Checkpoint) -> None:
    weights, expected = net.weights, weight_shapes(net.shape, net.game)
    for name in sorted(expected.keys() | weights.keys()):
        if name not in weights or weights[name].shape != expected.get(name):
            raise InputError(f"its weights do not fit the net that it describes, at {name[:60]!r}")
        if weights[name].dtype != np.float32:
            raise InputError(f"{name} is not float32")
        if not np.isfinite(weights[name]).all():
            raise InputError("it holds weights that are not numbers")
        if np.abs(weights[name]).max() > MAX_WEIGHT:
            raise InputError(f"it holds weights that are too large, beyond {MAX_WEIGHT:,.0f}")
